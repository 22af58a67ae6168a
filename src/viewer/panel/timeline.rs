//! Play, pause, reverse and scrub.

use egui::{Align, Button, DragValue, Layout, RichText, Slider, Ui};

use crate::effect::{Moment, Script};
use crate::viewer::State;
use crate::viewer::input::KEYS;

pub fn show(ui: &mut Ui, state: &mut State) {
    let (clock, motion) = (&mut state.clock, &mut state.document.settings.motion);
    ui.horizontal(|ui| {
        let play = Button::new(if clock.playing { "⏸ Pause" } else { "▶ Play" }).min_size([70.0, 0.0].into());
        if ui.add(play).on_hover_text("Space").clicked() {
            clock.toggle();
        }
        motion.reverse ^= ui.add(Button::new("Reverse").selected(motion.reverse)).on_hover_text("R").clicked();
        motion.once ^= ui.add(Button::new("Loop").selected(!motion.once)).clicked();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let animation = clock.animation();
            let mut seconds = animation.seconds;
            let length = DragValue::new(&mut seconds).range(0.1..=60.0).clamp_existing_to_range(false);
            // The classic script's length follows from its steps.
            let free = matches!(animation.script, Script::Progress(_));
            if ui.add_enabled(free, length.speed(0.02).suffix(" s")).on_hover_text("--duration").changed() {
                motion.duration = Some(seconds);
            }
        });
    });

    ui.scope(|ui| {
        ui.spacing_mut().slider_width = ui.available_width();
        ui.spacing_mut().slider_rail_height = 8.0;
        let mut phase = clock.phase();
        if ui.add(Slider::new(&mut phase, 0.0..=1.0).show_value(false).smart_aim(false)).is_pointer_button_down_on()
            || phase != clock.phase()
        {
            clock.scrub_to((phase * 1000.0).round() / 1000.0);
        }
    });
    let readout = match (clock.moment(), state.history.reports.back()) {
        (Moment::Threshold(threshold), _) => format!("threshold {threshold:.3}"),
        // At either end the threshold lies outside every mask.
        (Moment::Progress(progress), Some(report)) if (0.0..=1.0).contains(&report.threshold) => {
            format!("progress {progress:.3}   threshold {:.3}", report.threshold)
        }
        (Moment::Progress(progress), _) => format!("progress {progress:.3}"),
    };
    egui::Sides::new().height(14.0).show(
        ui,
        |ui| ui.label(RichText::new(readout).monospace().size(11.0)),
        |ui| ui.label(RichText::new("keys").size(11.0).underline()).on_hover_text(RichText::new(KEYS).monospace()),
    );
}
