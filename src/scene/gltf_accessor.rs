//! glTF's typed views of its buffers.
//!
//! The `gltf` crate's readers panic on an accessor of the wrong type or length, so each is checked
//! here before it is read.

use gltf::accessor::{DataType, Dimensions};
use gltf::{Accessor, Semantic, buffer};

use super::gltf_data::Bytes;

/// What an accessor may hold for one purpose.
pub struct Allowed(&'static [Dimensions], &'static [DataType]);

const ANY_UNSIGNED: &[DataType] = &[DataType::U8, DataType::U16, DataType::F32];
pub const INDICES: Allowed = Allowed(&[Dimensions::Scalar], &[DataType::U8, DataType::U16, DataType::U32]);
pub const MATRICES: Allowed = Allowed(&[Dimensions::Mat4], &[DataType::F32]);

/// The rule for an attribute that we read.
pub fn allowed_for(semantic: &Semantic) -> Option<Allowed> {
    Some(match semantic {
        Semantic::Positions | Semantic::Normals => Allowed(&[Dimensions::Vec3], &[DataType::F32]),
        Semantic::TexCoords(_) => Allowed(&[Dimensions::Vec2], ANY_UNSIGNED),
        Semantic::Colors(0) => Allowed(&[Dimensions::Vec3, Dimensions::Vec4], ANY_UNSIGNED),
        Semantic::Joints(_) => Allowed(&[Dimensions::Vec4], &[DataType::U8, DataType::U16]),
        Semantic::Weights(_) => Allowed(&[Dimensions::Vec4], ANY_UNSIGNED),
        _ => return None,
    })
}

/// Fails unless the accessor is of an `allowed` type and lies within its buffer.
pub fn check(accessor: &Accessor, allowed: &Allowed, buffers: &[Bytes]) -> Result<(), String> {
    let index = accessor.index();
    if !allowed.0.contains(&accessor.dimensions()) || !allowed.1.contains(&accessor.data_type()) {
        return Err(format!(
            "accessor {index} holds {:?} of {:?}, which glTF does not allow there",
            accessor.dimensions(),
            accessor.data_type()
        ));
    }
    let fits = |view: buffer::View, offset: usize, count: usize, size: usize| {
        let [start, length, offset, count, size, stride] =
            [view.offset(), view.length(), offset, count, size, view.stride().unwrap_or(size)].map(|n| n as u128);
        count > 0
            && stride >= size
            && offset + stride * (count - 1) + size <= length
            && start + length <= buffers[view.buffer().index()].len() as u128
    };
    let dense_fits =
        accessor.view().is_none_or(|view| fits(view, accessor.offset(), accessor.count(), accessor.size()));
    let sparse_fits = accessor.sparse().is_none_or(|sparse| {
        let (indices, values) = (sparse.indices(), sparse.values());
        fits(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
            && fits(values.view(), values.offset(), sparse.count(), accessor.size())
    });
    if dense_fits && sparse_fits {
        Ok(())
    } else {
        Err(format!("accessor {index} reaches past the end of its data; the file is damaged or cut off"))
    }
}
