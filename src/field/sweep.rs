//! A sweep, as a ramp across the subject. `swept` in shaders/field.glsl is its twin.

use glam::Vec3;

use crate::effect::Sweep;
use crate::scene::Scene;

/// Rises from 0 where the dissolve starts to 1 where it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SweepRamp {
    /// The rise for each unit moved. A radial ramp keeps it in `x`.
    pub direction: Vec3,
    pub offset: f32,
    pub radial: bool,
    /// How much of the field is the ramp, the rest being the mask. Zero with no sweep.
    pub share: f32,
}

impl SweepRamp {
    pub fn new(sweep: Option<Sweep>, scene: &Scene) -> Self {
        // Distances are in object space, so a radial sweep is round on a wide sprite too.
        let straight = |axis: Vec3| (axis / scene.extent.max(Vec3::splat(1e-3)), 0.5, false);
        let (direction, offset, radial) = match sweep {
            None => return Self::default(),
            Some(Sweep::Up) => straight(Vec3::Y),
            Some(Sweep::Down) => straight(Vec3::NEG_Y),
            Some(Sweep::Left) => straight(Vec3::NEG_X),
            Some(Sweep::Right) => straight(Vec3::X),
            Some(Sweep::In) => (Vec3::NEG_X / scene.radius, 1.0, true),
            Some(Sweep::Out) => (Vec3::X / scene.radius, 0.0, true),
        };
        Self { direction, offset, radial, share: 0.7 }
    }

    /// Bounds the field within `radius` of `centre`, where the mask lies within `mask`.
    pub fn bound(&self, mask: [f32; 2], centre: Vec3, radius: f32) -> [f32; 2] {
        let along =
            self.offset + if self.radial { centre.length() * self.direction.x } else { centre.dot(self.direction) };
        let spread = radius * self.direction.length();
        [(mask[0], along - spread), (mask[1], along + spread)]
            .map(|(mask, along)| mask + (along.clamp(0.0, 1.0) - mask) * self.share)
    }
}
