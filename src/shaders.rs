//! The shaders as SPIR-V, compiled from shaders/ by build.rs. Public for study, like [`crate::vulkan`].

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
