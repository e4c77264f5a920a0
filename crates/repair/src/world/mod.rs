//! Puts a sensor's points in the world: in metres, level, on the floor and facing +Z.

use glam::{Mat3, Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::stats::{median_of, median_point, quantile, smoothstep};
use posewright_core::{Axis, Frame, Note, Points, Posture, Segment, Transform, rotation};

use crate::body::{ADULT_LEG, TOE_HEIGHT};

/// The units that sensors use, in metres.
const UNITS: [(f32, &str); 3] = [(1.0, "metres"), (0.01, "centimetres"), (0.001, "millimetres")];
/// A stream's placement settles over this many seconds of a visible body, and then freezes.
const SETTLING_SECONDS: f32 = 3.0;

/// The way from a sensor's space to the world: a scale to metres, then a rigid transform.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placement {
    pub scale: f32,
    pub transform: Transform,
}

impl Placement {
    pub const IDENTITY: Self = Self { scale: 1.0, transform: Transform::IDENTITY };

    /// From a sample of a take's frames, in order.
    pub fn of(frames: &[Points], up: Option<Axis>) -> Self {
        let scale = unit(frames);
        let level = flatten_floor(frames, scale, level(frames, up));
        let levelled = |points: &Points| points.map(|point| level * point * scale);
        let opening = || frames.iter().filter(|points| Posture::of(points).torso().is_some()).take(15).map(levelled);
        let facing: Vec3 =
            opening().filter_map(|p| Posture::of(&p).heading()).map(|h| Vec3::new(h.sin(), 0.0, h.cos())).sum();
        let turn = Quat::from_rotation_y(-facing.x.atan2(facing.z));
        let start = median_point(opening().map(|points| points.middle(LeftUpperLeg))).unwrap_or_default();
        let mut soles: Vec<f32> = frames.iter().filter_map(|points| Some(sole(&levelled(points))?.y)).collect();
        let floor = quantile(&mut soles, 0.3).unwrap_or(start.y - ADULT_LEG - 0.08);
        Self { scale, transform: Transform::new(turn * level, -(turn * start.with_y(floor))) }
    }

    pub fn apply(&self, frame: &Frame) -> Frame {
        let mut placed = *frame;
        placed.points = frame.points.map(|point| self.transform.apply(point * self.scale));
        placed
    }

    /// What was guessed about the sensor's space.
    pub fn notes(&self, keep_space: bool) -> Vec<Note> {
        let mut notes = Vec::new();
        if let Some((_, name)) = UNITS[1..].iter().find(|unit| unit.0 == self.scale) {
            notes.push(Note::guess(format!("the body's size says that the points are in {name}"), "--unit"));
        }
        let up = self.transform.rotation.conjugate() * Vec3::Y;
        let (axis, tilt) = (Axis::nearest(up), rotation::angle_between(up, Axis::nearest(up).vector()).to_degrees());
        if !keep_space {
            let text =
                format!("{axis} is up, and the sensor was tilted by {tilt:.0} degrees; levelled and put on the floor");
            notes.push(Note::guess(text, "--up or --keep-space"));
        }
        notes
    }
}

fn unit(frames: &[Points]) -> f32 {
    let trunk = median_of(frames.iter().map(|points| Segment::Trunk.vector(points).length())).unwrap_or(0.45);
    let misfit = |unit: &(f32, &str)| (trunk * unit.0 / 0.4).ln().abs();
    UNITS.into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(UNITS[0]).0
}

