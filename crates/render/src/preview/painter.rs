//! Draws one figure at one time.

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::JointState;
use rayon::prelude::*;

use super::camera::Perspective;
use super::figure::{Dot, Figure, skin};
use super::floor::CheckedFloor;
use super::framing::Framing;
use super::picture::Canvas;
use super::raster::{Raster, Vertex};
use crate::RenderError;
use crate::colours::{self, Rgb, to_linear, to_srgb};

const STICK: Rgb = [132, 141, 158];
/// A joint that no report speaks of.
const PLAIN_JOINT: Rgb = [72, 80, 98];
/// Radii, as shares of the largest figure's size.
const STICK_RADIUS: f32 = 0.0095;
const JOINT_RADIUS: f32 = 0.018;
/// Fingers and other minor points are this much thinner.
const MINOR: f32 = 0.5;
/// A trusted joint shows through this much skin, in figure sizes: its own limb, but not the body.
const SKIN_DEPTH: f32 = 0.1;

struct CellPainter {
    camera: Perspective,
    raster: Raster,
    floor: CheckedFloor,
    size: f32,
}

/// A figure's cell at each of `times`.
pub fn draw(framing: &Framing, index: usize, times: &[f64]) -> Result<Vec<Canvas>, RenderError> {
    let backdrop = framing.figures[index].backdrop.as_ref();
    let behind = times.iter().map(|&time| backdrop.map(|it| it.picture(time, framing.cell(index))).transpose());
    let behind: Vec<Option<Canvas>> = behind.collect::<Result<_, _>>()?;
    Ok(behind.into_par_iter().zip(times).map(|(behind, &time)| draw_one(framing, index, time, behind)).collect())
}

fn draw_one(framing: &Framing, index: usize, time: f64, behind: Option<Canvas>) -> Canvas {
    let (figure, cell @ (width, height)) = (&framing.figures[index], framing.cell(index));
    let camera = figure.backdrop.as_ref().map_or_else(|| framing.camera(index, time), |it| it.camera(time, cell));
    let raster =
        Raster::new(cell, [Vec2::ZERO, Vec2::new(width as f32, height as f32) * f32::from(figure.meshes.is_empty())]);
    let mut painter =
        CellPainter { camera, raster, floor: CheckedFloor::new(framing.size, cell, camera), size: framing.size };
    if figure.meshes.is_empty() {
        painter.sticks(figure, &figure.dots(time));
    } else {
        painter.skin(figure, time, cell);
        painter.markers(&figure.dots(time));
    }
    if let Some(mut picture) = behind {
        for (at, pixel) in picture.pixels.iter_mut().enumerate() {
            let (x, y) = (at % width, at / width);
            if painter.raster.covers(x, y) {
                *pixel = to_srgb(painter.raster.resolve(x, y, to_linear(*pixel)));
            }
        }
        return picture;
    }
    painter.floor.blur();
    let mut pixels = Vec::with_capacity(width * height);
    for y in 0..height {
        pixels.extend(painter.floor.row(y).enumerate().map(|(x, floor)| to_srgb(painter.raster.resolve(x, y, floor))));
    }
    Canvas { width, height, pixels }
}

impl CellPainter {
    fn skin(&mut self, figure: &Figure, time: f64, cell: (usize, usize)) {
        let skinning = figure.skinning(time);
        let mut placed: Vec<(Vec<Vertex>, Vec<Vec3>)> = Vec::new();
        for mesh in &figure.meshes {
            let at_rest = figure.morphed(mesh, time);
            let place = |vertex: usize| {
                let (position, normal) = skin(mesh, vertex, at_rest[vertex], &skinning);
                self.floor.shade_contact(position);
                let (at, normal) = (self.camera.project(position), self.camera.to_view * normal);
                (Vertex { at, normal, uv: mesh.uvs[vertex] }, self.floor.shadow_of(position))
            };
            placed.push((0..mesh.positions.len()).map(place).unzip());
        }
        // Most of a wide picture is empty. The margin is for the joints' markers.
        let pixels = placed.iter().flat_map(|mesh| &mesh.0).map(|vertex| vertex.at.xy()).filter(|at| at.is_finite());
        let margin = 0.03 * cell.1 as f32;
        let bounds =
            pixels.fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(at - margin), high.max(at + margin)]);
        self.raster = Raster::new(cell, bounds);
        for (mesh, (vertices, shadows)) in figure.meshes.iter().zip(placed) {
            for triangle in &mesh.triangles {
                self.raster.triangle(triangle.map(|vertex| vertices[vertex as usize]), &mesh.material);
                self.floor.shade_triangle(triangle.map(|vertex| shadows[vertex as usize]));
            }
        }
    }

    /// The judged joints, brought forward through the skin. Those that were invented are never hidden.
    fn markers(&mut self, dots: &[Dot]) {
        for dot in dots {
            let Some(state) = dot.state else { continue };
            let (radius, lift) = if state == JointState::Trusted { (0.8, SKIN_DEPTH) } else { (1.2, 1.0) };
            let radius = radius * JOINT_RADIUS * if dot.is_minor { MINOR } else { 1.0 };
            self.rod([dot.at; 2], radius, lift, colours::of_state(state));
        }
    }

    fn sticks(&mut self, figure: &Figure, dots: &[Dot]) {
        let thinness = |dot: &Dot| if dot.is_minor { MINOR } else { 1.0 };
        for (parent, child) in figure.bones() {
            let (parent, child) = (&dots[parent], &dots[child]);
            let colour = child.state.filter(|&state| state != JointState::Trusted).map_or(STICK, colours::of_state);
            let radius = STICK_RADIUS * thinness(parent).max(thinness(child));
            let pixels = self.rod([parent.at, child.at], radius, 0.0, colour);
            self.floor.shade_rod([parent.at, child.at], pixels);
        }
        for dot in dots {
            let colour = dot.state.map_or(PLAIN_JOINT, colours::of_state);
            let pixels = self.rod([dot.at; 2], JOINT_RADIUS * thinness(dot), 0.0, colour);
            self.floor.shade_rod([dot.at; 2], 0.7 * pixels);
        }
    }

    /// `radius` and `lift`, towards the camera, are shares of the largest figure's size. Returns the radius in pixels.
    fn rod(&mut self, ends: [Vec3; 2], radius: f32, lift: f32, colour: Rgb) -> f32 {
        let [from, to] = ends.map(|end| self.camera.project(end));
        let pixels = radius * self.size * self.camera.focal / from.z.midpoint(to.z);
        let ends = [from, to].map(|end| end - Vec3::Z * lift * self.size);
        self.raster.rod(ends, pixels, radius * self.size, to_linear(colour) * 1.15);
        pixels
    }
}
