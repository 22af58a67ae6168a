//! What the models' tests share. Most models are a square that faces the camera, judged by its four quarters.

use std::path::Path;

use glam::Vec3;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use vk_dissolve::{Mapping, Moment, Scene, Shot, Sources};

use crate::support::{Folder, draw_each};

pub const SQUARE: [[f32; 3]; 4] = [[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];
pub const OBJ_SQUARE: &str = "v -1 1 0\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nvt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nvn 0 0 1\n";

/// Red and green above blue and white, whose alpha is `alpha`.
pub fn flag(alpha: u8) -> RgbaImage {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, alpha]];
    RgbaImage::from_fn(16, 16, |x, y| Rgba(colors[(x / 8 + y / 8 * 2) as usize]))
}

/// A glTF file in the making.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// An unlit square that wears flag.png.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
            "materials": [unlit(json!({"baseColorTexture": {"index": 0}}))],
            "textures": [{"source": 0, "sampler": 0}], "samplers": [{}], "images": [{"uri": "flag.png"}],
            "accessors": [], "bufferViews": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats(&SQUARE);
        gltf.floats(&[[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]]);
        gltf.accessor(&[0, 1, 2, 0, 2, 3], 5121, "SCALAR", 6);
        gltf
    }

    /// Sets the value at a JSON pointer, whose last key may be new.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let parent = self.json.pointer_mut(parent).unwrap();
        if value.is_null() {
            parent.as_object_mut().unwrap().remove(key);
        } else {
            parent[key] = value;
        }
        self
    }

    pub fn with_attribute<const N: usize>(mut self, name: &str, values: &[[f32; N]]) -> Self {
        let index = self.floats(values);
        self.with(&format!("{PRIMITIVE}/attributes/{name}"), json!(index))
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "componentType": component, "type": kind, "count": count}))
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let kind = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.accessor(bytemuck::cast_slice(values.as_flattened()), 5126, &kind, values.len())
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.clone().with("/buffers", json!([{"byteLength": self.buffer.len()}])).json.to_string();
        text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
        let [two, whole, json, binary] = [2, 28 + text.len() + self.buffer.len(), text.len(), self.buffer.len()]
            .map(|number| (number as u32).to_le_bytes());
        [b"glTF", &two[..], &whole, &json, b"JSON", text.as_bytes(), &binary, b"BIN\0", &self.buffer].concat()
    }

    pub fn load(&self) -> Result<Scene, String> {
        load(&folder_with_flag().write("model.glb", self.glb()))
    }
}

pub const PRIMITIVE: &str = "/meshes/0/primitives/0";
pub const COLOR: &str = "/materials/0/pbrMetallicRoughness";

pub fn unlit(color: Value) -> Value {
    json!({"pbrMetallicRoughness": color, "extensions": {"KHR_materials_unlit": {}}})
}

pub fn folder_with_flag() -> Folder {
    let folder = Folder::default();
    folder.save("flag.png", flag(64));
    folder
}

pub fn load(path: &Path) -> Result<Scene, String> {
    Scene::open(path, &mut Sources::default()).map_err(|error| error.to_string())
}

pub fn obj(text: &str, library: &str) -> Scene {
    let folder = folder_with_flag();
    folder.write("a.mtl", library);
    load(&folder.write("a.obj", text)).unwrap()
}

/// The whole model from the front, on a transparent background. A square is 39 pixels wide.
pub fn from_the_front(scene: Scene) -> Shot {
    let mut shot = Shot::of(scene);
    (shot.size, shot.camera.eye, shot.background) = ([64, 64], Vec3::Z * 24.0, Rgba([0; 4]));
    (shot.moment, shot.msaa, shot.mask.mapping) = (Moment::Progress(0.0), 1, Some(Mapping::Uv));
    shot
}

/// A letter for each quarter's colour, in reading order: a capital if it is opaque, a dot if absent.
pub fn quarters(image: &RgbaImage) -> String {
    let letter = |Rgba([r, g, b, a]): Rgba<u8>| {
        let letter = b"KRGYBMCW"[usize::from(r > 100) + 2 * usize::from(g > 100) + 4 * usize::from(b > 100)] as char;
        match a {
            0 => '.',
            255 => letter,
            _ => letter.to_ascii_lowercase(),
        }
    };
    [(22, 22), (42, 22), (22, 42), (42, 42)].map(|at| letter(image[at])).iter().collect()
}

#[track_caller]
pub fn assert_quarters<const N: usize>(cases: [(Scene, &str); N]) {
    let (shots, expected): (Vec<_>, Vec<_>) = cases.into_iter().map(|(it, text)| (from_the_front(it), text)).unzip();
    assert_eq!(draw_each(&shots).iter().map(quarters).collect::<Vec<_>>(), expected);
}

#[track_caller]
pub fn assert_gltf_quarters<const N: usize>(cases: [(Gltf, &str); N]) {
    assert_quarters(cases.map(|(gltf, expected)| (gltf.load().unwrap(), expected)));
}
