//! What repair made of each joint in each frame.

use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;

use crate::{Findings, Landmark, Note};

/// Where a joint's position in the result came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum JointState {
    /// From the sensor, at most smoothed. A joint that the sensor does not have is derived from such joints.
    #[default]
    Trusted,
    /// The sensor's position was doubtful, and another took its place.
    Replaced,
    /// The sensor gave none, and one was invented.
    Undetected,
}

impl JointState {
    /// Every state.
    pub const ALL: &[Self] = &[Self::Trusted, Self::Replaced, Self::Undetected];

    /// Its name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Trusted => "trusted",
            Self::Replaced => "replaced",
            Self::Undetected => "undetected",
        }
    }
}

/// The strongest reason to doubt a joint.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cue {
    /// It jumped.
    Continuity,
    /// Its limb bent further than a body can.
    RotationLimit,
    /// It was inside another part of the body.
    Collision,
    /// The joint that carries it was doubtful.
    Hierarchy,
    /// Its bone had the wrong length.
    BoneLength,
    /// The sensor doubted it too.
    SensorFlag,
    /// The sensor did not report it.
    Missing,
    /// It carried the other side's name.
    Swapped,
    /// It stopped dead while the body moved on.
    Frozen,
    /// The user asked for it to be replaced.
    Forced,
    /// The torso that carries it had collapsed or jumped.
    Torso,
}

impl Cue {
    /// Every cue.
    pub const ALL: &[Self] = &[
        Self::Continuity,
        Self::RotationLimit,
        Self::Collision,
        Self::Hierarchy,
        Self::BoneLength,
        Self::SensorFlag,
        Self::Missing,
        Self::Swapped,
        Self::Frozen,
        Self::Forced,
        Self::Torso,
    ];

    /// Its name in reports.
    pub const fn name(self) -> &'static str {
        self.words().0
    }

    /// What it means, as a clause about the joint.
    pub const fn meaning(self) -> &'static str {
        self.words().1
    }

    const fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Continuity => ("continuity", "it jumped"),
            Self::RotationLimit => ("rotation-limit", "its limb bent further than a body can"),
            Self::Collision => ("collision", "it was inside another part of the body"),
            Self::Hierarchy => ("hierarchy", "the joint that carries it was doubtful"),
            Self::BoneLength => ("bone-length", "its bone had the wrong length"),
            Self::SensorFlag => ("sensor-flag", "the sensor doubted it too"),
            Self::Missing => ("missing", "the sensor did not report it"),
            Self::Swapped => ("swapped", "it carried the other side's name"),
            Self::Frozen => ("frozen", "it stopped dead while the body moved on"),
            Self::Forced => ("forced", "you asked for it to be replaced"),
            Self::Torso => ("torso", "the whole torso had collapsed or jumped"),
        }
    }
}

/// The judgement of one joint in one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Where its position came from.
    pub state: JointState,
    /// Our belief that the sensor had it right, from 0 to 1.
    pub confidence: f32,
    /// Why it is not trusted. A trusted joint has none.
    pub cue: Option<Cue>,
}

impl Verdict {
    /// A joint that the sensor did not report.
    pub const UNDETECTED: Self = Self { state: JointState::Undetected, confidence: 0.0, cue: Some(Cue::Missing) };

    /// A joint that is kept.
    pub const fn trusted(confidence: f32) -> Self {
        Self { state: JointState::Trusted, confidence, cue: None }
    }

    /// A joint that is replaced because of `cue`.
    pub const fn replaced(confidence: f32, cue: Cue) -> Self {
        Self { state: JointState::Replaced, confidence, cue: Some(cue) }
    }

    /// Whether the sensor's position is kept.
    pub fn is_trusted(self) -> bool {
        self.state == JointState::Trusted
    }
}

/// Consecutive frames in which one joint is not trusted.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The joint.
    pub joint: Landmark,
    /// The frames, counted from zero.
    pub frames: Range<usize>,
    /// Its state in all of them.
    pub state: JointState,
    /// The cue behind most of them.
    pub cue: Option<Cue>,
}

/// What repair did. The per-sample arrays hold one entry for each of `joints`, frame after frame.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Seconds between frames.
    pub frame_time: f64,
    /// The joints that were judged, parents first.
    pub joints: Vec<Landmark>,
    /// The judgement of each.
    pub verdicts: Vec<Verdict>,
    /// Where the input had each, in the result's space; NaN where it had none.
    pub before: Vec<Vec3>,
    /// Where repair put each. In live repair this is what the consumer saw.
    pub after: Vec<Vec3>,
    /// Guesses and warnings.
    pub notes: Vec<Note>,
    /// What is still wrong with the result, once that has been looked for.
    pub findings: OnceLock<Findings>,
    /// One for each camera, if there were several.
    pub views: Vec<crate::ViewFit>,
}

impl Report {
    /// A report on these joints, with no frames yet.
    pub fn new(joints: Vec<Landmark>, frame_time: f64) -> Self {
        let (verdicts, before, after, notes, findings, views) = Default::default();
        Self { frame_time, joints, verdicts, before, after, notes, findings, views }
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.verdicts.len().checked_div(self.joints.len()).unwrap_or(0)
    }

    /// The judgement of `joint` in `frame`, if there is one.
    pub fn verdict(&self, frame: usize, joint: Landmark) -> Option<Verdict> {
        let column = self.joints.iter().position(|&judged| judged == joint)?;
        self.verdicts.get(frame.checked_mul(self.joints.len())?.checked_add(column)?).copied()
    }

    /// The share of the body's samples that are in `state`, from 0 to 1. Fingers are left out, as they are often unseen.
    pub fn share(&self, state: JointState) -> f32 {
        let is_body: Vec<bool> = self.joints.iter().map(|joint| joint.wrist().is_none()).collect();
        let body = self.verdicts.iter().zip(is_body.iter().cycle()).filter(|sample| *sample.1);
        body.clone().filter(|sample| sample.0.state == state).count() as f32 / body.count().max(1) as f32
    }

    /// Every stretch that is not trusted, joint by joint.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for (column, &joint) in self.joints.iter().enumerate() {
            let verdicts: Vec<Verdict> =
                self.verdicts.iter().skip(column).step_by(self.joints.len()).copied().collect();
            let mut start = 0;
            for alike in verdicts.chunk_by(|a, b| a.state == b.state) {
                if !alike[0].is_trusted() {
                    let count = |cue: &Cue| alike.iter().filter(|verdict| verdict.cue == Some(*cue)).count();
                    let cue = Cue::ALL.iter().copied().filter(|cue| count(cue) > 0).max_by_key(count);
                    runs.push(Run { joint, frames: start..start + alike.len(), state: alike[0].state, cue });
                }
                start += alike.len();
            }
        }
        runs
    }
}
