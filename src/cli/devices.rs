//! `dissolve devices`.

use anyhow::Result;
use ash::vk;

use super::{Machine, print};
use crate::vulkan::{Adapter, Instance};

pub fn list(machine: &Machine) -> Result<()> {
    let instance = Instance::new(None, machine.validation())?;
    let adapters = Adapter::all(&instance, None)?;
    let chosen = Adapter::choose(&adapters, machine.wanted()).ok().map(|adapter| adapter.handle);
    for (index, adapter) in adapters.iter().enumerate() {
        let version = adapter.properties.api_version;
        let (minor, patch) = (vk::api_version_minor(version), vk::api_version_patch(version));
        let mark = if chosen == Some(adapter.handle) { ", the one in use" } else { "" };
        print(format!("{index}: {} ({}{mark})", adapter.name, adapter.kind().1))?;
        print(format!("   Vulkan 1.{minor}.{patch}  {}\n   {}", adapter.driver, lacks(adapter)))?;
    }
    Ok(())
}

fn lacks(adapter: &Adapter) -> String {
    if let Some(lacks) = adapter.lacks {
        return format!("cannot be used: lacks {lacks}");
    }
    let optional = [
        (adapter.timestamp_valid_bits > 0, "timestamps (no GPU times, no profile)"),
        (adapter.features.pipeline_statistics_query == vk::TRUE, "pipeline statistics (no fragment invocations)"),
        (adapter.features.occlusion_query_precise == vk::TRUE, "precise occlusion queries (no samples passed)"),
        (adapter.has_viewport_index, "several viewports (no cells technique)"),
    ];
    let missing: Vec<_> = optional.iter().filter(|(has, _)| !has).map(|(_, what)| *what).collect();
    format!("lacks {}", if missing.is_empty() { "nothing".into() } else { missing.join("; ") })
}
