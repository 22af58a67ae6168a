//! The loader: the system's library that finds the layers and the installed drivers.
//!
//! It is opened at run time and not linked, so that its absence can be explained.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const GET_A_LOADER: &str = if cfg!(target_os = "macos") {
    "Install the Vulkan SDK, which brings the loader and MoltenVK"
} else if cfg!(windows) {
    "Install your GPU's current driver, which brings vulkan-1.dll"
} else {
    "Install libvulkan1 (Debian, Ubuntu), vulkan-loader (Fedora) or vulkan-icd-loader (Arch)"
};

pub(super) fn load() -> Result<ash::Entry> {
    let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
    let elsewhere = if cfg!(target_os = "macos") { macos_paths(sdk) } else { Vec::new() };
    // SAFETY: each name is that of the system's Vulkan loader, which the entry keeps loaded.
    let entry =
        unsafe { ash::Entry::load().ok().or_else(|| elsewhere.iter().find_map(|it| ash::Entry::load_from(it).ok())) };
    entry.ok_or_else(|| Error::Unsupported(format!("no Vulkan loader found. {GET_A_LOADER}")))
}

/// Where the SDK and Homebrew put it. macOS searches none of these folders by itself.
fn macos_paths(sdk: Option<PathBuf>) -> Vec<PathBuf> {
    let prefixes = sdk.as_deref().into_iter().chain(["/usr/local", "/opt/homebrew"].map(Path::new));
    prefixes.map(|prefix| prefix.join("lib/libvulkan.1.dylib")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_tries_the_chosen_sdk_then_the_installed_one_then_homebrew() {
        let wanted =
            ["/sdk/lib/libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib"];
        assert_eq!(macos_paths(Some("/sdk".into())), wanted.map(PathBuf::from));
        assert_eq!(macos_paths(None), wanted.map(PathBuf::from)[1..]);
    }
}
