//! Physical devices: what each GPU offers, and which one to use.

use ash::{khr, vk};

use super::instance::{explain, has_extension};
use super::{Instance, Surface};
use crate::error::{Error, Result};

/// RenderDoc lowers every device's version to the newest that it knows itself.
const HIDDEN_BY_RENDERDOC: &str = "Vulkan 1.3 under RenderDoc, which hides it if it is too old (1.24 does)";

/// A `VkPhysicalDevice`, and what we learned about it.
#[derive(Clone, Debug, Default)]
pub struct Adapter {
    /// The handle. It belongs to the instance and is never destroyed.
    pub handle: vk::PhysicalDevice,
    /// Such as "NVIDIA GeForce RTX 4070".
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whose driver it is.
    pub driver_id: vk::DriverId,
    /// Its kind and its limits.
    pub properties: vk::PhysicalDeviceProperties,
    /// The optional features of Vulkan 1.0 that it has.
    pub features: vk::PhysicalDeviceFeatures,
    /// The size of the largest buffer that it can make.
    pub max_buffer_size: u64,
    /// Whether a vertex shader may choose among several viewports.
    pub has_viewport_index: bool,
    /// The device extensions that it offers.
    pub extensions: Vec<vk::ExtensionProperties>,
    /// A queue family that can draw, compute and, given a surface, present.
    pub queue_family: u32,
    /// How many bits that family's timestamps have. Zero means that it has none.
    pub timestamp_valid_bits: u32,
    /// What keeps us from using it, if anything.
    pub lacks: Option<&'static str>,
}

impl Adapter {
    /// Every device, in the loader's order.
    ///
    /// # Panics
    /// If the surface is another instance's.
    pub fn all(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        assert!(surface.is_none_or(|surface| std::ptr::eq(&*surface.instance, instance)), "another instance's surface");
        // SAFETY: the instance is alive.
        let handles = unsafe { instance.raw.enumerate_physical_devices() }.map_err(explain)?;
        if handles.is_empty() {
            return Err(explain(vk::Result::ERROR_INCOMPATIBLE_DRIVER));
        }
        handles.into_iter().map(|handle| Self::inspect(&instance.raw, handle, surface)).collect()
    }

