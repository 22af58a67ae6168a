//! Vulkan inside the test process, under the validation layer from the first call to the last.

use std::sync::{Arc, LazyLock, Mutex, Once, PoisonError};

use ash::vk;
use vk_dissolve::vulkan::{Device, Instance, Message, Validation};

use super::announce;

/// The device that `DISSOLVE_DEVICE` asks for, if any.
pub fn wanted_device() -> Option<String> {
    std::env::var("DISSOLVE_DEVICE").ok().filter(|name| !name.is_empty())
}

/// Opens that device, or the best one.
pub fn open_device(validation: Validation) -> Arc<Device> {
    Instance::new(None, Some(validation))
        .and_then(|instance| Device::new(&instance, None, wanted_device().as_deref()))
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Runs `test`, and fails on any validation error or warning.
///
/// `test` must drop its Vulkan objects and not return them: one that is left alive is a leak.
/// Calls do not nest: they take turns, because some drivers cannot make two devices at once.
#[track_caller]
pub fn validated<T>(test: impl FnOnce(Validation) -> T) -> T {
    let mut result = None;
    let messages = messages(|validation| result = Some(test(validation)));
    assert!(messages.is_empty(), "validation reported: {messages:#?}");
    result.unwrap()
}

/// Like [`validated`], for a test that breaks a rule on purpose: returns what the layer said.
pub fn messages(test: impl FnOnce(Validation)) -> Vec<Message> {
    static TURN: Mutex<()> = Mutex::new(());
    static ANNOUNCED: Once = Once::new();
    // One test's failure is no reason for the others to fail.
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let validation = Validation::default();
    ANNOUNCED.call_once_force(|_| {
        let (device, [major, minor, patch]) = (open_device(validation.clone()), layer_version());
        let (name, driver) = (&device.adapter().name, &device.adapter().driver);
        announce(&format!("testing on {name} ({driver}), with validation layer {major}.{minor}.{patch}"));
    });
    test(validation.clone());
    // Its finding, if any, is one more message.
    let _ = validation.check_teardown();
    validation.messages()
}

/// The validation layer's version, such as `[1, 3, 239]`. Call it in or after [`validated`], which
/// explains a missing loader or layer.
pub fn layer_version() -> [u32; 3] {
    static VERSION: LazyLock<u32> = LazyLock::new(|| {
        // SAFETY: this loads the system's loader, and listing its layers has no preconditions.
        let layers = unsafe { ash::Entry::load().unwrap().enumerate_instance_layer_properties() }.unwrap();
        let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation"));
        layer.expect("the validation layer is installed").spec_version
    });
    [vk::api_version_major, vk::api_version_minor, vk::api_version_patch].map(|part| part(*VERSION))
}
