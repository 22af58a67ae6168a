//! The dissolve itself: drawn when its shot changes, and kept when the renderer refuses a new one.

use std::time::{Duration, Instant};

use anyhow::Result;
use ash::vk;
use image::RgbaImage;

use super::State;
use super::document::Document;
use super::messages::Topic;
use crate::{Error, Renderer, Shot};

/// A held picture is drawn again for this long, since one time says little: the first frame after
/// a change may include the driver's own warming up.
const MEASURE_FOR: Duration = Duration::from_millis(300);

/// A picture that later submissions can sample.
#[derive(Clone, Copy)]
pub struct Drawn {
    pub set: vk::DescriptorSet,
    pub size: [u32; 2],
    pub see_through: bool,
}

pub struct Picture {
    renderer: Renderer,
    /// What is on screen, and the settings that it came from.
    pub accepted: Option<(Document, Shot)>,
    /// The accepted shot's picture, until the renderer is used again.
    drawn: Option<Drawn>,
    measure_until: Option<Instant>,
}

impl Picture {
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, accepted: None, drawn: None, measure_until: None }
    }

    pub fn size(&self) -> Option<[u32; 2]> {
        self.accepted.as_ref().map(|(_, shot)| shot.size)
    }

    pub fn is_measuring(&self) -> bool {
        self.measure_until.is_some()
    }

    /// The state's picture or, if that is refused, the last good one, whose settings come back too.
    pub fn draw(&mut self, state: &mut State, running: bool) -> Result<Drawn> {
        let shown = state.shot().and_then(|shot| Ok((self.show(&shot, state, running)?, shot)));
        match (shown, self.accepted.clone()) {
            (Ok((drawn, shot)), before) => {
                if before.is_some_and(|(before, _)| before != state.document) {
                    state.messages.clear(Topic::Shot);
                }
                self.accepted = Some((state.document.clone(), shot));
                Ok(drawn)
            }
            (Err(error), Some((document, shot))) if !matches!(error.downcast_ref(), Some(Error::DeviceLost)) => {
                state.messages.fail(Topic::Shot, &error);
                state.document = document;
                let drawn = self.show(&shot, state, false);
                // The cause may be the window's size, which stays: measuring would never end.
                self.measure_until = None;
                self.renderer.settle()?;
                drawn
            }
            (Err(error), _) => Err(error),
        }
    }

    fn show(&mut self, shot: &Shot, state: &mut State, running: bool) -> Result<Drawn> {
        let changed = self.accepted.as_ref().is_none_or(|(_, accepted)| accepted != shot);
        if let Some(drawn) = self.drawn.filter(|_| !changed && !running && !self.is_measuring()) {
            return Ok(drawn);
        }
        let redrawn_only = self.drawn.take().is_none() && !changed;
        let (set, earlier) = self.renderer.show(shot)?;
        state.history.extend(earlier.filter(|_| !redrawn_only));
        if changed || running {
            self.measure_until = Some(Instant::now() + MEASURE_FOR);
        } else if self.measure_until.take_if(|until| *until < Instant::now()).is_some() {
            state.history.extend(self.renderer.settle()?);
        }
        Ok(*self.drawn.insert(Drawn { set, size: shot.size, see_through: shot.is_see_through() }))
    }

    /// The shot's pixels, as `render` would write them.
    pub fn read(&mut self, shot: &Shot) -> Result<RgbaImage> {
        self.drawn = None;
        Ok(self.renderer.render(shot)?.image)
    }
}
