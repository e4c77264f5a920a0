//! Even frames for a clip. glTF has no frame rate, only the times of keys.

use posewright_core::{Note, Setting};

use crate::ReadOptions;
use crate::options::FRAME_TIMES;

/// The rates that sparse keys are tried against, in hertz, the likeliest first.
const AUTHORING_RATES: [f64; 11] = [30.0, 24.0, 25.0, 60.0, 50.0, 48.0, 120.0, 100.0, 90.0, 30.0 / NTSC, 24.0 / NTSC];
const NTSC: f64 = 1.001;
/// Keys on no grid are sampled at their usual rate, kept within these hertz.
const FREE_RATES: (f64, f64) = (30.0, 120.0);
/// A key within this share of a frame lies on it. Times rounded to milliseconds are off by 1.5% at 30 Hz.
const ON_FRAME: f64 = 0.02;
/// A wait before the first key of up to this many seconds is kept, as players keep it. Blender's is one frame.
const LONGEST_WAIT: f64 = 1.0;

/// Where a clip's frames lie, in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct FrameGrid {
    pub start: f64,
    pub step: f64,
    pub count: usize,
    /// How far from a frame a key may be and still be that frame.
    pub slack: f64,
}

/// Frames from the first key to the last, which fall on every key if they can.
///
/// Each list of `keys` rises and has at least one. Even keys at `slowest` hertz or more are the frames themselves.
pub(super) fn frames(keys: &[&[f32]], slowest: f64, options: &ReadOptions, notes: &mut Vec<Note>) -> FrameGrid {
    let first = keys.iter().map(|times| f64::from(times[0])).fold(f64::INFINITY, f64::min);
    let last = keys.iter().map(|times| f64::from(times[times.len() - 1])).fold(f64::NEG_INFINITY, f64::max);
    let Some(densest) = keys.iter().max_by_key(|times| times.len()).filter(|_| last - first >= *FRAME_TIMES.start())
    else {
        return FrameGrid {
            start: last.max(0.0),
            step: options.fps.unwrap_or(FREE_RATES.0).recip(),
            count: 1,
            slack: 0.0,
        };
    };
    let (span, rounding) = (last - first, f64::from(f32::EPSILON) * first.abs().max(last.abs()));
    let near = |step: f64| {
        let steps = (span / step).round().max(1.0);
        let step = tidy(span, steps, rounding);
        let slack = (ON_FRAME * step.min(FREE_RATES.0.recip()) + rounding).min(0.49 * step);
        FrameGrid { start: first, step, count: (steps as usize).saturating_add(1), slack }
    };
    let holds_keys = |frames: &FrameGrid| {
        let on_frame = |&time: &f32| frames.is_on_frame(time.into());
        FRAME_TIMES.contains(&frames.step) && keys.iter().all(|times| times.iter().all(on_frame))
    };
    let mut gaps: Vec<f64> = densest.windows(2).map(|pair| f64::from(pair[1]) - f64::from(pair[0])).collect();
    gaps.retain(|&gap| gap > 0.0);
    let mean_gap = if gaps.is_empty() { span } else { gaps.iter().sum::<f64>() / gaps.len() as f64 };

    let found = if let Some(even) = Some(near(mean_gap)).filter(|even| even.step * slowest <= 1.0 && holds_keys(even)) {
        options.note_stated_rate(notes);
        even
    } else {
        gaps.sort_unstable_by(f64::total_cmp);
        let usual_gap = gaps.get(gaps.len() / 2).copied().unwrap_or(span);
        let divided = usual_gap / (usual_gap * FREE_RATES.0).round().max(1.0);
        let fills_span = |&step: &f64| FrameGrid { step, ..near(step) }.is_on_frame(last);
        let mut grids = AUTHORING_RATES.into_iter().map(f64::recip).filter(fills_span).chain([divided]).map(near);
        let free = |rate: f64| FrameGrid { slack: rounding, ..near(rate.recip()) };
        options.fps.map(free).unwrap_or_else(|| {
            let grid = grids.find(holds_keys);
            let frames = grid.unwrap_or_else(|| free(usual_gap.recip().clamp(FREE_RATES.0, FREE_RATES.1)));
            let rate = (100.0 / frames.step).round() / 100.0;
            let text = format!("the keys are sparse or uneven, so the clip is sampled at {rate} frames a second");
            notes.push(Note::guess(text, Setting::InputFps));
            frames
        })
    };
    found.with_wait(notes)
}

impl FrameGrid {
    fn is_on_frame(&self, time: f64) -> bool {
        let frame = (time - self.start) / self.step;
        (frame - frame.round()).abs() * self.step <= self.slack
    }

    /// The same frames from time zero, so that a moment has the time that it has in a player.
    fn with_wait(self, notes: &mut Vec<Note>) -> Self {
        if (0.0..=LONGEST_WAIT).contains(&self.start) && self.is_on_frame(0.0) {
            let wait = (self.start / self.step).round();
            return Self {
                start: self.start - wait * self.step,
                count: self.count.saturating_add(wait as usize),
                ..self
            };
        }
        if self.start.abs() > self.step {
            notes.push(Note::warning(format!("the first key is at {:.3} s, which becomes time zero", self.start)));
        }
        self
    }
}

/// `span / steps`, as the round rate or the short decimal that it was before its times were rounded.
fn tidy(span: f64, steps: f64, rounding: f64) -> f64 {
    let step = span / steps;
    let rates = [step.recip().round(), (NTSC / step).round() / NTSC].map(f64::recip);
    let decimals = (1..=7).map(|digits| (step * 10_f64.powi(digits)).round() / 10_f64.powi(digits));
    let mut simple = [rates[0]].into_iter().chain(decimals).chain([rates[1]]);
    simple.find(|simple| *simple > 0.0 && (simple * steps - span).abs() <= rounding).unwrap_or(step)
}
