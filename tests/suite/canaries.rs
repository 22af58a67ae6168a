//! Planted mistakes. If the layer misses one, its silence in the other tests proves nothing.
//!
//! Each canary also runs without its mistake, so the message can come from nowhere else. None can
//! harm a GPU: the invalid object is never used, and a race decides only values that nobody reads.

use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};
use vk_dissolve::vulkan::{self, Access, Buffer, DescriptorSet, Device, Frame, Image, Owned, PipelineDesc, SetLayout};
use vk_dissolve::{scene::cube, shaders};

use crate::support::{announce, layer_version, messages, open_device, validated};

/// Checks that the canary is clean without its mistake, and returns the IDs that it draws with it.
fn ids_drawn_by(canary: impl Fn(&Arc<Device>, bool)) -> Vec<String> {
    validated(|validation| canary(&open_device(validation), false));
    let messages = messages(|validation| {
        announce("the validation messages that follow, if any, are a canary's");
        canary(&open_device(validation), true);
    });
    messages.into_iter().map(|message| message.id).collect()
}

#[track_caller]
fn assert_caught(id: &str, canary: impl Fn(&Arc<Device>, bool)) {
    let ids = ids_drawn_by(canary);
    assert!(ids.iter().any(|drawn| drawn.starts_with(id)), "expected {id}, and the layer said {ids:?}");
}

/// An old layer may miss the canary, and the run then says so. `DISSOLVE_REQUIRE_NEW_LAYER=1` forbids that.
#[track_caller]
fn assert_caught_by_a_new_layer(mistake: &str, id: &str, canary: impl Fn(&Arc<Device>, bool)) {
    let ids = ids_drawn_by(canary);
    if !ids.iter().any(|drawn| drawn == id) {
        // SAFETY: this loads the system's loader, and asking for its version has no preconditions.
        let loader = unsafe { ash::Entry::load().unwrap().try_enumerate_instance_version() }.unwrap();
        let is_new = layer_version() >= [1, 4, 341] && loader >= Some(vk::make_api_version(0, 1, 3, 272));
        let required = std::env::var_os("DISSOLVE_REQUIRE_NEW_LAYER").is_some_and(|value| value == "1");
        let ours = layer_version().map(|part| part.to_string()).join(".");
        assert!(!is_new && !required, "layer {ours} missed {mistake}: expected {id} in {ids:?}");
        announce(&format!(
            "validation layer {ours} CANNOT SEE {mistake} here, in this or any other test. \
             Layer 1.4.341 can, with a loader of 1.3.272 or later"
        ));
    }
}

#[test]
fn a_usage_error_is_caught() {
    assert_caught("VUID-VkSamplerCreateInfo-maxLod-01973", |device, planted| {
        let info = vk::SamplerCreateInfo::default().min_lod(1.0).max_lod(if planted { 0.0 } else { 2.0 });
        // SAFETY: the sampler is never used.
        unsafe { vulkan::sampler(device, &info) }.unwrap();
    });
}

#[test]
fn a_synchronization_hazard_is_caught() {
    assert_caught("SYNC-HAZARD-WRITE-AFTER-WRITE", |device, planted| {
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(device, "canary", 256, usage, MemoryLocation::GpuOnly).unwrap();
        // SAFETY: both writes stay within the buffer, which outlives `run`.
        unsafe {
            Frame::run(device, |commands| {
                device.raw().cmd_fill_buffer(commands, *buffer.handle, 0, 256, 1);
                if !planted {
                    device.memory_barrier(commands, Access::TRANSFER_WRITE, Access::TRANSFER_WRITE);
                }
                device.raw().cmd_fill_buffer(commands, *buffer.handle, 0, 256, 2);
            })
        }
        .unwrap();
    });
}

#[test]
fn a_leaked_object_is_caught_at_teardown() {
    assert_caught("VUID-vkDestroyDevice-device-", |device, planted| {
        // SAFETY: the semaphore is never used.
        unsafe {
            let semaphore = device.raw().create_semaphore(&Default::default(), None).unwrap();
            if !planted {
                device.raw().destroy_semaphore(semaphore, None);
            }
        }
    });
}

