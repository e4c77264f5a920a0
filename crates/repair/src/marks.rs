//! The user's own word on chosen joints and times.

use std::ops::RangeInclusive;

use glam::Vec3;
use posewright_core::Landmark::{self, *};
use posewright_core::{Cue, Frame, Verdict};

use crate::sides::Exchange;
use crate::table::{ByLandmark, Draft};

/// Some joints, over some time.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Selection {
    /// The joints. With none, all of them.
    pub joints: Vec<Landmark>,
    /// Seconds from the first frame.
    pub seconds: RangeInclusive<f64>,
}

impl Selection {
    /// These joints, or all if there are none, during these seconds.
    pub fn new(joints: Vec<Landmark>, seconds: RangeInclusive<f64>) -> Self {
        Self { joints, seconds }
    }
}

/// What is protected and what is forced.
#[derive(Debug, Clone, Default)]
pub(crate) struct Marks {
    pub protect: Vec<Selection>,
    pub force: Vec<Selection>,
    /// Whether all that is not forced is protected.
    pub protect_rest: bool,
}

fn selected(selections: &[Selection], time: f64) -> ByLandmark<bool> {
    // Users type rounded times, which should take in the frame that they name.
    const SLACK: f64 = 1e-3;
    let mut chosen = ByLandmark::all(false);
    for selection in selections.iter().filter(|s| s.seconds.start() - SLACK <= time && time <= s.seconds.end() + SLACK)
    {
        let joints = if selection.joints.is_empty() { Landmark::ALL } else { &selection.joints };
        joints.iter().for_each(|&joint| chosen[joint] = true);
    }
    chosen
}

impl Marks {
    /// The seconds from `time` until the protection of one of `joints` next begins; infinite if it never does.
    pub fn until_protected(&self, joints: &[Landmark], time: f64) -> f32 {
        let covers = |it: &&Selection| it.joints.is_empty() || it.joints.iter().any(|joint| joints.contains(joint));
        let waits = self.protect.iter().filter(covers).map(|selection| (selection.seconds.start() - time) as f32);
        waits.filter(|&wait| wait > 0.0).fold(f32::INFINITY, f32::min)
    }

    /// The draft of the sensor's `frame` at `time`: sides restored, and forced joints taken out so that they are filled.
    pub fn draft(&self, frame: &Frame, exchange: Exchange, time: f64) -> Draft {
        if self.protect.is_empty() && self.force.is_empty() && exchange == Exchange::default() {
            return Draft { protected: ByLandmark::all(self.protect_rest), ..Draft::new(*frame) };
        }
        let (protected, forced) = (selected(&self.protect, time), selected(&self.force, time));
        let protected = ByLandmark::from_fn(|joint| protected[joint] || (self.protect_rest && !forced[joint]));
        let overruled = Landmark::ALL.iter().any(|&joint| protected[joint] && exchange.moves(joint));
        let exchange = if overruled { Exchange::default() } else { exchange };
        let mut seen = exchange.apply(frame);
        let mut overrides = ByLandmark::all(None);
        for &joint in Landmark::ALL {
            if forced[joint] && !protected[joint] && frame.points.has(joint) {
                seen.points[joint] = Vec3::NAN;
                overrides[joint] = Some(Cue::Forced);
            } else if exchange.moves(joint) && seen.points.has(joint) {
                overrides[joint] = Some(Cue::Swapped);
            }
        }
        Draft { protected, overrides, ..Draft::new(seen) }
    }
}

/// Which of the body's joints the sensor has ever given.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sensed([bool; Landmark::BODY.len()]);

impl Sensed {
    pub fn add(&mut self, frame: &Frame) {
        self.0.iter_mut().zip(Landmark::BODY).for_each(|(has, &joint)| *has |= frame.points.has(joint));
    }
}

impl Draft {
    /// The verdict as the user is told it. A joint that we moved is replaced, however far we then trusted it. One of the
    /// spine or the toes that the sensor does not have is as good as what it is derived from.
    pub fn reported_verdict(&self, joint: Landmark, sensed: &Sensed) -> Verdict {
        let own = |joint: Landmark| match self.overrides[joint] {
            Some(Cue::Missing) => Verdict::UNDETECTED,
            Some(cue) => Verdict::replaced(0.0, cue),
            None => self.verdicts[joint],
        };
        let of_pair = |left: Landmark| if own(left).is_trusted() { own(left) } else { own(left.mirrored()) };
        match joint {
            _ if sensed.0.get(joint.index()) != Some(&false) => own(joint),
            Hips | Spine => of_pair(LeftUpperLeg),
            Chest | Neck | Head => of_pair(LeftUpperArm),
            LeftToes | RightToes => own(joint.parent().unwrap_or(joint)),
            _ => own(joint),
        }
    }
}
