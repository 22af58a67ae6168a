//! glTF and GLB files, flattened: every node's transform is baked into its vertices.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{DMat3, DMat4};
use gltf::{Document, Node, Primitive, Semantic};

use super::gltf_data::{Bytes, Files};
use super::gltf_primitive::{Attributes, Pose, count_triangles};
use super::mesh::{self, Mesh};
use super::{Sources, gltf_accessor, gltf_json, gltf_material};
use crate::error::{Error, Result};

pub fn read(path: &Path, with_textures: bool, sources: &mut Sources) -> Result<Mesh> {
    let bytes = sources.read(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    parse(&bytes, folder, with_textures, sources).map_err(|reason| Error::file(path, reason))
}

fn parse(bytes: &[u8], folder: &Path, with_textures: bool, sources: &mut Sources) -> Result<Mesh, String> {
    let (document, binary) = gltf_json::open(bytes)?;
    let mut files = Files::new(folder, sources);
    let buffers = files.buffers(&document, binary)?;

    let mut placed = place_nodes(&document)?;
    let primitives = list_primitives(&document, &placed)?;
    // A model may lie millions of metres from the origin, where single floats would lose its shape.
    if let Some((first, _)) = primitives.iter().find(|(node, _)| node.skin().is_none()) {
        let shift = DMat4::from_translation(-placed[&first.index()].w_axis.truncate());
        placed.values_mut().for_each(|transform| *transform = shift * *transform);
    }

    let (mut mesh, mut attributes) = (Mesh::default(), Attributes::default());
    for group in primitives.chunk_by(|a, b| a.1.material().index() == b.1.material().index()) {
        let surface = gltf_material::surface(&group[0].1.material());
        for (node, primitive) in group {
            let pose = match node.skin() {
                Some(skin) if primitive.get(&Semantic::Weights(0)).is_some() => {
                    Pose::Skinned(joints(&skin, &placed, &buffers)?)
                }
                _ => Pose::Rigid(placed[&node.index()]),
            };
            attributes.read(primitive, surface.uv_set, &buffers)?;
            attributes.add_to(&mut mesh, primitive, &surface, &pose, &buffers)?;
        }
        mesh.materials.push(surface.material);
    }
    if with_textures {
        mesh.images = files.images(&document, &mut mesh.materials, &buffers)?;
    }
    files.list_images(&document);
    if document.extensions_used().any(|name| name == "EXT_mesh_gpu_instancing") {
        sources.notes.push("EXT_mesh_gpu_instancing is not supported; one copy of each mesh is drawn".into());
    }
    Ok(mesh)
}

/// Each placed copy of each primitive that has triangles. They come one material after another, so
/// that a model of many small nodes still takes few draws.
fn list_primitives<'a>(
    document: &'a Document,
    placed: &HashMap<usize, DMat4>,
) -> Result<Vec<(Node<'a>, Primitive<'a>)>, String> {
    let mut primitives = Vec::new();
    let mut triangles = 0_u64;
    let hidden = hidden_nodes(document, placed);
    for node in document.nodes().filter(|node| placed.contains_key(&node.index()) && !hidden.contains(&node.index())) {
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let count = count_triangles(&primitive);
            triangles = triangles.saturating_add(count);
            mesh::check_triangles(triangles).map_err(|reason| reason.replacen("has", "has at least", 1))?;
            primitives.extend((count > 0).then(|| (node.clone(), primitive)));
        }
    }
    primitives.sort_by_key(|(_, primitive)| primitive.material().index());
    Ok(primitives)
}

/// The placed nodes that are switched off, with all below them, or scaled to a point.
fn hidden_nodes(document: &Document, placed: &HashMap<usize, DMat4>) -> HashSet<usize> {
    let is_off = |node: &Node| node.extension_value("KHR_node_visibility").is_some_and(|it| it["visible"] == false);
    let is_point = |node: &Node| node.skin().is_none() && DMat3::from_mat4(placed[&node.index()]) == DMat3::ZERO;
    let nodes = document.nodes().filter(|node| placed.contains_key(&node.index()));
    let mut hidden: HashSet<_> = nodes.clone().filter(is_point).map(|node| node.index()).collect();
    let (mut waiting, mut seen): (Vec<_>, _) = (nodes.filter(is_off).collect(), HashSet::new());
    while let Some(node) = waiting.pop() {
        if seen.insert(node.index()) {
            waiting.extend(node.children());
        }
    }
    hidden.extend(seen);
    hidden
}

/// The transform of each node in the scene. With no scene that has any, every node that has no parent is shown.
fn place_nodes(document: &Document) -> Result<HashMap<usize, DMat4>, String> {
    let mut scenes = document.default_scene().into_iter().chain(document.scenes());
    let roots: Vec<Node> = match scenes.find(|scene| scene.nodes().len() > 0) {
        Some(scene) => scene.nodes().collect(),
        None => {
            let children: HashSet<_> =
                document.nodes().flat_map(|node| node.children()).map(|node| node.index()).collect();
            document.nodes().filter(|node| !children.contains(&node.index())).collect()
        }
    };
    let mut placed = HashMap::new();
    let mut waiting: Vec<_> = roots.into_iter().map(|node| (node, DMat4::IDENTITY)).collect();
    while let Some((node, parent)) = waiting.pop() {
        let transform = parent * glam::Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        if placed.insert(node.index(), transform).is_some() {
            return Err(format!("node {} has two parents or contains itself", node.index()));
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(placed)
}

fn joints(skin: &gltf::Skin, placed: &HashMap<usize, DMat4>, buffers: &[Bytes]) -> Result<Vec<DMat4>, String> {
    if let Some(accessor) = skin.inverse_bind_matrices() {
        gltf_accessor::check(&accessor, &gltf_accessor::MATRICES, buffers)?;
    }
    let mut unbind =
        skin.reader(|buffer| Some(&buffers[buffer.index()][..])).read_inverse_bind_matrices().into_iter().flatten();
    let transforms = skin.joints().map(|joint| {
        let unbind = unbind.next().map_or(DMat4::IDENTITY, |matrix| glam::Mat4::from_cols_array_2d(&matrix).as_dmat4());
        placed.get(&joint.index()).map_or(DMat4::IDENTITY, |transform| *transform * unbind)
    });
    Ok(transforms.collect())
}