#[test]
fn a_leaked_allocation_is_caught_at_teardown() {
    assert_caught("leaked-allocation", |device, planted| {
        // SAFETY: the clone goes before the device does.
        let allocator = unsafe { device.share_allocator() };
        let mut allocator = allocator.lock().unwrap();
        let piece = allocator.allocate(&AllocationCreateDesc {
            name: "canary",
            requirements: vk::MemoryRequirements { size: 256, alignment: 4, memory_type_bits: !0 },
            location: MemoryLocation::GpuOnly,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        });
        if !planted {
            allocator.free(piece.unwrap()).unwrap();
        }
    });
}

#[test]
fn a_wrapper_that_is_never_dropped_is_caught() {
    assert_caught("leaked-instance", |device, planted| {
        if planted {
            std::mem::forget(Frame::new(device, "canary"));
        }
    });
}

const SIZE: vk::Extent2D = vk::Extent2D { width: 16, height: 16 };
const RGBA: vk::Format = vk::Format::R8G8B8A8_UNORM;
const DRAWN: Access =
    Access::new(Stage::COLOR_ATTACHMENT_OUTPUT, Flags::COLOR_ATTACHMENT_WRITE, Layout::COLOR_ATTACHMENT_OPTIMAL);

fn image(device: &Arc<Device>, format: vk::Format, usage: vk::ImageUsageFlags) -> Image {
    // SAFETY: each canary gives a usage that goes with its format.
    unsafe { Image::attachment(device, "canary", SIZE, format, vk::SampleCountFlags::TYPE_1, usage) }.unwrap()
}

/// Records a pass that clears one attachment, lets `draw` record, and stores the result.
///
/// # Safety
/// `commands` is recording, and `target` is in `layout`, an attachment's.
unsafe fn pass(commands: vk::CommandBuffer, target: &Image, layout: Layout, draw: impl FnOnce()) {
    let attachment = vk::RenderingAttachmentInfo::default().image_view(*target.view).image_layout(layout);
    let attachment = [attachment.load_op(vk::AttachmentLoadOp::CLEAR).store_op(vk::AttachmentStoreOp::STORE)];
    let info = vk::RenderingInfo::default().render_area(SIZE.into()).layer_count(1);
    let info = if layout == DRAWN.layout {
        info.color_attachments(&attachment)
    } else {
        info.depth_attachment(&attachment[0])
    };
    let device = target.view.device().raw();
    // SAFETY: the caller's promise.
    unsafe {
        device.cmd_begin_rendering(commands, &info);
        draw();
        device.cmd_end_rendering(commands);
    }
}

#[test]
fn an_attachment_hazard_in_dynamic_rendering_is_caught_by_a_new_layer() {
    let mistake = "an attachment hazard in dynamic rendering";
    assert_caught_by_a_new_layer(mistake, "SYNC-HAZARD-READ-AFTER-WRITE", |device, planted| {
        let target = image(device, RGBA, vk::ImageUsageFlags::COLOR_ATTACHMENT);
        // The mistake: a second pass loads what the first stored, with no barrier between.
        let loaded = [vk::RenderingAttachmentInfo::default().image_view(*target.view).image_layout(DRAWN.layout)];
        let second = vk::RenderingInfo::default().render_area(SIZE.into()).layer_count(1).color_attachments(&loaded);
        // SAFETY: the image is in the layout that both passes name, and outlives `run`.
        unsafe {
            Frame::run(device, |commands| {
                device.image_barriers(commands, &[Access::NOTHING.then(DRAWN, *target.handle)]);
                pass(commands, &target, DRAWN.layout, || ());
                if !planted {
                    let loading = Access { flags: DRAWN.flags | Flags::COLOR_ATTACHMENT_READ, ..DRAWN };
                    device.memory_barrier(commands, DRAWN, loading);
                }
                device.raw().cmd_begin_rendering(commands, &second);
                device.raw().cmd_end_rendering(commands);
            })
        }
        .unwrap();
    });
}

