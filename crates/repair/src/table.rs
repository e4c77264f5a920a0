//! Per-landmark storage, and the frame that passes through the stages of repair.

use std::ops::{Index, IndexMut};

use glam::Vec3;
use posewright_core::{Cue, Frame, Landmark, Limb, Points, Posture, Report, Segment, Side, Skeleton, Verdict};

use crate::body::FINGERS;

/// One value for each landmark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ByLandmark<T>([T; Landmark::ALL.len()]);

impl<T> ByLandmark<T> {
    pub fn from_fn(mut value: impl FnMut(Landmark) -> T) -> Self {
        Self(std::array::from_fn(|index| value(Landmark::ALL[index])))
    }
}

impl<T: Copy> ByLandmark<T> {
    pub const fn all(value: T) -> Self {
        Self([value; Landmark::ALL.len()])
    }
}

impl<T: Copy + Default> Default for ByLandmark<T> {
    fn default() -> Self {
        Self::all(T::default())
    }
}

impl<T> Index<Landmark> for ByLandmark<T> {
    type Output = T;

    #[inline]
    fn index(&self, landmark: Landmark) -> &T {
        &self.0[landmark.index()]
    }
}

impl<T> IndexMut<Landmark> for ByLandmark<T> {
    #[inline]
    fn index_mut(&mut self, landmark: Landmark) -> &mut T {
        &mut self.0[landmark.index()]
    }
}

/// The joints of `limb` that are judged and filled: its hinge and end, and for a leg the toes. Each ends a segment.
pub(crate) fn moving_joints(limb: Limb) -> impl Iterator<Item = (Segment, Landmark, Landmark)> {
    let joints = limb.joints();
    Segment::of(limb).iter().enumerate().map(move |(bone, &segment)| (segment, joints[bone], joints[bone + 1]))
}

/// The moving joints of every limb.
pub(crate) fn limb_joints() -> impl Iterator<Item = Landmark> {
    Limb::ALL.into_iter().flat_map(moving_joints).map(|(_, _, joint)| joint)
}

/// One frame under repair.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Draft {
    /// The sensor's frame, in the levelled world, with its sides restored.
    pub seen: Frame,
    /// The best positions so far.
    pub points: Points,
    pub verdicts: ByLandmark<Verdict>,
    /// The joints that the user wants left as the sensor gave them.
    pub protected: ByLandmark<bool>,
    /// Why a joint is to be reported as replaced, whatever its verdict.
    pub overrides: ByLandmark<Option<Cue>>,
}

impl Draft {
    /// Starts by believing the sensor.
    #[inline]
    pub fn new(seen: Frame) -> Self {
        let mut verdicts = ByLandmark::all(Verdict::UNDETECTED);
        for &landmark in Landmark::ALL.iter().filter(|&&landmark| seen.points.has(landmark)) {
            verdicts[landmark] = Verdict::trusted(1.0);
        }
        let (protected, overrides) = (ByLandmark::all(false), ByLandmark::all(None));
        Self { seen, points: seen.points, verdicts, protected, overrides }
    }

    pub fn trusts(&self, landmark: Landmark) -> bool {
        self.verdicts[landmark].is_trusted()
    }

    /// Whether the sensor gave `landmark`, and it is to stay so.
    pub fn keeps(&self, landmark: Landmark) -> bool {
        self.protected[landmark] && self.seen.points.has(landmark)
    }

    pub fn protects_any(&self, landmarks: &[Landmark]) -> bool {
        landmarks.iter().any(|&landmark| self.protected[landmark])
    }

    /// The posture in the world, with NaN for each limb segment that has a doubtful end. The torso is taken as mended.
    pub fn known_posture(&self) -> Posture {
        let mut posture = Posture::of(&self.points);
        for limb in Limb::ALL {
            for (bone, (segment, from, to)) in moving_joints(limb).enumerate() {
                if !(self.trusts(to) && (bone == 0 || self.trusts(from))) {
                    posture[segment] = Vec3::NAN;
                }
            }
        }
        posture
    }
}

/// The joints that are judged. Clavicles are left out: few sensors see them, and they only follow the shoulders.
pub(crate) fn judged_joints() -> impl Iterator<Item = Landmark> {
    Landmark::BODY.iter().copied().filter(|joint| !matches!(joint, Landmark::LeftShoulder | Landmark::RightShoulder))
}

/// The last joint of each finger, which stands for the whole of it.
pub(crate) fn judged_fingers() -> impl Iterator<Item = Landmark> {
    Side::BOTH.into_iter().flat_map(|side| FINGERS.map(|finger| side.of(finger[2])))
}

/// An empty report on the judged joints that `skeleton` has. Fingers are judged only where points `are_solved`.
pub(crate) fn blank_report(skeleton: &Skeleton, frame_time: f64, are_solved: bool) -> Report {
    let joints = judged_joints().chain(judged_fingers().filter(|_| are_solved));
    Report::new(joints.filter(|&joint| skeleton.humanoid().get(joint).is_some()).collect(), frame_time)
}

/// Adds a frame to `report`, with the sensor's points `before` and the result's `after`, in one space.
pub(crate) fn record(report: &mut Report, verdict: impl Fn(Landmark) -> Verdict, before: &Points, after: &Points) {
    for &joint in &report.joints {
        report.verdicts.push(verdict(joint));
        report.before.push(before[joint]);
        report.after.push(after[joint]);
    }
}

/// The body joint that a point of the hands, face or feet rides on. A body joint has none.
pub(crate) fn mount(landmark: Landmark) -> Option<Landmark> {
    let in_body = |landmark: &Landmark| landmark.index() < Landmark::BODY.len();
    if in_body(&landmark) { None } else { landmark.ancestors().find(in_body) }
}

/// A rig's joints as a sensor would report them: those that are judged, and no others.
pub(crate) fn body_frame(points: &Points) -> Frame {
    let mut frame = Frame::default();
    for joint in judged_joints() {
        frame.points[joint] = points[joint];
    }
    frame
}
