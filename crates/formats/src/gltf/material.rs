//! The base colour of a primitive: its factor, its texture and where that lies.

use std::collections::HashMap;
use std::sync::Arc;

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

/// A material, its texture coordinates, and the file of its texture.
type Look = (Material, Vec<Vec2>, Option<Arc<[u8]>>);

pub(super) struct Materials<'a> {
    source: &'a GltfDocument,
    accessors: &'a Accessors<'a>,
    images: HashMap<usize, Option<Texture>>,
    pixels_left: usize,
    /// For an export, each image as a PNG or a JPEG. No pixels are then given.
    files: Option<HashMap<usize, Option<Arc<[u8]>>>>,
}

impl<'a> Materials<'a> {
    pub fn new(source: &'a GltfDocument, accessors: &'a Accessors<'a>, for_export: bool) -> Self {
        Self {
            source,
            accessors,
            images: HashMap::new(),
            pixels_left: MOST_PIXELS,
            files: for_export.then(HashMap::new),
        }
    }

    /// A primitive's material and its texture coordinates, which may be empty. One that cannot be seen has neither.
    pub fn of(&mut self, primitive: &Value) -> Option<Look> {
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
        let image = self.image(&texture["index"]).filter(|_| !uvs.is_empty());
        let file = image.zip(self.files.as_mut()).and_then(|((index, bytes), files)| {
            files.entry(index).or_insert_with(|| super::image::portable(bytes)).clone()
        });
        let mut texture = image.filter(|_| self.files.is_none()).and_then(|image| self.texture(image));
        if material["alphaMode"] != "MASK" && material["alphaMode"] != "BLEND" {
            texture.iter_mut().for_each(|texture| texture.holes.clear());
        }
        Some((Material { name: name_of(material).unwrap_or_default().into(), colour, texture }, uvs, file))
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

    /// A texture's image: its index, and its bytes.
    fn image(&self, reference: &Value) -> Option<(usize, &'a [u8])> {
        let json = &self.source.json;
        let texture = item(json, "textures", reference).ok()?.1;
        let source = texture.get("source").unwrap_or(&texture["extensions"]["EXT_texture_webp"]["source"]);
        let (index, image) = item(json, "images", source).ok()?;
        Some((index, self.source.images[index].as_deref().or_else(|| self.accessors.view(&image["bufferView"]).ok())?))
    }

    fn texture(&mut self, (index, bytes): (usize, &[u8])) -> Option<Texture> {
        if self.images.len() >= MOST_IMAGES && !self.images.contains_key(&index) {
            return None;
        }
        let texture = self.images.entry(index).or_insert_with(|| super::decode_image(bytes)).as_ref()?;
        self.pixels_left = self.pixels_left.checked_sub(texture.pixels.len())?;
        Some(texture.clone())
    }
}
