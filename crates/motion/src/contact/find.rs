//! Finds contacts over a whole clip, looking both ways.

use std::ops::Range;

use posewright_core::stats::{quantile, runs, smoothstep};

use super::foot::{
    Foot, INVENTED_SPEED, LOW_RISE, NOISE_SHARE, RESTING_TIME, STANDING_TIME, Settings, TOE_SHAKE, Trust, stillness,
};
use crate::smooth::envelope;

/// The shortest contact of a body that does not run, in seconds.
const WINDOW: f32 = 0.13;
/// Between these speeds, in an adult's metres a second, a walk becomes a run, whose contacts may last a single frame.
const RUNNING: (f32, f32) = (2.0, 3.0);
/// A runner's foot is planted up to this share of the body's speed. It rolls and gives, and never quite stops.
const RUNNING_SLIP: f32 = 0.08;
/// The seconds to either side over which that speed is taken: a step.
const PACE_TIME: f32 = 0.3;
/// A contact that breaks for no more than this many seconds has not broken.
const FLICKER: f32 = 0.07;
/// Inside a still window, a single step may be this many times faster than the still speed.
const STEP_ALLOWANCE: f32 = 1.3;
/// A point that is planted more firmly than this is on the floor.
const FIRM: f32 = 0.5;

/// For the left foot and the right, how firmly the ankle and the ball are planted until the next frame, from 0 to 1.
pub type FootContacts = [[f32; 2]; 2];

/// The frames in which one foot is on the floor. A contact lasts until the next frame, so it holds in that one too.
pub fn stances(contacts: &[FootContacts], side: usize) -> Vec<Range<usize>> {
    let is_firm = |frame: usize| contacts[frame][side].iter().any(|&firmness| firmness > FIRM);
    runs(contacts.len(), |frame| is_firm(frame) || is_firm(frame.saturating_sub(1)))
}

/// The contacts of `feet` in each frame.
pub fn contacts(feet: &[[Foot; 2]], settings: &Settings) -> Vec<FootContacts> {
    let (count, dt) = (feet.len(), settings.frame_time);
    let mut found = vec![[[0.0_f32; 2]; 2]; count];
    if count < 2 {
        return found;
    }
    let (window, paces) = (window(feet, settings), paces(feet, dt));
    for point in 0..2 {
        let usual = still_speed(feet, point, settings);
        for side in 0..2 {
            let speeds = window_speeds(feet, side, point, settings);
            let standing = lasting(found.iter().map(|frame| frame[side][0] > FIRM), STANDING_TIME / dt);
            let judge = |frame: usize| {
                let step = frame.min(count - 2);
                let still = usual * feet[frame][side].trust.if_invented(INVENTED_SPEED);
                let still = if point == 1 && standing[frame] { still.max(TOE_SHAKE * settings.size) } else { still };
                let covering = &speeds[(step + 1).saturating_sub(window)..=step.min(speeds.len() - 1)];
                let calmest = covering.iter().copied().fold(f32::INFINITY, f32::min);
                let now = feet[step][side].points[point].distance(feet[step + 1][side].points[point]) / dt;
                let running = smoothstep(RUNNING.0, RUNNING.1, paces[frame] / settings.size.sqrt());
                stillness(calmest.max(now / STEP_ALLOWANCE), still)
                    .max(running * stillness(now, RUNNING_SLIP * paces[frame]))
            };
            let (judged, radius) = ((0..count).map(judge).collect::<Vec<_>>(), (0.5 * FLICKER / dt).round() as usize);
            let closed = envelope(&envelope(&judged, radius, f32::max), radius, f32::min);
            found.iter_mut().zip(closed).for_each(|(frame, contact)| frame[side][point] = contact);
        }
    }

    // The top of a step or of a jump is still too, but neither low nor long.
    let lowest = lowest_soles(feet, settings);
    for side in 0..2 {
        let resting = lasting(found.iter().map(|frame| frame[side][0].max(frame[side][1]) > FIRM), RESTING_TIME / dt);
        for frame in (0..count).filter(|&frame| !resting[frame]) {
            let low = settings.lowness(settings.sole(feet[frame][side].points), lowest[frame]);
            found[frame][side] = found[frame][side].map(|contact| contact * low);
        }
    }
    found
}

/// The speed of the body along the floor about each of two frames or more, which is the mean velocity of its feet.
fn paces(feet: &[[Foot; 2]], dt: f32) -> Vec<f32> {
    let reach = ((PACE_TIME / dt) as usize).clamp(1, feet.len());
    let between = |frame: usize| feet[frame][0].points[0].midpoint(feet[frame][1].points[0]).with_y(0.0);
    let pace = |frame: usize| {
        let (from, to) = (frame.saturating_sub(reach), (frame + reach).min(feet.len() - 1));
        between(from).distance(between(to)) / ((to - from) as f32 * dt)
    };
    (0..feet.len()).map(pace).collect()
}

/// Keeps the runs of `flags` that last for at least this many `frames`.
fn lasting(flags: impl Iterator<Item = bool>, frames: f32) -> Vec<bool> {
    let mut flags: Vec<bool> = flags.collect();
    flags.chunk_by_mut(|a, b| a == b).filter(|run| (run.len() as f32) < frames).for_each(|run| run.fill(false));
    flags
}

/// The steps in a window, for two frames or more.
fn window(feet: &[[Foot; 2]], settings: &Settings) -> usize {
    ((WINDOW / settings.frame_time).round() as usize).clamp(1, feet.len() - 1)
}

/// How fast a point moves in the window that starts at each frame. Going out and coming back counts as moving.
fn window_speeds(feet: &[[Foot; 2]], side: usize, point: usize, settings: &Settings) -> Vec<f32> {
    let steps = window(feet, settings);
    let speed = |frames: &[[Foot; 2]]| {
        let [first, middle, last] = [0, steps / 2, steps].map(|frame| frames[frame][side].points[point]);
        (first.distance(middle) + middle.distance(last)) / (steps as f32 * settings.frame_time)
    };
    feet.windows(steps + 1).map(speed).collect()
}

/// One foot is on the ground most of the time, so the slower of the two shows how much planted feet wander.
pub(super) fn still_speed(feet: &[[Foot; 2]], point: usize, settings: &Settings) -> f32 {
    let [left, right] = [0, 1].map(|side| window_speeds(feet, side, point, settings));
    let mut slower: Vec<f32> = left.iter().zip(right).map(|(left, right)| left.min(right)).collect();
    settings.still_speed(quantile(&mut slower, NOISE_SHARE).unwrap_or(0.0))
}

/// The height of the lowest seen sole about each frame.
fn lowest_soles(feet: &[[Foot; 2]], settings: &Settings) -> Vec<f32> {
    let seen = |foot: &Foot| if foot.trust == Trust::Invented { f32::INFINITY } else { settings.sole(foot.points) };
    let mut lowest: Vec<f32> = feet.iter().map(|[left, right]| seen(left).min(seen(right))).collect();
    let rise = LOW_RISE * settings.size * settings.frame_time;
    both_ways(&mut lowest, |height, neighbour| height.min(neighbour + rise));
    lowest
}

/// Updates each value from the one before it, and then from the one after it.
pub(super) fn both_ways(values: &mut [f32], update: impl Fn(f32, f32) -> f32) {
    (1..values.len()).for_each(|at| values[at] = update(values[at], values[at - 1]));
    (1..values.len()).rev().for_each(|at| values[at - 1] = update(values[at - 1], values[at]));
}
