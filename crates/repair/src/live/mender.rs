//! The causal repair of points, which streams of points and of rotations share.

use glam::Vec3;
use posewright_core::{Frame, Limb};

use crate::RepairOptions;
use crate::body::{Gauge, Proportions};
use crate::confidence::cues::CueReader;
use crate::confidence::pass_verdicts;
use crate::confidence::runs::RunFilter;
use crate::confidence::torso::TorsoTracker;
use crate::fill::assemble;
use crate::fill::nearest::Nearest;
use crate::table::{ByLandmark, Draft, decay, moving_joints};

/// The half-life, in seconds, with which a joint that has returned closes on the sensor's.
const RETURNING: f32 = 0.05;

#[derive(Debug, Clone)]
pub(super) struct Mender {
    frame_time: f32,
    torso: TorsoTracker,
    gauge: Gauge,
    cues: CueReader,
    runs: [RunFilter; 4],
    nearest: Nearest,
    last: Option<Draft>,
    /// What is still to be faded out of each joint after its return.
    lag: ByLandmark<Vec3>,
}

impl Mender {
    pub fn new(frame_time: f32, options: &RepairOptions) -> Self {
        Self {
            frame_time,
            torso: TorsoTracker::default(),
            gauge: Gauge::live(frame_time),
            cues: CueReader::default(),
            runs: Default::default(),
            nearest: Nearest::new(&options.nearest, options.library.clone()),
            last: None,
            lag: ByLandmark::all(Vec3::ZERO),
        }
    }

    pub fn body(&self) -> &Proportions {
        self.gauge.proportions()
    }

    /// The next frame, mended. None until a body has been seen.
    pub fn step(&mut self, frame: &Frame) -> Option<&Draft> {
        let (mut draft, dt) = (Draft::new(*frame), self.frame_time);
        if !self.torso.step(&mut draft, dt) {
            return self.last.as_ref();
        }
        // Every frame counts while the body is measured: a wrong length would otherwise defend itself.
        self.gauge.update(&draft);
        let body = self.gauge.proportions();
        for (limb, cues) in Limb::ALL.into_iter().zip(self.cues.step(&draft, body, dt)) {
            pass_verdicts(&mut draft, limb, &cues, self.runs[limb as usize].step(&cues, dt), 0.5);
        }
        let posture = self.nearest.step(&draft, dt);
        assemble(&mut draft, &posture, body);
        for limb in Limb::ALL {
            let root = limb.joints()[0];
            for (_, _, joint) in moving_joints(limb) {
                if let Some(last) = self.last.as_ref().filter(|last| !last.trusts(joint) && draft.trusts(joint)) {
                    self.lag[joint] =
                        (last.points[joint] - last.points[root]) - (draft.points[joint] - draft.points[root]);
                }
                self.lag[joint] *= decay(dt, RETURNING);
                draft.points[joint] += self.lag[joint];
            }
        }
        Some(self.last.insert(draft))
    }
}
