//! One placed copy of a glTF primitive, added to the mesh.
//!
//! Many primitives may share one set of vertex attributes, and each use a few of its vertices. So the
//! attributes are read once, and a primitive takes only the vertices that its triangles name.

use glam::{DMat4, DVec3, Vec2, Vec3, Vec4};
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};
use rayon::prelude::*;

use super::gltf_accessor;
use super::gltf_data::Bytes;
use super::gltf_material::Surface;
use super::mesh::{self, Mesh, Vertex};

pub enum Pose {
    Rigid(DMat4),
    /// One transform for each joint. The node's own does not apply.
    Skinned(Vec<DMat4>),
}

/// Of four joints each. Exporters write one or two.
const MOST_JOINT_SETS: u32 = 8;

const UNUSED: u32 = u32::MAX;

/// A primitive's attributes, as the file has them. A list is empty if there is no such attribute.
#[derive(Default)]
pub struct Attributes {
    /// The accessors that they came from, and the set of texture coordinates.
    read_from: (Vec<(Semantic, usize)>, u32),
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
    /// Four joints and their weights, for each set of those.
    influences: Vec<Vec<([u16; 4], [f32; 4])>>,
    /// For each vertex, its place among those that the primitive being added uses.
    places: Vec<u32>,
}

/// Points and lines have none.
pub fn count_triangles(primitive: &Primitive) -> u64 {
    let corners =
        primitive.indices().or(primitive.get(&Semantic::Positions)).map_or(0, |accessor| accessor.count()) as u64;
    match primitive.mode() {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}

impl Attributes {
    /// Makes these the primitive's, unless they are already.
    pub fn read(&mut self, primitive: &Primitive, uv_set: u32, buffers: &[Bytes]) -> Result<(), String> {
        let read_from = (primitive.attributes().map(|(name, accessor)| (name, accessor.index())).collect(), uv_set);
        if read_from == self.read_from {
            return Ok(());
        }
        let count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
        if count as u64 > 3 * mesh::MAX_TRIANGLES {
            return Err("it has more vertices than the limit of 20 million triangles can use".into());
        }
        // A sparse accessor can claim any number of vertices, with no data behind them.
        if count > buffers.iter().map(|buffer| buffer.len()).sum() {
            return Err(format!("a mesh has {count} vertices, which is more than its data can hold"));
        }
        for (semantic, accessor) in primitive.attributes() {
            gltf_accessor::allowed_for(&semantic)
                .map_or(Ok(()), |allowed| gltf_accessor::check(&accessor, &allowed, buffers))?;
        }
        fn list<T: Into<U>, U>(values: Option<impl Iterator<Item = T>>, count: usize) -> Vec<U> {
            values.into_iter().flatten().take(count).map(Into::into).collect()
        }
        let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()][..]));
        let sets = (0..MOST_JOINT_SETS).map_while(|set| reader.read_joints(set).zip(reader.read_weights(set)));
        *self = Self {
            read_from,
            positions: list(reader.read_positions(), count),
            normals: list(reader.read_normals(), count),
            uvs: list(reader.read_tex_coords(uv_set).map(|uvs| uvs.into_f32()), count),
            colors: list(reader.read_colors(0).map(|colors| colors.into_rgba_f32()), count),
            influences: sets
                .map(|(joints, weights)| joints.into_u16().zip(weights.into_f32()).take(count).collect())
                .collect(),
            places: vec![UNUSED; count],
        };
        Ok(())
    }

    /// Adds the primitive whose attributes these are.
    pub fn add_to(
        &mut self,
        mesh: &mut Mesh,
        primitive: &Primitive,
        surface: &Surface,
        pose: &Pose,
        buffers: &[Bytes],
    ) -> Result<(), String> {
        let count = self.positions.len();
        primitive
            .indices()
            .map_or(Ok(()), |accessor| gltf_accessor::check(&accessor, &gltf_accessor::INDICES, buffers))?;
        let indices = primitive.reader(|buffer| Some(&buffers[buffer.index()][..])).read_indices();
        let mut corners: Vec<u32> = indices.map_or_else(|| (0..count as u32).collect(), |it| it.into_u32().collect());
        if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
            return Err(format!("a triangle uses vertex {index} of only {count}"));
        }
        let mut used = Vec::new();
        for corner in &mut corners {
            let place = &mut self.places[*corner as usize];
            if *place == UNUSED {
                *place = used.len() as u32;
                used.push(*corner as usize);
            }
            *corner = *place;
        }
        used.iter().for_each(|&index| self.places[index] = UNUSED);
        let vertices: Vec<_> =
            used.par_iter().with_min_len(4096).map(|&index| self.vertex(index, surface, pose)).collect();

        let mirrored = match pose {
            Pose::Rigid(transform) => transform.determinant() < 0.0,
            Pose::Skinned(joints) => joints.first().is_some_and(|joint| joint.determinant() < 0.0),
        };
        let triangles = (0..count_triangles(primitive) as usize).flat_map(|i| {
            let [a, b, c] = match primitive.mode() {
                Mode::TriangleStrip => [i, i + 1 + i % 2, i + 2 - i % 2],
                Mode::TriangleFan => [0, i + 1, i + 2],
                _ => [3 * i, 3 * i + 1, 3 * i + 2],
            };
            // A mirror turns the front faces clockwise; swapping two corners turns them back.
            if mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| corners.get(corner).copied().unwrap_or(0))
        });
        mesh.add_part(vertices.into_iter(), triangles, mesh.materials.len());
        Ok(())
    }

    fn vertex(&self, index: usize, surface: &Surface, pose: &Pose) -> Vertex {
        let transform = match pose {
            Pose::Rigid(transform) => *transform,
            Pose::Skinned(joints) => self.skinning(index, joints),
        };
        // The cofactors keep a normal square to its surface under any scale, even a flattening one.
        let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.truncate());
        let DVec3 { x: nx, y: ny, z: nz } = self.normals.get(index).map_or(DVec3::ZERO, |normal| normal.as_dvec3());
        let normal = (y.cross(z) * nx + z.cross(x) * ny + x.cross(y) * nz) * x.cross(y).dot(z).signum();
        Vertex {
            position: transform.transform_point3(self.positions[index].as_dvec3()).as_vec3(),
            uv: self.uvs.get(index).map_or(Vertex::NO_UV, |&uv| surface.uv_transform.transform_point2(uv)),
            color: Vertex::pack_color(surface.color * self.colors.get(index).unwrap_or(&Vec4::ONE)),
            normal: normal.normalize_or_zero().as_vec3(),
        }
    }

    fn skinning(&self, index: usize, joints: &[DMat4]) -> DMat4 {
        let influences = self.influences.iter().filter_map(|set| set.get(index));
        let weighted = influences.flat_map(|(indices, weights)| indices.iter().zip(weights));
        let joint = |index: &u16| *joints.get(usize::from(*index)).unwrap_or(&DMat4::IDENTITY);
        let sum: DMat4 = weighted.map(|(index, weight)| joint(index) * f64::from(*weight)).sum();
        // Weights do not always add up to 1, and a vertex may have none.
        if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { DMat4::IDENTITY }
    }
}
