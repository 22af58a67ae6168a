//! A scene and its mask as the GPU holds them. Each piece is uploaded when it is first needed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec3};
use image::RgbaImage;

use super::bindings::Bindings;
use super::cached::Cached;
use super::texture::{MIPPED, Texels, Texture};
use super::variant::SCISSORS;
use super::{Filter, Shot};
use crate::Result;
use crate::effect::{Look, Mapping};
use crate::field::{Extremes, Values};
use crate::scene::mesh::{Alpha, Material, Part, Sampling, Wrap};
use crate::scene::{Scene, Shape, bleed};
use crate::vulkan::{Buffer, Device};

pub struct Subject {
    pub vertices: Buffer,
    pub indices: Buffer,
    /// A model's blended triangles from one eye, or all of its triangles.
    pub sorted: Cached<(Vec3, bool), (Buffer, Vec<Part>)>,
    /// By image, by whether its transparent texels were given colour, and by whether it has mips.
    bases: HashMap<(Option<usize>, bool, bool), Texture>,
    alpha_extremes: Option<Extremes>,
}

impl Subject {
    pub fn new(device: &Arc<Device>, scene: &Scene) -> Result<Self> {
        let mesh = &scene.mesh;
        let (mut vertices, mut indices) = (Cow::from(&mesh.vertices), Cow::from(&mesh.indices));
        if scene.shape != Shape::Model {
            // Cells draws a triangle once for each scissor. The other techniques take its first copy.
            let triangles = mesh.indices.chunks(3).flat_map(|corners| corners.repeat(SCISSORS));
            vertices = triangles.map(|index| mesh.vertices[index as usize]).collect();
            indices = (0..mesh.indices.len() as u32).map(|corner| first_copy(corner / 3) + corner % 3).collect();
        }
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER;
        Ok(Self {
            vertices: Buffer::upload(device, "vertices", usage, bytemuck::cast_slice(&vertices))?,
            indices: upload_indices(device, &indices)?,
            sorted: Cached::default(),
            bases: HashMap::new(),
            alpha_extremes: None,
        })
    }

    /// The set for a material's colour texture, without `mips` where it is known to be magnified.
    pub fn base(
        &mut self,
        bindings: &mut Bindings,
        shot: &Shot,
        material: &Material,
        mips: bool,
    ) -> Result<vk::DescriptorSet> {
        let is_model = shot.scene.shape == Shape::Model;
        // On an opaque background the classic looks filter what is stored, as WebGL does.
        let bled =
            material.alpha != Alpha::Ignore && (is_model || shot.style.look == Look::Burn || shot.is_see_through());
        let minified = shot.may_minify_base();
        let texture = match self.bases.entry((material.image, bled, minified)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let white = || Cow::Owned(RgbaImage::from_pixel(1, 1, [255; 4].into()));
                let mut image =
                    material.image.map_or_else(white, |index| Cow::Borrowed(&shot.scene.mesh.images[index]));
                if bled {
                    bleed(image.to_mut());
                }
                // A model is lit in linear light. The cube and sprites keep their stored values.
                let format = if is_model { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
                entry.insert(upload_base(bindings, &image, format, minified)?)
            }
        };
        texture.set(bindings, filtered(material.sampling, shot.filter, mips && minified))
    }

    /// The extremes of a cube's or sprite's alpha, if it has any below 1.
    pub fn alpha_extremes(&mut self, scene: &Scene) -> Option<&Extremes> {
        let image = &scene.mesh.images[0];
        let make = || Extremes::new(image.dimensions().into(), |index| u16::from(image.as_raw()[4 * index + 3]) * 257);
        (scene.mesh.materials[0].alpha != Alpha::Ignore).then(|| &*self.alpha_extremes.get_or_insert_with(make))
    }
}

/// The vertex at which the copies of one of a cube's or sprite's triangles begin.
pub fn first_copy(triangle: u32) -> u32 {
    triangle * 3 * SCISSORS as u32
}

fn upload_base(bindings: &mut Bindings, image: &RgbaImage, format: vk::Format, mips: bool) -> Result<Texture> {
    let size = [image.width(), image.height(), 1];
    Texture::upload(bindings, "base", Texels { size, format, bytes: image, mips })
}

pub fn upload_indices(device: &Arc<Device>, indices: &[u32]) -> Result<Buffer> {
    Buffer::upload(device, "indices", vk::BufferUsageFlags::INDEX_BUFFER, bytemuck::cast_slice(indices))
}

