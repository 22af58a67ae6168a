//! The validation layer, which checks every call against the specification.
//!
//! A driver checks almost nothing: a wrong program may crash, flicker, or work until it meets
//! another GPU. The layer reports to a callback, which prints each message and keeps it.

use std::ffi::{CStr, c_void};
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, vk};

use super::instance::has_extension;
use crate::error::{Error, Result};

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// One error or warning from the layer.
#[derive(Clone, Debug)]
pub struct Message {
    /// The rule that was broken, such as `VUID-vkCmdDraw-None-02699`.
    pub id: String,
    /// The layer's explanation.
    pub text: String,
}

/// A log of validation messages. Keep a clone and [`check`](Self::check) it once all else is
/// dropped: leaks come to light only when the device is destroyed.
#[derive(Clone, Debug, Default)]
pub struct Validation(Arc<Mutex<Vec<Message>>>);

impl Validation {
    /// Every error and warning so far.
    pub fn messages(&self) -> Vec<Message> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Fails if there has been any error or warning.
    pub fn check(&self) -> Result<()> {
        match self.messages().len() {
            0 => Ok(()),
            count => Err(Error::Validation(count)),
        }
    }

    /// [`check`](Self::check), for the last clone. Any other means that an instance is still alive:
    /// some wrapper was never dropped, and the layer has had no chance to say so.
    pub fn check_teardown(&self) -> Result<()> {
        if Arc::strong_count(&self.0) > 1 {
            self.report(Message { id: "leaked-instance".into(), text: "a wrapper was never dropped".into() });
        }
        self.check()
    }

    pub(super) fn report(&self, message: Message) {
        record(&self.0, message);
    }

    /// The messenger points at this log, which must outlive it.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            .message_type(Type::GENERAL | Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(on_message))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

/// Announces the layer's version, and returns whether it can be given [`settings`].
pub(super) fn find_layer(entry: &ash::Entry) -> Result<bool> {
    // SAFETY: neither call has preconditions.
    let (layers, loader) =
        unsafe { (entry.enumerate_instance_layer_properties()?, entry.try_enumerate_instance_version()?) };
    let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(LAYER));
    let version = layer.ok_or_else(missing_layer)?.spec_version;
    let (minor, patch) = (vk::api_version_minor(version), vk::api_version_patch(version));
    let _ = writeln!(std::io::stderr(), "validation layer 1.{minor}.{patch}, with synchronization validation");
    // SAFETY: the layer was just found.
    let offered = unsafe { entry.enumerate_instance_extension_properties(Some(LAYER)) }?;
    // A loader refuses an extension that is newer than itself, even one that a layer offers.
    Ok(has_extension(&offered, ext::layer_settings::NAME) && loader >= Some(vk::make_api_version(0, 1, 3, 272)))
}

/// Without the last two, the layer misses a texture sampled after a wrong barrier, and a depth
/// image that two frames share with none.
pub(super) fn settings() -> [vk::LayerSettingEXT<'static>; 3] {
    static ON: vk::Bool32 = vk::TRUE;
    [c"validate_sync", c"syncval_shader_accesses_heuristic", c"syncval_load_op_after_store_op_validation"].map(|name| {
        vk::LayerSettingEXT { value_count: 1, p_values: (&raw const ON).cast(), ..Default::default() }
            .layer_name(LAYER)
            .setting_name(name)
            .ty(vk::LayerSettingTypeEXT::BOOL32)
    })
}

pub(super) fn missing_layer() -> Error {
    Error::Unsupported(
        "the Vulkan validation layer is missing or does not load. Install vulkan-validationlayers \
         (`scripts/setup --tests` does) or the Vulkan SDK"
            .into(),
    )
}

fn record(log: &Mutex<Vec<Message>>, message: Message) {
    // Not `eprintln!`, which panics on a closed pipe: a panic cannot unwind through the layer.
    let _ = writeln!(std::io::stderr(), "validation: [{}] {}", message.id, message.text);
    log.lock().unwrap_or_else(PoisonError::into_inner).push(message);
}

unsafe extern "system" fn on_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data whose strings are null or terminated, and `log` is the
    // pointer from `messenger_info`, which the instance keeps alive.
    let (id, text, log) = unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast()) };
    let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy().into_owned());
    if kind == vk::DebugUtilsMessageTypeFlagsEXT::GENERAL {
        // About the machine, such as a stale driver manifest, and not about our calls.
        let _ = writeln!(std::io::stderr(), "loader: {text}");
    } else {
        record(log, Message { id, text });
    }
    vk::FALSE
}
