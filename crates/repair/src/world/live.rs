//! The placement of a stream, from its frames so far.

use posewright_core::Frame;
use posewright_motion::smooth::decay;

use super::space::OPENING;
use super::travel::RootLock;
use super::{Placement, SensorSpace, shows_body};
use crate::SolveOptions;

/// A stream's space is learned from this many seconds of a standing body, and then freezes.
pub(super) const SETTLING_SECONDS: f32 = 3.0;
/// A second of running, sitting or lying shows less of it, and counts for this much.
const NOT_STANDING: f32 = 0.25;
/// The seconds between the frames that it is learned from.
const SAMPLE_TIME: f32 = 0.06;
/// The half-life, in seconds, with which the space in use closes on the latest finding.
const EASING: f32 = 0.25;

#[derive(Debug, Clone, Default)]
pub(crate) struct LivePlacement {
    samples: Vec<Frame>,
    /// The seconds so far that showed a body, as they count towards settling.
    seen: f32,
    /// The first frames, which say which way the body faces.
    opening: Vec<Frame>,
    /// The space in use, and the latest finding. None until there is a body.
    spaces: Option<(SensorSpace, SensorSpace)>,
}

impl LivePlacement {
    pub fn space(&self) -> Option<&SensorSpace> {
        self.spaces.as_ref().map(|(current, _)| current)
    }

    /// The placement of the next frame. The space is learned from `guide`: that frame, or another person's.
    pub fn step(&mut self, guide: &Frame, options: &SolveOptions, dt: f32) -> Placement {
        if shows_body(guide) {
            self.learn(guide, options, dt);
        }
        let Some((current, latest)) = &mut self.spaces else { return Placement::IDENTITY };
        // After twenty half-lives nothing is left to ease.
        if self.seen < SETTLING_SECONDS + 20.0 * EASING {
            *current = current.towards(*latest, 1.0 - decay(dt, EASING));
        }
        current.placement()
    }

    fn learn(&mut self, frame: &Frame, options: &SolveOptions, dt: f32) {
        if self.seen >= SETTLING_SECONDS {
            self.seen += dt;
            return;
        }
        if (self.opening.len() as f32) * dt < OPENING {
            self.opening.push(*frame);
        }
        if self.seen >= self.samples.len() as f32 * SAMPLE_TIME {
            self.samples.push(*frame);
            let [samples, opening] = [&self.samples, &self.opening].map(|frames| frames.iter().collect::<Vec<_>>());
            let centred = RootLock::of(&self.samples).is_centred();
            let latest = SensorSpace::estimate(&samples, &opening, centred, options, self.space());
            self.spaces = Some((self.space().copied().unwrap_or(latest), latest));
        }
        let standing = self.spaces.map_or(0.0, |(_, latest)| latest.shows_standing(frame));
        self.seen += dt * (2.0 * standing).clamp(NOT_STANDING, 1.0);
    }
}
