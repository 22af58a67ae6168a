//! The techniques: which draws, with which pipelines, in which order.

use ash::vk::{self, CullModeFlags as Cull};

use super::auto::shades_after_discard;
use super::bindings::Bindings;
use super::constants::Constants;
use super::plan::{Draw, Draws};
use super::subject::{MaskTexture, Subject, upload_indices};
use super::targets::{Heat, TargetSpec};
use super::uniforms::{INSIDE_SHADE, Push};
use super::variant::{Fragment, Merge, Pipelines, Variant};
use super::{Order, Shot, Technique, View};
use crate::Result;
use crate::scene::Shape;
use crate::scene::mesh::{Alpha, Material, Part};

/// Whether a material is blended, and so drawn far to near after all that is not.
pub fn is_blended(shot: &Shot, technique: Technique, material: &Material) -> bool {
    material.alpha == Alpha::Blend || shot.style_is_translucent() || technique == Technique::Blend
}

pub fn goes_far_first(shot: &Shot, technique: Technique) -> bool {
    shot.order == Order::FarFirst || blends_anything(shot, technique)
}

/// Whether nothing is blended, and one surface can lie behind another.
pub fn has_hidden_surfaces(shot: &Shot, technique: Technique) -> bool {
    !blends_anything(shot, technique) && (shot.scene.shape != Shape::Sprite || shot.layers > 1)
}

pub fn blends_anything(shot: &Shot, technique: Technique) -> bool {
    shot.scene.mesh.materials.iter().any(|it| is_blended(shot, technique, it))
}

/// Collects one frame's draws.
pub struct Drawing<'a> {
    pub shot: &'a Shot,
    pub technique: Technique,
    pub threshold: f32,
    pub target: TargetSpec,
    pub bindings: &'a mut Bindings,
    pub pipelines: &'a mut Pipelines,
    pub subject: &'a mut Subject,
    pub mask: &'a mut MaskTexture,
}