pub fn filtered(sampling: Sampling, filter: Filter, mips: bool) -> Sampling {
    match filter {
        Filter::Linear => Sampling { mips: sampling.mips && mips, ..sampling },
        Filter::Nearest => Sampling { magnify_smoothly: false, minify_smoothly: false, mips: false, ..sampling },
    }
}

/// A mask on the GPU, and what has been worked out from it.
pub struct MaskTexture {
    pub values: Values,
    texture: Option<Texture>,
    /// Every set that a shader declares must be bound: this is the image or volume that is not read.
    unused: Texture,
    packed: Cached<Scene, Texture>,
    extremes: Option<Extremes>,
}

impl MaskTexture {
    pub fn new(bindings: &mut Bindings, values: Values) -> Result<Self> {
        let depth = if values.recipe.is_volume() { 1 } else { 2 };
        let texels = Texels { size: [1, 1, depth], format: vk::Format::R8_UNORM, bytes: &[0; 2], mips: false };
        let unused = Texture::upload(bindings, "unused", texels)?;
        Ok(Self { values, texture: None, unused, packed: Cached::default(), extremes: None })
    }

    /// The sets for the mask as an image and as a volume.
    pub fn sets(&mut self, bindings: &mut Bindings, shot: &Shot, mips: bool) -> Result<[vk::DescriptorSet; 2]> {
        let mips = mips && self.values.recipe.has_mips();
        let texture = match &mut self.texture {
            Some(texture) => texture,
            empty => empty.insert(upload_mask(bindings, &self.values)?),
        };
        // Inside the image the two agree, and clamping is the faster on a CPU.
        let stays_inside = shot.mask.scale <= self.values.recipe.scale
            && (self.values.recipe.is_volume()
                || (self.values.recipe.mapping == Mapping::Uv && shot.scene.shape != Shape::Model));
        let sampling =
            Sampling { wrap: [if stays_inside { Wrap::Clamp } else { Wrap::Mirror }; 2], ..Sampling::CLAMPED };
        let filter = if shot.scene.shape == Shape::Model { Filter::Linear } else { shot.filter };
        let used = texture.set(bindings, filtered(sampling, filter, mips))?;
        let unused = self.unused.set(bindings, Sampling::CLAMPED)?;
        Ok(if self.values.recipe.is_volume() { [unused, used] } else { [used, unused] })
    }

    /// Whether the mask can ride in the base's alpha and be filtered to the very same values.
    pub fn can_pack(&self, shot: &Shot) -> bool {
        self.values.recipe.eight_bit && (shot.mask.scale, shot.filter) == (1.0, Filter::Linear)
    }

    /// The set for the base with the mask in its alpha.
    pub fn packed(&mut self, bindings: &mut Bindings, scene: &Scene, mips: bool) -> Result<vk::DescriptorSet> {
        let texture = self.packed.get(&bindings.device.clone(), scene.clone(), |scene| {
            let mut image = scene.mesh.images[0].clone();
            image.pixels_mut().zip(&self.values.texels).for_each(|(pixel, value)| pixel[3] = (value >> 8) as u8);
            upload_base(bindings, &image, vk::Format::R8G8B8A8_UNORM, true)
        })?;
        texture.set(bindings, Sampling { mips, ..Sampling::CLAMPED })
    }

    /// The mask's extremes, if it is laid by UV.
    pub fn extremes(&mut self) -> Option<&Extremes> {
        let make = || Extremes::new(UVec2::from_slice(&self.values.recipe.size), |index| self.values.texels[index]);
        (self.values.recipe.mapping == Mapping::Uv).then(|| &*self.extremes.get_or_insert_with(make))
    }
}

fn upload_mask(bindings: &mut Bindings, Values { recipe, texels, .. }: &Values) -> Result<Texture> {
    let has_16_bits = bindings.device.supports(vk::Format::R16_UNORM, MIPPED);
    let (size, mips) = (recipe.size, recipe.has_mips());
    let mut upload = |format, bytes: &[u8]| Texture::upload(bindings, "mask", Texels { size, format, bytes, mips });
    if recipe.eight_bit {
        upload(vk::Format::R8_UNORM, &texels.iter().map(|value| (value >> 8) as u8).collect::<Vec<_>>())
    } else if has_16_bits {
        upload(vk::Format::R16_UNORM, bytemuck::cast_slice(texels))
    } else {
        // Not half floats, which every device has but which keep only 11 bits.
        let floats: Vec<_> = texels.iter().map(|&value| f32::from(value) / 65535.0).collect();
        upload(vk::Format::R32_SFLOAT, bytemuck::cast_slice(&floats))
    }
}
