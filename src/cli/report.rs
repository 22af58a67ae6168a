//! `dissolve report`.

use std::path::PathBuf;

use anyhow::Result;

use super::destination::Destination;
use crate::console::remark;
use crate::profile::{self, Run};

const EXAMPLES: &str = "\
Example:
  dissolve profile --device nvidia --json nvidia.json
  dissolve profile --device intel --json intel.json
  dissolve report nvidia.json intel.json -o both.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Profiles saved by `dissolve profile --json`
    #[arg(value_name = "RUN.json", required = true)]
    runs: Vec<PathBuf>,
    /// The page to write; - is standard output
    #[arg(short, long, value_name = "OUT.html")]
    output: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let runs: Vec<_> = arguments.runs.iter().map(|path| Run::open(path)).collect::<Result<_>>()?;
    let destination = Destination::reserve(&arguments.output, &arguments.runs)?;
    for (setting, values) in profile::mismatches(&runs) {
        remark(format_args!(
            "note: the runs differ in {setting}: {}",
            values.join(" | ").replace(char::is_control, " ")
        ));
    }
    destination.fill(&profile::page(&runs)?)
}
