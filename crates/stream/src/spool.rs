//! The file that a recording is appended to: JSON lines, each of which stands if those after it are lost.
//!
//! A line that states a `skeleton` is followed by lines with a `pose` and perhaps a `face`, and one that states a `measure` by `points`.
//! Any line may state the `size` of the picture that those are in.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use posewright::{Clip, Error, Frame, Landmark, Motion, Skeleton, Take, Transform};
use posewright_core::clock::{self, Between};
use posewright_core::{Camera, Joint, Measure, Property, limits};
use serde_json::{Value, json};

use crate::text::{self, VERSION};

/// The longest line, in bytes: a skeleton of tens of thousands of joints.
const LINE_BYTES: u64 = 16 << 20;
/// A joint that is nearer than this to its rest offset, in metres, has not moved.
const AT_REST: f32 = 1e-6;

pub(crate) fn skeleton_line(skeleton: &Skeleton, fps: Option<f64>) -> String {
    let joint = |(index, joint): (usize, &Joint)| {
        let (rotation, offset) = (joint.rest.rotation.to_array(), joint.rest.translation.to_array());
        let bones = skeleton.humanoid().iter().filter(|&(_, mapped)| mapped == index);
        let bones: Vec<&str> = bones.map(|(landmark, _)| landmark.name()).collect();
        json!({
            "name": joint.name, "parent": joint.parent, "rotation": rotation, "offset": offset,
            "end": joint.is_end, "bones": bones,
        })
    };
    let joints: Vec<Value> = skeleton.joints().iter().enumerate().map(joint).collect();
    json!({ "version": VERSION, "fps": fps, "skeleton": joints }).to_string()
}

pub(crate) fn measure_line(measure: Measure, size: Option<[u32; 2]>) -> String {
    json!({ "version": VERSION, "measure": measure.name(), "size": size }).to_string()
}

/// Each joint is its rotation, and then its translation if it has left its `rest` offset.
pub(crate) fn write_pose(
    line: &mut String,
    time: f64,
    local: &[Transform],
    rest: &[Transform],
    is_rigid: bool,
    face: &[(String, f32)],
) {
    text::open_line(line, time);
    line.push_str(",\"pose\":[");
    for (joint, (local, rest)) in local.iter().zip(rest).enumerate() {
        let has_moved = joint == 0 || !(is_rigid || local.translation.abs_diff_eq(rest.translation, AT_REST));
        let translation = local.translation.to_array().into_iter().filter(|_| has_moved);
        text::separate(line);
        text::numbers(line, local.rotation.to_array().into_iter().chain(translation));
    }
    line.push(']');
    text::face(line, face);
    line.push('}');
}

pub(crate) fn write_points(line: &mut String, time: f64, frame: &Frame, face: &[(String, f32)]) {
    text::open_line(line, time);
    line.push_str(",\"points\":{");
    for &landmark in Landmark::ALL.iter().filter(|&&landmark| frame.points[landmark].is_finite()) {
        text::key(line, landmark.name());
        text::numbers(line, frame.points[landmark].extend(frame.confidence(landmark)).to_array());
    }
    line.push('}');
    text::face(line, face);
    line.push('}');
}

pub(crate) fn has_same_joints(a: &Skeleton, b: &Skeleton) -> bool {
    a.joints().iter().map(|joint| &joint.name).eq(b.joints().iter().map(|joint| &joint.name))
}

/// Reads a recording's spool, finished or not. Damaged lines, such as one that a kill cut short, are left out.
pub fn read_spool(path: impl AsRef<Path>) -> Result<Motion, Error> {
    let path = path.as_ref();
    let unreadable = |error| Error::unreadable(path, error);
    let (mut file, mut bytes) = (BufReader::new(File::open(path).map_err(unreadable)?), Vec::new());
    let mut contents = Contents::default();
    while file.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
        if let Ok(line) = serde_json::from_slice::<Value>(&bytes) {
            text::check_version(&line).map_err(|cause| Error::input(cause).in_file(path))?;
            contents.take(&line);
        }
        bytes.clear();
    }
    contents.into_motion().map_err(|error| error.in_file(path))
}

