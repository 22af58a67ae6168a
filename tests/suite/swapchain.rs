//! A window gets the bytes that were computed, whether its surface is UNORM or sRGB.

use std::process::Command;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use vk_dissolve::vulkan::{Access, Device, Frame, Surface, Swapchain, Validation};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowId};

use crate::support::{Screen, poll, validated, wanted_device};

/// Encoding it a second time would give 124, 170, 203.
const COLOUR: [u8; 4] = [51, 102, 153, 255];

/// A window that is cleared to [`COLOUR`] until a key is pressed.
struct Cleared {
    format: vk::Format,
    validation: Validation,
    open: Option<(Swapchain, Frame, Arc<Window>)>,
}

impl winit::application::ApplicationHandler for Cleared {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = Arc::new(events.create_window(Window::default_attributes()).unwrap());
        let surface = Surface::new(window.clone(), Some(self.validation.clone())).unwrap();
        let device = Device::new(surface.instance(), Some(&surface), wanted_device().as_deref()).unwrap();
        let headless = Device::new(surface.instance(), None, wanted_device().as_deref()).unwrap();
        assert!(surface.format(&headless).unwrap_err().to_string().contains("not opened for this window"));
        self.open = Some((
            Swapchain::new(&device, surface, self.format).unwrap(),
            Frame::new(&device, "frame").unwrap(),
            window,
        ));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.open) {
            (WindowEvent::RedrawRequested, Some((swapchain, frame, window))) => clear(swapchain, frame, window),
            (WindowEvent::KeyboardInput { .. }, _) => events.exit(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}

fn clear(swapchain: &mut Swapchain, frame: &mut Frame, window: &Window) {
    let (device, commands) = (frame.image_acquired.device().clone(), frame.begin().unwrap());
    let size = vk::Extent2D { width: window.inner_size().width, height: window.inner_size().height };
    let stage = Stage::COLOR_ATTACHMENT_OUTPUT;
    let acquired = Access::new(stage, Flags::NONE, Layout::UNDEFINED);
    let drawn = Access::new(stage, Flags::COLOR_ATTACHMENT_WRITE, Layout::COLOR_ATTACHMENT_OPTIMAL);
    let shown = Access::new(stage, Flags::NONE, Layout::PRESENT_SRC_KHR);
    let color = vk::ClearColorValue { float32: COLOUR.map(|byte| f32::from(byte) / 255.0) };
    let semaphore = |handle| [vk::SemaphoreSubmitInfo::default().semaphore(handle).stage_mask(stage)];
    // SAFETY: `begin` waited for the last use of the semaphore, the barriers give the image each
    // layout that is named, and the swapchain, which is dropped first, waits for the device.
    unsafe {
        let target = swapchain.acquire(size, *frame.image_acquired).unwrap().unwrap();
        let attachment = vk::RenderingAttachmentInfo::default().image_view(target.view).image_layout(drawn.layout);
        let attachment = [attachment.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(vk::ClearValue { color })];
        let pass = vk::RenderingInfo::default().render_area(target.extent.into()).layer_count(1);
        device.image_barriers(commands, &[acquired.then(drawn, target.image)]);
        device.raw().cmd_begin_rendering(commands, &pass.color_attachments(&attachment));
        device.raw().cmd_end_rendering(commands);
        device.image_barriers(commands, &[drawn.then(shown, target.image)]);
        frame.submit(&semaphore(*frame.image_acquired), &semaphore(target.drawn)).unwrap();
        swapchain.present(target).unwrap();
    }
}

#[test]
fn an_srgb_swapchain_shows_the_same_bytes_as_a_unorm_one() {
    // winit allows a process one event loop, on the display that its environment names. So this
    // test runs itself again for each format, and that process opens the window.
    const FORMAT: &str = "SUITE_SWAPCHAIN_FORMAT";
    if let Ok(raw) = std::env::var(FORMAT) {
        return validated(|validation| {
            let mut app = Cleared { format: vk::Format::from_raw(raw.parse().unwrap()), validation, open: None };
            EventLoop::builder().with_any_thread(true).build().unwrap().run_app(&mut app).unwrap();
        });
    }
    let screen = Screen::start();
    for format in [vk::Format::B8G8R8A8_UNORM, vk::Format::B8G8R8A8_SRGB] {
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        this_test.args(["--nocapture", "--exact", "swapchain::an_srgb_swapchain_shows_the_same_bytes_as_a_unorm_one"]);
        let mut program = screen.spawn(this_test.env(FORMAT, format.as_raw().to_string()));
        let window = screen.window(&mut program);
        poll("the colour", || {
            program.assert_alive();
            let wrong = window.screenshot().pixels().map(|pixel| pixel.0).find(|pixel| *pixel != COLOUR);
            wrong.map_or(Ok(()), |pixel| Err(format!("{format:?} shows {pixel:?}")))
        });
        window.press("Escape");
        program.finish().assert_validated();
    }
}
