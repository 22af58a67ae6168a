//! The ways to drop a dissolved fragment, and which is fastest where.

use ash::vk;

use super::Shot;
use super::draws::has_hidden_surfaces;
use super::framing::Framing;
use crate::effect::choice;
use crate::scene::Shape;
use crate::vulkan::Adapter;
use crate::{Error, Result};

choice! {
    /// How a dissolved fragment goes.
    pub enum Technique {
        /// It doesn't: the control, with no discard in its shader
        Opaque,
        /// OpTerminateInvocation
        Discard,
        /// OpDemoteToHelperInvocation
        Demote,
        /// A depth-only pass cuts, and shading runs where depth is equal
        Prepass,
        /// Alpha to coverage; with MSAA the cut is antialiased
        Coverage,
        /// Zero alpha, blended far to near
        Blend,
        /// Only the parts of the screen where something is left are rasterised
        Cells,
        /// The fastest that gives discard's picture, for this scene and kind of device
        Auto,
    }
}

/// Work that [`Technique::Cells`] left out of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Shortcut {
    /// Cells that have wholly dissolved, or are wholly transparent, were not rasterised.
    SkipGone,
    /// Nor were cells behind one that is wholly intact.
    SkipHidden,
    /// Front faces were drawn before back faces.
    FrontFirst,
    /// A depth-only pass cut the cells, and shading ran where depth was equal.
    Prepass,
    /// Back faces were drawn first instead, with no depth buffer to clear or test.
    NoDepth,
    /// Wholly intact cells were drawn with no discard.
    IntactWithoutDiscard,
    /// The mask lay in the base's alpha, so one texture was read.
    PackedMask,
    /// Magnified textures were read without mip filtering.
    NoMips,
}

/// Whether the device runs a discarded fragment's shader to its end. Mesa 22's lavapipe does and
/// Mesa 26's does not. No property says so, so the version of Vulkan stands in for the driver's age.
pub(super) fn shades_after_discard(adapter: &Adapter) -> bool {
    adapter.is_cpu() && adapter.properties.api_version < vk::make_api_version(0, 1, 4, 0)
}

/// Whether it pays to cut in a pass of its own, so that only what shows is shaded. Under MSAA a CPU
/// spends longer on the second depth test than on the shading.
pub(super) fn prepass_pays(shot: &Shot, adapter: &Adapter) -> bool {
    // Every triangle is set up twice, at about the cost of shading ten pixels.
    let few_triangles = (shot.scene.mesh.indices.len() / 3 * 10) as f32 <= Framing::of(shot).subject_pixels.powi(2);
    let costly = match shot.scene.shape {
        _ if shot.shading > 0 => true,
        // One cube's cells leave little hidden.
        Shape::Cube => (shot.layers > 1 && shot.burns()) || is_deep_and_small(shot),
        Shape::Sprite | Shape::Model => shot.burns(),
    };
    shades_after_discard(adapter)
        && shot.msaa == 1
        && has_hidden_surfaces(shot, Technique::Prepass)
        && few_triangles
        && costly
}

/// Each layer's cells cost about the same however small the subject, and spare less of a small one.
fn is_deep_and_small(shot: &Shot) -> bool {
    shot.layers > 1 && Framing::of(shot).subject_pixels * (shot.msaa as f32).sqrt() < 500.0
}

impl Technique {
    /// docs/performance.md has the measurements behind these choices.
    fn fastest(shot: &Shot, adapter: &Adapter) -> Self {
        let cells_pay = match shot.scene.shape {
            Shape::Sprite => true,
            Shape::Cube => !is_deep_and_small(shot),
            Shape::Model => false,
        };
        match () {
            _ if !adapter.is_cpu() => Self::Discard,
            _ if cells_pay && adapter.has_viewport_index => Self::Cells,
            _ if prepass_pays(shot, adapter) => Self::Prepass,
            _ => Self::Discard,
        }
    }

    /// Whether the shot, drawn this way, has a depth buffer.
    pub(crate) fn needs_depth(self, shot: &Shot, adapter: &Adapter) -> bool {
        match (shot.scene.shape, self) {
            _ if shot.layers > 1 => true,
            (Shape::Sprite, technique) => technique == Self::Prepass,
            // One cube is sorted by drawing its back faces first, and cells skips most of what is
            // hidden. On an old CPU driver, shading the rest costs less than depth would.
            (Shape::Cube, Self::Cells) => !shades_after_discard(adapter) || shot.shading > 0,
            _ => true,
        }
    }

    /// The technique that the shot is really drawn with.
    pub(super) fn resolve(shot: &Shot, adapter: &Adapter) -> Result<Self> {
        match shot.technique {
            Self::Cells if shot.scene.shape == Shape::Model => {
                Err(Error::Invalid("--technique cells is for the cube and for sprites. For a model, use auto".into()))
            }
            Self::Cells if !adapter.has_viewport_index => Err(Error::Unsupported(format!(
                "--technique cells needs several viewports, which {} lacks. Use auto",
                adapter.name
            ))),
            Self::Auto => Ok(Self::fastest(shot, adapter)),
            chosen => Ok(chosen),
        }
    }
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
        for (shot, on_old_cpu, on_new_cpu) in [
            (cube, Cells, Cells),
            (Shot { size: [1920, 1080], ..deep.clone() }, Cells, Cells),
            (Shot { msaa: 4, ..deep.clone() }, Cells, Cells),
            (Shot { msaa: 4, size: [320, 180], ..deep.clone() }, Discard, Discard),
            (deep, Prepass, Discard),
            (Shot { msaa: 4, shading: 16, ..knot.clone() }, Discard, Discard),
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
