//! The base colour of a primitive: its factor, its texture and where that lies.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3};
use posewright_core::{Material, Texture};
use serde_json::Value;

use super::accessor::Accessors;
use super::container::{item, name_of, numbers, whole};
use super::source::GltfDocument;

/// A blended surface that is less opaque than this is not drawn, as previews blend nothing.
const LEAST_OPACITY: f32 = 0.1;
/// The most texture pixels in one character's meshes. Later surfaces get their plain colour.
const MOST_PIXELS: usize = 1 << 26;
/// The most images that are decoded for one character.
const MOST_IMAGES: usize = 128;

pub(super) struct Materials<'a> {
    source: &'a GltfDocument,
    accessors: &'a Accessors<'a>,
    images: HashMap<usize, Option<Texture>>,
    pixels_left: usize,
}

impl<'a> Materials<'a> {
    pub fn new(source: &'a GltfDocument, accessors: &'a Accessors<'a>) -> Self {
        Self { source, accessors, images: HashMap::new(), pixels_left: MOST_PIXELS }
    }

    /// A primitive's material and its texture coordinates, which may be empty. One that cannot be seen has neither.
    pub fn of(&mut self, primitive: &Value) -> Option<(Material, Vec<Vec2>)> {
        let json = &self.source.json;
        let material = item(json, "materials", &primitive["material"]).map_or(&Value::Null, |(_, material)| material);
        let (factor, texture) = match material["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
            Some(older) => (&older["diffuseFactor"], &older["diffuseTexture"]),
            None => {
                let usual = &material["pbrMetallicRoughness"];
                (&usual["baseColorFactor"], &usual["baseColorTexture"])
            }
        };
        let [red, green, blue, opacity] = numbers(factor).unwrap_or([1.0; 4]);
        if material["alphaMode"] == "BLEND" && opacity < LEAST_OPACITY {
            return None;
        }
        let tint = self.mean_colour(&primitive["attributes"]["COLOR_0"]).unwrap_or(Vec3::ONE);
        let colour = (Vec3::new(red, green, blue) * tint).clamp(Vec3::ZERO, Vec3::ONE).to_array();
        let uvs = self.coordinates(primitive, texture);
        let mut texture = if uvs.is_empty() { None } else { self.texture(&texture["index"]) };
        if material["alphaMode"] != "MASK" && material["alphaMode"] != "BLEND" {
            texture.iter_mut().for_each(|texture| texture.holes.clear());
        }
        Some((Material { name: name_of(material).unwrap_or_default().into(), colour, texture }, uvs))
    }

    fn mean_colour(&self, reference: &Value) -> Option<Vec3> {
        let without_alpha = |colours: Vec<[f32; 4]>| colours.into_iter().map(|[r, g, b, _]| [r, g, b]).collect();
        let colours =
            self.accessors.floats::<3>(reference).or_else(|_| self.accessors.floats(reference).map(without_alpha));
        let colours = colours.ok()?;
        Some(colours.iter().copied().map(Vec3::from_array).sum::<Vec3>() / colours.len() as f32)
            .filter(|c| c.is_finite())
    }

    fn coordinates(&self, primitive: &Value, texture: &Value) -> Vec<Vec2> {
        let moved = &texture["extensions"]["KHR_texture_transform"];
        let set = whole(&moved["texCoord"]).or(whole(&texture["texCoord"])).unwrap_or(0);
        let scale = numbers(&moved["scale"]).map_or(Vec2::ONE, Vec2::from_array);
        let offset = numbers(&moved["offset"]).map_or(Vec2::ZERO, Vec2::from_array);
        // The angle is counter-clockwise in an image whose second axis points down.
        let angle = -moved["rotation"].as_f64().unwrap_or(0.0) as f32;
        let placing = Affine2::from_scale_angle_translation(scale, angle, offset);
        let place = |uv| Some(placing.transform_point2(Vec2::from_array(uv))).filter(|uv| uv.is_finite());
        let stored = self.accessors.floats(&primitive["attributes"][format!("TEXCOORD_{set}")]).unwrap_or_default();
        stored.into_iter().map(|uv| place(uv).unwrap_or_default()).collect()
    }

    fn texture(&mut self, reference: &Value) -> Option<Texture> {
        let json = &self.source.json;
        let texture = item(json, "textures", reference).ok()?.1;
        let source = texture.get("source").unwrap_or(&texture["extensions"]["EXT_texture_webp"]["source"]);
        let (index, image) = item(json, "images", source).ok()?;
        if self.images.len() >= MOST_IMAGES && !self.images.contains_key(&index) {
            return None;
        }
        let decode = || {
            let bytes = self.source.images[index].as_deref().or_else(|| self.accessors.view(&image["bufferView"]).ok());
            super::decode_image(bytes?)
        };
        let texture = self.images.entry(index).or_insert_with(decode).as_ref()?;
        self.pixels_left = self.pixels_left.checked_sub(texture.pixels.len())?;
        Some(texture.clone())
    }
}
