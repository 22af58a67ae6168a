//! The scene's pipelines: one shader, in as many variants as the frames so far have needed.

use std::collections::HashMap;
use std::mem::offset_of;

use ash::vk;

use super::bindings::Bindings;
use super::constants::{Constants, specialization};
use super::targets::{HEAT_FORMAT, Heat, TargetSpec};
use super::uniforms::Push;
use crate::scene::mesh::Vertex;
use crate::vulkan::{self, Owned, PipelineDesc};
use crate::{Result, shaders};

/// As many as every device with several viewports has. shaders/scene.vert has the same number.
pub const SCISSORS: usize = 16;

/// The fragment shader: `scene.frag` with one of its macros, or `replay.frag`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fragment {
    Opaque,
    Discard,
    Demote,
    Coverage,
    Blend,
    /// Discards, and writes no colour.
    DepthOnly,
    /// Stores every fragment in a buffer, and writes no colour.
    Capture,
    Replay,
}

/// How a fragment meets what is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Merge {
    /// Replaces what is further away.
    Nearest,
    /// Replaces only where the depth pass left this very surface.
    Equal,
    /// Is blended over what is further away, and leaves depth alone.
    Over,
    /// Brightens the pixel, whatever its depth.
    Count,
}

/// All that one pipeline depends on, besides its targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub fragment: Fragment,
    /// The cut sets the sample mask.
    pub soft: bool,
    pub merge: Merge,
    pub cull: vk::CullModeFlags,
    /// The vertex shader chooses among several scissors.
    pub cells: bool,
    pub constants: Constants,
}

impl Fragment {
    /// The shader, with or without `SOFT` and `GLOW`.
    pub fn spirv(self, soft: bool, glow: bool) -> &'static [u32] {
        use shaders::*;
        let variants = match self {
            Self::Opaque => [[SCENE_FRAG_OPAQUE, SCENE_FRAG_OPAQUE_GLOW]; 2],
            Self::Capture => [[SCENE_FRAG_CAPTURE; 2]; 2],
            Self::Replay => [[REPLAY_FRAG, REPLAY_FRAG_GLOW]; 2],
            Self::Blend => [[SCENE_FRAG_BLEND, SCENE_FRAG_BLEND_GLOW]; 2],
            Self::DepthOnly => [[SCENE_FRAG_DISCARD_DEPTH; 2], [SCENE_FRAG_DISCARD_DEPTH_SOFT; 2]],
            Self::Discard => {
                [[SCENE_FRAG_DISCARD, SCENE_FRAG_DISCARD_GLOW], [SCENE_FRAG_DISCARD_SOFT, SCENE_FRAG_DISCARD_SOFT_GLOW]]
            }
            Self::Demote => {
                [[SCENE_FRAG_DEMOTE, SCENE_FRAG_DEMOTE_GLOW], [SCENE_FRAG_DEMOTE_SOFT, SCENE_FRAG_DEMOTE_SOFT_GLOW]]
            }
            Self::Coverage => [
                [SCENE_FRAG_COVERAGE, SCENE_FRAG_COVERAGE_GLOW],
                [SCENE_FRAG_COVERAGE_SOFT, SCENE_FRAG_COVERAGE_SOFT_GLOW],
            ],
        };
        variants[usize::from(soft)][usize::from(glow)]
    }
}

impl Variant {
    /// The same picture in two passes: one that cuts and writes depth, and one that shades what is left.
    pub fn split(self) -> [Self; 2] {
        [
            Self { fragment: Fragment::DepthOnly, ..self },
            Self { fragment: Fragment::Opaque, soft: false, merge: Merge::Equal, ..self },
        ]
    }

