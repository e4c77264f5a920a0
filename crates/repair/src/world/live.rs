//! The placement of a stream, from its frames so far.

use posewright_core::Frame;

use super::image::View;
use super::space::OPENING;
use super::travel::Pinning;
use super::{Placement, Space, shows_body};
use crate::SolveOptions;
use crate::table::decay;

/// A stream's space is learned from this many seconds of a visible body, and then freezes.
const SETTLING_SECONDS: f32 = 3.0;
/// The seconds between the frames that it is learned from.
const SAMPLE_TIME: f32 = 0.06;
/// The half-life, in seconds, with which the space in use closes on the latest finding.
const EASING: f32 = 0.25;

#[derive(Debug, Clone)]
pub(crate) struct LivePlacement {
    options: SolveOptions,
    dt: f32,
    samples: Vec<Frame>,
    /// The frames so far that showed a body.
    seen: usize,
    /// The space in use, and the latest finding. None until there is a body.
    spaces: Option<(Space, Space)>,
    view: Option<View>,
}

impl LivePlacement {
    pub fn new(dt: f32, options: &SolveOptions) -> Self {
        Self { options: options.clone(), dt, samples: Vec::new(), seen: 0, spaces: None, view: None }
    }

    pub fn space(&self) -> Option<&Space> {
        self.spaces.as_ref().map(|(current, _)| current)
    }

    /// The placement of the next `frame`. The space is learned from `guide`: that frame, or another person's.
    pub fn step(&mut self, frame: &Frame, guide: &Frame) -> Placement {
        if shows_body(guide) {
            self.learn(guide);
        }
        let Some((current, latest)) = &mut self.spaces else { return Placement::IDENTITY };
        // After twenty half-lives nothing is left to ease.
        if self.seen as f32 * self.dt < SETTLING_SECONDS + 20.0 * EASING {
            *current = current.towards(*latest, 1.0 - decay(self.dt, EASING));
        }
        if let Some(seen) = current.lens.and_then(|lens| View::of(frame, &lens)) {
            self.view = Some(self.view.map_or(seen, |last| last.towards(seen, self.dt)));
        }
        current.placement(&self.view.unwrap_or_default())
    }

    fn learn(&mut self, frame: &Frame) {
        let stride = (SAMPLE_TIME / self.dt).ceil().max(1.0) as usize;
        if self.seen.is_multiple_of(stride) && self.seen as f32 * self.dt < SETTLING_SECONDS {
            self.samples.push(*frame);
            let samples: Vec<&Frame> = self.samples.iter().collect();
            let opening = &samples[..samples.len().min((OPENING / (stride as f32 * self.dt)).ceil() as usize)];
            let centred = Pinning::of(samples.iter().copied()).is_centred();
            let latest = Space::survey(&samples, opening, centred, &self.options, self.space());
            self.spaces = Some((self.space().copied().unwrap_or(latest), latest));
        }
        self.seen = self.seen.saturating_add(1);
    }
}
