//! Bringing a picture back from the GPU, with straight alpha.

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};
use half::f16;
use half::slice::HalfFloatSliceExt;
use image::RgbaImage;
use rayon::prelude::*;

use super::targets::{DRAWN, TargetSpec, Targets};
use crate::vulkan::{Access, Buffer, Device};

pub const HOST_READ: Access = Access::new(Stage::HOST, Flags::HOST_READ, vk::ImageLayout::UNDEFINED);

/// # Safety
/// `commands` is recording and has just drawn into `targets`, which hold `area`. That fits in `buffer`.
pub unsafe fn record(
    device: &Device,
    commands: vk::CommandBuffer,
    targets: &Targets,
    area: vk::Rect2D,
    buffer: vk::Buffer,
) {
    let image = *targets.picture().handle;
    let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(area.extent.into());
    let region = region.image_offset(vk::Offset3D { x: area.offset.x, y: area.offset.y, z: 0 });
    // SAFETY: the caller's promise.
    unsafe {
        // The copy must not start until the drawing has finished.
        device.image_barriers(commands, &[DRAWN.then(Access::TRANSFER_READ, image)]);
        device.raw.cmd_copy_image_to_buffer(commands, image, Access::TRANSFER_READ.layout, buffer, &[region]);
        // A fence alone does not make the copy's writes visible to the CPU.
        device.memory_barrier(commands, Access::TRANSFER_WRITE, HOST_READ);
    }
}

/// The picture that a finished [`record`] left in `buffer`. `spec` has the extent of its area.
pub fn picture(buffer: &mut Buffer, spec: &TargetSpec) -> RgbaImage {
    let mut image = RgbaImage::new(spec.extent.width, spec.extent.height);
    let bytes = &buffer.mapped()[..image.len() / 4 * spec.pixel_bytes()];
    if !spec.see_through {
        // An opaque picture's alpha is scratch space: it may hold coverage, or the burn's heat.
        for (out, [r, g, b, _]) in image.as_chunks_mut().0.iter_mut().zip(bytes.as_chunks().0) {
            *out = [*r, *g, *b, u8::MAX];
        }
    } else if spec.pixel_bytes() == 4 {
        image.copy_from_slice(bytes);
        for pixel in image.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| !matches!(pixel[3], 0 | u8::MAX)) {
            *pixel = straighten(pixel.map(|channel| f32::from(channel) / 255.0));
        }
    } else {
        const CHUNK: usize = 4096;
        image.par_chunks_mut(CHUNK).zip(bytemuck::cast_slice::<_, f16>(bytes).par_chunks(CHUNK)).for_each(
            |(out, halves)| {
                let floats = &mut [0.0; CHUNK][..halves.len()];
                halves.convert_to_f32_slice(floats);
                out.as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(floats.as_chunks().0)
                    .for_each(|(out, pixel)| *out = straighten(*pixel));
            },
        );
    }
    image
}

fn straighten(premultiplied: [f32; 4]) -> [u8; 4] {
    let alpha = premultiplied[3];
    if alpha < 0.5 / 255.0 {
        return [0; 4];
    }
    let scale = glam::Vec3::splat(255.0 / alpha).extend(255.0);
    (glam::Vec4::from(premultiplied) * scale + 0.5).to_array().map(|channel| channel as u8)
}
