//! The compiled shaders, read back: the opcodes that each technique claims, and the layouts that
//! Rust and GLSL share.

use std::mem::offset_of;

use rspirv::dr::{Module, Operand};
use rspirv::spirv::{Decoration, Op};

use super::variant::Fragment;
use super::{glow, histogram, uniforms};
use crate::field::Probe;
use crate::field::stacks::Captured;
use crate::shaders;

fn load(words: &[u32]) -> Module {
    // rspirv's loader has no place for a compute shader's group size, so that is left out.
    let (mut kept, mut rest) = (words[..5].to_vec(), &words[5..]);
    while let Some(first) = rest.first() {
        let instruction = rest.split_off(..*first as usize >> 16).unwrap();
        kept.extend(if instruction[0] & 0xFFFF == Op::ExecutionModeId as u32 { &[] } else { instruction });
    }
    rspirv::dr::load_words(kept).unwrap()
}

#[test]
fn each_technique_holds_the_discard_that_it_claims_and_no_other() {
    let claims: [(_, &[Op]); 6] = [
        (Fragment::Opaque, &[]),
        (Fragment::Coverage, &[]),
        (Fragment::Blend, &[]),
        (Fragment::Discard, &[Op::TerminateInvocation]),
        (Fragment::DepthOnly, &[Op::TerminateInvocation]),
        (Fragment::Demote, &[Op::DemoteToHelperInvocation]),
    ];
    for (fragment, claimed) in claims {
        for [soft, glow] in [[false, false], [false, true], [true, false], [true, true]] {
            let module = load(fragment.spirv(soft, glow));
            let opcodes = module.all_inst_iter().map(|instruction| instruction.class.opcode);
            let discards: Vec<_> = opcodes
                .filter(|op| [Op::Kill, Op::TerminateInvocation, Op::DemoteToHelperInvocation].contains(op))
                .collect();
            assert_eq!(discards, claimed, "{fragment:?}");
        }
    }
}

#[test]
fn the_position_is_invariant_in_both_passes_of_the_prepass() {
    use shaders::*;
    for words in
        [SCENE_VERT_DEPTH_PREPASS, SCENE_VERT_PREPASS, SCENE_VERT_CELLS_DEPTH_PREPASS, SCENE_VERT_CELLS_PREPASS]
    {
        assert!(
            load(words).annotations.iter().any(|it| it.operands.contains(&Operand::Decoration(Decoration::Invariant)))
        );
    }
}

/// The name and offset of each member of the block or struct called `name`.
fn members(words: &[u32], name: &str) -> Vec<(String, usize)> {
    let module = load(words);
    let named = |id: &Operand| {
        module.debug_names.iter().any(|it| it.operands == [id.clone(), Operand::LiteralString(name.into())])
    };
    let offsets = module.annotations.iter().filter_map(|annotation| match &annotation.operands[..] {
        [id, member, Operand::Decoration(Decoration::Offset), Operand::LiteralBit32(offset)] if named(id) => {
            let name = module.debug_names.iter().find(|it| it.operands[..2] == [id.clone(), member.clone()])?;
            Some((name.operands[2].unwrap_literal_string().to_owned(), *offset as usize))
        }
        _ => None,
    });
    offsets.collect()
}

macro_rules! assert_layout {
    ($words:expr, $name:literal, $rust:ty: $($field:ident)*) => {
        assert_eq!(members($words, $name), [$((stringify!($field).to_owned(), offset_of!($rust, $field))),*]);
    };
}

#[test]
fn rust_and_glsl_agree_on_every_shared_layout() {
    assert_layout!(shaders::SCENE_FRAG_DISCARD, "Uniforms", uniforms::Uniforms:
        view_projection edge_color tint background layer_step last_layer sweep_direction sweep_offset extent sweep_share key_light
        noise_scale eye edge_width base_size step_pixels longest_step least_slope strength scorch softness samples shading_rounds);
    assert_layout!(shaders::SCENE_FRAG_DISCARD, "Push", uniforms::Push: threshold alpha_cutoff lit back_shade single_sided);
    assert_layout!(shaders::GLOW_FRAG_DOWN, "Push", glow::Push: color amount texel sigma);
    assert_layout!(shaders::HISTOGRAM_FRAG, "Push", histogram::Push: corner size heights threshold);
    assert_layout!(shaders::SCENE_FRAG_CAPTURE, "Captured", Captured: layer pixel depth depth_slope);
    assert_layout!(shaders::SURVEY_COMP, "Probe", Probe: position n uv uv_per_pixel);
}
