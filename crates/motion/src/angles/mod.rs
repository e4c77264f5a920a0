//! Anatomical joint angles, by the International Society of Biomechanics's conventions (Wu et al. 2002 and 2005).
//!
//! Each segment has the ISB's axes when the body stands with its arms down: X forward, Y up and Z to the right. Left
//! limbs are mirrored, so that an angle means the same on both sides.

mod gait;

use std::f32::consts::FRAC_PI_2;

use glam::{EulerRot, Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Clip, Side, Take, Transform, humanoid, rotation};

pub use gait::Gait;

/// One angle over time.
#[derive(Debug, Clone, PartialEq)]
pub struct Angle {
    /// Such as `LeftKnee`.
    pub joint: String,
    /// The positive way, such as `flexion`.
    pub motion: &'static str,
    /// For each frame, in degrees.
    pub degrees: Vec<f32>,
    /// For each frame, whether a joint that it rests on was made up and not captured.
    pub invented: Vec<bool>,
}

impl Angle {
    /// Such as `LeftKnee.flexion`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.joint, self.motion)
    }

    /// Whether its extremes mean anything. A heading's do not, and nor do those of the plane of an arm that hangs.
    pub fn has_range(&self) -> bool {
        !(self.joint.ends_with("Shoulder") && self.motion != "elevation") && self.name() != "Pelvis.rotation"
    }

    /// Its least and its greatest measured value.
    pub fn range(&self) -> Option<(f32, f32)> {
        let measured = self.degrees.iter().zip(&self.invented).filter(|it| !it.1);
        measured.map(|it| (*it.0, *it.0)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

/// A body's joint angles.
#[derive(Debug, Clone, PartialEq)]
pub struct Angles {
    /// Seconds between frames.
    pub frame_time: f64,
    /// The pelvis's, the trunk's and the neck's, then the left limbs' and the right's.
    pub angles: Vec<Angle>,
    /// The pelvis in each frame, between the hip joints, in the ISB's axes.
    pub pelvis: Vec<Transform>,
    /// None unless it walks or runs for a step or more.
    pub gait: Option<Gait>,
}

/// How a joint's rotation is split.
#[derive(Clone, Copy)]
enum Split {
    /// About Z, X and Y in turn, with a sign on the first.
    Cardan(f32),
    Pelvis,
    Shoulder,
    Elbow,
    Wrist,
}

struct Articulation {
    name: &'static str,
    /// The segments that it joins, on the left side. With none, the first is the world.
    segments: (Option<Landmark>, Landmark),
    split: Split,
    motions: &'static [&'static str],
    /// The joints that fix the segments, and points of which a sensor must show one.
    rests_on: &'static [Landmark],
    shown_by: &'static [Landmark],
}

#[rustfmt::skip]
const ARTICULATIONS: [Articulation; 9] = {
    const fn joint(
        name: &'static str, segments: (Option<Landmark>, Landmark), split: Split, motions: &'static [&'static str],
        rests_on: &'static [Landmark], shown_by: &'static [Landmark],
    ) -> Articulation {
        Articulation { name, segments, split, motions, rests_on, shown_by }
    }
    const SPINAL: &[&str] = &["flexion", "bending", "rotation"];
    const LEG: &[&str] = &["flexion", "adduction", "rotation"];
    const PALM: &[Landmark] = &[LeftMiddleProximal, LeftIndexProximal, LeftMiddleTip, LeftIndexTip];
    [
        joint("Pelvis", (None, Hips), Split::Pelvis, &["rotation", "obliquity", "tilt"], &[LeftUpperLeg, RightUpperLeg], &[LeftUpperLeg]),
        joint("Trunk", (Some(Hips), UpperChest), Split::Cardan(-1.0), SPINAL, &[LeftUpperArm, RightUpperArm], &[LeftUpperArm]),
        joint("Neck", (Some(UpperChest), Head), Split::Cardan(-1.0), SPINAL, &[Head], &[Head, HeadTop, Nose, LeftEar]),
        joint("Hip", (Some(Hips), LeftUpperLeg), Split::Cardan(1.0), LEG, &[LeftUpperLeg, LeftLowerLeg], &[LeftLowerLeg]),
        joint("Knee", (Some(LeftUpperLeg), LeftLowerLeg), Split::Cardan(-1.0), LEG, &[LeftUpperLeg, LeftLowerLeg, LeftFoot], &[LeftFoot]),
        joint("Ankle", (Some(LeftLowerLeg), LeftFoot), Split::Cardan(1.0), &["dorsiflexion", "inversion", "rotation"], &[LeftLowerLeg, LeftFoot, LeftToes], &[LeftToes, LeftToeTip]),
        joint("Shoulder", (Some(UpperChest), LeftUpperArm), Split::Shoulder, &["plane", "elevation", "rotation"], &[LeftUpperArm, LeftLowerArm], &[LeftLowerArm]),
        joint("Elbow", (Some(LeftUpperArm), LeftLowerArm), Split::Elbow, &["flexion"], &[LeftUpperArm, LeftLowerArm, LeftHand], &[LeftHand]),
        joint("Wrist", (Some(LeftLowerArm), LeftHand), Split::Wrist, &["pronation", "flexion", "deviation"], &[LeftLowerArm, LeftHand], PALM),
    ]
};

/// From our axes to the ISB's.
fn in_isb_axes(vector: Vec3) -> Vec3 {
    Vec3::new(vector.z, vector.y, -vector.x)
}

/// The radians of a turn about Z, X and Y in that order, as the ISB splits a joint's.
pub fn cardan(turn: Quat) -> [f32; 3] {
    turn.to_euler(EulerRot::ZXY).into()
}

impl Split {
    /// In radians. `above` is the rotation of the joint before, which shares a forearm's twist with the wrist.
    fn of(self, turn: Quat, above: Quat) -> [f32; 3] {
        let ([z, x, y], (about_y, about_x, about_z)) = (cardan(turn), turn.to_euler(EulerRot::YXZ));
        match self {
            Self::Cardan(sign) => [sign * z, x, y],
            Self::Elbow => [z, 0.0, 0.0],
            // Baker's order, which does not depend on the way that the body faces.
            Self::Pelvis => [about_y, about_x, -about_z],
            // The ISB counts from a palm that faces forward.
            Self::Wrist => [cardan(above)[2] + about_y + FRAC_PI_2, about_x, -about_z],
            Self::Shoulder => {
                let arm = turn * Vec3::NEG_Y;
                let (plane, elevation) = (arm.x.atan2(arm.z), rotation::angle_between(arm, Vec3::NEG_Y));
                let raised = Quat::from_rotation_y(plane) * Quat::from_rotation_x(-elevation);
                [plane, elevation, rotation::twist_angle(raised.conjugate() * turn, Vec3::Y)]
            }
        }
    }
}

impl Angles {
    /// None unless `clip` is a humanoid's. What `source`, the points that it was made from, never shows is invented.
    pub fn of(clip: &Clip, source: Option<&Take>) -> Option<Self> {
        let (skeleton, map) = (clip.skeleton(), clip.skeleton().humanoid());
        map.missing().is_empty().then_some(())?;
        let standing = skeleton.world_pose(&humanoid::t_pose(skeleton));
        let frames: Vec<Vec<Transform>> = (0..clip.frame_count()).map(|frame| clip.world_pose(frame)).collect();
        let segment = |world: &[Transform], bone: Landmark| {
            let joint = std::iter::once(bone).chain(bone.ancestors()).find_map(|it| map.get(it)).unwrap_or(0);
            let side = bone.side().filter(|side| bone.ancestors().any(|above| above == side.of(LeftShoulder)));
            let raised = Quat::from_rotation_z(side.map_or(0.0, Side::sign) * FRAC_PI_2);
            let turn = world[joint].rotation * standing[joint].rotation.conjugate() * raised;
            Quat::from_vec4(in_isb_axes(turn.xyz()).extend(turn.w))
        };

        let (mut angles, mut above) = (Vec::new(), vec![Quat::IDENTITY; frames.len()]);
        let (middle, limbs) = ARTICULATIONS.split_at(3);
        let sided = Side::BOTH.into_iter().flat_map(|side| limbs.iter().map(move |joint| (Some(side), joint)));
        for (side, joint) in middle.iter().map(|joint| (None, joint)).chain(sided) {
            let own = |left: Landmark| side.map_or(left, |side| side.of(left));
            let turn = |world: &Vec<Transform>| {
                let base = joint.segments.0.map_or(Quat::IDENTITY, |bone| segment(world, own(bone)));
                let turn = base.conjugate() * segment(world, own(joint.segments.1));
                if side == Some(Side::Left) { Quat::from_xyzw(-turn.x, -turn.y, turn.z, turn.w) } else { turn }
            };
            let turns: Vec<Quat> = frames.iter().map(turn).collect();
            let parts: Vec<[f32; 3]> = turns.iter().zip(&above).map(|(a, b)| joint.split.of(*a, *b)).collect();
            let is_unseen =
                source.is_some_and(|take| !joint.shown_by.iter().any(|&it| take.landmarks().contains(&Some(own(it)))));
            let spans: Vec<_> =
                joint.rests_on.iter().filter_map(|&it| clip.invented().get(&map.get(own(it))?)).collect();
            let is_invented = |frame| is_unseen || spans.iter().any(|spans| spans.contains(frame));
            angles.extend(joint.motions.iter().enumerate().map(|(part, motion)| Angle {
                joint: side.map_or(joint.name.into(), |side| format!("{side:?}{}", joint.name)),
                motion,
                degrees: parts.iter().map(|parts| parts[part].to_degrees()).collect(),
                invented: (0..frames.len()).map(is_invented).collect(),
            }));
            above = turns;
        }
        let points: Vec<_> = frames.iter().map(|world| skeleton.points(world)).collect();
        let places = points.iter().map(|points| in_isb_axes(points.middle(LeftUpperLeg)));
        let pelvis = frames.iter().zip(places).map(|(world, at)| Transform::new(segment(world, Hips), at)).collect();
        Some(Self { frame_time: clip.frame_time(), angles, pelvis, gait: Gait::of(&points, clip.frame_time() as f32) })
    }
}
