//! What lies over the picture: errors, notices, and the key to a view.

use egui::{Align2, Area, Color32, Frame, Margin, Rect, RichText, Sense, Ui, vec2};

use crate::render::overdraw_color;
use crate::shot::{Shot, View};
use crate::viewer::State;

const ERROR: Color32 = Color32::from_rgb(122, 30, 34);
const NOTICE: Color32 = Color32::from_rgb(44, 48, 58);

pub fn show(ui: &Ui, picture: Rect, shot: &Shot, state: &mut State) {
    let hovering = ui.input(|input| !input.raw.hovered_files.is_empty());
    let notice = state.messages.notice().map(|(text, left)| {
        ui.ctx().request_repaint_after(left);
        text.to_owned()
    });
    let drop = hovering.then(|| format!("Drop to open. An image becomes the {}", state.role));
    let notices: Vec<_> = [drop, state.is_loading().then(|| "Loading…".into()), notice].into_iter().flatten().collect();
    // With the panel hidden and nothing to say, the window is the picture alone.
    let has_key = state.panel && shot.view != View::Shaded;
    if notices.is_empty() && state.messages.errors.is_empty() && !has_key {
        return;
    }
    let corner = Area::new("overlay".into()).fixed_pos(picture.left_top() + vec2(10.0, 10.0)).pivot(Align2::LEFT_TOP);
    corner.fade_in(false).constrain(false).show(ui.ctx(), |ui| {
        ui.set_max_width((picture.width() - 20.0).max(60.0));
        if has_key {
            card(NOTICE).show(ui, |ui| key(ui, shot));
        }
        for (topic, error) in state.messages.errors.clone() {
            let shown = card(ERROR).show(ui, |ui| ui.label(RichText::new(error).color(Color32::WHITE))).response;
            if shown.interact(Sense::click()).on_hover_text("Click to dismiss").clicked() {
                state.messages.clear(topic);
            }
        }
        for notice in notices {
            card(NOTICE).show(ui, |ui| ui.label(RichText::new(notice).strong()));
        }
    });
}

fn card(fill: Color32) -> Frame {
    Frame::new().fill(fill).corner_radius(4).inner_margin(Margin::symmetric(10, 6))
}

fn key(ui: &mut Ui, shot: &Shot) {
    if shot.view == View::Mask {
        ui.label("The mask, and below it its histogram from 0 to 1. Blue has gone; orange is the threshold.");
        return;
    }
    ui.horizontal(|ui| {
        ui.label("Fragments rasterised");
        // The cube has two faces behind each pixel, for each layer.
        for count in (0..=(4 * shot.layers).ilog2()).map(|power| 1 << power) {
            let [r, g, b] = overdraw_color(shot, count).to_array().map(|level| (level * 255.0).round() as u8);
            let (swatch, _) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover());
            ui.painter().rect_filled(swatch, 2.0, Color32::from_rgb(r, g, b));
            ui.label(count.to_string());
        }
    });
}
