//! glTF's materials: the colour, the texture and how it is read.

use glam::{Affine2, Vec2, Vec4};
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};

use super::mesh::{Alpha, Material, Sampling, Wrap};

/// A material, with the parts of it that are baked into vertices.
pub struct Surface {
    /// Its `image` is an index into the file's images.
    pub material: Material,
    pub color: Vec4,
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

pub fn surface(source: &gltf::Material) -> Surface {
    let (color, texture) = match source.pbr_specular_glossiness() {
        Some(older) => (older.diffuse_factor(), older.diffuse_texture()),
        None => {
            (source.pbr_metallic_roughness().base_color_factor(), source.pbr_metallic_roughness().base_color_texture())
        }
    };
    let alpha = match source.alpha_mode() {
        AlphaMode::Opaque => Alpha::Ignore,
        AlphaMode::Mask => Alpha::CutOut(source.alpha_cutoff().unwrap_or(0.5)),
        AlphaMode::Blend => Alpha::Blend,
    };
    let material = Material {
        image: texture.as_ref().and_then(|info| image_index(&info.texture())),
        sampling: texture.as_ref().map_or(Sampling::REPEATED, |info| sampling(&info.texture().sampler())),
        alpha,
        double_sided: source.double_sided(),
        is_hull: false,
        lit: !source.unlit(),
    };
    let transform = texture.as_ref().and_then(|info| info.texture_transform());
    Surface {
        material,
        color: color.into(),
        uv_set: transform
            .as_ref()
            .and_then(|it| it.tex_coord())
            .or(texture.as_ref().map(|info| info.tex_coord()))
            .unwrap_or(0),
        // glTF's angle turns the other way, because its V runs down.
        uv_transform: transform.map_or(Affine2::IDENTITY, |it| {
            Affine2::from_scale_angle_translation(Vec2::from(it.scale()), -it.rotation(), Vec2::from(it.offset()))
        }),
    }
}

fn image_index(texture: &gltf::Texture) -> Option<usize> {
    let webp = || usize::try_from(texture.extension_value("EXT_texture_webp")?["source"].as_u64()?).ok();
    texture.source().map(|image| image.index()).or_else(webp)
}

fn sampling(sampler: &gltf::texture::Sampler) -> Sampling {
    use MinFilter::{Linear, Nearest, NearestMipmapLinear, NearestMipmapNearest};
    Sampling {
        magnify_smoothly: sampler.mag_filter() != Some(MagFilter::Nearest),
        minify_smoothly: !matches!(sampler.min_filter(), Some(Nearest | NearestMipmapNearest | NearestMipmapLinear)),
        mips: !matches!(sampler.min_filter(), Some(Nearest | Linear)),
        wrap: [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
        }),
    }
}
