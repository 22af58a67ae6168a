//! Which surfaces are blended, and so in which order they must be drawn.

use super::description::{Order, Shot};
use super::technique::Technique;
use crate::effect::Look;
use crate::scene::Shape;
use crate::scene::mesh::{Alpha, Material};

impl Shot {
    /// Whether the style makes even an opaque subject translucent.
    pub(crate) fn style_is_translucent(&self) -> bool {
        self.style.tint[3] < u8::MAX || (self.style.look == Look::Rim && self.style.edge_color[3] < u8::MAX)
    }

    /// Whether a material is blended, and so drawn far to near after all that is not.
    pub(crate) fn blends(&self, technique: Technique, material: &Material) -> bool {
        material.alpha == Alpha::Blend || self.style_is_translucent() || technique == Technique::Blend
    }

    pub(crate) fn blends_anything(&self, technique: Technique) -> bool {
        self.scene.mesh.materials.iter().any(|material| self.blends(technique, material))
    }

    pub(crate) fn goes_far_first(&self, technique: Technique) -> bool {
        self.order == Order::FarFirst || self.blends_anything(technique)
    }

    /// Whether nothing is blended, and one surface can lie behind another.
    pub(crate) fn has_hidden_surfaces(&self, technique: Technique) -> bool {
        !self.blends_anything(technique) && (self.scene.shape != Shape::Sprite || self.layers > 1)
    }
}
