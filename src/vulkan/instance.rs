//! The instance: this program's connection to the Vulkan loader, and through it to the layers and
//! to every installed driver.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{ext, khr, vk};
use raw_window_handle::RawDisplayHandle;

use super::loader;
use super::validation::{self, Validation};
use crate::error::{Error, Result};

/// A `VkInstance`, with the debug messenger that listens to it.
pub struct Instance {
    pub(super) raw: ash::Instance,
    /// Where messages go, if the validation layer is on.
    pub(super) validation: Option<Validation>,
    /// Whether objects can be named and passes labelled.
    pub(super) has_debug_utils: bool,
    messenger: vk::DebugUtilsMessengerEXT,
    /// The loader's functions. It keeps the library loaded, so it is dropped last.
    pub(super) entry: ash::Entry,
}

impl Instance {
    /// Loads Vulkan. With a `display`, the instance can make surfaces for its windows.
    pub fn new(display: Option<RawDisplayHandle>, validation: Option<Validation>) -> Result<Arc<Self>> {
        let entry = loader::load()?;
        // SAFETY: the call has no preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;

        let mut extensions = Vec::new();
        if let Some(display) = display {
            extensions.extend(ash_window::enumerate_required_extensions(display)?);
        }
        let has_debug_utils = has_extension(&offered, ext::debug_utils::NAME);
        if has_debug_utils || validation.is_some() {
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }
        let flags = portability_flags(&offered);
        if !flags.is_empty() {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
        }

        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application).flags(flags);

        // Synchronization validation is off unless asked for. Every layer understands the request
        // as a feature; only newer ones take settings, which turn on two more checks.
        let layers = [validation::LAYER.as_ptr()];
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let settings = validation::settings();
        // Layer 1.4.341 obeys the last setting anywhere in the chain, but calls it unknown if it
        // stands in the first structure.
        let [mut listed, mut unlisted] =
            [&settings[..2], &settings[2..]].map(|part| vk::LayerSettingsCreateInfoEXT::default().settings(part));
        // In this chain a messenger also hears the creation and destruction of the instance itself.
        let mut listener = validation.as_ref().map(Validation::messenger_info);
        if let Some(listener) = &mut listener {
            if validation::find_layer(&entry)? {
                extensions.push(ext::layer_settings::NAME.as_ptr());
                info = info.push_next(&mut unlisted).push_next(&mut listed);
            } else {
                extensions.push(ext::validation_features::NAME.as_ptr());
                info = info.push_next(&mut features);
            }
            info = info.enabled_layer_names(&layers).push_next(listener);
        }

        // SAFETY: all that `info` points to lives through the call, and `Self` keeps `validation`.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }.map_err(explain)?;
        let messenger = vk::DebugUtilsMessengerEXT::null();
        let mut instance = Self { raw, validation, has_debug_utils, messenger, entry };
        if let Some(validation) = &instance.validation {
            let debug = ext::debug_utils::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the extension is enabled, and `validation` outlives the messenger.
            instance.messenger = unsafe { debug.create_debug_utils_messenger(&validation.messenger_info(), None) }?;
        }
        Ok(Arc::new(instance))
    }

    /// The instance's functions.
    pub fn raw(&self) -> &ash::Instance {
        &self.raw
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces hold an `Arc` of the instance, so none is left. The
        // messenger's extension is enabled whenever validation is.
        unsafe {
            if self.validation.is_some() {
                ext::debug_utils::Instance::new(&self.entry, &self.raw)
                    .destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(super) fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// The loader hides drivers that are not fully conformant, such as MoltenVK, unless we opt in.
fn portability_flags(offered: &[vk::ExtensionProperties]) -> vk::InstanceCreateFlags {
    if has_extension(offered, khr::portability_enumeration::NAME) {
        vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR
    } else {
        vk::InstanceCreateFlags::empty()
    }
}

/// Turns the codes that mean "something is not installed" into advice.
pub(super) fn explain(result: vk::Result) -> Error {
    match result {
        vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_INITIALIZATION_FAILED => Error::Unsupported(
            "no Vulkan driver found. Install your GPU's driver, or mesa-vulkan-drivers to draw on the CPU".into(),
        ),
        vk::Result::ERROR_EXTENSION_NOT_PRESENT => Error::Unsupported(
            "no Vulkan driver found for this kind of display. Install your GPU's driver, or mesa-vulkan-drivers".into(),
        ),
        vk::Result::ERROR_LAYER_NOT_PRESENT => validation::missing_layer(),
        other => other.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn portability_drivers_are_enumerated_only_where_the_loader_offers_it() {
        let offer = |name| [vk::ExtensionProperties::default().extension_name(name).unwrap()];
        let flags = portability_flags(&offer(khr::portability_enumeration::NAME));
        assert_eq!(flags, vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        assert!(portability_flags(&offer(khr::surface::NAME)).is_empty());
    }
}
