//! From the picture's options to its files, and to a shot.

use super::{NoiseName, Picture, SceneName, Usage};
use crate::{Camera, Look, Mask, MaskImage, Noise, Pattern, Scene, Shot, Sources, Style};

/// What the options' files hold.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub scene: Scene,
    pub mask: Option<MaskImage>,
}

impl Picture {
    /// Reads every file that the options name. `sources` lists them, even if this fails.
    pub fn load(&self, sources: &mut Sources) -> anyhow::Result<Inputs> {
        Ok(Inputs { scene: self.load_scene(sources)?, mask: self.load_mask(sources)? })
    }

    pub fn load_scene(&self, sources: &mut Sources) -> anyhow::Result<Scene> {
        let model = self.file.as_deref().filter(|file| Scene::is_model(file));
        let picture = self.file.as_deref().filter(|_| model.is_none());
        if model.is_some() && self.scene.is_some() {
            return Err(
                Usage("--scene picks a built-in shape, and FILE is a model. Give one or the other".into()).into()
            );
        }
        if picture.is_some() && self.base.is_some() {
            return Err(Usage("FILE and --base both name the colour texture. Give one or the other".into()).into());
        }
        let base = picture
            .or(self.base.as_deref())
            .map(|path| sources.image(path))
            .transpose()?
            .map(|image| image.into_rgba8());
        Ok(match (model, self.scene.unwrap_or(if picture.is_some() { SceneName::Sprite } else { SceneName::Cube })) {
            (Some(path), _) => Scene::model(path, base, sources)?,
            (None, SceneName::Cube) => Scene::cube(base.unwrap_or_else(Scene::default_base)),
            (None, SceneName::Sprite) => Scene::sprite(base.unwrap_or_else(Scene::default_base)),
        })
    }

    pub fn load_mask(&self, sources: &mut Sources) -> anyhow::Result<Option<MaskImage>> {
        let Some(NoiseName::File(path)) = &self.noise else { return Ok(None) };
        Ok(Some(MaskImage::new(path.display().to_string(), sources.image(path)?)))
    }

    /// The shot, with `render`'s defaults for whatever was not given. It is not yet checked.
    pub fn shot(&self, inputs: &Inputs) -> Shot {
        let shot = Shot::of(inputs.scene.clone());
        let pattern = if let Some(NoiseName::Pattern(pattern)) = self.noise { pattern } else { Pattern::Clouds };
        let image = inputs.mask.clone().filter(|_| matches!(self.noise, Some(NoiseName::File(_))));
        let style = Style::of(self.look.unwrap_or(Look::Burn));
        let pad = self.pad.unwrap_or(0);
        let padded = inputs.scene.sprite_size().map(|size| size.map(|side| side.saturating_add(pad.saturating_mul(2))));
        let size = self.size.map(|size| size.0).or(padded).unwrap_or(shot.size);
        // The angle of view is vertical, so a tall frame needs the camera further back.
        let eye = shot.camera.eye * (size[1] as f32 / size[0] as f32).clamp(1.0, 30.0);
        Shot {
            mask: Mask {
                noise: image.map_or(Noise::Pattern(pattern, self.seed.unwrap_or(0)), Noise::Image),
                channel: self.noise_channel,
                scale: self.noise_scale.unwrap_or(shot.mask.scale),
                invert: self.invert,
                sweep: self.sweep,
                mapping: self.mapping,
            },
            style: Style {
                edge_color: self.edge_color.map_or(style.edge_color, |color| color.0),
                edge_width: self.edge_width.unwrap_or(style.edge_width),
                tint: self.tint.map_or(style.tint, |color| color.0),
                glow: self.glow.unwrap_or(style.glow),
                ..style
            },
            size,
            pad,
            camera: Camera {
                eye: self.eye.map_or(eye, |eye| eye.0),
                fov_degrees: self.fov.unwrap_or(shot.camera.fov_degrees),
            },
            background: self.background.map_or(shot.background, |color| color.0),
            filter: self.filter.unwrap_or(shot.filter),
            view: self.view.unwrap_or(shot.view),
            ..shot
        }
    }
}
