//! A few of the frames that were timed, kept small for the page.

use image::RgbaImage;

use crate::effect::Moment;
use crate::shot::{Shot, Technique};

const MOST_FRAMES: usize = 12;
const LONGEST_SIDE: u32 = 480;

#[derive(Clone, Debug)]
pub struct Frame {
    /// The index of its result.
    pub row: usize,
    pub image: RgbaImage,
    shows: Shows,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shows {
    /// The picture that `discard` gives at this moment, with so many layers.
    Effect(Moment, u32),
    /// How a technique departs from it.
    Departure(Technique),
}

#[derive(Clone, Debug, Default)]
pub struct Frames(pub Vec<Frame>);

impl Frames {
    /// Keeps the picture if it shows something new. At the very end there is nothing to see.
    pub fn offer(&mut self, row: usize, shot: &Shot, image: &RgbaImage, pixels_differing: u64) {
        let shows = match shot.technique {
            _ if shot.moment == Moment::Progress(1.0) => return,
            Technique::Opaque if pixels_differing == 0 => return,
            _ if pixels_differing == 0 => Shows::Effect(shot.moment, shot.layers),
            technique => Shows::Departure(technique),
        };
        if self.0.len() < MOST_FRAMES && self.0.iter().all(|frame| frame.shows != shows) {
            let longest = image.width().max(image.height()).max(LONGEST_SIDE);
            let [width, height] = [image.width(), image.height()].map(|side| (side * LONGEST_SIDE / longest).max(1));
            self.0.push(Frame { row, image: image::imageops::thumbnail(image, width, height), shows });
        }
    }
}
