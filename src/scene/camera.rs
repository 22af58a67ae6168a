//! A perspective camera that looks at the origin.

use glam::camera::rh::{proj::vulkan, view};
use glam::{Mat4, Vec3};

/// Where the scene is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The camera's position. It must not be the origin.
    pub eye: Vec3,
    /// The vertical angle of view.
    pub fov_degrees: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { eye: Vec3::new(14.0, 11.0, 18.0), fov_degrees: 45.0 }
    }
}

impl Camera {
    /// Nothing nearer than this is drawn.
    pub const NEAR: f32 = 0.1;
    /// Nothing further than this is drawn.
    pub const FAR: f32 = 1000.0;

    /// From object space to the camera's: +Y is up, or −Z from straight above or below.
    pub fn view(&self) -> Mat4 {
        let overhead = self.eye.normalize().cross(Vec3::Y).length() < 1e-6;
        view::look_at_mat4(self.eye, Vec3::ZERO, if overhead { Vec3::NEG_Z } else { Vec3::Y })
    }

    /// From object space to Vulkan's clip space, where +Y is down and depth runs from 0 to 1.
    ///
    /// The planes are swapped, so that depth is 1 at the near plane and 0 at the far one. Floats
    /// are densest near 0, which makes up for perspective crowding distant depths together.
    pub fn view_projection(&self, aspect: f32) -> Mat4 {
        vulkan::perspective(self.fov_degrees.to_radians(), aspect, Self::FAR, Self::NEAR) * self.view()
    }
}
