//! Contacts and pins over a whole clip, looking both ways.

use glam::Vec3;

use super::{
    FOOTPRINT_CONTACT, Foot, Goal, INVENTED_SPEED, LOW_RISE, Legs, RESTING_TIME, STANDING_TIME, Settings, TOE_SHAKE,
    Trust, UNREST_SHARE, stillness,
};
use crate::stats::{quantile, smoothstep};
use crate::{Skeleton, Transform};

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
/// The seconds over which a free point lets go of a correction.
const FREE_TIME: f32 = 0.08;
/// The seconds over which a planted point follows a drift.
const PLANTED_TIME: f32 = 0.6;
/// The seconds over which the corner at each end of a contact is rounded.
const ROUNDING: f32 = 0.04;
/// What an invented position counts for, beside a seen one, in deciding where a foot stands.
const INVENTED_WEIGHT: f32 = 0.1;
/// How often the fit is repeated to bring sliding points within their leash.
const LEASH_ROUNDS: usize = 5;
/// The half-life, in seconds, with which a lift of the foot or a drop of the hips fades to either side.
const EASING: f32 = 0.03;

/// Plants the feet of `poses`, which are local transforms of `skeleton`, frame after frame. `trust` tells how far the
/// left and the right leg are to be believed in a frame. A skeleton without two legs is left as it is.
pub fn plant(skeleton: &Skeleton, poses: &mut [Transform], trust: impl Fn(usize) -> [Trust; 2], settings: &Settings) {
    let Some(mut legs) = Legs::new(skeleton) else { return };
    let frames = || poses.chunks_exact(skeleton.joint_count());
    let feet: Vec<[Foot; 2]> = frames().enumerate().map(|(frame, local)| legs.feet(local, trust(frame))).collect();
    let goals = pin(&feet, &contacts(&feet, settings), settings);
    reach_goals(&mut legs, poses, &goals, settings);
}

/// Brings the feet to their `goals` in each frame of `poses`, easing the hips down for a leg that cannot reach.
pub fn reach_goals(legs: &mut Legs, poses: &mut [Transform], goals: &[[Option<Goal>; 2]], settings: &Settings) {
    let joints = legs.joint_count();
    let mut drops: Vec<f32> =
        poses.chunks_exact(joints).zip(goals).map(|(local, goals)| legs.hip_drop(local, goals, settings)).collect();
    ease(&mut drops, settings.frame_time, 3.0 * EASING);
    for ((local, goals), drop) in poses.chunks_exact_mut(joints).zip(goals).zip(drops) {
        legs.reach(local, goals, drop, settings);
    }
}

/// For each frame and foot, how firmly the ankle and the ball are planted until the next frame, from 0 to 1.
pub fn contacts(feet: &[[Foot; 2]], settings: &Settings) -> Vec<[[f32; 2]; 2]> {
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
            let standing = lasting(found.iter().map(|frame| frame[side][0] > 0.5), STANDING_TIME / dt);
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
            let closed = close_dips((0..count).map(judge).collect(), (0.5 * FLICKER / dt).round() as usize);
            found.iter_mut().zip(closed).for_each(|(frame, contact)| frame[side][point] = contact);
        }
    }

    // The top of a step or of a jump is still too, but neither low nor long.
    let lowest = lowest_soles(feet, settings);
    for side in 0..2 {
        let resting = lasting(found.iter().map(|frame| frame[side][0].max(frame[side][1]) > 0.5), RESTING_TIME / dt);
        for frame in (0..count).filter(|&frame| !resting[frame]) {
            let low = settings.lowness(settings.sole(feet[frame][side].points), lowest[frame]);
            found[frame][side] = found[frame][side].map(|contact| contact * low);
        }
    }
    found
}

