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
pub enum Shortcut {
    /// Cells that have wholly dissolved, or are wholly transparent, were not rasterised.
    SkipGone,
    /// Nor were cells behind one that is wholly intact.
    SkipHidden,
    /// Front faces were drawn before back faces.
    FrontFirst,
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

impl Technique {
    /// docs/performance.md has the measurements behind these choices.
    fn fastest(shot: &Shot, adapter: &Adapter) -> Self {
        // Cells hide little of a small subject's deeper layers.
        let deep_and_small = shot.layers > 1 && Framing::of(shot).subject_pixels < 500.0;
        let deep_and_costly = shot.layers > 1 && shot.burns();
        let prepass_pays = shot.shading > 0 || (shades_after_discard(adapter) && (deep_and_small || deep_and_costly));
        let has_cells = shot.scene.shape != Shape::Model && adapter.has_viewport_index;
        match () {
            _ if !adapter.is_cpu() => Self::Discard,
            _ if prepass_pays && has_hidden_surfaces(shot, Self::Prepass) => Self::Prepass,
            _ if has_cells
                && (shades_after_discard(adapter) || shot.scene.shape == Shape::Sprite || !deep_and_small) =>
            {
                Self::Cells
            }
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

    #[test]
    fn auto_goes_by_the_kind_of_device_and_the_age_of_its_driver() {
        use Technique::{Cells, Discard, Prepass};
        use vk::PhysicalDeviceType as Type;
        let one = Shot::of(Scene::cube(image::RgbaImage::from_pixel(1, 1, [255; 4].into())));
        let shots = [Shot { layers: 8, ..one.clone() }, Shot { shading: 16, ..one.clone() }, one];
        for (device_type, minor, expected) in [
            (Type::CPU, 3, [Prepass, Prepass, Cells]),
            (Type::CPU, 4, [Discard, Prepass, Cells]),
            (Type::DISCRETE_GPU, 3, [Discard; 3]),
        ] {
            let api_version = vk::make_api_version(0, 1, minor, 230);
            let properties = vk::PhysicalDeviceProperties { device_type, api_version, ..Default::default() };
            let adapter = Adapter { properties, has_viewport_index: true, ..Default::default() };
            assert_eq!(shots.each_ref().map(|shot| Technique::resolve(shot, &adapter).unwrap()), expected);
        }
    }
}