#[test]
fn a_depth_image_shared_by_two_frames_with_no_barrier_is_caught_by_a_new_layer() {
    let mistake = "a depth image shared by two frames with no barrier";
    assert_caught_by_a_new_layer(mistake, "SYNC-HAZARD-WRITE-AFTER-WRITE", |device, planted| {
        let depth = image(device, device.depth_format(), vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT);
        let tests = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
        let tested = Access::new(tests, Flags::DEPTH_STENCIL_ATTACHMENT_WRITE, Layout::DEPTH_ATTACHMENT_OPTIMAL);
        let mut frames = [(); 2].map(|()| Frame::new(device, "canary").unwrap());
        for (frame, before) in frames.iter_mut().zip([Some(Access::NOTHING), (!planted).then_some(tested)]) {
            let commands = frame.begin().unwrap();
            // SAFETY: the first frame sets the layout for both, and the wait below precedes any drop.
            unsafe {
                if let Some(before) = before {
                    let range = vulkan::whole(vk::ImageAspectFlags::DEPTH);
                    device.image_barriers(commands, &[before.then(tested, *depth.handle).subresource_range(range)]);
                }
                pass(commands, &depth, tested.layout, || ());
                frame.submit(&[], &[]).unwrap();
            }
        }
        device.wait_idle().unwrap();
    });
}

/// The cube's pipeline, with no depth test.
fn cube_pipeline(layout: &Owned<vk::PipelineLayout>) -> Owned<vk::Pipeline> {
    let buffers = [vk::VertexInputBindingDescription::default().stride(size_of::<cube::Vertex>() as u32)];
    let attributes = [(0, vk::Format::R32G32B32_SFLOAT, 0), (1, vk::Format::R32G32_SFLOAT, 12)]
        .map(|(location, format, offset)| vk::VertexInputAttributeDescription { location, binding: 0, format, offset });
    let desc = PipelineDesc {
        vertex: shaders::CUBE_VERT,
        fragment: shaders::CUBE_FRAG,
        vertex_input: vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes),
        viewports: 1,
        multisample: vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1),
        blend: &[vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)],
        formats: vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[RGBA]),
        ..Default::default()
    };
    // SAFETY: the layout and the attributes are what the two shaders declare.
    unsafe { desc.build(layout, "canary") }.unwrap()
}

/// Clears a texture, records a barrier from that to `visible_to`, and draws the cube with it.
fn sample_after_a_barrier(device: &Arc<Device>, visible_to: Access) {
    use vk::{ImageUsageFlags as Usage, PipelineBindPoint as Bind, ShaderStageFlags as Shader};
    let target = image(device, RGBA, Usage::COLOR_ATTACHMENT);
    let texture = image(device, RGBA, Usage::SAMPLED | Usage::TRANSFER_DST);
    // SAFETY: the defaults are valid.
    let sampler = unsafe { vulkan::sampler(device, &Default::default()) }.unwrap();
    let usage = vk::BufferUsageFlags::VERTEX_BUFFER;
    let vertices = Buffer::upload(device, "canary", usage, bytemuck::cast_slice(&cube::vertices())).unwrap();
    let bindings = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER; 2];
    // SAFETY: every device has this type of descriptor.
    let set_layout = unsafe { SetLayout::new(device, "canary", Shader::FRAGMENT, &bindings) }.unwrap();
    let set = DescriptorSet::new(&set_layout, "canary").unwrap();
    let push = vk::PushConstantRange { stage_flags: Shader::ALL_GRAPHICS, offset: 0, size: 68 };
    // SAFETY: every device allows this much.
    let layout = unsafe { vulkan::pipeline_layout(device, &[&set_layout], &[push]) }.unwrap();
    let pipeline = cube_pipeline(&layout);
    let (raw, cleared, all) = (device.raw(), Access::TRANSFER_WRITE, vulkan::whole(vk::ImageAspectFlags::COLOR));
    // SAFETY: all that the draw reads is bound, is in the layout named, and outlives `run`.
    unsafe {
        (0..2).for_each(|binding| set.write_texture(binding, *texture.view, *sampler));
        Frame::run(device, |commands| {
            device.image_barriers(commands, &[Access::NOTHING.then(cleared, *texture.handle)]);
            raw.cmd_clear_color_image(commands, *texture.handle, cleared.layout, &Default::default(), &[all]);
            device.image_barriers(commands, &[cleared.then(visible_to, *texture.handle)]);
            device.image_barriers(commands, &[Access::NOTHING.then(DRAWN, *target.handle)]);
            pass(commands, &target, DRAWN.layout, || {
                raw.cmd_bind_pipeline(commands, Bind::GRAPHICS, *pipeline);
                raw.cmd_set_viewport(commands, 0, &[vk::Viewport::default().width(16.0).height(16.0)]);
                raw.cmd_set_scissor(commands, 0, &[SIZE.into()]);
                raw.cmd_bind_descriptor_sets(commands, Bind::GRAPHICS, *layout, 0, &[set.handle()], &[]);
                raw.cmd_push_constants(commands, *layout, push.stage_flags, 0, &[0; 68]);
                raw.cmd_bind_vertex_buffers(commands, 0, &[*vertices.handle], &[0]);
                raw.cmd_draw(commands, 36, 1, 0, 0);
            });
        })
    }
    .unwrap();
}