    fn vertex_shader(&self) -> &'static [u32] {
        use shaders::*;
        let variants = match self {
            Self { fragment: Fragment::DepthOnly, .. } => [SCENE_VERT_DEPTH_PREPASS, SCENE_VERT_CELLS_DEPTH_PREPASS],
            Self { fragment: Fragment::Replay, .. } => [FULLSCREEN_VERT_CELLS; 2],
            Self { merge: Merge::Equal, .. } => [SCENE_VERT_PREPASS, SCENE_VERT_CELLS_PREPASS],
            _ => [SCENE_VERT, SCENE_VERT_CELLS],
        };
        variants[usize::from(self.cells)]
    }

    fn build(&self, layout: &Owned<vk::PipelineLayout>, target: &TargetSpec) -> Result<Owned<vk::Pipeline>> {
        let has_vertices = self.fragment != Fragment::Replay;
        let has_color = !matches!(self.fragment, Fragment::DepthOnly | Fragment::Capture);
        let attribute = |location, format, offset| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format,
            offset: offset as u32,
        };
        let attributes = [
            attribute(0, vk::Format::R32G32B32_SFLOAT, offset_of!(Vertex, position)),
            attribute(1, vk::Format::R32G32_SFLOAT, offset_of!(Vertex, uv)),
            attribute(2, vk::Format::R16G16B16A16_UNORM, offset_of!(Vertex, color)),
            attribute(3, vk::Format::R32G32B32_SFLOAT, offset_of!(Vertex, normal)),
        ];
        let buffers = [vk::VertexInputBindingDescription::default().stride(size_of::<Vertex>() as u32)];
        let colors = if has_color { 1 + usize::from(target.heat == Heat::Apart) } else { 0 };
        let formats = [target.format, HEAT_FORMAT];
        let blend = [match self.merge {
            Merge::Nearest | Merge::Equal => REPLACE,
            Merge::Over => OVER,
            Merge::Count => blend(vk::BlendFactor::ONE, vk::BlendFactor::ONE_MINUS_SRC_COLOR),
        }; 2];
        let constants = self.constants.with_heat_in_alpha(target.heat == Heat::InAlpha);
        let desc = PipelineDesc {
            vertex: self.vertex_shader(),
            fragment: self.fragment.spirv(self.soft, target.heat == Heat::Apart),
            specialization: specialization(&constants),
            vertex_input: vk::PipelineVertexInputStateCreateInfo::default()
                .vertex_binding_descriptions(&buffers)
                .vertex_attribute_descriptions(if has_vertices { &attributes } else { &[] }),
            viewports: if self.cells { SCISSORS as u32 } else { 1 },
            cull_mode: self.cull,
            multisample: vk::PipelineMultisampleStateCreateInfo::default()
                .rasterization_samples(target.samples)
                .alpha_to_coverage_enable(self.fragment == Fragment::Coverage && !self.soft),
            depth: vk::PipelineDepthStencilStateCreateInfo::default()
                .depth_test_enable(target.depth.is_some() && self.merge != Merge::Count)
                .depth_write_enable(target.depth.is_some() && self.merge == Merge::Nearest)
                .depth_compare_op(match self.merge {
                    Merge::Equal => vk::CompareOp::EQUAL,
                    // A decal lies exactly on its wall.
                    Merge::Over => vk::CompareOp::GREATER_OR_EQUAL,
                    Merge::Nearest | Merge::Count => vk::CompareOp::GREATER,
                }),
            blend: &blend[..colors],
            formats: vk::PipelineRenderingCreateInfo::default()
                .color_attachment_formats(&formats[..colors])
                .depth_attachment_format(target.depth.unwrap_or_default()),
        };
        // SAFETY: the shaders declare this layout, these attributes and these colour outputs.
        unsafe { desc.build(layout, &format!("scene: {:?}, {:?}", self.fragment, self.merge)) }
    }
}

pub const REPLACE: vk::PipelineColorBlendAttachmentState = vk::PipelineColorBlendAttachmentState {
    blend_enable: vk::FALSE,
    ..blend(vk::BlendFactor::ONE, vk::BlendFactor::ZERO)
};

/// Lays a premultiplied fragment over the pixel.
pub const OVER: vk::PipelineColorBlendAttachmentState =
    blend(vk::BlendFactor::ONE, vk::BlendFactor::ONE_MINUS_SRC_ALPHA);

/// Adds the fragment times `source` to the pixel times `destination`, in all four channels.
const fn blend(source: vk::BlendFactor, destination: vk::BlendFactor) -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState {
        blend_enable: vk::TRUE,
        src_color_blend_factor: source,
        dst_color_blend_factor: destination,
        color_blend_op: vk::BlendOp::ADD,
        src_alpha_blend_factor: source,
        dst_alpha_blend_factor: destination,
        alpha_blend_op: vk::BlendOp::ADD,
        color_write_mask: vk::ColorComponentFlags::RGBA,
    }
}

pub struct Pipelines {
    pub layout: Owned<vk::PipelineLayout>,
    /// The same, but for the buffer beside the uniforms.
    pub capture_layout: Owned<vk::PipelineLayout>,
    built: HashMap<(Variant, TargetSpec), Owned<vk::Pipeline>>,
}

impl Pipelines {
    pub fn new(bindings: &Bindings) -> Result<Self> {
        let push = vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::FRAGMENT,
            offset: 0,
            size: size_of::<Push>() as u32,
        };
        let texture = &bindings.texture;
        let layout = |first| vulkan::pipeline_layout(&bindings.device, &[first, texture, texture, texture], &[push]);
        Ok(Self {
            layout: layout(&bindings.uniforms)?,
            capture_layout: layout(&bindings.capture)?,
            built: HashMap::new(),
        })
    }

    pub fn get(&mut self, variant: Variant, target: &TargetSpec) -> Result<vk::Pipeline> {
        // No size matters to a pipeline.
        let key = (variant, TargetSpec { extent: Default::default(), reduction: 0, ..*target });
        if !self.built.contains_key(&key) {
            let layout = if variant.fragment == Fragment::Capture { &self.capture_layout } else { &self.layout };
            self.built.insert(key, variant.build(layout, target)?);
        }
        Ok(*self.built[&key])
    }
}