/// A pose whose translations are NaN where they are the skeleton's.
struct Pose {
    time: f64,
    /// The index of its skeleton.
    skeleton: usize,
    local: Vec<Transform>,
    /// By the places of their names.
    face: Vec<f32>,
}

#[derive(Default)]
struct Contents {
    skeletons: Vec<Skeleton>,
    fps: Option<f64>,
    poses: Vec<Pose>,
    expressions: Vec<String>,
    measure: Measure,
    camera: Camera,
    times: Vec<f64>,
    frames: Vec<Frame>,
    faces: Vec<Vec<f32>>,
}

impl Contents {
    fn take(&mut self, line: &Value) -> Option<()> {
        let side = |axis: usize| line["size"][axis].as_u64()?.try_into().ok();
        self.camera.size = side(0).zip(side(1)).map(Into::into).or(self.camera.size);
        if let Some(joints) = line["skeleton"].as_array() {
            self.skeletons.push(skeleton(joints)?);
            self.fps = line["fps"].as_f64();
        } else if let Some(name) = line["measure"].as_str() {
            self.measure = Measure::ALL.iter().copied().find(|known| known.name() == name).unwrap_or_default();
        } else if let Some(joints) = line["pose"].as_array() {
            let time = line["time"].as_f64().filter(|&time| self.poses.last().is_none_or(|last| time > last.time))?;
            let joint = |entry: &Value| {
                let entry = entry.as_array()?;
                let rotation = text::unit_rotation(text::floats(entry)?)?;
                Some(Transform::new(rotation, text::vector(&entry[4..]).unwrap_or(posewright::Vec3::NAN)))
            };
            let local: Vec<Transform> = joints.iter().map(joint).collect::<Option<_>>()?;
            if local.len() == self.skeletons.last()?.joint_count() {
                let face = self.face(line, 0.0);
                self.poses.push(Pose { time, skeleton: self.skeletons.len() - 1, local, face });
            }
        } else {
            let time = line["time"].as_f64().filter(|time| self.times.last().is_none_or(|last| time > last))?;
            let mut frame = Frame::default();
            for (name, point) in line["points"].as_object()? {
                let [x, y, z, confidence] = text::floats(point.as_array()?)?;
                frame.set(Landmark::from_name(name)?, [x, y, z].into(), confidence);
            }
            self.times.push(time);
            self.frames.push(frame);
            let face = self.face(line, f32::NAN);
            self.faces.push(face);
        }
        Some(())
    }

    /// The weights of a line's face, by the places of their names.
    fn face(&mut self, line: &Value, missing: f32) -> Vec<f32> {
        let new = line["face"].as_object().into_iter().flatten().map(|entry| entry.0);
        let new: Vec<String> = new.filter(|name| !self.expressions.contains(name)).cloned().collect();
        self.expressions.extend(new.into_iter().take(limits::EXPRESSIONS - self.expressions.len()));
        let weight = |name: &String| Some(line["face"][name].as_f64()? as f32).filter(|weight| weight.is_finite());
        self.expressions.iter().map(|name| weight(name).unwrap_or(missing)).collect()
    }

    fn into_motion(self) -> Result<Motion, Error> {
        match (self.poses.last(), self.frames.is_empty()) {
            (Some(last), _) => self.clip(&self.skeletons[last.skeleton]).map(Motion::Clip),
            (None, false) => self.points().map(Motion::Take),
            (None, true) => Err(Error::input("this holds no recorded frame; give the .spool file of a recording")),
        }
    }

