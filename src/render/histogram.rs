//! The strip at the foot of the mask view.

use glam::{UVec2, Vec2};

use super::framing::rectangle;
use super::fullscreen::{Fullscreen, Quad};
use super::targets::TargetSpec;
use crate::field::Quantiles;
use crate::{Result, shaders};

/// `Push` in shaders/histogram.frag.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Push {
    pub corner: Vec2,
    pub size: Vec2,
    pub heights: [u8; 96],
    pub threshold: f32,
}

pub fn plan(quantiles: &Quantiles, threshold: f32, target: &TargetSpec, fullscreen: &mut Fullscreen) -> Result<Quad> {
    let size = UVec2::new(target.extent.width, target.extent.height.div_ceil(8));
    let corner = UVec2::new(0, target.extent.height - size.y);
    let shares = quantiles.histogram();
    let tallest = shares.into_iter().fold(0.0, f32::max);
    // Rounded up, so that a value that occurs at all has a bar.
    let heights = shares.map(|share| (share / tallest * 255.0).ceil() as u8);
    let push = Push { corner: corner.as_vec2(), size: size.as_vec2(), heights, threshold };
    // SAFETY: the shader reads no texture and writes one colour.
    let pipeline = unsafe { fullscreen.pipeline(shaders::HISTOGRAM_FRAG, [0; 2], target.format, false) }?;
    Ok(Quad { pipeline, source: None, push: bytemuck::bytes_of(&push).to_vec(), area: rectangle(corner, size) })
}
