//! Makes the pictures and the model in assets/. Run it from the project's root:
//!
//!     cargo run --example assets

use std::error::Error;
use std::f32::consts::TAU;
use std::fmt::Write;

use glam::{Vec2, Vec3};
use image::{GrayImage, Rgb, RgbImage, Rgba, RgbaImage};
use vk_dissolve::Pattern;

/// How much of a pixel lies inside a shape whose edge is `distance` pixels away (negative inside).
fn inside(distance: f32) -> f32 {
    (0.5 - distance).clamp(0.0, 1.0)
}

fn bytes(color: Vec3) -> [u8; 3] {
    (color * 255.0).round().to_array().map(|channel| channel as u8)
}

/// A blue tile with a frame, a grid, rings and an arrow that shows which way is up.
fn base() -> RgbImage {
    RgbImage::from_fn(512, 512, |x, y| {
        let at = Vec2::new(x as f32, y as f32) - 255.5;
        let pale = Vec3::new(0.88, 0.96, 1.0);
        let mut color = Vec3::new(0.13, 0.68, 0.76).lerp(Vec3::new(0.2, 0.27, 0.7), (at.x * 0.4 + at.y) / 716.0 + 0.5);
        let grid = ((at + 16.0).rem_euclid(Vec2::splat(32.0)) - 16.0).abs().min_element();
        color = color.lerp(pale, 0.13 * inside(grid - 0.7));
        color = color.lerp(Vec3::new(0.07, 0.13, 0.33), 0.8 * inside(at.length() - 150.0));
        color = color
            .lerp(pale, inside((at.length() - 150.0).abs() - 6.0) + 0.6 * inside((at.length() - 172.0).abs() - 1.5));
        for lift in [-78.0, -8.0] {
            let chevron = ((at.y - lift - at.x.abs()).abs() * 0.707 - 13.0).max(at.x.abs() - 74.0);
            color = color.lerp(pale, inside(chevron));
        }
        let border = at.abs().max_element();
        color = color
            .lerp(Vec3::new(0.07, 0.13, 0.33), inside(236.0 - border))
            .lerp(pale, inside((border - 236.0).abs() - 2.0));
        Rgb(bytes(color))
    })
}

/// A gold-rimmed shield with a star, on transparency.
fn shield() -> RgbaImage {
    RgbaImage::from_fn(256, 256, |x, y| {
        let at = Vec2::new(x as f32 - 127.5, y as f32 - 127.5);
        let sides = Vec2::new(at.x.abs() + 62.0, (at.y + 30.0).max(0.0)).length() - 160.0;
        let outline = sides.max(at.x.abs() * 0.26 - at.y - 116.0);
        let light = if at.x < 0.0 { 1.0 } else { 0.8 };
        let gold = Vec3::new(1.0, 0.84, 0.36).lerp(Vec3::new(0.85, 0.55, 0.16), y as f32 / 256.0) * light;
        let cloth = Vec3::new(0.16, 0.6, 0.86).lerp(Vec3::new(0.17, 0.22, 0.62), y as f32 / 256.0) * light;
        let centre = at + Vec2::new(0.0, 12.0);
        let turn = (centre.x.atan2(-centre.y) + TAU / 10.0).rem_euclid(TAU / 5.0) - TAU / 10.0;
        let star = (Vec2::from_angle(turn.abs()) * centre.length() - Vec2::new(56.0, 0.0)).dot(Vec2::new(0.36, 0.93));
        let color = gold.lerp(Vec3::new(0.08, 0.12, 0.3), inside(outline + 11.0)).lerp(cloth, inside(outline + 15.0));
        let [r, g, b] = bytes(color.lerp(Vec3::splat(0.97 * light.sqrt()), inside(star)));
        Rgba([r, g, b, (inside(outline) * 255.0) as u8])
    })
}

/// A trefoil knot as OBJ, with vertex colours and normals.
fn knot() -> Result<String, std::fmt::Error> {
    let (along, around) = (120, 12);
    let spine =
        |t: f32| Vec3::new(t.sin() + 2.0 * (2.0 * t).sin(), t.cos() - 2.0 * (2.0 * t).cos(), -1.2 * (3.0 * t).sin());
    let mut obj = String::from("# A trefoil knot, made by examples/assets.rs\n");
    for i in 0..along {
        let t = TAU * i as f32 / along as f32;
        let forward = (spine(t + 0.001) - spine(t - 0.001)).normalize();
        let side = forward.cross(Vec3::Z).normalize();
        let color = Vec3::new(0.2, 0.85, 0.75).lerp(Vec3::new(0.5, 0.5, 1.0), 0.5 + 0.5 * t.sin());
        for j in 0..around {
            let normal = side.rotate_axis(forward, TAU * j as f32 / around as f32);
            let at = spine(t) + normal * 0.68;
            writeln!(obj, "v {:.3} {:.3} {:.3} {:.2} {:.2} {:.2}", at.x, at.y, at.z, color.x, color.y, color.z)?;
            writeln!(obj, "vn {:.2} {:.2} {:.2}", normal.x, normal.y, normal.z)?;
        }
    }
    for (i, j) in (0..along).flat_map(|i| (0..around).map(move |j| (i, j))) {
        let [a, b, c, d] =
            [(i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j)].map(|(i, j)| i % along * around + j % around + 1);
        writeln!(obj, "f {a}//{a} {b}//{b} {c}//{c} {d}//{d}")?;
    }
    Ok(obj)
}

fn main() -> Result<(), Box<dyn Error>> {
    let clouds = Pattern::Clouds.generate(0, [256, 256, 1], 1.0);
    GrayImage::from_fn(256, 256, |x, y| [(clouds[(y * 256 + x) as usize] >> 8) as u8].into())
        .save("assets/noise.png")?;
    base().save("assets/base.png")?;
    shield().save("assets/shield.png")?;
    Ok(std::fs::write("assets/knot.obj", knot()?)?)
}
