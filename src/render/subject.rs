//! A scene and its mask as the GPU holds them. Each piece is uploaded when it is first needed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use glam::{UVec2, Vec3};

use super::bindings::{Bindings, Texture};
use super::cached::Cached;
use super::{Filter, Shot};
use crate::Result;
use crate::effect::{Look, Mapping, Noise};
use crate::field::{Extremes, Recipe, Values};
use crate::scene::mesh::{Alpha, Material, Part, Sampling, Wrap};
use crate::scene::{Scene, Shape, bleed};
use crate::vulkan::{Buffer, Device};

pub struct Subject {
    pub vertices: Buffer,
    pub indices: Buffer,
    /// A model's blended triangles from one eye, or all of its triangles.
    pub sorted: Cached<(Vec3, bool), (Buffer, Vec<Part>)>,
    /// By image, and by whether its transparent texels were given colour.
    bases: HashMap<(Option<usize>, bool), Texture>,
    alpha_extremes: Option<Extremes>,
}

impl Subject {
    pub fn new(device: &Arc<Device>, scene: &Scene) -> Result<Self> {
        Ok(Self {
            vertices: Buffer::upload(
                device,
                "vertices",
                vk::BufferUsageFlags::VERTEX_BUFFER,
                bytemuck::cast_slice(&scene.mesh.vertices),
            )?,
            indices: upload_indices(device, &scene.mesh.indices)?,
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
        let texture = match self.bases.entry((material.image, bled)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let white = || Cow::Owned(image::RgbaImage::from_pixel(1, 1, [255; 4].into()));
                let mut image =
                    material.image.map_or_else(white, |index| Cow::Borrowed(&shot.scene.mesh.images[index]));
                if bled {
                    bleed(image.to_mut());
                }
                // A model is lit in linear light. The cube and sprites keep their stored values.
                let format = if is_model { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
                entry.insert(Texture::upload(
                    &bindings.device,
                    "base",
                    [image.width(), image.height(), 1],
                    format,
                    &image,
                )?)
            }
        };
        texture.set(bindings, filtered(material.sampling, shot.filter, mips))
    }

    /// The extremes of a cube's or sprite's alpha, if it has any below 1.
    pub fn alpha_extremes(&mut self, scene: &Scene) -> Option<&Extremes> {
        let image = &scene.mesh.images[0];
        let make = || Extremes::new(image.dimensions().into(), |index| u16::from(image.as_raw()[4 * index + 3]) * 257);
        (scene.mesh.materials[0].alpha != Alpha::Ignore).then(|| &*self.alpha_extremes.get_or_insert_with(make))
    }
}

pub fn upload_indices(device: &Arc<Device>, indices: &[u32]) -> Result<Buffer> {
    Buffer::upload(device, "indices", vk::BufferUsageFlags::INDEX_BUFFER, bytemuck::cast_slice(indices))
}

fn filtered(sampling: Sampling, filter: Filter, mips: bool) -> Sampling {
    match filter {
        Filter::Linear => Sampling { mips: sampling.mips && mips, ..sampling },
        Filter::Nearest => Sampling { magnify_smoothly: false, minify_smoothly: false, mips: false, ..sampling },
    }
}

/// A mask on the GPU, and what has been worked out from it.
pub struct MaskTexture {
    pub recipe: Recipe,
    pub values: Values,
    texture: Option<Texture>,
    /// Every set that a shader declares must be bound: this is the image or volume that is not read.
    unused: Texture,
    packed: Cached<Scene, Texture>,
    extremes: Option<Extremes>,
}

impl MaskTexture {
    pub fn new(device: &Arc<Device>, recipe: &Recipe) -> Result<Self> {
        let depth = if recipe.is_volume() { 1 } else { 2 };
        let unused = Texture::upload(device, "unused", [1, 1, depth], vk::Format::R8_UNORM, &[0; 2])?;
        Ok(Self {
            recipe: recipe.clone(),
            values: recipe.make(),
            texture: None,
            unused,
            packed: Cached::default(),
            extremes: None,
        })
    }

    /// The sets for the mask as an image and as a volume.
    pub fn sets(&mut self, bindings: &mut Bindings, shot: &Shot, mips: bool) -> Result<[vk::DescriptorSet; 2]> {
        let mips = mips && self.has_mips();
        let texture = match &mut self.texture {
            Some(texture) => texture,
            empty => empty.insert(upload_mask(&bindings.device, &self.recipe, &self.values.texels)?),
        };
        // Inside the image the two agree, and clamping is the faster on a CPU.
        let stays_inside = shot.mask.scale <= self.recipe.scale
            && (self.recipe.is_volume() || (self.recipe.mapping == Mapping::Uv && shot.scene.shape != Shape::Model));
        let sampling =
            Sampling { wrap: [if stays_inside { Wrap::Clamp } else { Wrap::Mirror }; 2], ..Sampling::CLAMPED };
        let filter = if shot.scene.shape == Shape::Model { Filter::Linear } else { shot.filter };
        let used = texture.set(bindings, filtered(sampling, filter, mips))?;
        let unused = self.unused.set(bindings, Sampling::CLAMPED)?;
        Ok(if self.recipe.is_volume() { [unused, used] } else { [used, unused] })
    }

    /// A built-in pattern is smooth enough to do without.
    pub fn has_mips(&self) -> bool {
        matches!(self.recipe.noise, Noise::Image(_))
    }

    /// Whether the mask can ride in the base's alpha and be filtered to the very same values.
    pub fn can_pack(&self, shot: &Shot) -> bool {
        self.recipe.eight_bit && (shot.mask.scale, shot.filter) == (1.0, Filter::Linear)
    }

    /// The set for the base with the mask in its alpha.
    pub fn packed(&mut self, bindings: &mut Bindings, scene: &Scene, mips: bool) -> Result<vk::DescriptorSet> {
        let texture = self.packed.get(&bindings.device, scene.clone(), |scene| {
            let mut image = scene.mesh.images[0].clone();
            image.pixels_mut().zip(&self.values.texels).for_each(|(pixel, value)| pixel[3] = (value >> 8) as u8);
            Texture::upload(&bindings.device, "base and mask", self.recipe.size, vk::Format::R8G8B8A8_UNORM, &image)
        })?;
        texture.set(bindings, Sampling { mips, ..Sampling::CLAMPED })
    }

    /// The mask's extremes, if it is laid by UV.
    pub fn extremes(&mut self) -> Option<&Extremes> {
        let make = || Extremes::new(UVec2::from_slice(&self.recipe.size), |index| self.values.texels[index]);
        (self.recipe.mapping == Mapping::Uv).then(|| &*self.extremes.get_or_insert_with(make))
    }
}

fn upload_mask(device: &Arc<Device>, recipe: &Recipe, texels: &[u16]) -> Result<Texture> {
    use vk::FormatFeatureFlags as Can;
    let upload = |format, bytes: &[u8]| Texture::upload(device, "mask", recipe.size, format, bytes);
    if recipe.eight_bit {
        upload(vk::Format::R8_UNORM, &texels.iter().map(|value| (value >> 8) as u8).collect::<Vec<_>>())
    } else if device.supports(vk::Format::R16_UNORM, Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::BLIT_SRC | Can::BLIT_DST) {
        upload(vk::Format::R16_UNORM, bytemuck::cast_slice(texels))
    } else {
        // Not half floats, which every device has but which keep only 11 bits.
        let floats: Vec<_> = texels.iter().map(|&value| f32::from(value) / 65535.0).collect();
        upload(vk::Format::R32_SFLOAT, bytemuck::cast_slice(&floats))
    }
}