    fn inspect(instance: &ash::Instance, handle: vk::PhysicalDevice, surface: Option<&Surface>) -> Result<Self> {
        // SAFETY: `handle` came from this instance.
        let (properties, extensions, families) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.enumerate_device_extension_properties(handle)?,
                instance.get_physical_device_queue_family_properties(handle),
            )
        };
        let text = |chars: Result<&std::ffi::CStr, _>| chars.unwrap_or_default().to_string_lossy().into_owned();
        let name = text(properties.device_name_as_c_str());
        let mut adapter = Self { handle, name, properties, extensions, ..Self::default() };
        // Version 1.3 promises every feature that `Device` requires.
        if properties.api_version < vk::API_VERSION_1_3 {
            let under_renderdoc = std::env::var_os("ENABLE_VULKAN_RENDERDOC_CAPTURE").is_some_and(|value| value == "1");
            return Ok(Self {
                lacks: Some(if under_renderdoc { HIDDEN_BY_RENDERDOC } else { "Vulkan 1.3" }),
                ..adapter
            });
        }

        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut properties13 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut features12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut features12);
        let mut properties =
            vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut properties13);
        // SAFETY: the device is new enough to know the chained structures.
        unsafe {
            instance.get_physical_device_properties2(handle, &mut properties);
            instance.get_physical_device_features2(handle, &mut features);
        }
        adapter.driver = format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str()));
        adapter.driver_id = driver.driver_id;
        adapter.max_buffer_size = properties13.max_buffer_size;
        adapter.features = features.features;
        adapter.has_viewport_index =
            adapter.features.multi_viewport & features12.shader_output_viewport_index == vk::TRUE;

        let presents = |family| {
            surface.is_none_or(|surface| {
                has_extension(&adapter.extensions, khr::swapchain::NAME) && surface.is_supported(handle, family)
            })
        };
        let draws = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        match (0..).zip(&families).find(|(index, family)| family.queue_flags.contains(draws) && presents(*index)) {
            Some((index, family)) => {
                (adapter.queue_family, adapter.timestamp_valid_bits) = (index, family.timestamp_valid_bits)
            }
            None if surface.is_some() => adapter.lacks = Some("a queue that can present to this window"),
            None => adapter.lacks = Some("a graphics queue"),
        }
        Ok(adapter)
    }

    /// The device with the `wanted` index or part of a name, or else the best that we can use.
    pub fn choose(adapters: &[Self], wanted: Option<&str>) -> Result<Self> {
        let matches = |index: usize, adapter: &Self| match wanted {
            None => true,
            // A number is an index if there is one such, and otherwise part of a name, like 4070.
            Some(wanted) => match wanted.parse::<usize>() {
                Ok(number) if number < adapters.len().max(10) => number == index,
                _ => adapter.name.to_lowercase().contains(&wanted.to_lowercase()),
            },
        };
        let candidates = adapters.iter().enumerate().filter(|(index, adapter)| matches(*index, adapter));
        match candidates.map(|(_, adapter)| adapter).min_by_key(|adapter| (adapter.lacks.is_some(), adapter.kind().0)) {
            Some(Self { name, lacks: Some(HIDDEN_BY_RENDERDOC), .. }) => {
                Err(Error::Unsupported(format!("{name} lacks {HIDDEN_BY_RENDERDOC}. Update RenderDoc")))
            }
            Some(Self { name, lacks: Some(lacks), .. }) => Err(Error::Unsupported(format!(
                "{name} lacks {lacks}. Update its driver, or choose another with --device; `dissolve devices` lists them"
            ))),
            Some(adapter) => Ok(adapter.clone()),
            None => {
                let names: Vec<_> = (0..).zip(adapters).map(|(index, it)| format!("{index}: {}", it.name)).collect();
                let (wanted, names) = (wanted.unwrap_or_default(), names.join("; "));
                Err(Error::Unsupported(format!("no device matches '{wanted}'. The devices are {names}")))
            }
        }
    }

    /// Its rank among the kinds of device, best first, and the kind's name.
    pub fn kind(&self) -> (u8, &'static str) {
        match self.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => (0, "discrete"),
            vk::PhysicalDeviceType::INTEGRATED_GPU => (1, "integrated"),
            vk::PhysicalDeviceType::VIRTUAL_GPU => (2, "virtual"),
            vk::PhysicalDeviceType::CPU => (4, "cpu"),
            _ => (3, "other"),
        }
    }

    /// The most pixels that a side can have, of an image that is drawn into.
    pub fn longest_side(&self) -> u32 {
        let limits = &self.properties.limits;
        limits.max_framebuffer_width.min(limits.max_framebuffer_height).min(limits.max_image_dimension2_d)
    }

    /// Whether it is a software rasteriser, such as lavapipe.
    pub fn is_cpu(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vk::PhysicalDeviceType as Type;

    fn chosen(wanted: Option<&str>) -> Result<String> {
        let adapter = |name: &str, device_type, lacks| Adapter {
            name: name.into(),
            properties: vk::PhysicalDeviceProperties { device_type, ..Default::default() },
            lacks,
            ..Default::default()
        };
        let machine = [
            adapter("llvmpipe", Type::CPU, None),
            adapter("GeForce GT 710", Type::DISCRETE_GPU, Some("Vulkan 1.3")),
            adapter("Intel UHD 630", Type::INTEGRATED_GPU, None),
        ];
        Adapter::choose(&machine, wanted).map(|adapter| adapter.name)
    }

    #[test]
    fn the_default_is_the_best_device_that_lacks_nothing() {
        assert_eq!(chosen(None).unwrap(), "Intel UHD 630");
    }

    #[test]
    fn a_device_is_found_by_index_or_by_part_of_its_name() {
        assert_eq!(chosen(Some("0")).unwrap(), "llvmpipe");
        assert_eq!(chosen(Some("intel")).unwrap(), "Intel UHD 630");
        assert_eq!(chosen(Some("630")).unwrap(), "Intel UHD 630");
    }

    #[test]
    fn under_an_old_renderdoc_the_driver_is_not_blamed() {
        let hidden = Adapter { lacks: Some(HIDDEN_BY_RENDERDOC), ..Default::default() };
        let refusal = Adapter::choose(&[hidden], None).unwrap_err().to_string();
        assert!(refusal.ends_with("Update RenderDoc") && !refusal.contains("driver"), "{refusal}");
    }

    #[test]
    fn a_wanted_device_is_never_swapped_for_another() {
        assert!(chosen(Some("geforce")).unwrap_err().to_string().contains("lacks Vulkan 1.3"));
        assert!(chosen(Some("3")).unwrap_err().to_string().contains("2: Intel UHD 630"));
    }
}
