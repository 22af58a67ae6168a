//! The bytes behind a glTF file's buffers and images: inline, in the GLB, or in files. Never on a network.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gltf::Document;
use image::RgbaImage;
use rayon::prelude::*;

use super::Sources;
use super::image_file::{self, Reading};
use super::locate::{locate, lossless_text};
use super::mesh::Material;
use crate::error::Result;

pub type Bytes = Arc<Vec<u8>>;

pub struct Files<'a> {
    folder: &'a Path,
    sources: &'a mut Sources,
    /// A file is read once, however often it is named.
    read: HashMap<PathBuf, Bytes>,
}

impl<'a> Files<'a> {
    pub fn new(folder: &'a Path, sources: &'a mut Sources) -> Self {
        Self { folder, sources, read: HashMap::new() }
    }

    pub fn buffers(&mut self, document: &Document, mut binary: Option<&[u8]>) -> Result<Vec<Bytes>, String> {
        let buffers = document.buffers().map(|buffer| match buffer.source() {
            gltf::buffer::Source::Bin => {
                binary.take().map(|it| it.to_vec().into()).ok_or("its binary chunk is missing".into())
            }
            gltf::buffer::Source::Uri(uri) => self.fetch(uri, "buffer"),
        });
        buffers.collect()
    }

    /// Decodes the images that the materials use, and points the materials at them.
    pub fn images(
        &mut self,
        document: &Document,
        materials: &mut [Material],
        buffers: &[Bytes],
    ) -> Result<Vec<RgbaImage>, String> {
        let mut files = HashMap::new();
        for index in materials.iter().filter_map(|material| material.image) {
            let image =
                document.images().nth(index).ok_or(format!("a texture names image {index}, which does not exist"))?;
            if let gltf::image::Source::Uri { uri, .. } = image.source()
                && !files.contains_key(&index)
            {
                files.insert(index, self.fetch(uri, "texture")?);
            }
        }
        // Images with the same bytes are one.
        let (mut slots, mut by_index, mut encoded) = (HashMap::new(), HashMap::new(), Vec::new());
        for index in materials.iter_mut().filter_map(|material| material.image.as_mut()) {
            *index = *by_index.entry(*index).or_insert_with(|| {
                let mut name = format!("number {index}");
                let bytes = match document.images().nth(*index).map(|image| image.source()) {
                    Some(gltf::image::Source::View { view, .. }) => {
                        let rest = buffers[view.buffer().index()].get(view.offset()..);
                        rest.and_then(|rest| rest.get(..view.length())).unwrap_or_default()
                    }
                    Some(gltf::image::Source::Uri { uri, .. }) if !uri.starts_with("data:") => {
                        name = uri.into();
                        &files[&*index][..]
                    }
                    _ => &files[&*index][..],
                };
                *slots.entry(bytes).or_insert_with(|| {
                    encoded.push((name, bytes));
                    encoded.len() - 1
                })
            });
        }
        let format = |bytes| image::guess_format(bytes).ok();
        image_file::check_textures(encoded.iter().map(|(_, bytes)| image_file::count_texels(bytes, format(bytes))))?;
        // glTF says that a texture's own orientation and colour profile are to be ignored.
        let decode = |(name, bytes): &(String, &[u8])| match image_file::decode(
            bytes,
            image::guess_format(bytes).ok(),
            Reading::Raw,
        ) {
            Ok((image, _)) => Ok(image.into_rgba8()),
            Err(reason) => Err(format!("its texture {name} cannot be read: {reason}")),
        };
        encoded.par_iter().map(decode).collect()
    }

    /// Lists every image's file, drawn or not, so that no output replaces one.
    pub fn list_images(&mut self, document: &Document) {
        let uris = document.as_json().images.iter().filter_map(|image| image.uri.as_deref());
        for uri in uris.filter(|uri| !uri.starts_with("data:")) {
            if let Some(Ok(path)) = self.locate(uri) {
                self.sources.list(path);
            }
        }
    }

    fn fetch(&mut self, uri: &str, what: &str) -> Result<Bytes, String> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return Ok(data.decode_to_vec().map_err(|_| format!("an embedded {what} is not valid base64"))?.0.into());
        }
        let remote =
            || format!("its {what} is at {uri}, and nothing is fetched from a network. Save it beside the model");
        let path = self.locate(uri).ok_or_else(remote)?.map_err(|error| error.in_model(what))?;
        let key = path.canonicalize().unwrap_or(path.clone());
        if !self.read.contains_key(&key) {
            self.read.insert(key.clone(), self.sources.read(&path).map_err(|error| error.in_model(what))?.into());
        }
        Ok(self.read[&key].clone())
    }

    /// The file that a URI names, unless it is on a network.
    fn locate(&self, uri: &str) -> Option<Result<PathBuf>> {
        let uri = uri.strip_prefix("file://").filter(|path| path.starts_with('/')).unwrap_or(uri);
        let decoded = lossless_text(&percent_encoding::percent_decode_str(uri).collect::<Vec<_>>());
        // Exporters do not all escape names, so one that does not decode to a file is taken as written.
        (!decoded.contains("://")).then(|| locate(self.folder, &[&decoded, uri]))
    }
}
