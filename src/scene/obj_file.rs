//! Wavefront OBJ files, and the MTL files that they name.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use super::Sources;
use super::mesh::{self, Alpha, Material, Mesh, Sampling, Vertex};
use crate::{Error, Result};

pub fn read(path: &Path, with_textures: bool, sources: &mut Sources) -> Result<Mesh> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let (mut models, library) = parse(path, folder, sources)?;
    mesh::check_triangles(models.iter().map(|model| model.mesh.indices.len() as u64 / 3).sum())
        .map_err(|reason| Error::file(path, reason))?;
    models.sort_by_key(|model| model.mesh.material_id);

    let mut mesh = Mesh::default();
    let mut loaded = HashMap::new();
    let plain = (PathBuf::new(), tobj::Material::default());
    for group in models.chunk_by(|a, b| a.mesh.material_id == b.mesh.material_id) {
        let (folder, source) = group[0].mesh.material_id.and_then(|index| library.get(index)).unwrap_or(&plain);
        let map = source.diffuse_texture.as_deref().map(TextureMap::parse);
        let mut image = None;
        if let Some(map) = map.as_ref().filter(|_| with_textures) {
            let file = map.locate(folder);
            if !loaded.contains_key(&file) {
                let pixels = sources.image(&file).map_err(|error| Error::file(path, error.in_model("texture")))?;
                loaded.insert(file.clone(), mesh.images.len());
                mesh.images.push(pixels.into_rgba8());
            }
            image = Some(loaded[&file]);
        }

        // Exporters write any Kd beside a texture, black included, so the texture alone counts.
        let textured = map.is_some() || !with_textures;
        let diffuse = source.diffuse.filter(|_| !textured).map(Vec3::from);
        let transparency = source.unknown_param.get("Tr").and_then(|value| value.parse::<f32>().ok());
        let opacity =
            source.dissolve.or(transparency.filter(|&value| value < 1.0).map(|value| 1.0 - value)).unwrap_or(1.0);
        for tobj::Model { mesh: part, .. } in group {
            let count = part.positions.len() / 3;
            let vector =
                |values: &[f32], i: usize| (values.len() == 3 * count).then(|| Vec3::from_slice(&values[3 * i..]));
            let vertices = (0..count).map(|i| {
                let uv = (part.texcoords.len() == 2 * count).then(|| Vec2::from_slice(&part.texcoords[2 * i..]));
                let uv = uv.map(|uv| map.as_ref().map_or(uv, |map| uv * map.scale + map.offset));
                let color = vector(&part.vertex_color, i)
                    .map(from_srgb)
                    .or(diffuse)
                    .unwrap_or(Vec3::splat(if textured { 1.0 } else { 0.7 }));
                Vertex {
                    position: Vec3::from_slice(&part.positions[3 * i..]),
                    // OBJ's V runs up.
                    uv: uv.map_or(Vertex::NO_UV, |uv| Vec2::new(uv.x, 1.0 - uv.y)),
                    color: Vertex::pack_color(color.extend(opacity)),
                    normal: vector(&part.normals, i).unwrap_or_default().normalize_or_zero(),
                }
            });
            mesh.add_part(vertices, part.indices.iter().copied(), mesh.materials.len());
        }
        // OBJ has no rule for which side is the front.
        mesh.materials.push(Material {
            image,
            sampling: Sampling::REPEATED,
            alpha: Alpha::Blend,
            double_sided: true,
            lit: true,
        });
    }
    Ok(mesh)
}

type Library = Vec<(PathBuf, tobj::Material)>;

/// The meshes, and each material with the folder that its textures are relative to.
fn parse(path: &Path, folder: &Path, sources: &mut Sources) -> Result<(Vec<tobj::Model>, Library)> {
    let bytes = sources.read(path)?;
    let state = RefCell::new((sources, Library::new(), None));
    let load_library = |name: &Path| {
        let (sources, library, failure) = &mut *state.borrow_mut();
        let file = folder.join(name.to_string_lossy().replace('\\', "/"));
        // Models are often passed on without their MTL, and their shape is still worth drawing.
        let bytes = sources.read(&file).unwrap_or_else(|error| {
            sources.notes.push(format!("{error}; its materials are drawn grey"));
            Vec::new()
        });
        let loaded = tobj::load_mtl_buf(&mut text(&bytes).as_bytes());
        match &loaded {
            Ok((materials, _)) => library.extend(materials.iter().map(|it| (file.with_file_name(""), it.clone()))),
            Err(error) => *failure = Some(Error::file(&file, format!("it is not a valid MTL file ({error})"))),
        }
        loaded
    };
    let (models, _) = tobj::load_obj_buf(&mut text(&bytes).as_bytes(), &tobj::GPU_LOAD_OPTIONS, load_library)
        .map_err(|error| Error::file(path, format!("it is not a valid OBJ file, or is cut off ({error})")))?;
    let (_, library, failure) = state.into_inner();
    failure.map_or(Ok((models, library)), Err)
}

/// The text, with lines that end in a backslash joined to the next.
fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace('\r', "\n").replace("\\\n\n", " ").replace("\\\n", " ")
}

/// Vertex colours come from scanners and painters, as sRGB.
fn from_srgb(color: Vec3) -> Vec3 {
    let color = if color.max_element() > 1.0 { color / 255.0 } else { color };
    color.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

/// A `map_Kd` line: options, then a file name that may hold spaces.
#[derive(Debug, PartialEq)]
struct TextureMap {
    name: String,
    scale: Vec2,
    offset: Vec2,
}

impl TextureMap {
    fn parse(line: &str) -> Self {
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        let mut rest = line.trim();
        while let Some((option, after)) = rest.split_once(char::is_whitespace).filter(|(word, _)| word.starts_with('-'))
        {
            rest = after.trim_start();
            let mut values = Vec::new();
            // Every option has one argument; any more are numbers.
            while let Some((word, after)) = rest.split_once(char::is_whitespace) {
                let number = word.parse::<f32>().ok();
                let most = match option {
                    "-s" | "-o" | "-t" => 3,
                    "-mm" => 2,
                    _ => 1,
                };
                if values.len() == most || (number.is_none() && !values.is_empty()) {
                    break;
                }
                values.push(number.unwrap_or(0.0));
                rest = after.trim_start();
            }
            match (option, &values[..]) {
                ("-s", [u, more @ ..]) => scale = Vec2::new(*u, more.first().copied().unwrap_or(1.0)),
                ("-o", [u, more @ ..]) => offset = Vec2::new(*u, more.first().copied().unwrap_or(0.0)),
                _ => {}
            }
        }
        Self { name: rest.trim_matches('"').replace('\\', "/"), scale, offset }
    }

    /// Exporters often write a path from the artist's own disk, with the file now beside the model.
    fn locate(&self, folder: &Path) -> PathBuf {
        let written = folder.join(&self.name);
        let beside = folder.join(written.file_name().unwrap_or_default());
        if !written.exists() && beside.is_file() { beside } else { written }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texture_line_gives_its_options_and_a_name_with_spaces() {
        let map = TextureMap::parse(r"-clamp on -s 2 3 1 -o 0.5 -bm 1 maps\old 2 wall.png");
        assert_eq!(
            map,
            TextureMap { name: "maps/old 2 wall.png".into(), scale: Vec2::new(2.0, 3.0), offset: Vec2::new(0.5, 0.0) }
        );
        assert_eq!(TextureMap::parse("1 a.png").name, "1 a.png");
    }
}
