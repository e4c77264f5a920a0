//! Gives metres to landmarks that are shares of an image, by asking that bones be human and keep their lengths.

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::stats::{mean, median, median_of};
use posewright_core::{Frame, Note, Points, Setting, Side};
use posewright_motion::smooth::{blur_weighted, decay};

use super::support::{centre, shows_body};

/// The usual shapes of an image, each with what it must explain to be preferred, in the units of [`misfit`].
const ASPECTS: [(u8, u8, f32); 5] = [(16, 9, 0.0), (4, 3, 0.002), (9, 16, 0.004), (3, 4, 0.01), (1, 1, 0.01)];
/// What MediaPipe's depths must be multiplied by, to be shares of the width. Four recordings gave 0.2 to 0.4.
const USUAL_DEPTH: f32 = 0.3;
/// The misfit that it takes to move that factor e times.
const DEPTH_PRIOR: f32 = 0.02;
/// A webcam's or a phone's focal length, over the image's longer side: a view of 64 degrees.
const FOCAL_LENGTH: f32 = 0.8;
/// The seconds over which the body's apparent size is averaged.
const ZOOM_TIME: f32 = 0.28;
/// The apparent size varies by this share with the pose alone, which is not taken as a move towards the camera.
const DISTANCE_PLAY: f32 = 0.05;
/// This many frames settle a lens.
const MOST_SAMPLES: usize = 200;
/// An adult's lengths between MediaPipe's points, in metres. The last four are the torso's, which it guesses well.
const BONES: [(Landmark, Landmark, f32); 12] = [
    (LeftUpperArm, LeftLowerArm, 0.27),
    (RightUpperArm, RightLowerArm, 0.27),
    (LeftLowerArm, LeftHand, 0.245),
    (RightLowerArm, RightHand, 0.245),
    (LeftUpperLeg, LeftLowerLeg, 0.41),
    (RightUpperLeg, RightLowerLeg, 0.41),
    (LeftLowerLeg, LeftFoot, 0.39),
    (RightLowerLeg, RightFoot, 0.39),
    (LeftUpperArm, LeftUpperLeg, 0.51),
    (RightUpperArm, RightUpperLeg, 0.51),
    (LeftUpperArm, RightUpperArm, 0.34),
    (LeftUpperLeg, RightUpperLeg, 0.2),
];
type PerBone<T> = [T; BONES.len()];

/// What takes an image's numbers to one unit on every axis: the image's height.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Lens {
    pub stretch: Vec3,
    /// The image's shape, if it was guessed.
    guessed: Option<(u8, u8)>,
}

impl Lens {
    pub fn fit(samples: &[&Frame], aspect: Option<f32>) -> Self {
        let step = samples.len().div_ceil(MOST_SAMPLES).max(1);
        let frames: Vec<PerBone<Vec3>> = samples.iter().step_by(step).map(|frame| bones(frame)).collect();
        let shapes = match aspect {
            Some(aspect) => vec![(aspect, None, 0.0)],
            None => ASPECTS.map(|(w, h, cost)| (f32::from(w) / f32::from(h), Some((w, h)), cost)).to_vec(),
        };
        let mut best = (Self { stretch: Vec3::ONE, guessed: None }, f32::INFINITY);
        for (aspect, guessed, cost) in shapes {
            for change in (-5..=7).map(|step| step as f32 * 0.17) {
                let stretch = Vec3::new(aspect, 1.0, aspect * USUAL_DEPTH * change.exp());
                let cost = cost + DEPTH_PRIOR * change * change + misfit(&frames, stretch);
                if cost < best.1 {
                    best = (Self { stretch, guessed }, cost);
                }
            }
        }
        best.0
    }

    /// The logarithm of the metres in the image's height, at an adult's distance in this frame; NaN with no body.
    fn zoom(&self, frame: &Frame) -> f32 {
        if shows_body(frame) { -middle(&log_lengths(&bones(frame), self.stretch)) } else { f32::NAN }
    }

    /// Where the view's centre is from the camera, in metres along the image's axes.
    pub fn position(&self, view: &View) -> Vec3 {
        let focal_length = FOCAL_LENGTH * self.stretch.x.max(1.0);
        ((view.centre - 0.5) * self.stretch * view.zoom.exp()).with_z(focal_length * view.distance.exp())
    }

    pub fn note(&self) -> Option<Note> {
        let (width, height) = self.guessed?;
        Some(Note::guess(
            format!("the lengths of the bones say that the image's shape was {width}:{height}"),
            Setting::Aspect,
        ))
    }
}

/// Each bone over its adult length; NaN for a limb that the tracker doubts.
fn bones(frame: &Frame) -> PerBone<Vec3> {
    std::array::from_fn(|index| {
        let (from, to, length) = BONES[index];
        let believed = index >= BONES.len() - 4 || frame.confidence(from).min(frame.confidence(to)) >= 0.5;
        if believed { (frame.points[to] - frame.points[from]) / length } else { Vec3::NAN }
    })
}

