//! The causal repair of points, which streams of points and of rotations share.

use posewright_core::{Frame, Limb};

use crate::RepairOptions;
use crate::body::{Gauge, Proportions};
use crate::confidence::cues::CueReader;
use crate::confidence::pass_verdicts;
use crate::confidence::runs::RunFilter;
use crate::confidence::torso::TorsoTracker;
use crate::constrain::LiveConstraints;
use crate::fill::assemble;
use crate::fill::nearest::Nearest;
use crate::marks::Marks;
use crate::sides::SideTracker;
use crate::smooth::LiveSmoother;
use crate::table::Draft;

#[derive(Debug, Clone)]
pub(super) struct Mender {
    frame_time: f32,
    torso: TorsoTracker,
    gauge: Gauge,
    cues: CueReader,
    runs: [RunFilter; 4],
    nearest: Nearest,
    last: Option<Draft>,
    frames_seen: u64,
    marks: Marks,
    threshold: f32,
    sides: SideTracker,
    smoother: LiveSmoother,
    constraints: LiveConstraints,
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
            frames_seen: 0,
            marks: options.marks(),
            threshold: options.threshold(),
            sides: SideTracker::default(),
            smoother: LiveSmoother::new(frame_time, options.strength),
            constraints: LiveConstraints::default(),
        }
    }

    pub fn body(&self) -> &Proportions {
        self.gauge.proportions()
    }

    /// The next frame, mended. None until a body has been seen.
    pub fn step(&mut self, frame: &Frame) -> Option<&Draft> {
        let dt = self.frame_time;
        let mut draft = self.marks.draft(frame, self.sides.step(frame, dt), self.frames_seen as f64 * f64::from(dt));
        self.frames_seen += 1;
        if !self.torso.step(&mut draft, dt) {
            return self.last.as_ref();
        }
        // Every frame counts while the body is measured: a wrong length would otherwise defend itself.
        self.gauge.update(&draft);
        let body = self.gauge.proportions();
        for (limb, cues) in Limb::ALL.into_iter().zip(self.cues.step(&draft, body, dt)) {
            pass_verdicts(&mut draft, limb, &cues, self.runs[limb as usize].step(&cues, dt), self.threshold);
        }
        let posture = self.nearest.step(&draft, dt);
        assemble(&mut draft, &posture, body);
        self.smoother.step(&mut draft, body);
        self.constraints.step(&mut draft, body, dt);
        Some(self.last.insert(draft))
    }
}