/// Goals that hold the feet still during `contacts` and keep them out of the floor. A protected foot has none.
///
/// # Panics
/// If there are fewer `contacts` than frames.
pub fn pin(feet: &[[Foot; 2]], contacts: &[[[f32; 2]; 2]], settings: &Settings) -> Vec<[Option<Goal>; 2]> {
    if feet.len() < 2 {
        return vec![[None; 2]; feet.len()];
    }
    let still = [0, 1].map(|point| still_speed(feet, point, settings));
    let offsets = [0, 1].map(|side| [0, 1].map(|point| hold(feet, contacts, side, point, still[point], settings)));
    let held = |frame: usize, side: usize| [0, 1].map(|at| feet[frame][side].points[at] + offsets[side][at][frame]);

    let footprint = |frame: usize, side: usize| {
        let stands = contacts[frame][side][1] > FOOTPRINT_CONTACT;
        (stands && feet[frame][side].trust != Trust::Invented).then(|| settings.footprint(held(frame, side)))
    };
    let latest = |prints: &mut [Option<Vec3>; 2], frame: usize| {
        *prints = [0, 1].map(|side| footprint(frame, side).or(prints[side]));
        Some(*prints)
    };
    let before: Vec<_> = (0..feet.len()).scan([None; 2], latest).collect();
    let mut after: Vec<_> = (0..feet.len()).rev().scan([None; 2], latest).collect();
    after.reverse();

    let mut goals = vec![[None; 2]; feet.len()];
    for side in 0..2 {
        let (mut floors, mut lifts) = (Vec::new(), [Vec::new(), Vec::new()]);
        for frame in 0..feet.len() {
            let (points, prints) = (held(frame, side), before[frame].into_iter().chain(after[frame]).flatten());
            let (floor, doubt) = (settings.floor(prints, points[1]), feet[frame][side].trust == Trust::Invented);
            let lift = floor.map_or([0.0; 2], |floor| settings.lifts(points, floor, f32::from(doubt)));
            floors.push(floor);
            lifts.iter_mut().zip(lift).for_each(|(lifts, lift)| lifts.push(lift));
        }
        lifts.iter_mut().for_each(|lifts| ease(lifts, settings.frame_time, EASING));
        for (frame, goals) in goals.iter_mut().enumerate() {
            let offsets = [0, 1].map(|point| offsets[side][point][frame] + Vec3::Y * lifts[point][frame]);
            goals[side] = settings.goal(&feet[frame][side], offsets, contacts[frame][side], floors[frame]);
        }
    }
    goals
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

/// Fills each dip in `values` that is no wider than twice `radius`.
fn close_dips(values: Vec<f32>, radius: usize) -> Vec<f32> {
    let spread = |values: Vec<f32>, pick: fn(f32, f32) -> f32| -> Vec<f32> {
        let about = |at: usize| &values[at.saturating_sub(radius)..values.len().min(at + radius + 1)];
        (0..values.len()).map(|at| about(at).iter().copied().fold(values[at], pick)).collect()
    };
    spread(spread(values, f32::max), f32::min)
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
fn still_speed(feet: &[[Foot; 2]], point: usize, settings: &Settings) -> f32 {
    let [left, right] = [0, 1].map(|side| window_speeds(feet, side, point, settings));
    let mut slower: Vec<f32> = left.iter().zip(right).map(|(left, right)| left.min(right)).collect();
    settings.still_speed(quantile(&mut slower, UNREST_SHARE).unwrap_or(0.0))
}

/// The height of the lowest seen sole about each frame.
fn lowest_soles(feet: &[[Foot; 2]], settings: &Settings) -> Vec<f32> {
    let seen = |foot: &Foot| if foot.trust == Trust::Invented { f32::INFINITY } else { settings.sole(foot.points) };
    let mut lowest: Vec<f32> = feet.iter().map(|[left, right]| seen(left).min(seen(right))).collect();
    let rise = LOW_RISE * settings.size * settings.frame_time;
    both_ways(&mut lowest, |height, neighbour| height.min(neighbour + rise));
    lowest
}

/// The offsets that cancel a point's motion while it is planted, and are otherwise as small and smooth as can be.
fn hold(
    feet: &[[Foot; 2]],
    contacts: &[[[f32; 2]; 2]],
    side: usize,
    point: usize,
    still_speed: f32,
    settings: &Settings,
) -> Vec<Vec3> {
    let link = |(pair, contact): (&[[Foot; 2]], &[[f32; 2]; 2])| {
        let (contact, step) = (contact[side][point], pair[1][side].points[point] - pair[0][side].points[point]);
        let time = FREE_TIME * (PLANTED_TIME / FREE_TIME).powf(contact * contact);
        ((time / settings.frame_time).powi(2), -step * contact)
    };
    let links: Vec<(f32, Vec3)> = feet.windows(2).zip(contacts).map(link).collect();
    let weight = |trust: Trust| if trust == Trust::Protected { 1e6 } else { trust.if_invented(INVENTED_WEIGHT) };
    let mut weights: Vec<f32> = feet.iter().map(|frame| weight(frame[side].trust)).collect();
    let mut offsets = solve_chain(&weights, &links);
    for _ in 0..LEASH_ROUNDS {
        for ((weight, offset), frame) in weights.iter_mut().zip(&offsets).zip(feet) {
            *weight *=
                (offset.length() / settings.leash(point, still_speed, frame[side].trust)).clamp(1.0, 3.0).powi(4);
        }
        offsets = solve_chain(&weights, &links);
    }
    // Smoothing the offsets would bring a planted point's shake back, so it is done only where the contact changes.
    let rounding = |(pair, contact): (&[Vec3], &[[[f32; 2]; 2]])| {
        let firm = contact[0][side][point].min(contact[1][side][point]);
        ((ROUNDING / settings.frame_time).powi(2), (pair[0] - pair[1]) * (1.0 - firm))
    };
    let links: Vec<(f32, Vec3)> = offsets.windows(2).zip(contacts.windows(2)).map(rounding).collect();
    let rounded = solve_chain(&vec![1.0; offsets.len()], &links);
    offsets.iter().zip(rounded).map(|(offset, rounded)| offset + rounded).collect()
}

/// Minimises Σ weight·|x|² + Σ stiffness·|next x - x - step|², where each link is a stiffness and a step.
///
/// # Panics
/// If there are not more `weights` than `links`.
pub fn solve_chain(weights: &[f32], links: &[(f32, Vec3)]) -> Vec<Vec3> {
    // All the frames up to one act on it as a single spring. In this form no large numbers are subtracted.
    let mut springs = Vec::with_capacity(weights.len());
    springs.push((weights[0], Vec3::ZERO));
    for (frame, &(stiffness, step)) in links.iter().enumerate() {
        let (pull, rest) = springs[frame];
        let passed = 1.0 / (pull.recip() + stiffness.recip());
        let total = passed + weights[frame + 1];
        springs.push((total, (rest + step) * (passed / total)));
    }
    let mut places: Vec<Vec3> = springs.iter().map(|spring| spring.1).collect();
    for (frame, &(stiffness, step)) in links.iter().enumerate().rev() {
        places[frame] = places[frame].lerp(places[frame + 1] - step, stiffness / (stiffness + springs[frame].0));
    }
    places
}

/// Raises the neighbours of each peak, so that nothing starts or stops at once.
fn ease(values: &mut [f32], dt: f32, half_life: f32) {
    let kept = (-dt / half_life).exp2();
    both_ways(values, |value, neighbour| if neighbour > 1e-6 { value.max(neighbour * kept) } else { value });
}

/// Updates each value from the one before it, and then from the one after it.
fn both_ways(values: &mut [f32], update: impl Fn(f32, f32) -> f32) {
    (1..values.len()).for_each(|at| values[at] = update(values[at], values[at - 1]));
    (1..values.len()).rev().for_each(|at| values[at - 1] = update(values[at - 1], values[at]));
}
