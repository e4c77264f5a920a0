//! A z-buffered, supersampled rasteriser of triangles and rods.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::{Material, Texture};

use crate::colours::to_linear;

/// Towards the key light and the fill light, and halfway between the key and the viewer, in the camera's space.
const KEY: Vec3 = Vec3::new(-0.48, 0.64, 0.6);
const FILL: Vec3 = Vec3::new(0.8, 0.0, 0.6);
const GLINT: Vec3 = Vec3::new(-0.268, 0.358, 0.894);

/// A corner of a triangle.
#[derive(Clone, Copy)]
pub struct Vertex {
    /// The pixel and the depth.
    pub at: Vec3,
    /// In the camera's space.
    pub normal: Vec3,
    pub uv: Vec2,
}

/// The samples of one cell.
pub struct Raster {
    /// The top left pixel of the part of the cell that it covers, and that part's size in samples.
    corner: (usize, usize),
    width: usize,
    height: usize,
    /// Samples along a pixel's side.
    fineness: usize,
    /// Linear light and depth; infinitely deep where nothing is drawn.
    samples: Vec<(Vec3, f32)>,
}

impl Raster {
    /// For what lies between two pixels, `low` and `high`, of a cell of this size.
    pub fn new((width, height): (usize, usize), [low, high]: [Vec2; 2]) -> Self {
        let fineness = if height <= 480 { 3 } else { 2 };
        let (columns, rows) = (span(low.x - 1.0, high.x + 1.0, width), span(low.y - 1.0, high.y + 1.0, height));
        let (width, height) = (columns.len() * fineness, rows.len() * fineness);
        let samples = vec![(Vec3::ZERO, f32::INFINITY); width * height];
        Self { corner: (columns.start, rows.start), width, height, fineness, samples }
    }

    fn sample_at(&self, pixel: Vec3) -> Vec2 {
        (pixel.xy() - Vec2::new(self.corner.0 as f32, self.corner.1 as f32)) * self.fineness as f32
    }

    /// Whether anything may have been drawn in a pixel.
    pub fn covers(&self, x: usize, y: usize) -> bool {
        x.wrapping_sub(self.corner.0) < self.width / self.fineness
            && y.wrapping_sub(self.corner.1) < self.height / self.fineness
    }

    /// Both faces are drawn, as characters' clothes and hair are often single sheets.
    pub fn triangle(&mut self, [a, b, c]: [Vertex; 3], material: &Material) {
        let corners = [a, b, c].map(|vertex| self.sample_at(vertex.at));
        let is_back = (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]) > 0.0;
        let (nearness, tint) = (Vec3::new(a.at.z, b.at.z, c.at.z).recip(), Vec3::from(material.colour));
        cover_triangle(corners, (self.width, self.height), |index, shares| {
            let shares = shares * nearness;
            let depth = shares.element_sum().recip();
            if depth < self.samples[index].1 {
                let shares = shares * depth;
                let normal = (a.normal * shares.x + b.normal * shares.y + c.normal * shares.z).normalize_or(Vec3::Z);
                let uv = a.uv * shares.x + b.uv * shares.y + c.uv * shares.z;
                let Some(colour) = material.texture.as_ref().map_or(Some(Vec3::ONE), |it| texel(it, uv)) else {
                    return;
                };
                let colour = tint * colour;
                self.samples[index] = (lit(colour, if is_back && normal.z < 0.0 { -normal } else { normal }), depth);
            }
        });
    }

    /// A rod with round ends, or a ball if they coincide. `radius` is in pixels, and `bulge` is the same in metres.
    pub fn rod(&mut self, [from, to]: [Vec3; 2], radius: f32, bulge: f32, colour: Vec3) {
        let fineness = self.fineness as f32;
        let ends = [from, to].map(|end| self.sample_at(end));
        cover_rod(ends, radius * fineness, (self.width, self.height), |index, share, offset| {
            let normal = Vec3::new(offset.x, -offset.y, (1.0 - offset.length_squared()).sqrt());
            let depth = from.z + (to.z - from.z) * share - normal.z * bulge;
            if depth < self.samples[index].1 {
                self.samples[index] = (lit(colour, normal), depth);
            }
        });
    }

    /// The light of a pixel, with `behind` where nothing is drawn.
    pub fn resolve(&self, x: usize, y: usize, behind: Vec3) -> Vec3 {
        if !self.covers(x, y) {
            return behind;
        }
        let (x, y, mut sum) = (x - self.corner.0, y - self.corner.1, Vec3::ZERO);
        for row in y * self.fineness..(y + 1) * self.fineness {
            for &(light, depth) in &self.samples[row * self.width + x * self.fineness..][..self.fineness] {
                sum += if depth < f32::INFINITY { light } else { behind };
            }
        }
        sum / (self.fineness * self.fineness) as f32
    }
}