    fn points(&self) -> Result<Take, Error> {
        let even = Take::from_frames(&self.frames, 1.0)?;
        let frames = 0..even.frame_count();
        let positions = frames.clone().flat_map(|frame| even.positions(frame)).copied().collect();
        let confidence: Vec<f32> = frames.filter_map(|frame| even.confidence(frame)).flatten().copied().collect();
        let times = self.times.iter().map(|time| time - self.times[0]).collect();
        let take =
            Take::new(even.names().to_vec(), times, positions)?.with_measure(self.measure).with_camera(self.camera);
        let weights = |at: usize| self.faces.iter().map(|face| face.get(at).copied().unwrap_or(f32::NAN)).collect();
        let take = take.with_face(self.expressions.iter().cloned().zip((0..).map(weights)).collect())?;
        Ok(if confidence.is_empty() { take } else { take.with_confidence(confidence)? })
    }

    /// The poses at even times on the last `skeleton`. Those of an earlier one are carried over by their joints' names.
    fn clip(&self, skeleton: &Skeleton) -> Result<Clip, Error> {
        let find = |earlier: &Skeleton| match has_same_joints(earlier, skeleton) {
            true => (0..skeleton.joint_count()).map(Some).collect(),
            false => skeleton.joints().iter().map(|joint| earlier.find(&joint.name)).collect(),
        };
        let sources: Vec<Vec<Option<usize>>> = self.skeletons.iter().map(find).collect();
        let joint_of = |pose: &Pose, joint: usize| {
            let rest = skeleton.joints()[joint].rest;
            let local = sources[pose.skeleton][joint].map_or(rest, |source| pose.local[source]);
            if local.translation.is_finite() { local } else { Transform::new(local.rotation, rest.translation) }
        };
        let times: Vec<f64> = self.poses.iter().map(|pose| pose.time - self.poses[0].time).collect();
        let own_frame_time = clock::usual_frame_time(&times);
        let (frame_time, bridge) = (self.fps.map_or(own_frame_time, f64::recip), clock::longest_bridge(own_frame_time));
        let (mut poses, mut face) = (Vec::new(), vec![Vec::new(); self.expressions.len()]);
        for frame in 0..clock::frame_count(times[times.len() - 1], frame_time, skeleton.joint_count())? {
            let Between { before, after, share } = Between::at_time(&times, frame as f64 * frame_time);
            // A pose is held through a pause, and gives way to the next only at its end.
            let bridges = ((times[after] - times[before]) / bridge).max(1.0) as f32;
            let share = (1.0 - (1.0 - share) * bridges).max(0.0);
            let between = |joint| {
                let local = joint_of(&self.poses[before], joint).lerp(joint_of(&self.poses[after], joint), share);
                Transform::new(local.rotation.normalize(), local.translation)
            };
            poses.extend((0..skeleton.joint_count()).map(between));
            // The nearest frame's, as a mix of two would flatten a blink.
            let nearest = &self.poses[if share < 0.5 { before } else { after }].face;
            face.iter_mut().enumerate().for_each(|(at, weights)| weights.push(nearest.get(at).copied().unwrap_or(0.0)));
        }
        let curves =
            self.expressions.iter().zip(face).map(|(name, weights)| (Property::Weight(name.clone()), weights.into()));
        Ok(Clip::new(skeleton.clone(), frame_time, poses)?.with_curves(curves.collect())?)
    }
}

fn skeleton(entries: &[Value]) -> Option<Skeleton> {
    let joint = |entry: &Value| {
        let rotation = text::unit_rotation(text::floats(entry["rotation"].as_array()?)?)?;
        let rest = Transform::new(rotation, text::vector(entry["offset"].as_array()?)?);
        let mut joint = Joint::new(entry["name"].as_str()?, entry["parent"].as_u64().map(|at| at as usize), rest);
        joint.is_end = entry["end"] == true;
        Some(joint)
    };
    let bones = entries.iter().enumerate().flat_map(|(joint, entry)| {
        let names = entry["bones"].as_array().into_iter().flatten();
        names.filter_map(move |name| Some((Landmark::from_name(name.as_str()?)?, joint)))
    });
    Some(Skeleton::new(entries.iter().map(joint).collect::<Option<_>>()?).ok()?.with_humanoid(&bones.collect()))
}
