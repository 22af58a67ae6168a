//! What a frame costs when the camera moves, so that `cells` must find its bounds again each time.
//!
//! `cargo bench --bench camera`, on the device that `DISSOLVE_DEVICE` names or the best one.

use vk_dissolve::glam::{Quat, Vec3};
use vk_dissolve::{Look, Moment, Renderer, Result, Scene, Shot, Style, Technique};

/// The mean over ten thresholds of the median whole frame, the camera turning by `radians` between frames.
fn frame_ms(renderer: &mut Renderer, mut shot: Shot, radians: f32) -> Result<f64> {
    let mut total = 0.0;
    for step in 0..10_u8 {
        shot.moment = Moment::Threshold((f32::from(step) + 0.5) / 10.0);
        let mut times = [0.0; 15];
        for time in &mut times {
            shot.camera.eye = Quat::from_rotation_y(radians) * shot.camera.eye;
            *time = renderer.time(&shot, 1)?.wall_ms;
        }
        times.sort_by(f64::total_cmp);
        total += times[times.len() / 2];
    }
    Ok(total / 10.0)
}

fn main() -> Result<()> {
    let mut renderer = Renderer::new()?;
    eprintln!("on {}", renderer.adapter().name);
    println!("| look | layers | discard, ms | cells, still, ms | cells, moving, ms |\n{}|", "| --- ".repeat(5));
    let mut shot = Shot::of(Scene::cube(Scene::default_base()));
    (shot.size, shot.camera.eye, shot.msaa) = ([1920, 1080], Vec3::new(11.0, 9.0, 15.0), 1);
    for (look, layers) in [(Look::Whiteout, 1), (Look::Whiteout, 8), (Look::Burn, 1), (Look::Burn, 8)] {
        (shot.style, shot.layers) = (Style::of(look), layers);
        print!("| {look} | {layers} |");
        for (technique, radians) in [(Technique::Discard, 0.0), (Technique::Cells, 0.0), (Technique::Cells, 1e-4)] {
            shot.technique = technique;
            print!(" {:.1} |", frame_ms(&mut renderer, shot.clone(), radians)?);
        }
        println!();
    }
    Ok(())
}
