//! What a preview draws, and its pose at a time.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use posewright_core::clock::Between;
use posewright_core::humanoid::rest_heading;
use posewright_core::{Clip, JointState, Landmark, Mesh, Report, Take, Transform, Viewpoint};

use super::footage::{Backdrop, Footage};
use crate::RenderError;

/// One labelled body in a preview. Its time starts at zero, and it holds its last pose once it has ended.
#[derive(Debug, Clone)]
pub struct Figure {
    pub(super) label: String,
    pub(super) meshes: Vec<Mesh>,
    /// The weight of each morph in each frame.
    morphs: BTreeMap<String, Vec<f32>>,
    pub(super) report: Option<Report>,
    pub(super) backdrop: Option<Backdrop>,
    motion: FigureMotion,
    /// Brings the front of a character that was modelled facing another way, as a VRM 0 is, to +Z.
    turn: Transform,
    /// For each point, the landmark that it is.
    landmarks: Vec<Option<Landmark>>,
}

#[derive(Debug, Clone)]
enum FigureMotion {
    Clip(Box<Clip>),
    Take(Take),
}

/// A joint or a loose point, in the world.
pub(super) struct Dot {
    pub at: Vec3,
    pub state: Option<JointState>,
    /// Fingers, the face and bone ends are drawn smaller.
    pub is_minor: bool,
}

impl Figure {
    fn new(label: String, motion: FigureMotion, landmarks: Vec<Option<Landmark>>) -> Self {
        let (meshes, morphs, turn) = (Vec::new(), BTreeMap::new(), Transform::IDENTITY);
        Self { label, meshes, morphs, report: None, backdrop: None, motion, turn, landmarks }
    }

    /// A clip in a skin that is bound to its skeleton's rest pose.
    pub fn skinned(label: impl Into<String>, clip: &Clip, meshes: Vec<Mesh>) -> Self {
        let mut landmarks = vec![None; clip.skeleton().joint_count()];
        for (landmark, joint) in clip.skeleton().humanoid().iter() {
            landmarks[joint] = Some(landmark);
        }
        let mut figure =
            Self { meshes, ..Self::new(label.into(), FigureMotion::Clip(Box::new(clip.clone())), landmarks) };
        if let Some(character) = clip.character() {
            figure.turn.rotation = rest_heading(clip.skeleton()).conjugate();
            figure.morphs = character.morph_weights(clip.weights());
        }
        figure
    }

    /// A clip's bare bones.
    pub fn skeleton(label: impl Into<String>, clip: &Clip) -> Self {
        Self::skinned(label, clip, Vec::new())
    }

    /// A take's points. Landmarks are joined into a stick body, other points are dots, and missing ones are left out.
    pub fn sticks(label: impl Into<String>, take: &Take) -> Self {
        Self::new(label.into(), FigureMotion::Take(take.clone()), take.landmarks().to_vec())
    }

    /// Colours the joints: blue trusted, red replaced, yellow undetected. A point that a take is missing is drawn
    /// where repair put it, so the take must be in the report's space.
    #[must_use]
    pub fn with_report(mut self, report: &Report) -> Self {
        self.report = Some(report.clone());
        self
    }

    /// Draws a clip over the video that it came from, as seen from its `viewpoints`, which are one a frame.
    #[must_use]
    pub fn over(mut self, footage: Arc<dyn Footage>, viewpoints: &[Viewpoint]) -> Self {
        if let (FigureMotion::Clip(clip), [_, ..]) = (&self.motion, viewpoints) {
            self.backdrop = Some(Backdrop { footage, viewpoints: viewpoints.into(), frame_time: clip.frame_time() });
        }
        self
    }

    pub(super) fn duration(&self) -> f64 {
        match &self.motion {
            FigureMotion::Clip(clip) => clip.duration(),
            FigureMotion::Take(take) => take.duration(),
        }
    }

    pub(super) fn check(&self) -> Result<(), RenderError> {
        let is_whole = |mesh: &Mesh| {
            let count = mesh.positions.len();
            [mesh.normals.len(), mesh.uvs.len(), mesh.joints.len(), mesh.weights.len()] == [count; 4]
                && mesh.triangles.as_flattened().iter().all(|&vertex| (vertex as usize) < count)
                && mesh.joints.as_flattened().iter().all(|&joint| usize::from(joint) < self.landmarks.len())
                && mesh.material.texture.as_ref().is_none_or(|image| {
                    !image.pixels.is_empty()
                        && image.pixels.len() as u64 == u64::from(image.width) * u64::from(image.height)
                })
        };
        if self.meshes.iter().all(is_whole) { Ok(()) } else { Err(RenderError::Mesh(self.label.clone())) }
    }

    fn world(&self, clip: &Clip, time: f64) -> Vec<Transform> {
        let mut local = clip.skeleton().rest_local();
        clip.sample(time, &mut local);
        let mut world = local.clone();
        clip.skeleton().to_world(&local, &mut world);
        world.iter_mut().for_each(|joint| *joint = self.turn * *joint);
        world
    }