fn lit(colour: Vec3, normal: Vec3) -> Vec3 {
    let ambient = 0.3 + 0.1 * normal.y;
    let diffuse = 0.72 * normal.dot(KEY).max(0.0) + 0.14 * normal.dot(FILL).max(0.0);
    colour * (ambient + diffuse) + 0.09 * normal.dot(GLINT).max(0.0).powi(32)
}

/// The nearest texel, which supersampling then smooths. None in a hole.
fn texel(texture: &Texture, uv: Vec2) -> Option<Vec3> {
    let wrap = |at: f32, size: u32| (((at - at.floor()) * size as f32) as usize).min(size as usize - 1);
    let pixel = wrap(uv.y, texture.height) * texture.width as usize + wrap(uv.x, texture.width);
    (texture.holes.get(pixel) != Some(&true)).then(|| to_linear(texture.pixels[pixel]))
}

/// The samples, of `count`, whose centres lie between two places.
fn span(low: f32, high: f32, count: usize) -> Range<usize> {
    (low + 0.5) as usize..((high + 0.5) as usize).min(count)
}

/// Visits each sample in a triangle, with its index and the corners' shares of it.
pub fn cover_triangle([a, b, c]: [Vec2; 3], (width, height): (usize, usize), mut visit: impl FnMut(usize, Vec3)) {
    /// Lets neighbours overlap by a rounding error, not leave a crack.
    const SLACK: f32 = -1e-4;
    let area = (b - a).perp_dot(c - a);
    if !area.is_normal() {
        return;
    }
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let (columns, step) = (span(low.x, high.x, width), Vec3::new(b.y - c.y, c.y - a.y, a.y - b.y) / area);
    for y in span(low.y, high.y, height) {
        let at = Vec2::new(columns.start as f32, y as f32) + 0.5;
        let mut shares =
            Vec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)) / area;
        for x in columns.clone() {
            if shares.x >= SLACK && shares.y >= SLACK && shares.z >= SLACK {
                visit(y * width + x, shares);
            }
            shares += step;
        }
    }
}

/// Visits each sample near a line, with its index, its share of the way along, and its offset in radii.
pub fn cover_rod(
    [a, b]: [Vec2; 2],
    radius: f32,
    (width, height): (usize, usize),
    mut visit: impl FnMut(usize, f32, Vec2),
) {
    if !(a.is_finite() && b.is_finite()) {
        return;
    }
    let (low, high, line) = (a.min(b) - radius, a.max(b) + radius, b - a);
    for y in span(low.y, high.y, height) {
        for x in span(low.x, high.x, width) {
            let at = Vec2::new(x as f32, y as f32) + 0.5 - a;
            let share = (at.dot(line) / line.length_squared().max(1e-9)).clamp(0.0, 1.0);
            let offset = (at - line * share) / radius;
            if offset.length_squared() < 1.0 {
                visit(y * width + x, share, offset);
            }
        }
    }
}
