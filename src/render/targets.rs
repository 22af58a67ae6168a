//! The images that a frame is drawn into.

use std::sync::Arc;

use ash::vk::{
    self, AccessFlags2 as Flags, ImageLayout as Layout, ImageUsageFlags as Usage, PipelineStageFlags2 as Stage,
};

use super::draws::blends_anything;
use super::framing::Framing;
use super::texture::Texture;
use super::{Shot, Technique, View, glow};
use crate::Result;
use crate::vulkan::{Access, Device, Image};

pub const HEAT_FORMAT: vk::Format = vk::Format::R8_UNORM;
pub const BLUR_FORMAT: vk::Format = vk::Format::R16G16_SFLOAT;

/// A colour attachment, being drawn into, blended into or resolved into.
pub const DRAWN: Access = Access::new(
    Stage::COLOR_ATTACHMENT_OUTPUT,
    Flags::from_raw(Flags::COLOR_ATTACHMENT_READ.as_raw() | Flags::COLOR_ATTACHMENT_WRITE.as_raw()),
    Layout::COLOR_ATTACHMENT_OPTIMAL,
);

/// Whatever the last frame did with a colour image, whose contents are no longer wanted.
pub const LAST_FRAME: Access = Access::new(
    Stage::from_raw(
        Stage::COLOR_ATTACHMENT_OUTPUT.as_raw()
            | Stage::FRAGMENT_SHADER.as_raw()
            | Stage::COMPUTE_SHADER.as_raw()
            | Stage::ALL_TRANSFER.as_raw(),
    ),
    Flags::COLOR_ATTACHMENT_WRITE,
    Layout::UNDEFINED,
);

/// Where the scene's pass leaves the burn's heat, for the glow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Heat {
    /// There is no glow.
    Nowhere,
    /// In the picture's alpha, which is spare if nothing is blended or see-through.
    InAlpha,
    /// In a second attachment.
    Apart,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetSpec {
    pub extent: vk::Extent2D,
    pub format: vk::Format,
    pub samples: vk::SampleCountFlags,
    pub depth: Option<vk::Format>,
    /// Whether the picture's alpha is the picture's own, and its colour premultiplied.
    pub see_through: bool,
    pub heat: Heat,
    /// How many times smaller the glow's images are.
    pub reduction: u32,
}

impl TargetSpec {
    pub fn new(shot: &Shot, framing: &Framing, technique: Technique, depth: Option<vk::Format>) -> Self {
        Self {
            extent: vk::Extent2D { width: framing.frame.x, height: framing.frame.y },
            // Dividing by alpha to straighten it needs more than eight bits, unless faint pixels are dropped.
            format: if shot.is_see_through() && !shot.one_bit_alpha {
                vk::Format::R16G16B16A16_SFLOAT
            } else {
                vk::Format::R8G8B8A8_UNORM
            },
            samples: vk::SampleCountFlags::from_raw(if shot.view == View::Overdraw { 1 } else { shot.msaa }),
            depth,
            see_through: shot.is_see_through(),
            heat: match () {
                _ if !shot.burns() || shot.style.glow == 0.0 => Heat::Nowhere,
                _ if shot.is_see_through() || blends_anything(shot, technique) => Heat::Apart,
                _ => Heat::InAlpha,
            },
            reduction: glow::reduction(framing),
        }
    }

    /// The same picture, for a replay, which needs no samples, no depth and no blending.
    pub fn replayed(self) -> Self {
        let heat = if self.heat == Heat::Apart && !self.see_through { Heat::InAlpha } else { self.heat };
        Self { samples: vk::SampleCountFlags::TYPE_1, depth: None, heat, ..self }
    }

    pub fn pixel_bytes(&self) -> usize {
        if self.format == vk::Format::R8G8B8A8_UNORM { 4 } else { 8 }
    }

    pub fn bytes(&self) -> u64 {
        let samples = u64::from(self.samples.as_raw());
        let color =
            (self.pixel_bytes() as u64 + u64::from(self.heat == Heat::Apart)) * (samples + u64::from(samples > 1));
        u64::from(self.extent.width) * u64::from(self.extent.height) * (color + self.depth.map_or(0, |_| 4 * samples))
    }

    pub fn glow_extent(&self) -> vk::Extent2D {
        let reduction = self.reduction;
        vk::Extent2D { width: self.extent.width.div_ceil(reduction), height: self.extent.height.div_ceil(reduction) }
    }
}

/// A colour attachment that can be sampled afterwards. With MSAA it is drawn with several samples
/// a pixel, which are averaged into `resolved` as the pass ends.
pub struct Layer {
    pub resolved: Texture,
    pub multisampled: Option<Image>,
}

pub struct Targets {
    pub spec: TargetSpec,
    pub color: Layer,
    pub depth: Option<Image>,
    pub heat: Option<Layer>,
    /// The heat reduced; then blurred across; then blurred down and coloured.
    pub glow: Option<[Texture; 3]>,
}

impl Targets {
    pub fn new(device: &Arc<Device>, spec: TargetSpec) -> Result<Self> {
        let one = vk::SampleCountFlags::TYPE_1;
        let readable = |name, extent, format| {
            Image::attachment(
                device,
                name,
                extent,
                format,
                one,
                Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC,
            )
            .map(Texture::from)
        };
        let full = |name, format, usage| Image::attachment(device, name, spec.extent, format, spec.samples, usage);
        let layer = |name, format| -> Result<_> {
            let multisampled =
                (spec.samples != one).then(|| full(name, format, Usage::COLOR_ATTACHMENT)).transpose()?;
            Ok(Layer { resolved: readable(name, spec.extent, format)?, multisampled })
        };
        let small = |format| readable("glow", spec.glow_extent(), format);
        let glow = || -> Result<_> { Ok([small(BLUR_FORMAT)?, small(BLUR_FORMAT)?, small(spec.format)?]) };
        Ok(Self {
            spec,
            color: layer("picture", spec.format)?,
            depth: spec.depth.map(|format| full("depth", format, Usage::DEPTH_STENCIL_ATTACHMENT)).transpose()?,
            heat: (spec.heat == Heat::Apart).then(|| layer("heat", HEAT_FORMAT)).transpose()?,
            glow: (spec.heat != Heat::Nowhere).then(glow).transpose()?,
        })
    }

    pub fn picture(&self) -> &Image {
        &self.color.resolved.image
    }
}
