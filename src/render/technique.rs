//! The ways to drop a dissolved fragment.

use super::Shot;
use super::auto::{fastest, prepass_pays, shades_after_discard};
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

impl Technique {
    /// Whether the shot, drawn this way, has a depth buffer.
    pub(crate) fn needs_depth(self, shot: &Shot, adapter: &Adapter) -> bool {
        match (shot.scene.shape, self) {
            _ if shot.layers > 1 => true,
            (Shape::Sprite, technique) => technique == Self::Prepass,
            // One cube is sorted by drawing its back faces first, and cells skips most of what is
            // hidden. On an old CPU driver, shading the rest costs less than depth would.
            (Shape::Cube, Self::Cells) => {
                !shades_after_discard(adapter) || shot.shading > 0 || prepass_pays(shot, adapter)
            }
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
            Self::Auto => Ok(fastest(shot, adapter)),
            chosen => Ok(chosen),
        }
    }
}
