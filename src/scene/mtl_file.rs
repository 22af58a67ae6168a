//! MTL files: the materials that an OBJ names.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};

use super::{Sources, is_remote, obj_text};
use crate::{Error, Result};

/// What we use of a material.
#[derive(Default)]
pub struct Surface {
    pub name: String,
    pub color: Option<Vec3>,
    pub transparency: f32,
    /// The texture's file, and how it is laid.
    pub texture: Option<(PathBuf, TextureMap)>,
}

/// Models are often passed on without their MTL, and their shape is still worth drawing. So a file
/// that cannot be opened gives `None` and a note.
pub fn read(path: &Path, sources: &mut Sources) -> Result<Option<Vec<Surface>>> {
    let bytes = match sources.read(path) {
        Ok(bytes) => bytes,
        Err(error) => {
            sources.notes.push(format!("{error}; its materials are drawn grey"));
            return Ok(None);
        }
    };
    let (text, maps) = obj_text::tidy_mtl(&bytes);
    maps.iter().for_each(|line| sources.list(locate(path, &TextureMap::parse(line).name)));
    let (materials, _) = tobj::load_mtl_buf(&mut text.as_bytes())
        .map_err(|error| Error::file(path, format!("it is not a valid MTL file ({error})")))?;
    let surface = |source: tobj::Material| {
        let map = source.diffuse_texture.as_deref().map(TextureMap::parse);
        let color = source.diffuse.map(|color| DVec3::from(color).as_vec3());
        // Some exporters write Tr the other way round, and nobody means a wholly invisible material.
        let tr = source.unknown_param.get("Tr").and_then(|value| value.parse().ok()).filter(|&tr: &f32| tr < 1.0);
        Surface {
            name: source.name,
            // Beside a texture, exporters write any grey, black included. Only a colour is meant.
            color: color.filter(|color| map.is_none() || color.min_element() < color.max_element()),
            transparency: source.dissolve.map(|opacity| 1.0 - opacity as f32).or(tr).unwrap_or(0.0),
            texture: map.map(|map| (locate(path, &map.name), map)),
        }
    };
    Ok(Some(materials.into_iter().map(surface).collect()))
}

/// The file that the file `from` names. Exporters often write a path on the artist's own disk or
/// network, with the file now beside the model.
pub fn locate(from: &Path, name: &str) -> PathBuf {
    let (folder, path) = (from.parent().unwrap_or(Path::new("")), name.replace('\\', "/"));
    let (written, beside) = (folder.join(&path), folder.join(path.rsplit('/').next().unwrap_or_default()));
    if is_remote(name) || (!written.exists() && beside.is_file()) { beside } else { written }
}

/// A `map_Kd` line: options, then a file name that may hold spaces.
#[derive(Debug, PartialEq)]
pub struct TextureMap {
    name: String,
    pub scale: Vec2,
    pub offset: Vec2,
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
