//! What is too much for this device: found out before the memory is taken or the watchdog bites.

use ash::vk;

use super::targets::TargetSpec;
use super::{Shot, Technique};
use crate::field::Recipe;
use crate::vulkan::{Adapter, Device};
use crate::{Error, Result};

/// Half of the two seconds after which an operating system resets a GPU.
pub const LONGEST_SUBMIT_MS: f64 = 1000.0;

/// Work that even a weak integrated GPU finishes in a fraction of that.
const SURELY_SAFE: f64 = 4e8;

/// The size of the device's largest heap of its own memory.
pub fn device_memory(device: &Device) -> u64 {
    // SAFETY: the adapter is this instance's.
    let memory = unsafe { device.instance.raw.get_physical_device_memory_properties(device.adapter.handle) };
    let own =
        memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    own.map(|heap| heap.size).max().unwrap_or(0)
}

pub fn check_device(
    shot: &Shot,
    recipe: &Recipe,
    target: &TargetSpec,
    adapter: &Adapter,
    memory_bytes: u64,
) -> Result<()> {
    let (limits, name) = (&adapter.properties.limits, &adapter.name);
    let side = limits.max_framebuffer_width.min(limits.max_framebuffer_height).min(limits.max_image_dimension2_d);
    if shot.size[0].max(shot.size[1]) > side {
        return Err(Error::Invalid(format!(
            "--size is {}×{}, and the limit of {name} is {side} pixels a side",
            shot.size[0], shot.size[1]
        )));
    }
    // Mip levels are drawn, so a texture too must fit in a framebuffer.
    let images = shot.scene.mesh.images.iter().flat_map(|image| [image.width(), image.height()]);
    if let Some(longest) = images.chain(recipe.size).find(|&length| length > side) {
        return Err(Error::Invalid(format!(
            "an image is {longest} pixels long, and the limit of {name} is {side} a side"
        )));
    }
    let counts = sample_counts(adapter);
    if !counts.contains(&shot.msaa) {
        return Err(Error::Unsupported(format!("--msaa is {}, and {name} offers only {counts:?}", shot.msaa)));
    }
    let mesh = &shot.scene.mesh;
    let texels = mesh.images.iter().map(|image| image.len() as u64).sum::<u64>()
        + 2 * recipe.size.map(u64::from).iter().product::<u64>();
    if mesh.vertices.len() as u64 > u64::from(limits.max_draw_indexed_index_value) + 1 {
        let most = limits.max_draw_indexed_index_value;
        return Err(Error::Unsupported(format!(
            "the model has {} vertices, and {name} can index {most}",
            mesh.vertices.len()
        )));
    }
    // A mip chain adds a third.
    let needed = target.bytes() + texels * 4 / 3 + (size_of_val(&*mesh.vertices) + size_of_val(&*mesh.indices)) as u64;
    if needed > memory_bytes {
        let (needed, has) = (needed >> 20, memory_bytes >> 20);
        return Err(Error::Unsupported(format!(
            "this needs {needed} MiB of device memory, and {name} has {has} MiB. Use a smaller --size, --msaa or input"
        )));
    }
    Ok(())
}

pub fn sample_counts(adapter: &Adapter) -> Vec<u32> {
    let limits = &adapter.properties.limits;
    let offered = (limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts).as_raw();
    [1, 2, 4, 8, 16].into_iter().filter(|count| offered & count != 0).collect()
}

/// A rough measure of the most that a shot can cost, in plain fragments.
pub fn work(shot: &Shot) -> f64 {
    let fragments = 2.0 * f64::from(shot.size[0]) * f64::from(shot.size[1]) * (1.0 + f64::from(shot.shading) / 4.0);
    let per_fragment = if shot.burns() { 3.0 } else { 1.0 } * f64::from(shot.msaa).sqrt();
    (fragments * per_fragment + 4.0 * shot.scene.mesh.indices.len() as f64) * f64::from(shot.layers)
}

/// Lighter versions of a heavy shot to time before it: the first surely safe, and each at most
/// about four times the last. They blend, so that no fragment is spared whatever the moment, and
/// the subject fills the frame, as it may once the camera moves.
pub fn rehearsals(shot: &Shot) -> Vec<Shot> {
    let mut lighter = Shot { technique: Technique::Blend, pad: 0, ..shot.clone() };
    lighter.camera.eye = shot.camera.eye.normalize() * 9.0;
    let mut steps = Vec::new();
    while work(&lighter) > SURELY_SAFE {
        if lighter.layers > 1 {
            lighter.layers = lighter.layers.div_ceil(4);
        } else if lighter.shading > 0 {
            lighter.shading /= 4;
        } else {
            // One plain layer is within every other limit, and safe on a device with the memory for it.
            break;
        }
        steps.insert(0, lighter.clone());
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    #[test]
    fn a_heavy_shot_is_approached_in_small_steps_and_a_light_one_not_at_all() {
        let light = Shot::of(Scene::cube(image::RgbaImage::new(1, 1)));
        assert!(rehearsals(&light).is_empty());
        let heavy = Shot { size: [3840, 2160], layers: 256, shading: 1024, ..light };
        let works: Vec<_> = rehearsals(&heavy).iter().chain([&heavy]).map(work).collect();
        assert!(works[0] <= SURELY_SAFE && works.windows(2).all(|pair| pair[1] <= 4.0 * pair[0]));
    }

    #[test]
    fn what_cannot_fit_in_the_devices_memory_is_refused() {
        let shot = Shot { size: [4096, 4096], ..Shot::of(Scene::cube(image::RgbaImage::new(1, 1))) };
        let mut adapter = Adapter::default();
        let limits = &mut adapter.properties.limits;
        (limits.max_framebuffer_width, limits.max_framebuffer_height, limits.max_image_dimension2_d) =
            (4096, 4096, 4096);
        (limits.framebuffer_color_sample_counts, limits.framebuffer_depth_sample_counts) =
            (vk::SampleCountFlags::TYPE_4, vk::SampleCountFlags::TYPE_4);
        adapter.properties.limits.max_draw_indexed_index_value = u32::MAX;
        let target = TargetSpec::new(
            &shot,
            &super::super::framing::Framing::of(&shot),
            Technique::Discard,
            Some(vk::Format::D32_SFLOAT),
        );
        let recipe = shot.recipe();
        assert!(
            check_device(&shot, &recipe, &target, &adapter, 512 << 20).unwrap_err().to_string().contains("has 512 MiB")
        );
        assert!(check_device(&shot, &recipe, &target, &adapter, 1024 << 20).is_ok());
    }
}
