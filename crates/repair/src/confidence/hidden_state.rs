//! Weighs the cues into a probability that a joint is wrong.
//!
//! A fault is a run, not a frame: it starts and ends with a step. So each joint has a hidden state, sound or faulty,
//! which changes readily where the joint jumps and reluctantly elsewhere, while the other cues vote in every frame.

use posewright_core::stats::smoothstep;

use super::cues::{JointCues, LimbCues};

/// The chance a second that tracking fails, and that it returns, with no step to show it.
const SILENT_FAILURE: f32 = 0.003;
const SILENT_RETURN: f32 = 0.05;
/// The share of a parent's doubt that passes to its child: the paper's hierarchy cue.
const INHERITED: f32 = 0.9;

/// The weights of going from each state to each, sound first, with the frame's evidence folded in.
fn transition(cues: &JointCues, dt: f32) -> [[f32; 2]; 2] {
    // Log-odds of a fault for each 30th of a second. With nothing amiss, they favour the sensor.
    let vote = 2.5 * smoothstep(0.1, 0.5, cues.limit)
        + 2.0 * smoothstep(0.15, 0.5, cues.collision)
        + 2.5 * smoothstep(3.0, 9.0, cues.length)
        + 0.6 * cues.flag * smoothstep(0.3, 1.5, cues.length.max(cues.step))
        + if cues.out_of_view { 6.0 } else { 0.0 }
        - 0.3;
    let evidence = if cues.seen { (vote * (dt * 30.0).min(1.0)).exp() } else { 1.0 };
    let jump = (11.0 * smoothstep(1.5, 5.0, cues.step)).exp() * (1.0 + 20.0 * cues.flag);
    let (fail, recover) = (SILENT_FAILURE * dt * jump, SILENT_RETURN * dt * jump);
    [[1.0, fail * evidence], [recover, (1.0 + 0.3 * recover) * evidence]]
}

fn normalised([sound, faulty]: [f32; 2]) -> [f32; 2] {
    let faulty = (faulty / (sound + faulty)).clamp(1e-6, 1.0 - 1e-6);
    [1.0 - faulty, faulty]
}

fn inherit(mut doubt: [f32; 3]) -> [f32; 3] {
    for bone in 1..3 {
        doubt[bone] = doubt[bone].max(INHERITED * doubt[bone - 1]);
    }
    doubt
}

/// The belief about one limb, given the frames so far.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RunFilter {
    belief: [[f32; 2]; 3],
}

impl Default for RunFilter {
    fn default() -> Self {
        Self { belief: [[0.95, 0.05]; 3] }
    }
}

impl RunFilter {
    /// The probability that each moving joint is wrong now.
    pub fn step(&mut self, cues: &LimbCues, dt: f32) -> [f32; 3] {
        for (belief, cues) in self.belief.iter_mut().zip(cues) {
            let weights = transition(cues, dt);
            *belief = normalised([0, 1].map(|to| belief[0] * weights[0][to] + belief[1] * weights[1][to]));
        }
        inherit(self.belief.map(|belief| belief[1]))
    }
}

/// The probability that each moving joint of one limb is wrong in each frame, given the whole take.
pub(crate) fn smooth(cues: &[LimbCues], dt: f32) -> Vec<[f32; 3]> {
    let mut filter = RunFilter::default();
    let forward = |cues: &LimbCues| {
        filter.step(cues, dt);
        filter.belief
    };
    let beliefs: Vec<[[f32; 2]; 3]> = cues.iter().map(forward).collect();
    let (mut later, mut doubts) = ([[0.5; 2]; 3], vec![[0.0; 3]; cues.len()]);
    for ((belief, cues), doubt) in beliefs.iter().zip(cues).zip(&mut doubts).rev() {
        *doubt =
            inherit([0, 1, 2].map(|bone| normalised([0, 1].map(|state| belief[bone][state] * later[bone][state]))[1]));
        for (later, cues) in later.iter_mut().zip(cues) {
            *later = normalised(transition(cues, dt).map(|from| from[0] * later[0] + from[1] * later[1]));
        }
    }
    doubts
}
