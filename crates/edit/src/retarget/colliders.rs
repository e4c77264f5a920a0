//! The room that the target's trunk and head take up, measured from its skin.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::stats::{self, smoothstep};
use posewright_core::{Side, Transform};
use posewright_motion::collision::Ellipsoid;

use super::body::MeasuredRig;
use super::control_rig::ControlRig;
use super::skin::Skin;

/// The trunk is cut into this many slices, from the hip joints up.
const SLICES: usize = 4;
/// They end at this share of the way to the shoulders. Above it the arms grow out of the trunk.
const ARMPIT: f32 = 0.8;
/// The share of the skin on each side that is left outside: straps, spikes and capes.
const OUTLIERS: f32 = 0.03;
/// Fewer points than this do not show a shape.
const FEWEST_POINTS: usize = 8;
/// Between these distances from its middle, in its own heights, a slice stops pushing.
const SLICE_FADE: (f32, f32) = (0.5, 1.5);
/// How strongly an arm deep in the head is sent to its own side. The nearest way out flips as it passes the middle.
const SIDEWAYS: f32 = 3.0;
/// Within this share of the radius no way out is better than another, so the push dies away.
const CORE: f32 = 0.3;

/// An elliptical slice of the trunk, or the ellipsoid of the head.
#[derive(Debug, Clone, Copy)]
struct Collider {
    node: usize,
    /// From the node, in the T-pose.
    centre: Vec3,
    radii: Vec3,
    is_slice: bool,
    /// From the collider's own space to the world, in the latest pose.
    place: Transform,
}

#[derive(Debug, Clone)]
pub(super) struct Colliders(Vec<Collider>);

impl Colliders {
    pub fn new(body: &MeasuredRig, skin: &Skin, control: &ControlRig) -> Self {
        let collider = |joint: usize, (centre, radii): (Vec3, Vec3), is_slice: bool| {
            let (node, centre) = (control.node_of(joint)?, centre - body.at(joint));
            Some(Collider { node, centre, radii, is_slice, place: Transform::IDENTITY })
        };
        let [spine, _] = body.spine_and_neck();
        let slice = |number: usize| {
            let (bottom, top) = (body.middle(LeftUpperLeg)?.y, body.middle(LeftUpperArm)?.y);
            let height = Some((top - bottom) * ARMPIT / SLICES as f32).filter(|&height| height > 0.0)?;
            let level = bottom + height * (number as f32 + 0.5);
            let trunk = skin.of(&[Hips, Spine, Chest, UpperChest, LeftUpperLeg, RightUpperLeg]);
            let (centre, radii) = extent(trunk.filter(|point| (point.y - level).abs() <= height * 0.75).collect())?;
            let joint = spine.iter().rfind(|&&joint| body.at(joint).y <= level).or(spine.first())?;
            collider(*joint, (centre.with_y(level), radii.with_y(height)), true)
        };
        let head = || collider(body.joint(Head)?, extent(skin.of(&[Head]).collect())?, false);
        Self((0..SLICES).filter_map(slice).chain(head()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Moves the colliders to where the control rig's trunk now is.
    pub fn follow(&mut self, control: &ControlRig) {
        for collider in &mut self.0 {
            collider.place = control.world(collider.node) * Transform::from_translation(collider.centre);
        }
    }

    /// `point`, moved outward until it is `margin` clear of the body. It leaves the head towards its own `side`.
    pub fn outside(&self, point: Vec3, margin: f32, side: Option<Side>) -> Vec3 {
        self.0.iter().fold(point, |point, collider| {
            let mut solid = Ellipsoid { place: collider.place, radii: collider.radii + margin };
            let (mut strength, mut aside) = (1.0, side.map_or(0.0, Side::sign));
            if collider.is_slice {
                // A slice is tested at the point's own height, and pushes less the further that is from its middle.
                let height = solid.locate(point).y * solid.radii.y;
                solid.place.translation = solid.place.apply(Vec3::Y * height);
                (strength, aside) = (smoothstep(SLICE_FADE.1, SLICE_FADE.0, height.abs() / collider.radii.y), 0.0);
            }
            let way = |inside: Vec3| (inside + Vec3::X * aside * SIDEWAYS * (1.0 - inside.length())) / CORE;
            point + solid.way_out(point, way).unwrap_or_default() * strength
        })
    }
}

/// The centre and the half sizes of the box around most of `points`.
fn extent(points: Vec<Vec3>) -> Option<(Vec3, Vec3)> {
    let corner = |share: f32| {
        let along =
            |axis: usize| stats::quantile(&mut points.iter().map(|point| point[axis]).collect::<Vec<_>>(), share);
        Some(Vec3::new(along(0)?, along(1)?, along(2)?))
    };
    let (low, high) = (corner(OUTLIERS)?, corner(1.0 - OUTLIERS)?);
    let radii = ((high - low) / 2.0).max(Vec3::splat(1e-6));
    (points.len() >= FEWEST_POINTS).then_some((low.midpoint(high), radii))
}
