//! Points spread evenly over what can be seen of the subject, at which the field is surveyed.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use glam::{Vec2, Vec3};

use crate::scene::{Scene, mesh};

/// Enough to place any quantile within a point of the true one.
pub const PROBES: usize = 32_768;

/// One point. `Probe` in shaders/survey.comp is its twin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Probe {
    pub position: Vec3,
    /// The field there, which the survey fills in.
    pub n: f32,
    pub uv: Vec2,
    pub uv_per_pixel: Vec2,
}

/// Probes at the centres of a sprite's visible pixels, drawn `size` pixels large from `corner`.
pub fn probe_sprite(scene: &Scene, corner: Vec2, size: Vec2) -> Vec<Probe> {
    let image = &scene.mesh.images[0];
    let texels = Vec2::new(image.width() as f32, image.height() as f32);
    // A sprite with nothing visible is still given probes, so that there are quantiles to read.
    let blank = image.pixels().all(|pixel| pixel[3] == 0);
    let visible = (0..).zip(image.pixels()).filter(|(_, pixel)| blank || pixel[3] > 0).map(|(index, _)| (index, 1.0));
    spread(visible, |&index: &u32, random| {
        let texel = Vec2::new((index % image.width()) as f32, (index / image.width()) as f32);
        let pixel = corner + (texel + Vec2::new(random.f32(), random.f32())) / texels * size;
        let uv = (pixel.floor() + 0.5 - corner) / size;
        Probe { position: scene.faces[0].at(uv), n: 0.0, uv, uv_per_pixel: size.recip() }
    })
}

/// Probes over a solid's triangles, in proportion to their area.
pub fn probe_solid(scene: &Scene, units_per_pixel: f32) -> Vec<Probe> {
    let triangles = scene.mesh.triangles().map(|corners| (corners, f64::from(mesh::area(corners))));
    spread(triangles, |&[a, b, c], random| {
        let (s, t) = (random.f32(), random.f32());
        let (s, t) = if s + t > 1.0 { (1.0 - s, 1.0 - t) } else { (s, t) };
        let uv_area = (b.uv - a.uv).perp_dot(c.uv - a.uv).abs() / 2.0;
        Probe {
            position: a.position + (b.position - a.position) * s + (c.position - a.position) * t,
            n: 0.0,
            uv: a.uv + (b.uv - a.uv) * s + (c.uv - a.uv) * t,
            uv_per_pixel: Vec2::splat((uv_area / mesh::area([a, b, c])).sqrt() * units_per_pixel),
        }
    })
}

/// Cuts the total weight into equal slices, and picks one item at random from each.
fn spread<T>(items: impl Iterator<Item = (T, f64)> + Clone, probe: impl Fn(&T, &mut Rng) -> Probe) -> Vec<Probe> {
    let slice = items.clone().map(|(_, weight)| weight).sum::<f64>() / PROBES as f64;
    let mut random = Rng::with_seed(0);
    let mut probes = Vec::with_capacity(PROBES);
    let (mut passed, mut next) = (0.0, random.f64() * slice);
    for (item, weight) in items {
        passed += weight;
        while next < passed && probes.len() < PROBES {
            probes.push(probe(&item, &mut random));
            next = (probes.len() as f64 + random.f64()) * slice;
        }
    }
    probes
}