fn log_lengths(bones: &PerBone<Vec3>, stretch: Vec3) -> PerBone<f32> {
    bones.map(|bone| (bone * stretch).length().ln())
}

/// The median of those that are finite, or NaN. It does not allocate.
fn middle(values: &PerBone<f32>) -> f32 {
    let (mut finite, mut count) = (*values, 0);
    for &value in values.iter().filter(|value| value.is_finite()) {
        finite[count] = value;
        count += 1;
    }
    median(&mut finite[..count]).unwrap_or(f32::NAN)
}

/// The mean share by which bones change in length, plus that by which they are out of proportion.
fn misfit(frames: &[PerBone<Vec3>], stretch: Vec3) -> f32 {
    let relative = |bones: &PerBone<Vec3>| {
        let lengths = log_lengths(bones, stretch);
        let size = middle(&lengths);
        lengths.map(|length| length - size)
    };
    let frames: Vec<PerBone<f32>> = frames.iter().map(relative).collect();
    let misfits = (0..BONES.len()).flat_map(|bone| {
        let usual = median_of(frames.iter().map(|frame| frame[bone])).unwrap_or(f32::NAN);
        frames.iter().map(move |frame| (frame[bone] - usual).abs() + usual.abs())
    });
    mean(misfits).unwrap_or(0.0)
}

/// How the body sits in the image in one frame.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct View {
    /// The middle of the hips, in the image's numbers.
    pub centre: Vec3,
    /// The logarithm of the metres in the image's height.
    pub zoom: f32,
    /// The same, but still until it has clearly changed.
    distance: f32,
}

impl View {
    /// One frame on its own. None if it shows no body.
    pub fn of(frame: &Frame, lens: &Lens) -> Option<Self> {
        let zoom = lens.zoom(frame);
        zoom.is_finite().then(|| Self { centre: centre(&frame.points), zoom, distance: zoom })
    }

    /// The view `dt` seconds after this one, when that frame on its own gives `seen`.
    pub fn towards(self, seen: Self, dt: f32) -> Self {
        let zoom = seen.zoom + (self.zoom - seen.zoom) * decay(dt, 0.5 * ZOOM_TIME);
        let held = self.distance.clamp(zoom - DISTANCE_PLAY, zoom + DISTANCE_PLAY);
        Self { centre: seen.centre, zoom, distance: held + (self.distance - held) * decay(dt, 0.5 * ZOOM_TIME) }
    }

    /// The views of a whole take. Looking both ways takes out the lag.
    pub fn of_take(frames: &[Frame], lens: &Lens, dt: f32) -> Vec<Self> {
        let seen: Vec<Option<Self>> = frames.iter().map(|frame| Self::of(frame, lens)).collect();
        let weights: Vec<f32> = seen.iter().map(|view| if view.is_some() { 1.0 } else { 1e-9 }).collect();
        let mut last = seen.iter().flatten().next().copied().unwrap_or_default();
        let hold = |view: Option<Self>| {
            last = view.unwrap_or(last);
            last
        };
        let mut views: Vec<Self> = seen.into_iter().map(hold).collect();
        let zooms = blur_weighted(&views.iter().map(|view| view.zoom).collect::<Vec<_>>(), &weights, ZOOM_TIME / dt);
        let play = |held: &mut f32, &zoom: &f32| {
            *held = held.clamp(zoom - DISTANCE_PLAY, zoom + DISTANCE_PLAY);
            Some(*held)
        };
        let forward: Vec<f32> = zooms.iter().scan(zooms[0], play).collect();
        let backward: Vec<f32> = zooms.iter().rev().scan(forward[forward.len() - 1], play).collect();
        let both: Vec<f32> = forward.iter().zip(backward.iter().rev()).map(|(a, b)| (a + b) / 2.0).collect();
        for ((view, zoom), distance) in views.iter_mut().zip(zooms).zip(blur_weighted(&both, &weights, ZOOM_TIME / dt))
        {
            (view.zoom, view.distance) = (zoom, distance);
        }
        views
    }
}

/// Passes the depth of each point of a tracked hand, and that of its wrist, through `change`. The pose's own few hand
/// points, which have no ring finger among them, are left alone.
pub(super) fn change_hand_depths(points: &mut Points, change: impl Fn(f32, f32) -> f32) {
    for side in Side::BOTH {
        let wrist = side.of(LeftHand);
        if points.has(side.of(LeftRingProximal)) {
            for &finger in Landmark::ALL.iter().filter(|point| point.ancestors().any(|above| above == wrist)) {
                points[finger].z = change(points[finger].z, points[wrist].z);
            }
        }
    }
}
