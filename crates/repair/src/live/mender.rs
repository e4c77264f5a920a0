//! The causal repair of points, which streams of points and of rotations share.

use posewright_core::{Frame, Landmark};

use crate::body::{Gauge, Proportions};
use crate::confidence::LiveJudge;
use crate::confidence::torso::TorsoTracker;
use crate::constrain::LiveConstraints;
use crate::fill::assemble;
use crate::fill::motion::LiveFiller;
use crate::fill::nearest::Nearest;
use crate::marks::Marks;
use crate::sides::SideTracker;
use crate::smooth::LiveSmoother;
use crate::table::Draft;
use crate::{Method, RepairOptions};

#[derive(Debug, Clone)]
enum Filler {
    Motion(Box<LiveFiller>),
    Nearest(Box<Nearest>),
}

#[derive(Debug, Clone)]
pub(super) struct Mender {
    frame_time: f32,
    torso: TorsoTracker,
    gauge: Gauge,
    judge: LiveJudge,
    filler: Filler,
    last: Option<Draft>,
    frames_seen: u64,
    marks: Marks,
    sides: SideTracker,
    smoother: LiveSmoother,
    constraints: LiveConstraints,
}

impl Mender {
    pub fn new(frame_time: f32, may_be_mirrored: bool, options: &RepairOptions) -> Self {
        Self {
            frame_time,
            torso: TorsoTracker::default(),
            gauge: Gauge::live(frame_time),
            judge: LiveJudge::new(options, frame_time),
            filler: match options.method {
                Method::Motion => Filler::Motion(Box::new(LiveFiller::new(options, frame_time))),
                Method::Nearest => Filler::Nearest(Box::new(Nearest::new(&options.nearest, options.library.clone()))),
            },
            last: None,
            frames_seen: 0,
            marks: options.marks(),
            sides: SideTracker::new(may_be_mirrored),
            smoother: LiveSmoother::new(frame_time, options.strength),
            constraints: LiveConstraints::default(),
        }
    }

    pub fn body(&self) -> &Proportions {
        self.gauge.proportions()
    }

    /// The seconds from the latest frame until one of `joints` is protected; infinite if none will be.
    pub fn until_protected(&self, joints: &[Landmark]) -> f32 {
        self.marks.until_protected(joints, self.frames_seen.saturating_sub(1) as f64 * f64::from(self.frame_time))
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
        self.judge.step(&mut draft, body, dt);
        let posture = match &mut self.filler {
            Filler::Motion(filler) => filler.step(&draft, body),
            Filler::Nearest(filler) => filler.step(&draft, dt),
        };
        assemble(&mut draft, &posture, body);
        self.smoother.step(&mut draft, body);
        self.constraints.step(&mut draft, body, dt);
        Some(self.last.insert(draft))
    }
}
