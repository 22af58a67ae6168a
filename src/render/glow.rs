//! Bloom: the burn's heat, shrunk, blurred, and laid back over the picture.

use ash::vk;
use glam::{UVec2, Vec2, Vec3};

use super::Shot;
use super::bindings::Bindings;
use super::framing::{Framing, rectangle};
use super::fullscreen::{Fullscreen, Quad};
use super::targets::{BLUR_FORMAT, DRAWN, Heat, LAST_FRAME, Targets};
use super::texture::Texture;
use super::uniforms::unit_color;
use crate::scene::mesh::Sampling;
use crate::vulkan::{Access, Device};
use crate::{Result, shaders};

/// `Push` in shaders/glow.frag.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Push {
    pub color: Vec3,
    pub amount: f32,
    pub texel: Vec2,
    pub sigma: f32,
}

/// The wide blur's standard deviation in pixels.
fn sigma(framing: &Framing) -> f32 {
    (0.028 * framing.subject_pixels).max(1.0)
}

/// How many times smaller the blur can be done, leaving it one and a half to three reduced pixels wide.
pub fn reduction(framing: &Framing) -> u32 {
    ((sigma(framing) / 3.0).ceil() as u32).next_power_of_two().max(2)
}

/// How far the glow of what is drawn between two corners can spread, in whole reduced pixels.
pub fn reach(framing: &Framing, [low, high]: [UVec2; 2]) -> [UVec2; 2] {
    let reduction = reduction(framing);
    // The blur's furthest read, and one more for the filter that enlarges it again.
    let margin = 8 * reduction;
    [low.saturating_sub(UVec2::splat(margin)) / reduction * reduction, (high + margin + reduction).min(framing.frame)]
}

/// The four draws of glow.frag for what is `drawn` between two corners, or `None` if nothing glows.
pub fn plan(
    shot: &Shot,
    framing: &Framing,
    drawn: Option<[UVec2; 2]>,
    targets: &mut Targets,
    bindings: &mut Bindings,
) -> Result<Option<[Quad; 4]>> {
    let (spec, reduction) = (targets.spec, targets.spec.reduction);
    let (Some(drawn), Some([reduced, across, down])) = (drawn, &mut targets.glow) else { return Ok(None) };
    let heat = targets.heat.as_mut().unwrap_or(&mut targets.color);
    // The halo alone is always under half opaque, so one bit of alpha cannot show it.
    let lit = if shot.one_bit_alpha && shot.background[3] == 0 { drawn } else { reach(framing, drawn) };
    // Each pass draws only what is not zero and is read by the next. Enlarging reads one pixel beyond.
    let [hot, shown] = [drawn, lit].map(|[low, high]| {
        let end = (high + 2 * reduction - 1) / reduction;
        [(low / reduction).saturating_sub(UVec2::ONE), end.min((framing.frame + reduction - 1) / reduction)]
    });
    let widened = [0, 1].map(|corner| shown[corner].with_y(hot[corner].y));

    let constants = [reduction, if spec.heat == Heat::InAlpha { 3 } else { 0 }];
    let mut quad = |fragment,
                    constants,
                    format,
                    over,
                    source: &mut Texture,
                    from: vk::Extent2D,
                    [low, high]: [UVec2; 2]|
     -> Result<Quad> {
        let push = Push {
            color: unit_color(shot.style.edge_color).truncate(),
            amount: shot.style.glow,
            texel: Vec2::new(from.width as f32, from.height as f32).recip(),
            sigma: sigma(framing) / reduction as f32,
        };
        let sampling = Sampling { mips: false, ..Sampling::CLAMPED };
        // SAFETY: every variant of glow.frag reads one texture and writes one colour.
        let pipeline = unsafe { bindings.fullscreen.pipeline(fragment, constants, format, over) }?;
        let area = rectangle(low, (high - low).max(UVec2::ONE));
        Ok(Quad {
            pipeline,
            source: Some(source.set(bindings, sampling)?),
            push: bytemuck::bytes_of(&push).to_vec(),
            area,
        })
    };
    let small = spec.glow_extent();
    Ok(Some([
        quad(shaders::GLOW_FRAG_REDUCE, constants, BLUR_FORMAT, false, &mut heat.resolved, spec.extent, hot)?,
        quad(shaders::GLOW_FRAG_ACROSS, [0; 2], BLUR_FORMAT, false, reduced, small, widened)?,
        quad(shaders::GLOW_FRAG_DOWN, [0; 2], spec.format, false, across, small, shown)?,
        quad(shaders::GLOW_FRAG_APPLY, constants, spec.format, true, down, small, lit)?,
    ]))
}

/// # Safety
/// `commands` is recording, the scene has just been drawn into `targets`, and `quads` are theirs.
pub unsafe fn record(
    device: &Device,
    commands: vk::CommandBuffer,
    fullscreen: &Fullscreen,
    targets: &Targets,
    quads: &[Quad; 4],
) {
    let Some(steps) = &targets.glow else { return };
    let mut source = *targets.heat.as_ref().unwrap_or(&targets.color).resolved.image.handle;
    let picture = if targets.heat.is_some() { DRAWN } else { Access::SAMPLED };
    // SAFETY: the caller's promise, and the barriers between the passes.
    unsafe {
        for (step, quad) in steps.iter().zip(quads) {
            // Each pass samples what the last one drew, into an image that the last frame sampled.
            device.image_barriers(
                commands,
                &[DRAWN.then(Access::SAMPLED, source), LAST_FRAME.then(DRAWN, *step.image.handle)],
            );
            fullscreen.pass(
                commands,
                *step.image.view,
                targets.spec.glow_extent().into(),
                vk::AttachmentLoadOp::CLEAR,
                quad,
            );
            source = *step.image.handle;
        }
        // Blending must wait for the scene's pass, and for any reading of the heat in its alpha.
        device.image_barriers(
            commands,
            &[DRAWN.then(Access::SAMPLED, source), picture.then(DRAWN, *targets.picture().handle)],
        );
        fullscreen.pass(commands, *targets.picture().view, quads[3].area, vk::AttachmentLoadOp::LOAD, &quads[3]);
    }
}