impl Drawing<'_> {
    /// The draws of every technique but cells.
    pub fn whole(&mut self) -> Result<Draws> {
        let (shot, technique) = (self.shot, self.technique);
        let mesh = &shot.scene.mesh;
        let mut draws = Draws::default();
        let (blended, solid): (Vec<_>, Vec<_>) =
            mesh.parts.iter().partition(|part| is_blended(shot, technique, &mesh.materials[part.material]));

        for part in solid {
            let variant = self.variant(&mesh.materials[part.material]);
            if technique == Technique::Prepass {
                let [cutting, shading] = variant.split();
                draws.depth.push(self.draw(part, cutting)?);
                draws.color.push(self.draw(part, shading)?);
            } else {
                draws.color.push(self.draw(part, variant)?);
            }
        }
        match (shot.scene.shape, blended.first()) {
            (_, None) => {}
            // A convex shape is sorted by drawing its back faces and then its front faces.
            (Shape::Cube, Some(part)) => {
                for cull in [Cull::FRONT, Cull::BACK] {
                    draws.color.push(self.draw(part, Variant { cull, ..self.variant(&mesh.materials[0]) })?);
                }
            }
            (Shape::Sprite, Some(part)) => draws.color.push(self.draw(part, self.variant(&mesh.materials[0]))?),
            (Shape::Model, Some(_)) => draws.color.extend(self.sorted(blended.len() == mesh.parts.len())?),
        }
        Ok(draws)
    }

    /// A model's blended triangles, far to near.
    fn sorted(&mut self, everything: bool) -> Result<Vec<Draw>> {
        let (shot, technique, device) = (self.shot, self.technique, &self.bindings.device);
        let (buffer, parts) = self.subject.sorted.get(device, (shot.camera.eye, everything), |&(eye, _)| {
            let (indices, parts) =
                shot.scene.mesh.sorted_far_first(eye, |material| is_blended(shot, technique, material));
            Ok((upload_indices(device, &indices)?, parts))
        })?;
        let (index_buffer, parts) = (Some(*buffer.handle), parts.clone());
        let draw = |part: &Part| {
            Ok(Draw { index_buffer, ..self.draw(part, self.variant(&shot.scene.mesh.materials[part.material]))? })
        };
        parts.iter().map(draw).collect()
    }

    /// The pipeline that cuts and shades a material in one pass.
    pub(super) fn variant(&self, material: &Material) -> Variant {
        let shot = self.shot;
        let blended = is_blended(shot, self.technique, material);
        let fragment = match self.technique {
            Technique::Opaque => Fragment::Opaque,
            Technique::Demote => Fragment::Demote,
            Technique::Coverage => Fragment::Coverage,
            Technique::Blend => Fragment::Blend,
            Technique::Discard | Technique::Prepass | Technique::Cells | Technique::Auto => Fragment::Discard,
        };
        // A cut-out's own discard belongs to the material, so the control keeps it.
        let cut_out = matches!(material.alpha, Alpha::CutOut(_));
        let fragment = if fragment == Fragment::Opaque && cut_out { Fragment::Discard } else { fragment };
        // Alpha cannot be coverage where it is needed as alpha too; the sample mask stands in.
        let alpha_is_taken =
            fragment == Fragment::Coverage && (blended || shot.is_see_through() || self.target.heat == Heat::InAlpha);
        // The inside of a single-sided surface shows once there are holes to see it through.
        let whole = self.threshold <= 0.0;
        // Lavapipe rounds vertices differently when their shader chooses a viewport. Wherever cells
        // could draw, the others choose one too, so that all give the very same pixels.
        let adapter = &self.bindings.device.adapter;
        let like_cells = adapter.is_cpu() && adapter.has_viewport_index && shot.scene.shape != Shape::Model;
        Variant {
            fragment,
            soft: shot.has_soft_cut() || alpha_is_taken,
            merge: if blended { Merge::Over } else { Merge::Nearest },
            cull: if whole && !material.double_sided { Cull::BACK } else { Cull::NONE },
            cells: self.technique == Technique::Cells || like_cells,
            constants: Constants::new(shot, &self.mask.values.recipe)
                .with_material(material)
                .reading_first(shades_after_discard(adapter))
                .uncut(self.technique == Technique::Opaque),
        }
    }

    pub(super) fn draw(&mut self, part: &Part, variant: Variant) -> Result<Draw> {
        let [image, volume] = self.mask.sets(self.bindings, self.shot, true)?;
        let base = self.subject.base(self.bindings, self.shot, &self.shot.scene.mesh.materials[part.material], true)?;
        self.draw_with(part, variant, [image, volume, base])
    }

    pub(super) fn draw_with(
        &mut self,
        part: &Part,
        mut variant: Variant,
        textures: [vk::DescriptorSet; 3],
    ) -> Result<Draw> {
        let (shot, material) = (self.shot, &self.shot.scene.mesh.materials[part.material]);
        if shot.view == View::Overdraw {
            variant = Variant { fragment: Fragment::Opaque, soft: false, merge: Merge::Count, ..variant };
        }
        let alpha_cutoff = if let Alpha::CutOut(cutoff) = material.alpha { cutoff } else { 0.0 };
        let is_inside = shot.scene.shape == Shape::Cube || !material.double_sided;
        Ok(Draw {
            pipeline: self.pipelines.get(variant, &self.target)?,
            textures,
            push: Push {
                threshold: self.threshold,
                alpha_cutoff,
                lit: material.lit.into(),
                back_shade: if is_inside { INSIDE_SHADE } else { 1.0 },
                single_sided: (!material.double_sided).into(),
            },
            index_buffer: Some(*self.subject.indices.handle),
            indices: part.indices.clone(),
            instances: 0..shot.layers,
            scissors: Vec::new(),
        })
    }
}
