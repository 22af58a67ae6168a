//! Which way of drawing a shot is the fastest. docs/performance.md has the measurements behind these rules.

use ash::vk;

use super::draws::has_hidden_surfaces;
use super::framing::Framing;
use super::{Order, Shot, Technique};
use crate::effect::Mapping;
use crate::scene::Shape;
use crate::vulkan::Adapter;

pub fn fastest(shot: &Shot, adapter: &Adapter) -> Technique {
    match () {
        _ if !adapter.is_cpu() => Technique::Discard,
        _ if cells_pay(shot, adapter) => Technique::Cells,
        _ if prepass_pays(shot, adapter) => Technique::Prepass,
        _ => Technique::Discard,
    }
}

/// Whether the device runs a discarded fragment's shader to its end. Mesa 22's lavapipe does and
/// Mesa 26's does not. No property says so, so the version of Vulkan stands in for the driver's age.
pub fn shades_after_discard(adapter: &Adapter) -> bool {
    adapter.is_cpu() && adapter.properties.api_version < vk::make_api_version(0, 1, 4, 0)
}

fn cells_pay(shot: &Shot, adapter: &Adapter) -> bool {
    match shot.scene.shape {
        _ if !adapter.has_viewport_index => false,
        Shape::Model => false,
        Shape::Cube if shot.layers > 1 => {
            // Each layer's cells cost about the same however small the cube, and spare less of a small one.
            let least = if shades_after_discard(adapter) && !prepass_pays(shot, adapter) { 200.0 } else { 500.0 };
            Framing::of(shot).subject_pixels >= least && goes_in_patches(shot)
        }
        Shape::Cube | Shape::Sprite => true,
    }
}

/// Whether it pays to cut in a pass of its own, so that only what shows is shaded.
pub fn prepass_pays(shot: &Shot, adapter: &Adapter) -> bool {
    // Under MSAA, lavapipe's second pass takes longer than the shading that it spares.
    let can = adapter.is_cpu() && shot.msaa == 1 && has_hidden_surfaces(shot, Technique::Prepass);
    can && wastes_shading(shot, adapter) && has_few_triangles(shot)
}

/// Whether one pass would spend much on fragments that are hidden or gone.
fn wastes_shading(shot: &Shot, adapter: &Adapter) -> bool {
    if shades_after_discard(adapter) {
        // One cube's cells leave little that is hidden or gone.
        let is_one_cube = shot.scene.shape == Shape::Cube && shot.layers == 1;
        shot.shading > 0 || (shot.burns() && !(is_one_cube && goes_in_patches(shot)))
    } else {
        let is_back_to_front = shot.layers > 1 && shot.order == Order::FarFirst;
        shot.shading >= 32 || (is_back_to_front && (shot.shading > 0 || shot.burns()))
    }
}

/// A prepass sets every triangle up twice, at about the cost of shading ten pixels once.
fn has_few_triangles(shot: &Shot) -> bool {
    let triangles = shot.scene.mesh.indices.len() as f32 / 3.0;
    10.0 * triangles <= Framing::of(shot).subject_pixels.powi(2) * (1 + shot.shading / 8) as f32
}

/// Whether whole cells can be told to be gone or intact.
fn goes_in_patches(shot: &Shot) -> bool {
    let recipe = shot.recipe();
    shot.mask.sweep.is_some() || (recipe.mapping == Mapping::Uv && !recipe.is_grainy())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    fn adapter(device_type: vk::PhysicalDeviceType, minor: u32) -> Adapter {
        let api_version = vk::make_api_version(0, 1, minor, 230);
        let properties = vk::PhysicalDeviceProperties { device_type, api_version, ..Default::default() };
        Adapter { properties, has_viewport_index: true, ..Default::default() }
    }

    #[test]
    fn auto_goes_by_the_kind_of_device_and_the_age_of_its_driver() {
        use Technique::{Cells, Discard, Prepass};
        use vk::PhysicalDeviceType as Type;
        let cube = Shot { msaa: 1, ..Shot::of(Scene::cube(image::RgbaImage::from_pixel(1, 1, [255; 4].into()))) };
        let deep = Shot { layers: 8, ..cube.clone() };
        let knot = Shot {
            scene: Scene::open("assets/knot.obj", &mut Default::default()).unwrap(),
            size: [1920, 1080],
            ..cube.clone()
        };
        let solid = crate::Mask { mapping: Some(Mapping::Solid), ..Default::default() };
        for (shot, on_old_cpu, on_new_cpu) in [
            (cube, Cells, Cells),
            (Shot { size: [1920, 1080], ..deep.clone() }, Cells, Cells),
            (Shot { size: [1920, 1080], mask: solid, ..deep.clone() }, Prepass, Discard),
            (Shot { size: [320, 180], ..deep.clone() }, Prepass, Discard),
            (Shot { size: [320, 180], order: Order::FarFirst, ..deep.clone() }, Prepass, Prepass),
            (Shot { size: [320, 180], msaa: 4, ..deep.clone() }, Discard, Discard),
            (Shot { msaa: 4, ..deep.clone() }, Cells, Discard),
            (deep, Prepass, Discard),
            (Shot { shading: 64, ..knot.clone() }, Prepass, Prepass),
            (Shot { shading: 64, msaa: 4, ..knot.clone() }, Discard, Discard),
            (Shot { size: [160, 90], ..knot.clone() }, Discard, Discard),
            (knot, Prepass, Discard),
        ] {
            let chosen = [adapter(Type::CPU, 3), adapter(Type::CPU, 4), adapter(Type::DISCRETE_GPU, 3)]
                .map(|adapter| Technique::resolve(&shot, &adapter).unwrap());
            assert_eq!(
                chosen,
                [on_old_cpu, on_new_cpu, Discard],
                "{:?}",
                (&shot.scene, shot.size, shot.layers, shot.msaa)
            );
        }
    }
}
