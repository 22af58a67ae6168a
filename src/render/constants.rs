//! Specialization constants: choices that the driver compiles in when it builds a pipeline.

use std::sync::LazyLock;

use ash::vk;

use super::{Filter, Shot, View};
use crate::effect::{Look, Mapping};
use crate::field::{Recipe, SweepRamp};
use crate::scene::Shape;
use crate::scene::mesh::{Alpha, Material};

/// Those of the scene's shaders, in the order of their IDs.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Constants {
    mapping: u32,
    sweep: u32,
    snap: u32,
    scaled: vk::Bool32,
    look: u32,
    alpha: u32,
    model: vk::Bool32,
    shaded: vk::Bool32,
    uncut: vk::Bool32,
    tinted: vk::Bool32,
    edge_colored: vk::Bool32,
    heat_in_alpha: vk::Bool32,
    textured: vk::Bool32,
    multisampled: vk::Bool32,
    read_first: vk::Bool32,
}

impl Constants {
    pub fn new(shot: &Shot, recipe: &Recipe) -> Self {
        let shape = shot.scene.shape;
        let sweep = SweepRamp::new(shot.mask.sweep, &shot.scene);
        Self {
            mapping: if recipe.is_volume() {
                1
            } else if recipe.mapping == Mapping::Solid {
                2
            } else {
                0
            },
            sweep: u32::from(shot.mask.sweep.is_some()) + u32::from(sweep.radial),
            snap: if shot.filter == Filter::Linear || shape == Shape::Model {
                0
            } else {
                1 + u32::from(shape == Shape::Sprite)
            },
            scaled: (shot.mask.scale != recipe.scale).into(),
            look: match (shot.view, shot.style.look) {
                (View::Shaded, Look::Burn) => 0,
                (View::Shaded, Look::Whiteout) => 1,
                (View::Shaded, Look::Rim) => 2,
                (View::Mask, _) => 3,
                (View::Overdraw, _) => 4,
            },
            alpha: 0,
            model: (shape == Shape::Model).into(),
            shaded: (shot.shading > 0).into(),
            uncut: vk::FALSE,
            heat_in_alpha: vk::FALSE,
            textured: vk::TRUE,
            read_first: vk::FALSE,
            multisampled: (shot.msaa > 1).into(),
            tinted: (shot.style.tint.0 != [u8::MAX; 4]).into(),
            edge_colored: (shot.style.edge_color.0 != [u8::MAX; 4]).into(),
        }
    }

    pub fn with_material(self, material: &Material) -> Self {
        let alpha = match material.alpha {
            Alpha::Ignore => 0,
            Alpha::CutOut(_) => 1,
            Alpha::Blend => 2,
        };
        Self { alpha, textured: material.image.is_some().into(), ..self }
    }

    pub fn uncut(self, uncut: bool) -> Self {
        Self { uncut: uncut.into(), ..self }
    }

    pub fn with_packed_mask(self) -> Self {
        Self { mapping: 3, ..self }
    }

    pub fn reading_first(self, read_first: bool) -> Self {
        Self { read_first: read_first.into(), ..self }
    }

    pub fn with_heat_in_alpha(self, heat_in_alpha: bool) -> Self {
        Self { heat_in_alpha: heat_in_alpha.into(), ..self }
    }

    /// Only what the field depends on.
    pub fn of_field(self) -> Self {
        Self {
            mapping: self.mapping,
            sweep: self.sweep,
            snap: self.snap,
            scaled: self.scaled,
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

/// Specialization constants from a struct or array of 32-bit values, in the order of their IDs.
pub fn specialization(constants: &impl bytemuck::Pod) -> vk::SpecializationInfo<'_> {
    static ENTRIES: LazyLock<Vec<vk::SpecializationMapEntry>> = LazyLock::new(|| {
        let entry = |constant_id| vk::SpecializationMapEntry { constant_id, offset: 4 * constant_id, size: 4 };
        (0..size_of::<Constants>() as u32 / 4).map(entry).collect()
    });
    let data = bytemuck::bytes_of(constants);
    vk::SpecializationInfo::default().map_entries(&ENTRIES[..data.len() / 4]).data(data)
}
