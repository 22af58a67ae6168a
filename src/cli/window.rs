//! Plain `dissolve`.

use anyhow::Result;

use super::{Machine, render};
use crate::settings::Settings;
use crate::viewer::{self, Launch};

pub fn run(settings: &Settings, panel: bool, machine: &Machine) -> Result<()> {
    let events = match viewer::connect() {
        Ok(events) => events,
        Err(why) => return render::instead_of_a_window(&why, settings, machine),
    };
    let announce = &|adapter: &_| machine.announce(adapter);
    viewer::run(
        events,
        Launch {
            settings,
            panel,
            device: machine.wanted(),
            validation: machine.validation(),
            tune_for_gpu: machine.tune_for_gpu,
            announce,
        },
    )
}
