//! Bloom: the burn's heat, shrunk, blurred, and laid back over the picture.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec2, Vec3};

use crate::error::Result;
use crate::gpu::cached::Cached;
use crate::gpu::commands::Pass;
use crate::gpu::fullscreen::{FullscreenDesc, FullscreenDraw, FullscreenPass};
use crate::gpu::rectangle::{extent, rectangle};
use crate::gpu::texture_sets::TextureSet;
use crate::render::draw_list::Context;
use crate::render::resources::Resources;
use crate::render::resources::targets::{Targets, readable};
use crate::render::resources::uniforms::unit_color;
use crate::shaders::{BLOOM_FRAG_ACROSS, BLOOM_FRAG_APPLY, BLOOM_FRAG_DOWN, BLOOM_FRAG_REDUCE};
use crate::shot::Bounds;

/// A tight blur and a wide one, side by side.
const BLUR_FORMAT: vk::Format = vk::Format::R16G16_SFLOAT;

/// `Push` in shaders/bloom.frag.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Push {
    pub color: Vec3,
    pub amount: f32,
    pub texel: Vec2,
    pub sigma: f32,
}

/// The small images, by their size and the picture's format.
#[derive(Default)]
pub struct Bloom(Cached<(UVec2, vk::Format), Images>);

struct Images {
    reduced: Arc<TextureSet>,
    blurred_across: Arc<TextureSet>,
    /// Blurred down too, and coloured.
    halo: Arc<TextureSet>,
}

/// One draw of shaders/bloom.frag.
struct Step<'a> {
    label: &'static CStr,
    pipeline: FullscreenDesc,
    source: &'a Arc<TextureSet>,
    source_size: UVec2,
    target: &'a Arc<TextureSet>,
    area: Bounds,
}

impl Bloom {
    /// The four passes for what is `glowing`. There are none if the targets have no heat.
    pub fn passes(&mut self, context: &mut Context, targets: &Targets, glowing: Bounds) -> Result<Vec<Box<dyn Pass>>> {
        let Some(heat) = &targets.heat else { return Ok(Vec::new()) };
        let (shot, size, format) = (context.plan.shot, targets.desc.size, targets.desc.format);
        // The wide blur's standard deviation in pixels, and how many times smaller it can be done.
        let sigma = (0.028 * context.plan.framing.subject_pixels).max(1.0);
        let reduction = ((sigma / 3.0).ceil() as u32).next_power_of_two().max(2);
        let small = (size + reduction - 1) / reduction;
        let images = self.0.get((small, format), |_| Images::new(context.resources, small, format))?;

        // The halo alone is always under half opaque, so one bit of alpha cannot show it.
        let hides_halo = shot.one_bit_alpha && shot.background[3] == 0;
        let lit = if hides_halo { glowing } else { reach(glowing, reduction, size) };
        // Each pass draws only what is not zero and is read by the next.
        let [hot, shown] = [glowing, lit].map(|bounds| reduced(bounds, reduction, small));
        let widened = Bounds { min: shown.min.with_y(hot.min.y), max: shown.max.with_y(hot.max.y) };

        let steps = [
            Step {
                label: c"bloom: reduce",
                pipeline: FullscreenDesc {
                    constant: reduction,
                    ..FullscreenDesc::new::<Push>(BLOOM_FRAG_REDUCE, BLUR_FORMAT)
                },
                source: &heat.resolved,
                source_size: size,
                target: &images.reduced,
                area: hot,
            },
            Step {
                label: c"bloom: across",
                pipeline: FullscreenDesc::new::<Push>(BLOOM_FRAG_ACROSS, BLUR_FORMAT),
                source: &images.reduced,
                source_size: small,
                target: &images.blurred_across,
                area: widened,
            },
            Step {
                label: c"bloom: down",
                pipeline: FullscreenDesc::new::<Push>(BLOOM_FRAG_DOWN, format),
                source: &images.blurred_across,
                source_size: small,
                target: &images.halo,
                area: shown,
            },
            Step {
                label: c"bloom: apply",
                pipeline: FullscreenDesc {
                    constant: reduction,
                    blends: true,
                    ..FullscreenDesc::new::<Push>(BLOOM_FRAG_APPLY, format)
                },
                source: &images.halo,
                source_size: small,
                target: &targets.picture.resolved,
                area: lit,
            },
        ];
        let color = unit_color(shot.style.edge_color).truncate();
        let push = Push { color, amount: shot.style.glow, texel: Vec2::ZERO, sigma: sigma / reduction as f32 };
        steps.into_iter().map(|step| step.pass(context.resources, push, small)).collect()
    }
}

impl Images {
    fn new(resources: &mut Resources, size: UVec2, picture: vk::Format) -> Result<Self> {
        let mut image = |format| readable(&resources.device, &mut resources.texture_sets, "bloom", size, format);
        Ok(Self { reduced: image(BLUR_FORMAT)?, blurred_across: image(BLUR_FORMAT)?, halo: image(picture)? })
    }
}

impl Step<'_> {
    /// It is blended over the picture, or else drawn into a cleared image of the size `small`.
    fn pass(self, resources: &mut Resources, push: Push, small: UVec2) -> Result<Box<dyn Pass>> {
        let push = Push { texel: self.source_size.as_vec2().recip(), ..push };
        let draw = FullscreenDraw {
            // SAFETY: every variant of bloom.frag reads one texture and writes one colour, to a target that exists.
            pipeline: unsafe { resources.fullscreen.get(&resources.texture_sets, self.pipeline) }?,
            source: Some(self.source.clone()),
            push: bytemuck::bytes_of(&push).to_vec(),
            area: rectangle(self.area),
        };
        let clear = (!self.pipeline.blends).then_some(extent(small));
        Ok(Box::new(FullscreenPass { label: self.label, draw, target: self.target.texture.image.clone(), clear }))
    }
}

/// How far the glow can spread in a frame of this `size`.
fn reach(glowing: Bounds, reduction: u32, size: UVec2) -> Bounds {
    // The blur's furthest read, and one more for the filter that enlarges it again.
    let margin = 8 * reduction;
    let min = glowing.min.saturating_sub(UVec2::splat(margin)) / reduction * reduction;
    Bounds { min, max: (glowing.max + margin + reduction).min(size) }
}

/// The same part of a `small` image, and one pixel beyond, which enlarging reads.
fn reduced(bounds: Bounds, reduction: u32, small: UVec2) -> Bounds {
    let max = (bounds.max + 2 * reduction - 1) / reduction;
    Bounds { min: (bounds.min / reduction).saturating_sub(UVec2::ONE), max: max.min(small) }
}
