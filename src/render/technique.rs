//! The ways to drop a dissolved fragment, and which is fastest where.

use super::Shot;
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
    /// Wholly intact cells were drawn with no discard.
    IntactWithoutDiscard,
    /// The mask lay in the base's alpha, so one texture was read.
    PackedMask,
    /// Magnified textures were read without mip filtering.
    NoMips,
}

impl Technique {
    /// The technique that the shot is really drawn with. docs/performance.md has the measurements
    /// behind the choices for `Auto`.
    pub(super) fn resolve(shot: &Shot, adapter: &Adapter) -> Result<Self> {
        let has_faces = shot.scene.shape != Shape::Model;
        match shot.technique {
            Self::Cells if !has_faces => {
                Err(Error::Invalid("--technique cells is for the cube and for sprites. For a model, use auto".into()))
            }
            Self::Cells if !adapter.has_viewport_index => Err(Error::Unsupported(format!(
                "--technique cells needs several viewports, which {} lacks. Use auto",
                adapter.name
            ))),
            Self::Auto if adapter.is_cpu() && has_faces && adapter.has_viewport_index => Ok(Self::Cells),
            Self::Auto if adapter.is_cpu() && shot.shading >= 16 => Ok(Self::Prepass),
            Self::Auto => Ok(Self::Discard),
            chosen => Ok(chosen),
        }
    }
}