#[test]
fn a_texture_sampled_after_a_wrong_barrier_is_caught_by_a_new_layer() {
    let mistake = "a texture sampled after a wrong barrier";
    assert_caught_by_a_new_layer(mistake, "SYNC-HAZARD-READ-AFTER-WRITE", |device, planted| {
        let stage = if planted { Stage::VERTEX_SHADER } else { Stage::FRAGMENT_SHADER };
        sample_after_a_barrier(device, Access { stage, ..Access::SAMPLED });
    });
}

/// Runs a compute shader that copies word 0 of a four-word buffer to the word at `index`.
fn write_word(device: &Arc<Device>, index: u32) {
    let source = format!(
        "#version 460
         layout(binding = 0) buffer Words {{ uint words[]; }};
         void main() {{ words[{index}] = words[0]; }}"
    );
    let compiler = shaderc::Compiler::new().unwrap();
    let spirv = compiler.compile_into_spirv(&source, shaderc::ShaderKind::Compute, "canary", "main", None).unwrap();
    // The buffer is alone in one of the allocator's large blocks, so the mistake touches only memory that is ours.
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
    let buffer = Buffer::new(device, "canary", 16, usage, MemoryLocation::GpuOnly).unwrap();
    let words = [vk::DescriptorBufferInfo { buffer: *buffer.handle, offset: 0, range: 16 }];
    let (raw, ty, bind) = (device.raw(), vk::DescriptorType::STORAGE_BUFFER, vk::PipelineBindPoint::COMPUTE);
    // SAFETY: the shader declares this one binding, which is written, and all of it outlives `run`.
    unsafe {
        let set_layout = SetLayout::new(device, "canary", vk::ShaderStageFlags::COMPUTE, &[ty]).unwrap();
        let set = DescriptorSet::new(&set_layout, "canary").unwrap();
        let write = vk::WriteDescriptorSet::default().dst_set(set.handle()).descriptor_type(ty).buffer_info(&words);
        raw.update_descriptor_sets(&[write], &[]);
        let layout = vulkan::pipeline_layout(device, &[&set_layout], &[]).unwrap();
        let module = vulkan::shader_module(device, "canary", spirv.as_binary()).unwrap();
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.module(*module).name(c"main")).layout(*layout);
        let pipeline = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];
        let pipeline = Owned::new(device, "canary", pipeline);
        Frame::run(device, |commands| {
            raw.cmd_bind_pipeline(commands, bind, *pipeline);
            raw.cmd_bind_descriptor_sets(commands, bind, *layout, 0, &[set.handle()], &[]);
            raw.cmd_dispatch(commands, 1, 1, 1);
        })
        .unwrap();
    }
}

#[test]
fn a_shaders_write_out_of_bounds_is_caught_exactly_when_the_gpu_assisted_checks_are_on() {
    let are_on = std::env::var("VK_LAYER_ENABLES").is_ok_and(|enabled| enabled.contains("GPU_ASSISTED"));
    let ids = ids_drawn_by(|device, planted| write_word(device, if planted { 8 } else { 3 }));
    assert_eq!(!ids.is_empty(), are_on, "{ids:?}");
}

#[test]
fn a_buffer_that_vulkan_forbids_is_refused_before_any_call() {
    validated(|validation| {
        let device = open_device(validation);
        let new = |size, usage| Buffer::new(&device, "canary", size, usage, MemoryLocation::GpuOnly).map(drop);
        for usage in [vk::BufferUsageFlags::empty(), vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS] {
            assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| new(4, usage))).is_err());
        }
        let too_large = device.adapter().max_buffer_size.saturating_add(1);
        assert!(new(too_large as usize, vk::BufferUsageFlags::TRANSFER_DST).is_err());
    });
}
