//! The checked floor at y = 0, and the shadow on it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use posewright_core::stats::smoothstep;

use super::camera::Perspective;
use super::raster::{cover_rod, cover_triangle};

/// Linear light of the backdrop, and of the two kinds of square.
const BACKDROP: Vec3 = Vec3::new(0.87, 0.89, 0.92);
const PALE: Vec3 = Vec3::new(0.76, 0.78, 0.82);
const DARK: Vec3 = Vec3::new(0.62, 0.65, 0.7);
/// The share of the light that a shadow takes where the figure touches the floor.
const SHADOW: f32 = 0.6;

/// The floor as one cell's camera sees it. It hides nothing, so a foot that sinks stays in view.
pub struct CheckedFloor {
    camera: Perspective,
    cell: (usize, usize),
    size: f32,
    /// The side of a square, in metres: a half for people, and powers of ten from that for other sizes.
    square: f32,
    /// How far a shadow moves for each metre of height.
    slant: Vec3,
    shade: Vec<f32>,
}

impl CheckedFloor {
    /// `size` is the extent of the largest figure, in metres.
    pub fn new(size: f32, cell: (usize, usize), camera: Perspective) -> Self {
        let right = camera.to_view.row(0);
        Self {
            camera,
            cell,
            size,
            square: 0.5 * 10_f32.powf((size / 1.7).log10().round()),
            slant: 0.22 * right + 0.3 * Vec3::Y.cross(right),
            shade: vec![0.0; cell.0 * cell.1],
        }
    }

    /// The pixel of a point's shadow, and its strength, which fades with height.
    pub fn shadow_of(&self, point: Vec3) -> Vec3 {
        let height = point.y.max(0.0);
        let strength = 0.5 + 0.5 * smoothstep(0.2 * self.size, 0.0, height);
        self.camera.project(point.with_y(0.0) + self.slant * height).with_z(strength)
    }

    pub fn shade_triangle(&mut self, shadows: [Vec3; 3]) {
        let strengths = Vec3::from(shadows.map(|shadow| shadow.z));
        cover_triangle(shadows.map(Vec3::xy), self.cell, |index, shares| {
            self.shade[index] = self.shade[index].max(shares.dot(strengths));
        });
    }

    /// Darkens the floor round a point that is near it, without which a planted foot seems to hover.
    pub fn shade_contact(&mut self, point: Vec3) {
        let strength = smoothstep(0.035 * self.size, 0.0, point.y);
        if strength > 0.0 {
            let corner = |way: Vec3| self.camera.project(point.with_y(0.0) + way * 0.02 * self.size).with_z(strength);
            let [a, b, c, d] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(corner);
            self.shade_triangle([a, b, c]);
            self.shade_triangle([a, c, d]);
        }
    }

    pub fn shade_rod(&mut self, ends: [Vec3; 2], radius: f32) {
        let [from, to] = ends.map(|end| self.shadow_of(end));
        cover_rod([from.xy(), to.xy()], radius, self.cell, |index, share, _| {
            self.shade[index] = self.shade[index].max(from.z + (to.z - from.z) * share);
        });
    }

    /// Softens the shadow, once all of it is cast.
    pub fn blur(&mut self) {
        let (width, height) = self.cell;
        let mut sums = Vec::new();
        // Only the rows about the shadow need it.
        let is_shaded = |row: &usize| self.shade[row * width..][..width].iter().any(|&shade| shade > 0.0);
        let Some((top, bottom)) = (0..height).find(is_shaded).zip((0..height).rfind(is_shaded)) else { return };
        let rows = top.saturating_sub(2 * (height / 400 + 1))..height.min(bottom + 2 * (height / 400 + 1) + 1);
        let shade = &mut self.shade[rows.start * width..rows.end * width];
        let mut pass = |lines: usize, line_step: usize, count: usize, step: usize, radius: usize| {
            for line in 0..lines {
                sums.clear();
                sums.push(0.0);
                for at in 0..count {
                    sums.push(sums[at] + shade[line * line_step + at * step]);
                }
                for at in 0..if sums[count] > 0.0 { count } else { 0 } {
                    let sum = sums[(at + radius + 1).min(count)] - sums[at.saturating_sub(radius)];
                    shade[line * line_step + at * step] = sum / (2 * radius + 1) as f32;
                }
            }
        };
        for _ in 0..2 {
            pass(rows.len(), width, width, 1, height / 130 + 1);
            pass(width, 1, rows.len(), width, height / 400 + 1);
        }
    }

    /// Where the ray through a pixel meets the floor.
    fn hit(&self, pixel: Vec2) -> Option<Vec2> {
        let Perspective { eye, to_view, focal, centre, .. } = self.camera;
        let ray = to_view.transpose_mul_vec3(Vec3::new(pixel.x - centre.x, centre.y - pixel.y, -focal));
        (ray.y * eye.y < 0.0).then(|| (eye - ray * (eye.y / ray.y)).xz())
    }

    /// The light of each pixel in a row.
    pub fn row(&self, y: usize) -> impl Iterator<Item = Vec3> {
        // The camera does not roll, so a row of pixels is evenly spaced on the floor.
        let line = |y: f32| Some((self.hit(Vec2::new(0.5, y))?, self.hit(Vec2::new(1.5, y))?));
        let lines = line(y as f32 + 0.5).zip(line(y as f32 + 1.5));
        (0..self.cell.0).map(move |x| {
            let Some(((first, second), (below, next))) = lines else { return BACKDROP };
            let at = first + (second - first) * x as f32;
            let presence = smoothstep(2.1 * self.size, 0.5 * self.size, at.distance(self.camera.target.xz()));
            if presence <= 0.0 {
                return BACKDROP;
            }
            // The checks are averaged over the pixel's footprint, by the integral of a square wave.
            let footprint =
                ((second - first).abs() + (below + (next - below) * x as f32 - at).abs()) / self.square + 1e-3;
            let integral = |at: Vec2| ((at / 2.0).fract_gl() - 0.5).abs() * 2.0;
            let squares = at / self.square;
            let wave = (integral(squares + footprint / 2.0) - integral(squares - footprint / 2.0)) / footprint;
            let colour = BACKDROP.lerp(PALE.lerp(DARK, 0.5 - 0.5 * wave.x * wave.y), presence);
            colour * (1.0 - SHADOW * self.shade[y * self.cell.0 + x])
        })
    }
}