/// The rotation that stands the body upright, judged by the frames in which it is stretched out.
fn level(frames: &[Points], axis: Option<Axis>) -> Quat {
    let line = |points: &Points| {
        let (trunk, ankles) = (Segment::Trunk.vector(points), points.middle(LeftFoot));
        let body = points.middle(LeftUpperArm) - ankles;
        let unfolded =
            trunk.length() + Segment::LeftThigh.vector(points).length() + Segment::LeftShin.vector(points).length();
        let standing = body.normalize() * (0.01 + smoothstep(0.85, 0.98, body.length() / unfolded));
        [standing, trunk.normalize() * 0.001].into_iter().find(|line| line.is_finite())
    };
    let mut up = axis.map_or_else(|| frames.iter().filter_map(line).sum::<Vec3>().normalize_or(Vec3::Y), Axis::vector);
    for reach in [0.8, 0.3, 0.15] {
        let near = |line: Vec3| line / (1.0 + (rotation::angle_between(line, up) / reach).powi(4));
        up = frames.iter().filter_map(line).map(near).sum::<Vec3>().normalize_or(up);
    }
    let coarse = axis.unwrap_or(Axis::nearest(up)).to_y_up();
    rotation::between(coarse * up, Vec3::Y) * coarse
}

/// Corrects `level` by the slope of the ground that the feet have covered. Feet that stay in one place change nothing.
fn flatten_floor(frames: &[Points], scale: f32, level: Quat) -> Quat {
    let soles: Vec<Vec3> =
        frames.iter().filter_map(|points| sole(&points.map(|point| level * point * scale))).collect();
    let Some(centre) = median_point(soles.iter().copied()) else { return level };
    let mut plane = Vec3::ZERO;
    for reach in [0.3, 0.1, 0.04, 0.02] {
        // The body's own verticality counts as much as a floor this wide, in metres.
        let stiffness = 0.25_f32.powi(2) * soles.len() as f32 * 0.3;
        let (mut normal, mut right) = (Mat3::from_diagonal(Vec3::new(stiffness, 1e-3, stiffness)), Vec3::ZERO);
        for sole in &soles {
            let (row, height) = ((*sole - centre).with_y(1.0), sole.y - centre.y);
            let weight = 1.0 / (1.0 + ((height - plane.dot(row)) / reach).powi(2));
            normal += Mat3::from_cols(row * row.x, row * row.y, row * row.z) * weight;
            right += row * height * weight;
        }
        plane = normal.inverse() * right;
    }
    rotation::between(Vec3::new(-plane.x, 1.0, -plane.z), Vec3::Y) * level
}

/// The lowest point of the feet's soles, in a level space.
pub(crate) fn sole(points: &Points) -> Option<Vec3> {
    let size = Some(Segment::Trunk.vector(points).length() / 0.48).filter(|size| size.is_finite()).unwrap_or(1.0);
    let heights = [(LeftToes, TOE_HEIGHT), (RightToes, TOE_HEIGHT), (LeftFoot, 0.06), (RightFoot, 0.06)];
    let soles = heights.into_iter().filter_map(|(joint, height)| Some(points.get(joint)? - Vec3::Y * height * size));
    soles.min_by(|a, b| a.y.total_cmp(&b.y))
}

/// The placement of a stream, from its frames so far.
#[derive(Debug, Clone)]
pub(crate) struct LivePlacement {
    samples: Vec<Points>,
    wanted: usize,
    up: Option<Axis>,
    pub current: Placement,
}

impl LivePlacement {
    pub fn new(frame_time: f32, up: Option<Axis>) -> Self {
        let wanted = ((SETTLING_SECONDS / frame_time) as usize).clamp(1, 360);
        Self { samples: Vec::with_capacity(wanted), wanted, up, current: Placement::IDENTITY }
    }

    pub fn step(&mut self, frame: &Frame) -> Frame {
        if self.samples.len() < self.wanted && Posture::of(&frame.points).torso().is_some() {
            self.samples.push(frame.points);
            let latest = Placement::of(&self.samples, self.up);
            let share = (3.0 / self.samples.len() as f32).min(1.0).powi(2).max(0.1);
            let transform = self.current.transform.lerp(latest.transform, share);
            self.current = Placement { scale: latest.scale, transform };
        }
        self.current.apply(frame)
    }
}
