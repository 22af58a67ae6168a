//! glTF and GLB files, flattened: every node's transform is baked into its vertices.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat4, DVec3, Vec2, Vec3, Vec4};
use gltf::mesh::Mode;
use gltf::{Document, Node, Primitive, Semantic};
use image::RgbaImage;
use rayon::prelude::*;

use super::gltf_material::{self, Surface};
use super::mesh::{self, Mesh, Vertex};
use super::{Sources, gltf_accessor, image_file, is_remote};
use crate::error::{Error, Result};

/// What a file may require of us. The last two add nothing that a dissolve would show.
const EXTENSIONS: [&str; 6] = [
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_pbrSpecularGlossiness",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
];

pub fn read(path: &Path, with_textures: bool, sources: &mut Sources) -> Result<Mesh> {
    let bytes = sources.read(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    parse(&bytes, folder, with_textures, sources).map_err(|reason| Error::file(path, reason))
}

fn parse(bytes: &[u8], folder: &Path, with_textures: bool, sources: &mut Sources) -> Result<Mesh, String> {
    let (document, mut blob) = open(bytes)?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Bin => blob.take().ok_or("its binary chunk is missing".to_owned()),
        gltf::buffer::Source::Uri(uri) => fetch(uri, "buffer", folder, sources),
    });
    let buffers: Vec<_> = buffers.collect::<Result<_, _>>()?;

    let mut placed = place_nodes(&document)?;
    let primitives = list_primitives(&document, &placed)?;
    // A model may lie millions of metres from the origin, where single floats would lose its shape.
    if let Some((first, _)) = primitives.iter().find(|(node, _)| node.skin().is_none()) {
        let shift = DMat4::from_translation(-placed[&first.index()].w_axis.truncate());
        placed.values_mut().for_each(|transform| *transform = shift * *transform);
    }

    let mut mesh = Mesh::default();
    for group in primitives.chunk_by(|a, b| a.1.material().index() == b.1.material().index()) {
        let surface = gltf_material::surface(&group[0].1.material());
        for (node, primitive) in group {
            let pose = match node.skin() {
                Some(skin) if primitive.get(&Semantic::Weights(0)).is_some() => {
                    Pose::Skinned(joints(&skin, &placed, &buffers)?)
                }
                _ => Pose::Rigid(placed[&node.index()]),
            };
            add_primitive(&mut mesh, primitive, &surface, &pose, &buffers)?;
        }
        mesh.materials.push(surface.material);
    }
    if with_textures {
        mesh.images = load_images(&document, &mut mesh.materials, &buffers, folder, sources)?;
    }
    let uris = document.as_json().images.iter().filter_map(|image| image.uri.as_deref());
    uris.filter(|uri| !uri.starts_with("data:")).filter_map(|uri| locate(uri, folder)).for_each(|it| sources.list(it));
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
    for node in document.nodes().filter(|node| placed.contains_key(&node.index())) {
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

/// Parses and validates the JSON, and returns it with a GLB's binary chunk.
fn open(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), String> {
    let damaged = |error| format!("it is not glTF 2.0, or is damaged or cut off ({error})");
    let text = if bytes.starts_with(b"glTF") { None } else { Some(encoding_rs::UTF_8.decode(bytes).0) };
    // The crate subtracts the header's size from the stated length without looking.
    if text.is_none() && bytes.get(8..12).is_some_and(|length| length[0] < 12 && length[1..] == [0; 3]) {
        return Err("its header is damaged".into());
    }
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(text.as_deref().map_or(bytes, str::as_bytes)).map_err(damaged)?;
    let mut json = document.into_json();
    if let Some(name) = json.extensions_required.drain(..).find(|name| !EXTENSIONS.contains(&name.as_str())) {
        return Err(format!("it requires the extension {name}, which is not supported. Export it again without that"));
    }
    // The crate's validation, and then its readers, index and unwrap these without looking.
    let mut attributes =
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if attributes.any(|accessor| accessor.value() >= json.accessors.len()) {
        return Err("a mesh names an accessor that does not exist".into());
    }
    // The crate insists on bounds for positions, which hand-made files lack and we do not read.
    for accessor in &mut json.accessors {
        (accessor.min, accessor.max) = (Some([0; 3].into()), Some([0; 3].into()));
    }
    for image in &mut json.images {
        if image.buffer_view.is_none() && image.uri.is_none() {
            return Err("one of its images has no data".into());
        }
        image.mime_type.get_or_insert(gltf::json::image::MimeType("image/png".into()));
    }
    Ok((Document::from_json(json).map_err(damaged)?, blob))
}

/// The bytes behind a URI: inline data, or a file beside the model. Never the network.
fn fetch(uri: &str, what: &str, folder: &Path, sources: &mut Sources) -> Result<Vec<u8>, String> {
    if let Ok(data) = data_url::DataUrl::process(uri) {
        return Ok(data.decode_to_vec().map_err(|_| format!("an embedded {what} is not valid base64"))?.0);
    }
    let path = locate(uri, folder).ok_or_else(|| {
        format!("its {what} is at {uri}, and nothing is fetched from a network. Save it beside the model")
    })?;
    sources.read(&path).map_err(|error| error.in_model(what))
}

/// The file that a URI names, unless it is on a network.
fn locate(uri: &str, folder: &Path) -> Option<PathBuf> {
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    // Exporters do not all escape names, so one that does not decode to a file is taken as written.
    let (decoded, written) = (folder.join(&name), folder.join(uri));
    (!is_remote(&name)).then(|| if decoded.exists() || !written.exists() { decoded } else { written })
}

/// The transform of each node in the scene. With no scene, every node that has no parent is shown.
fn place_nodes(document: &Document) -> Result<HashMap<usize, DMat4>, String> {
    let roots: Vec<Node> = match document.default_scene().or(document.scenes().next()) {
        Some(scene) => scene.nodes().collect(),
        None => {
            let children: std::collections::HashSet<_> =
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

/// Points and lines have none.
fn count_triangles(primitive: &Primitive) -> u64 {
    let corners =
        primitive.indices().or(primitive.get(&Semantic::Positions)).map_or(0, |accessor| accessor.count()) as u64;
    match primitive.mode() {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}

enum Pose {
    Rigid(DMat4),
    /// One transform for each joint. The node's own does not apply.
    Skinned(Vec<DMat4>),
}

fn joints(skin: &gltf::Skin, placed: &HashMap<usize, DMat4>, buffers: &[Vec<u8>]) -> Result<Vec<DMat4>, String> {
    if let Some(accessor) = skin.inverse_bind_matrices() {
        gltf_accessor::check(&accessor, &gltf_accessor::MATRICES, buffers)?;
    }
    let mut unbind =
        skin.reader(|buffer| Some(&buffers[buffer.index()])).read_inverse_bind_matrices().into_iter().flatten();
    let transforms = skin.joints().map(|joint| {
        let unbind = unbind.next().map_or(DMat4::IDENTITY, |matrix| glam::Mat4::from_cols_array_2d(&matrix).as_dmat4());
        placed.get(&joint.index()).map_or(DMat4::IDENTITY, |transform| *transform * unbind)
    });
    Ok(transforms.collect())
}

fn add_primitive(
    mesh: &mut Mesh,
    primitive: &Primitive,
    surface: &Surface,
    pose: &Pose,
    buffers: &[Vec<u8>],
) -> Result<(), String> {
    let count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
    if count.saturating_add(mesh.vertices.len()) as u64 > 3 * mesh::MAX_TRIANGLES {
        return Err("it has more vertices than the limit of 20 million triangles can use".into());
    }
    for (semantic, accessor) in primitive.attributes() {
        gltf_accessor::allowed_for(&semantic)
            .map_or(Ok(()), |allowed| gltf_accessor::check(&accessor, &allowed, buffers))?;
    }
    primitive.indices().map_or(Ok(()), |accessor| gltf_accessor::check(&accessor, &gltf_accessor::INDICES, buffers))?;

    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let blank = Vertex { uv: Vertex::NO_UV, color: Vertex::pack_color(surface.color), ..Vertex::WHITE };
    let mut vertices = vec![blank; count];
    fill(&mut vertices, reader.read_positions(), |vertex, position| vertex.position = position.into());
    fill(&mut vertices, reader.read_normals(), |vertex, normal| vertex.normal = normal.into());
    fill(&mut vertices, reader.read_tex_coords(surface.uv_set).map(|uvs| uvs.into_f32()), |vertex, uv| {
        vertex.uv = surface.uv_transform.transform_point2(Vec2::from(uv));
    });
    fill(&mut vertices, reader.read_colors(0).map(|colors| colors.into_rgba_f32()), |vertex, color| {
        vertex.color = Vertex::pack_color(surface.color * Vec4::from(color));
    });

    let mirrored = match pose {
        Pose::Rigid(transform) => {
            vertices.par_iter_mut().with_min_len(4096).for_each(|vertex| move_vertex(vertex, transform));
            transform.determinant() < 0.0
        }
        Pose::Skinned(joints) => {
            let mut transforms = vec![DMat4::ZERO; count];
            for (indices, weights) in (0..).map_while(|set| reader.read_joints(set).zip(reader.read_weights(set))) {
                fill(&mut transforms, Some(indices.into_u16().zip(weights.into_f32())), |sum, (indices, weights)| {
                    for (index, weight) in indices.into_iter().zip(weights) {
                        *sum += *joints.get(usize::from(index)).unwrap_or(&DMat4::IDENTITY) * f64::from(weight);
                    }
                });
            }
            // Weights do not always add up to 1, and a vertex may have none.
            for (vertex, sum) in vertices.iter_mut().zip(&transforms).filter(|(_, sum)| sum.w_axis.w > 0.0) {
                move_vertex(vertex, &(*sum / sum.w_axis.w));
            }
            joints.first().is_some_and(|joint| joint.determinant() < 0.0)
        }
    };

    let corners: Vec<u32> =
        reader.read_indices().map_or_else(|| (0..count as u32).collect(), |indices| indices.into_u32().collect());
    if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
        return Err(format!("a triangle uses vertex {index} of only {count}"));
    }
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

fn fill<T, V>(targets: &mut [T], values: Option<impl Iterator<Item = V>>, set: impl Fn(&mut T, V)) {
    targets.iter_mut().zip(values.into_iter().flatten()).for_each(|(target, value)| set(target, value));
}

fn move_vertex(vertex: &mut Vertex, transform: &DMat4) {
    vertex.position = transform.transform_point3(vertex.position.as_dvec3()).as_vec3();
    // The cofactors keep a normal square to its surface under any scale, even a flattening one.
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.truncate());
    let DVec3 { x: nx, y: ny, z: nz } = vertex.normal.as_dvec3();
    let normal = (y.cross(z) * nx + z.cross(x) * ny + x.cross(y) * nz) * x.cross(y).dot(z).signum();
    vertex.normal = normal.try_normalize().map_or(Vec3::ZERO, |normal| normal.as_vec3());
}

/// Decodes the images that the materials use, and points the materials at them.
fn load_images(
    document: &Document,
    materials: &mut [mesh::Material],
    buffers: &[Vec<u8>],
    folder: &Path,
    sources: &mut Sources,
) -> Result<Vec<RgbaImage>, String> {
    let mut slots = HashMap::new();
    let mut encoded = Vec::new();
    for index in materials.iter_mut().filter_map(|material| material.image.as_mut()) {
        if !slots.contains_key(index) {
            let image =
                document.images().nth(*index).ok_or(format!("a texture names image {index}, which does not exist"))?;
            let unnamed = format!("number {index}");
            encoded.push(match image.source() {
                gltf::image::Source::Uri { uri, .. } => (
                    if uri.starts_with("data:") { unnamed } else { uri.to_owned() },
                    fetch(uri, "texture", folder, sources)?,
                ),
                gltf::image::Source::View { view, .. } => {
                    let bytes =
                        buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
                    (unnamed, bytes.unwrap_or_default().to_vec())
                }
            });
            slots.insert(*index, encoded.len() - 1);
        }
        *index = slots[index];
    }
    let decode = |(name, bytes): &(String, Vec<u8>)| match image_file::decode(bytes, image::guess_format(bytes).ok()) {
        Ok(image) => Ok(image.into_rgba8()),
        Err(reason) => Err(format!("its texture {name} cannot be read: {reason}")),
    };
    encoded.par_iter().map(decode).collect()
}
