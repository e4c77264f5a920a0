//! Where one clip can fade into another, and the script of that fade.

use std::ops::RangeInclusive;

use posewright_core::stats::smoothstep;
use posewright_motion::smooth::blur_path;

use super::curves;
use super::example::Example;
use super::mix::{BlendTrack, Contribution};

/// Seams are first tried this many seconds apart.
const GRID_TIME: f64 = 1.0 / 30.0;
/// Leaving out all of a clip's movement costs as much as joints that are this far apart, in an adult's metres.
const LOSS_COST: f32 = 0.08;
/// The moments at which the two sides of a fade are compared, as shares of it, with their weights.
const PROBES: [(f32, f32); 5] = [(0.0, 0.1), (0.25, 0.25), (0.5, 0.3), (0.75, 0.25), (1.0, 0.1)];

/// A fade from one clip to another. The time warp between them is a straight line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Seam {
    /// The frame of the outgoing clip at which the fade ends, and that of the incoming one at which it starts.
    pub leave: usize,
    pub enter: usize,
    /// The frames that it takes of each. Their mean is a whole number, and is how long it lasts.
    pub lengths: [usize; 2],
}

impl Seam {
    /// The frames that it lasts.
    pub fn length(&self) -> usize {
        (self.lengths[0] + self.lengths[1]) / 2
    }

    /// The frame of the outgoing clip at which it starts.
    pub fn start(&self) -> usize {
        self.leave - self.lengths[0]
    }

    /// The frame of the incoming clip at which it ends.
    pub fn end(&self) -> usize {
        self.enter + self.lengths[1]
    }

    /// The frame of each clip at a `share` of the way through.
    fn frames(&self, share: f64) -> [f64; 2] {
        [self.start() as f64 + self.lengths[0] as f64 * share, self.enter as f64 + self.lengths[1] as f64 * share]
    }

    /// How far apart the clips' joints are across it, in an adult's metres.
    pub fn distance(&self, [from, to]: [&Example; 2]) -> f32 {
        let probe = |&(share, weight): &(f32, f32)| {
            let [a, b] = self.frames(f64::from(share)).map(|frame| (frame + 0.5) as usize);
            weight * from.clouds.distance(a, &to.clouds, b)
        };
        PROBES.iter().map(probe).sum()
    }

    /// The script that plays the outgoing clip from frame `first`, fades, and plays the other up to frame `last`.
    pub fn parts<'a>(&self, [from, to]: [&'a Example; 2], first: usize, last: usize) -> [BlendTrack<'a>; 2] {
        let shares: Vec<f64> = (0..=self.length()).map(|frame| self.share_at(frame)).collect();
        let turns = curves::unwrapped(shares.iter().map(|&share| {
            let [a, b] = self.frames(share).map(|frame| frame.round() as usize);
            from.clouds.turn(a, &to.clouds, b)
        }));
        let turns = blur_path(&turns, 0.25 * self.length() as f32);
        let before = (first..self.start()).map(|frame| ([frame as f64, self.enter as f64], turns[0], 0.0));
        let during =
            shares.iter().zip(&turns).map(|(&at, &turn)| (self.frames(at), turn, smoothstep(0.0, 1.0, at as f32)));
        let after = (self.end() + 1..=last).map(|frame| ([self.leave as f64, frame as f64], turns[self.length()], 1.0));
        let cues = before.chain(during).chain(after).map(|([a, b], turn, weight)| {
            (Contribution { frame: a, turn: 0.0, weight: 1.0 - weight }, Contribution { frame: b, turn, weight })
        });
        let (outgoing, incoming) = cues.unzip();
        [
            BlendTrack { source: from, floor: from.floor_at(self.leave), cues: outgoing },
            BlendTrack { source: to, floor: to.floor_at(self.enter), cues: incoming },
        ]
    }

    /// How far through it is after this many frames. Its pace eases from one clip's to the other's, as the weight does.
    fn share_at(&self, frame: usize) -> f64 {
        let [from, to] = self.lengths.map(|length| length as f64);
        let elapsed = |share: f64| from * share + (to - from) * share.powi(3) * (1.0 - 0.5 * share);
        let halve = |(low, high): (f64, f64), _| {
            let middle = 0.5 * (low + high);
            if elapsed(middle) < frame as f64 { (middle, high) } else { (low, middle) }
        };
        if frame == 0 { 0.0 } else { (0..40).fold((0.0, 1.0), halve).1 }
    }
}

/// The best seam among those that leave and enter in these ranges and have one of these `lengths`.
///
/// `factor` gives what a seam's distance is multiplied by, or rules it out. Movement that a seam leaves out costs
/// besides, by its share of the clip's; a clip that is longer than `counted` seconds counts as only that long.
pub(super) fn best_seam(
    sources: [&Example; 2],
    leaves: RangeInclusive<usize>,
    enters: RangeInclusive<usize>,
    lengths: &[[usize; 2]],
    counted: f64,
    factor: &dyn Fn(&Seam) -> Option<f32>,
) -> Option<Seam> {
    let done = sources.map(progress);
    let [before, after] = sources.map(|source| (source.clip.duration() / counted).max(1.0) as f32);
    let best = |leaves: &[usize], enters: &[usize]| {
        let mut best: Option<(f32, Seam)> = None;
        for (&leave, &enter) in leaves.iter().flat_map(|leave| enters.iter().map(move |enter| (leave, enter))) {
            let loss = LOSS_COST * ((1.0 - done[0][leave]) * before + done[1][enter] * after);
            for seam in lengths.iter().map(|&lengths| Seam { leave, enter, lengths }) {
                let least = best.map_or(f32::INFINITY, |best| best.0);
                if loss >= least || seam.lengths[0] > leave || seam.end() > sources[1].last() {
                    continue;
                }
                let cost = factor(&seam).map(|factor| loss + factor * seam.distance(sources));
                best = cost.filter(|&cost| cost < least).map(|cost| (cost, seam)).or(best);
            }
        }
        best.map(|best| best.1)
    };
    let stride = curves::frames(GRID_TIME, sources[0].clip.frame_time()).max(1);
    let grid: [Vec<usize>; 2] =
        [leaves.clone().rev().step_by(stride).collect(), enters.clone().step_by(stride).collect()];
    let rough = best(&grid[0], &grid[1])?;
    let about = |range: RangeInclusive<usize>, frame: usize| -> Vec<usize> {
        range.filter(|other| other.abs_diff(frame) < stride).collect()
    };
    best(&about(leaves, rough.leave), &about(enters, rough.enter))
}

/// For each frame, the share of the clip's movement that is over.
fn progress(source: &Example) -> Vec<f32> {
    /// What a frame counts for in which nothing moves, in metres.
    const STILL: f32 = 1e-3;
    let mut done = vec![0.0];
    for frame in 0..source.last() {
        done.push(done[frame] + STILL + source.clouds.distance(frame, &source.clouds, frame + 1));
    }
    let total = done[source.last()];
    done.into_iter().map(|done| done / total).collect()
}
