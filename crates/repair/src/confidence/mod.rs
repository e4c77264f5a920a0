//! How far each joint in each frame is to be believed.

pub(crate) mod breaks;
pub(crate) mod cues;
mod excursions;
mod hidden_state;
pub(crate) mod torso;
mod view;
mod visibility;

use posewright_core::stats::{runs, smoothstep};
use posewright_core::{Frame, Limb, Verdict};
use posewright_prior::{Build, LiveDetector};

use crate::body::Proportions;
use crate::table::{Draft, moving_joints};
use crate::{Method, RepairOptions};
use cues::{CueReader, JointCues, LimbCues};
use hidden_state::RunFilter;

/// Live, a replaced joint stays so until its doubt falls to this share of the threshold, so that it does not flicker.
const RELEASE: f32 = 0.8;
/// A fault starts or ends within this many seconds of a cue that finds something amiss.
const SUSPICION: f32 = 0.15;

/// Records a limb's verdicts, given the probability that each of its moving joints is wrong, and the most that passes.
fn pass_verdicts(draft: &mut Draft, limb: Limb, cues: &LimbCues, doubt: [f32; 3], thresholds: [f32; 3]) {
    let mut parent_doubted = !draft.trusts(limb.joints()[0]) && draft.seen.points.has(limb.joints()[0]);
    for (bone, (_, _, joint)) in moving_joints(limb).enumerate() {
        let confidence = 1.0 - doubt[bone];
        draft.verdicts[joint] = match () {
            () if !draft.seen.points.has(joint) => Verdict::UNDETECTED,
            () if doubt[bone] > thresholds[bone] && !draft.protected[joint] => {
                Verdict::replaced(confidence, cues[bone].strongest(parent_doubted))
            }
            () => Verdict::trusted(confidence),
        };
        parent_doubted = !draft.trusts(joint);
    }
}

/// The detector's doubt, raised for what no body can do and no camera can see. It was told of neither.
fn with_anatomy(doubt: [f32; 3], cues: &LimbCues) -> [f32; 3] {
    let mut impossible = 0.0_f32;
    std::array::from_fn(|bone| {
        // What hangs on an impossible joint is no better.
        impossible =
            impossible.max(smoothstep(0.2, 0.7, cues[bone].limit)).max(smoothstep(0.35, 0.8, cues[bone].collision));
        let odds = doubt[bone] * (4.0 * impossible).exp();
        (odds / (odds + (1.0 - doubt[bone]))).max(if cues[bone].out_of_view { 0.95 } else { 0.0 })
    })
}

/// Clears each doubted run in and around which no cue finds anything amiss. Motion is not wrong for being unfamiliar.
fn clear_unsupported(doubts: &mut [[f32; 3]], cues: &[LimbCues], threshold: f32, dt: f32) {
    let margin = (SUSPICION / dt) as usize;
    for run in runs(doubts.len(), |frame| doubts[frame].iter().any(|&doubt| doubt > threshold)) {
        let around = &cues[run.start.saturating_sub(margin)..(run.end + margin + 1).min(cues.len())];
        if !around.iter().flatten().any(JointCues::is_amiss) {
            doubts[run].iter_mut().flatten().for_each(|doubt| *doubt = doubt.min(threshold));
        }
    }
}

fn build(body: &Proportions) -> Build {
    let mut build = Build { size: body.size, ..Build::default() };
    for limb in Limb::ALL {
        for (bone, (_, _, joint)) in moving_joints(limb).enumerate() {
            build.lengths[limb as usize][bone] = body.length(joint);
            build.spread[limb as usize][bone] = body.spread[joint];
        }
    }
    build
}

/// The sensor's limbs on the mended torso.
fn sighting(draft: &Draft) -> Frame {
    let mut frame = draft.seen;
    frame.points = draft.points;
    frame
}

/// Judges the limbs of a whole take, whose torso has been mended.
pub(crate) fn judge(drafts: &mut [Draft], body: &Proportions, options: &RepairOptions, dt: f32) {
    let mut reader = CueReader::default();
    let mut cues: Vec<[LimbCues; 4]> = drafts.iter().map(|draft| reader.step(draft, body, dt)).collect();
    view::review(drafts, body, &mut cues, dt);
    let learned = (options.method != Method::Nearest)
        .then(|| options.prior.doubts(&drafts.iter().map(sighting).collect::<Vec<_>>(), &build(body), dt));
    for limb in Limb::ALL {
        let cues: Vec<LimbCues> = cues.iter().map(|frame| frame[limb as usize]).collect();
        let doubts = match &learned {
            Some(doubts) => {
                let mut doubts: Vec<_> =
                    doubts.iter().zip(&cues).map(|(doubt, cues)| with_anatomy(doubt[limb as usize], cues)).collect();
                clear_unsupported(&mut doubts, &cues, options.threshold(), dt);
                excursions::reject(drafts, limb, &cues, &mut doubts, options.threshold(), body, dt);
                doubts
            }
            None => hidden_state::smooth(&cues, dt),
        };
        for ((draft, cues), doubt) in drafts.iter_mut().zip(&cues).zip(doubts) {
            pass_verdicts(draft, limb, cues, doubt, [options.threshold(); 3]);
        }
    }
}

/// Judges the limbs of a stream.
#[derive(Debug, Clone)]
pub(crate) struct LiveJudge {
    cues: CueReader,
    learned: Option<LiveDetector>,
    runs: [RunFilter; 4],
    threshold: f32,
    replaced: [[bool; 3]; 4],
    /// Seconds since a cue found something amiss with each limb.
    since_cue: [f32; 4],
}

impl LiveJudge {
    pub fn new(options: &RepairOptions, dt: f32) -> Self {
        let learned = (options.method != Method::Nearest).then(|| LiveDetector::new(&options.prior, dt));
        Self {
            cues: CueReader::default(),
            learned,
            runs: Default::default(),
            threshold: options.threshold(),
            replaced: [[false; 3]; 4],
            since_cue: [f32::INFINITY; 4],
        }
    }

    pub fn step(&mut self, draft: &mut Draft, body: &Proportions, dt: f32) {
        let learned = self.learned.as_mut().map(|detector| detector.step(&sighting(draft), &build(body)));
        for (limb, cues) in Limb::ALL.into_iter().zip(self.cues.step(draft, body, dt)) {
            let doubt = match learned {
                Some(doubts) => with_anatomy(doubts[limb as usize], &cues),
                None => self.runs[limb as usize].step(&cues, dt),
            };
            let replaced = &mut self.replaced[limb as usize];
            // With no later frame to tell by, a flight or a landing looks like the start of a fault.
            let jumping = cues[..2].iter().all(|cues| cues.jumping);
            let since_cue = &mut self.since_cue[limb as usize];
            *since_cue = if cues.iter().any(JointCues::is_amiss) { 0.0 } else { *since_cue + dt };
            let onset =
                if jumping || (*since_cue > SUSPICION && !replaced.contains(&true)) { 1.0 } else { self.threshold };
            let thresholds = replaced.map(|replaced| if replaced { self.threshold * RELEASE } else { onset });
            *replaced = [0, 1, 2].map(|bone| cues[bone].seen && doubt[bone] > thresholds[bone]);
            pass_verdicts(draft, limb, &cues, doubt, thresholds);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_certain_doubt_is_not_rounded_past_one() {
        for step in 0..500 {
            let cues = [JointCues { limit: 0.2 + step as f32 * 0.001, ..JointCues::default() }; 3];
            assert_eq!(with_anatomy([1.0; 3], &cues), [1.0; 3], "{step}");
        }
    }
}
