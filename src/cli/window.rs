//! Plain `dissolve`.

use anyhow::Result;

use super::{Machine, render};
use crate::settings::Settings;
use crate::viewer::{self, Launch};

pub fn run(settings: &Settings, panel: bool, machine: &Machine) -> Result<()> {
    let Ok(events) = viewer::connect() else { return render::instead_of_a_window(settings, machine) };
    let announce = &|adapter: &_| machine.announce(adapter);
    viewer::run(
        events,
        Launch { settings, panel, device: machine.wanted(), validation: machine.validation(), announce },
    )
}
