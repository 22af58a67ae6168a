//! Whether a model's back faces are all inside it.
//!
//! The back of a single-sided face may be seen only through a hole. If every such face belongs to a
//! closed, opaque shell that faces outward, its own front hides it until then, and nothing need be
//! done. A toon outline, which is a shell that faces inward, is the usual exception; a lone card is another.

use std::collections::HashMap;

use glam::Vec3;

use super::mesh::{Alpha, Mesh};

/// Whether some single-sided face's back can be met, from outside the model, before any front.
pub fn may_expose_backs(mesh: &Mesh) -> bool {
    let material = |part: &super::mesh::Part| &mesh.materials[part.material];
    // A blended face's back is never drawn.
    let parts: Vec<_> =
        mesh.parts.iter().filter(|it| !material(it).double_sided && material(it).alpha != Alpha::Blend).collect();
    if parts.is_empty() {
        return false;
    }
    if parts.iter().any(|part| material(part).alpha != Alpha::Ignore) {
        return true;
    }
    // A seam in the texture or the normals splits vertices, and leaves the surface closed.
    let mut places = HashMap::with_capacity(mesh.vertices.len());
    let place = |position: Vec3| (position * 65536.0).round().as_ivec3();
    let welded: Vec<u32> =
        (0..).zip(&mesh.vertices).map(|(index, it)| *places.entry(place(it.position)).or_insert(index)).collect();
    let indices =
        parts.iter().flat_map(|part| mesh.indices[part.indices.start as usize..part.indices.end as usize].chunks(3));
    let triangles = indices.map(|corners| [0, 1, 2].map(|corner| welded[corners[corner] as usize]));

    let mut shells = Shells((0..welded.len() as u32).collect());
    for [a, b, c] in triangles.clone() {
        shells.join(a, b);
        shells.join(a, c);
    }
    // In a closed shell each edge is run once each way, so these sums cancel.
    let edge = |from: u32, to: u32| fastrand::Rng::with_seed(u64::from(from) << 32 | u64::from(to)).u64(..);
    let mut sums: Vec<Option<(u64, f64)>> = vec![None; welded.len()];
    for corners @ [a, b, c] in triangles {
        let (edges, volume) = sums[shells.root(a) as usize].get_or_insert_default();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges = edges.wrapping_add(edge(from, to)).wrapping_sub(edge(to, from));
        }
        let [a, b, c] = corners.map(|index| mesh.vertices[index as usize].position.as_dvec3());
        *volume += a.cross(b).dot(c) / 6.0;
    }
    sums.into_iter().flatten().any(|(edges, volume)| edges != 0 || volume < 1e-9)
}

/// Union-find: each vertex points toward the one that stands for its shell.
struct Shells(Vec<u32>);

impl Shells {
    fn root(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            self.0[vertex as usize] = self.0[self.0[vertex as usize] as usize];
            vertex = self.0[vertex as usize];
        }
        vertex
    }

    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other) as usize] = one.min(other);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::cube;
    use crate::scene::mesh::{Material, Sampling, Vertex};

    /// Cubes of these sizes. A negative size turns one inside out.
    fn cubes(sizes: &[f32], corners: u32) -> Mesh {
        let material =
            Material { image: None, sampling: Sampling::CLAMPED, alpha: Alpha::Ignore, double_sided: false, lit: true };
        let mut mesh = Mesh { materials: vec![material], ..Mesh::default() };
        for size in sizes {
            let vertices =
                cube::vertices().into_iter().map(|it| Vertex { position: it.position * *size, ..Vertex::WHITE });
            mesh.add_part(vertices, 0..corners, 0);
        }
        mesh
    }

    #[test]
    fn only_closed_shells_that_face_outward_hide_their_backs() {
        assert!(!may_expose_backs(&cubes(&[1.0], 36)) && !may_expose_backs(&cubes(&[1.0, 0.5], 36)));
        assert!(may_expose_backs(&cubes(&[1.0], 33)), "a triangle is missing");
        assert!(may_expose_backs(&cubes(&[1.0, -1.1], 36)), "an outline");
        assert!(may_expose_backs(&cubes(&[1.0, -0.1], 36)), "a small shell that faces inward");
    }
}
