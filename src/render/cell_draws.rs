//! The cells technique's draws: each face, through the rectangles in which it can show.

use super::auto::prepass_pays;
use super::draws::{Drawing, goes_far_first, has_hidden_surfaces, is_blended};
use super::framing::Framing;
use super::plan::{Draw, Draws};
use super::subject::first_copy;
use super::uniforms::Uniforms;
use super::variant::{Fragment, Variant};
use super::{Filter, Shortcut};
use crate::Result;
use crate::field::SweepRamp;
use crate::field::cells::{Cells, Cut, Run, Savings, Textures};
use crate::scene::Shape;

impl Drawing<'_> {
    /// The cells' bounds from this point of view.
    pub fn find_cells(&mut self, framing: &Framing, uniforms: &Uniforms) -> Cells {
        let shot = self.shot;
        let costly = shot.burns() || (self.mask.values.recipe.has_mips() && !self.mask.can_pack(shot));
        let textures = Textures {
            fine: costly && !self.mask.values.recipe.is_grainy(),
            mask_has_mips: self.mask.values.recipe.has_mips(),
            mask: self.mask.extremes(),
            mask_scale: uniforms.noise_scale.into(),
            sweep: SweepRamp::new(shot.mask.sweep, &shot.scene),
            alpha: self.subject.alpha_extremes(&shot.scene),
            base_size: uniforms.base_size.as_dvec2(),
            // The specification allows twice; lavapipe computes the length itself.
            footprint_margin: if self.bindings.device.adapter.is_cpu() { 1.06 } else { 2.0 },
            snapped: shot.filter == Filter::Nearest,
        };
        let shifts: Vec<_> = (0..shot.layers).map(|layer| framing.layer_step * layer as f32).collect();
        Cells::new(&shot.scene.faces, framing.view_projection, &shifts, framing.frame, &textures)
    }

    /// The draws for this threshold, and the shortcuts that they take.
    pub fn cells(&mut self, cells: &Cells, softness: f32) -> Result<(Draws, Vec<Shortcut>)> {
        let shot = self.shot;
        let blended = is_blended(shot, self.technique, &shot.scene.mesh.materials[0]);
        // The slack covers rounding in the filter, and the antialiased part of the cut.
        let slack = 1e-4 + softness / 2.0;
        let cut = Cut { gone_below: self.threshold - slack, intact_from: self.threshold + slack };
        let overlaps = has_hidden_surfaces(shot, self.technique);
        let showing = cells.showing(cut, overlaps);
        // Mip filtering is free on a GPU, and a discard that is not taken is free on a CPU.
        let on_cpu = self.bindings.device.adapter.is_cpu();
        let no_mips = on_cpu && shot.filter == Filter::Linear;
        let wanted = Savings {
            intact: !on_cpu && overlaps,
            mask_magnified: no_mips && self.mask.values.recipe.has_mips(),
            base_magnified: no_mips,
        };
        let prepass = prepass_pays(shot, &self.bindings.device.adapter);

        let far_first = goes_far_first(shot, self.technique);
        let layer = |turn: u32| &cells.layers[(if far_first { shot.layers - 1 - turn } else { turn }) as usize];
        let mut sheets: Vec<_> =
            (0..shot.layers).flat_map(|turn| layer(turn).iter().map(move |sheet| (turn, sheet))).collect();
        let back_first = blended || self.target.depth.is_none();
        if back_first {
            sheets.sort_by_key(|(_, sheet)| sheet.front);
        }

        let mut draws = Draws::default();
        let mut used = Savings::default();
        for (turn, sheet) in sheets {
            let mut runs = showing.runs(sheet, wanted);
            // Under MSAA, Mesa 22's scissor lets through some samples of the pixels just before it.
            // Drawing them twice is harmless, unless they are blended twice.
            if blended && shot.msaa > 1 {
                runs = runs.into_iter().reduce(Run::joined).into_iter().collect();
            }
            for alike in runs.chunk_by(|a, b| a.savings == b.savings) {
                let savings = alike[0].savings;
                let variant = self.cell_variant(savings);
                if prepass {
                    let [cutting, shading] = variant.split();
                    draws.depth.extend(self.through(alike, cutting, sheet.face, turn)?);
                    draws.color.extend(self.through(alike, shading, sheet.face, turn)?);
                } else {
                    draws.color.extend(self.through(alike, variant, sheet.face, turn)?);
                }
                used.intact |= savings.intact;
                used.mask_magnified |= savings.mask_magnified || savings.base_magnified;
            }
        }
        let shortcuts = [
            (Shortcut::SkipGone, true),
            (Shortcut::SkipHidden, showing.hides_any()),
            (Shortcut::FrontFirst, !back_first && shot.scene.shape == Shape::Cube),
            (Shortcut::Prepass, prepass),
            (Shortcut::NoDepth, self.target.depth.is_none() && shot.scene.shape == Shape::Cube),
            (Shortcut::IntactWithoutDiscard, used.intact),
            (Shortcut::PackedMask, self.mask.can_pack(shot)),
            (Shortcut::NoMips, used.mask_magnified),
        ];
        Ok((draws, shortcuts.into_iter().filter_map(|(shortcut, taken)| taken.then_some(shortcut)).collect()))
    }

    fn cell_variant(&self, savings: Savings) -> Variant {
        let mut variant = self.variant(&self.shot.scene.mesh.materials[0]);
        if self.mask.can_pack(self.shot) {
            variant.constants = variant.constants.with_packed_mask();
        }
        if savings.intact { Variant { fragment: Fragment::Opaque, soft: false, ..variant } } else { variant }
    }

    /// The draws of a face through `runs`, which all have the same savings. `turn` counts the
    /// layers drawn before it.
    fn through(&mut self, runs: &[Run], variant: Variant, face: u32, turn: u32) -> Result<Vec<Draw>> {
        let (shot, mesh, savings) = (self.shot, &self.shot.scene.mesh, runs[0].savings);
        let base = if self.mask.can_pack(shot) {
            self.mask.packed(self.bindings, &shot.scene, !savings.base_magnified)?
        } else {
            self.subject.base(self.bindings, shot, &mesh.materials[0], !savings.base_magnified)?
        };
        let [image, volume] = self.mask.sets(self.bindings, shot, !savings.mask_magnified)?;
        let draw =
            Draw { instances: turn..turn + 1, ..self.draw_with(&mesh.parts[0], variant, [image, volume, base])? };
        let through = |triangle| {
            let rectangles = runs.iter().filter(|run| run.needs(triangle)).map(|run| [run.corner, run.size]);
            draw.through(first_copy(2 * face + triangle), rectangles)
        };
        Ok((0..2).flat_map(through).collect())
    }
}
