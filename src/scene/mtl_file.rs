//! MTL files: the materials that an OBJ names.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};
use image::{Rgba, RgbaImage, imageops};

use super::locate::locate;
use super::mesh::is_opaque;
use super::{Sources, obj_text};
use crate::error::{Error, Result};

/// What we use of a material.
#[derive(Default)]
pub struct Surface {
    pub name: String,
    pub color: Option<Vec3>,
    pub transparency: f32,
    /// The texture's file, and how it is laid.
    pub texture: Option<(PathBuf, TextureMap)>,
    /// The same for the image that gives it its alpha.
    pub stencil: Option<(PathBuf, TextureMap)>,
}

impl Surface {
    /// How its images are laid.
    pub fn map(&self) -> Option<&TextureMap> {
        self.texture.as_ref().or(self.stencil.as_ref()).map(|(_, map)| map)
    }

    /// The files of its texture and of its stencil.
    pub fn files(&self) -> [Option<&Path>; 2] {
        [&self.texture, &self.stencil].map(|image| image.as_ref().map(|(file, _)| file.as_path()))
    }

    /// The texture, with the stencil as its alpha.
    pub fn image(&self, sources: &mut Sources) -> Result<RgbaImage> {
        let [texture, stencil] = self.files();
        // Naming the texture again only says that its alpha counts.
        let stencil = stencil.filter(|_| stencil != texture).map(|file| sources.image(file)).transpose()?;
        let stencil = stencil.map(|image| image.into_rgba8());
        let texture = texture.map(|file| sources.picture(file)).transpose()?;
        let (width, height) = stencil.as_ref().map_or((1, 1), RgbaImage::dimensions);
        let mut image = texture.unwrap_or_else(|| RgbaImage::from_pixel(width, height, Rgba([255; 4])));
        if let Some(stencil) = stencil {
            let channel = if is_opaque(&stencil) { 0 } else { 3 };
            let stencil = imageops::resize(&stencil, image.width(), image.height(), imageops::Triangle);
            image.pixels_mut().zip(stencil.pixels()).for_each(|(pixel, stencil)| pixel[3] = stencil[channel]);
        }
        Ok(image)
    }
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
    maps.iter().filter_map(|line| TextureMap::parse(line).locate(path).ok()).for_each(|file| sources.list(file));
    let (materials, _) = tobj::load_mtl_buf(&mut text.as_bytes())
        .map_err(|error| Error::file(path, format!("it is not a valid MTL file ({error})")))?;
    let surface = |source: tobj::Material| {
        let find = |line: Option<String>| {
            let map = line.as_deref().map(TextureMap::parse);
            map.map(|map| Ok::<_, Error>((map.locate(path)?, map))).transpose()
        };
        let (texture, stencil) = (find(source.diffuse_texture)?, find(source.dissolve_texture)?);
        let color = source.diffuse.map(|color| diffuse_color(DVec3::from(color).as_vec3(), texture.is_some()));
        // Some exporters write Tr the other way round, and nobody means a wholly invisible material.
        let tr = source.unknown_param.get("Tr").and_then(|value| value.parse().ok()).filter(|&tr: &f32| tr < 1.0);
        Ok(Surface {
            name: source.name,
            color,
            transparency: source.dissolve.map(|opacity| 1.0 - opacity as f32).or(tr).unwrap_or(0.0),
            texture,
            stencil,
        })
    };
    materials.into_iter().map(surface).collect::<Result<_>>().map(Some)
}

/// `Kd` in linear light.
fn diffuse_color(written: Vec3, has_texture: bool) -> Vec3 {
    // Some exporters write an sRGB colour's bytes.
    let color = if written.max_element() > 2.0 { from_srgb(written / 255.0) } else { written };
    match color.max_element() {
        // Beside a texture, exporters write any grey, black included. So only the hue is taken.
        ..0.01 if has_texture => Vec3::ONE,
        brightest if has_texture => color / brightest,
        _ => color,
    }
}

pub fn from_srgb(color: Vec3) -> Vec3 {
    color.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

/// A `map_Kd` or `map_d` line: options, then a file name that may hold spaces.
#[derive(Debug, PartialEq)]
pub struct TextureMap {
    name: String,
    pub scale: Vec2,
    pub offset: Vec2,
    pub clamp: bool,
}

impl TextureMap {
    /// Its file, for the MTL file `from`. A `#` may be part of the name, or begin a comment.
    fn locate(&self, from: &Path) -> Result<PathBuf> {
        let uncommented =
            self.name.split([' ', '\t']).take_while(|word| !word.starts_with('#')).collect::<Vec<_>>().join(" ");
        locate(from.parent().unwrap_or(Path::new("")), &[&self.name, uncommented.trim_end().trim_matches('"')])
    }

    fn parse(line: &str) -> Self {
        let (mut scale, mut offset, mut clamp) = (Vec2::ONE, Vec2::ZERO, false);
        let mut rest = line.trim();
        while let Some((option, after)) = rest.split_once(char::is_whitespace).filter(|(word, _)| word.starts_with('-'))
        {
            rest = after.trim_start();
            clamp |= option == "-clamp" && rest.starts_with("on");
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
        Self { name: rest.trim_matches('"').replace('\\', "/"), scale, offset, clamp }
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
            TextureMap {
                name: "maps/old 2 wall.png".into(),
                scale: Vec2::new(2.0, 3.0),
                offset: Vec2::new(0.5, 0.0),
                clamp: true
            }
        );
        assert_eq!(TextureMap::parse("1 a.png").name, "1 a.png");
    }
}