    /// For each joint, what takes a vertex from the rest pose to the pose at `time`.
    pub(super) fn skinning(&self, time: f64) -> Vec<Transform> {
        let FigureMotion::Clip(clip) = &self.motion else { return Vec::new() };
        let rest = clip.skeleton().rest_world();
        self.world(clip, time).into_iter().zip(rest).map(|(posed, rest)| posed * rest.inverse()).collect()
    }

    /// The vertices of one of its meshes at rest, with the face of `time`.
    pub(super) fn morphed<'a>(&self, mesh: &'a Mesh, time: f64) -> Cow<'a, [Vec3]> {
        let mut positions = Cow::from(&mesh.positions);
        let FigureMotion::Clip(clip) = &self.motion else { return positions };
        let at = clip.frames_around(time);
        for (morph, weights) in mesh.morphs.iter().filter_map(|morph| Some((morph, self.morphs.get(&morph.name)?))) {
            let weight = weights[at.before] + (weights[at.after] - weights[at.before]) * at.share;
            let positions = positions.to_mut();
            for &(vertex, offset) in &morph.offsets {
                positions.get_mut(vertex as usize).into_iter().for_each(|position| *position += offset * weight);
            }
        }
        positions
    }

    /// Its points at `time`; NaN where missing.
    pub(super) fn dots(&self, time: f64) -> Vec<Dot> {
        let (positions, time): (Vec<Vec3>, f64) = match &self.motion {
            FigureMotion::Clip(clip) => (self.world(clip, time).iter().map(|joint| joint.translation).collect(), time),
            FigureMotion::Take(take) => {
                // A sensor's jumps are shown as they were, not smoothed by blending frames.
                let (times, time) = (take.times(), take.times()[0] + time);
                let frame = Between::at_time(times, time).nearest();
                (take.positions(frame).to_vec(), times[frame] - times[0])
            }
        };
        let dot = |(point, (at, &landmark)): (usize, (Vec3, &Option<Landmark>))| {
            let judged = landmark.and_then(|landmark| self.judged(landmark, time));
            let is_minor = match (landmark, &self.motion) {
                (Some(landmark), _) => landmark > Landmark::UpperChest,
                (None, FigureMotion::Clip(clip)) => {
                    clip.skeleton().joints()[point].is_end || clip.skeleton().humanoid().get(Landmark::Hips).is_some()
                }
                (None, FigureMotion::Take(_)) => false,
            };
            match judged {
                Some((state, after)) if !at.is_finite() => Dot { at: after, state: Some(state), is_minor },
                _ => Dot { at, state: judged.map(|(state, _)| state), is_minor },
            }
        };
        positions.into_iter().zip(&self.landmarks).enumerate().map(dot).collect()
    }

    fn judged(&self, landmark: Landmark, time: f64) -> Option<(JointState, Vec3)> {
        let report = self.report.as_ref()?;
        let frame = ((time / report.frame_time).round() as usize).min(report.frame_count().checked_sub(1)?);
        let sample = frame * report.joints.len() + report.joints.iter().position(|&joint| joint == landmark)?;
        Some((report.verdicts[sample].state, report.after.get(sample).copied().unwrap_or(Vec3::NAN)))
    }

    /// The pairs of points, parent first, that a stick joins.
    pub(super) fn bones(&self) -> Vec<(usize, usize)> {
        let parent = |point: usize| match &self.motion {
            FigureMotion::Clip(clip) => clip.skeleton().joints()[point].parent,
            FigureMotion::Take(_) => {
                let find = |landmark| self.landmarks.iter().position(|&named| named == Some(landmark));
                let landmark = self.landmarks[point]?;
                // With no spine, as from a camera's tracker, the shoulders and hips close the torso themselves.
                let ancestor = landmark.ancestors().find_map(find);
                ancestor.or_else(|| match landmark {
                    Landmark::LeftUpperArm => find(Landmark::LeftUpperLeg),
                    Landmark::RightUpperArm => find(Landmark::RightUpperLeg),
                    Landmark::LeftUpperLeg => find(Landmark::RightUpperLeg),
                    _ => None,
                })
            }
        };
        (0..self.landmarks.len()).filter_map(|point| Some((parent(point)?, point))).collect()
    }
}

/// Linear-blend skinning of one vertex, which is `at_rest` there: its position and its normal.
pub(super) fn skin(mesh: &Mesh, vertex: usize, at_rest: Vec3, skinning: &[Transform]) -> (Vec3, Vec3) {
    let shares = mesh.joints[vertex].iter().zip(mesh.weights[vertex]).filter(|&(_, weight)| weight > 0.0);
    shares.fold((Vec3::ZERO, Vec3::ZERO), |(position, normal), (&joint, weight)| {
        let moved = skinning[usize::from(joint)];
        (position + moved.apply(at_rest) * weight, normal + moved.rotation * mesh.normals[vertex] * weight)
    })
}
