//! Holds planted feet still over a whole clip, looking both ways.

use glam::Vec3;
use posewright_core::{Skeleton, Transform};

use super::find::{FootContacts, both_ways, contacts, still_speed};
use super::foot::{FOOTPRINT_CONTACT, Foot, Goal, Settings, Trust};
use super::legs::Legs;
use crate::smooth::{decay, fit_steps};

/// A captured foot follows its slow drift, as the floor may not be where the sensor has it.
const CAPTURED: HoldTimes = HoldTimes { free: 0.08, planted: 0.6 };
/// The seconds over which the corner at each end of a contact is rounded.
const ROUNDING: f32 = 0.04;
/// What an invented position counts for, beside a seen one, in deciding where a foot stands.
const INVENTED_WEIGHT: f32 = 0.1;
/// How often the fit is repeated to bring sliding points within their tolerance.
const REWEIGHTING_ROUNDS: usize = 5;
/// The half-life, in seconds, with which a lift of the foot or a drop of the hips fades to either side.
const EASING: f32 = 0.03;

/// The seconds over which a point lets go of a correction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HoldTimes {
    /// While it is off the floor.
    pub free: f32,
    /// While it is planted.
    pub planted: f32,
}

impl HoldTimes {
    /// The stiffness and the step that tie a point's offset to the next frame's, given how firmly it is planted.
    fn link(self, (firmness, slip): (f32, Vec3), frame_time: f32) -> (f32, Vec3) {
        ((self.time(firmness) / frame_time).powi(2), -slip * firmness)
    }

    /// A stream's next offset after `offset`: [`cancel_slip`] with no later frame to go by.
    pub fn follow(self, offset: Vec3, (firmness, slip): (f32, Vec3), frame_time: f32) -> Vec3 {
        (offset - slip * firmness) * (-frame_time / self.time(firmness)).exp()
    }

    fn time(self, firmness: f32) -> f32 {
        self.free * (self.planted / self.free).powf(firmness * firmness)
    }
}

/// The offsets that keep a point from slipping while it is planted, and are otherwise as small and smooth as can be.
///
/// `slips` tells how firmly it is planted, and how far it slips, from each frame to the next. `weights` tells how much
/// each frame resists an offset, where 1 is usual.
pub fn cancel_slip(
    slips: impl Iterator<Item = (f32, Vec3)>,
    weights: &[f32],
    times: HoldTimes,
    frame_time: f32,
) -> Vec<Vec3> {
    fit_steps(weights, &slips.map(|slip| times.link(slip, frame_time)).collect::<Vec<_>>())
}

/// Plants the feet of `poses`, which are local transforms of `skeleton`, frame after frame. `trust` tells how far the
/// left and the right leg are to be believed in a frame. Gives the contacts, which at a strength of 0 is all that it
/// does. A skeleton without two legs has none.
pub fn plant(
    skeleton: &Skeleton,
    poses: &mut [Transform],
    trust: impl Fn(usize) -> [Trust; 2],
    settings: &Settings,
) -> Vec<FootContacts> {
    let Some(mut legs) = Legs::new(skeleton) else { return Vec::new() };
    let frames = || poses.chunks_exact(skeleton.joint_count());
    let feet: Vec<[Foot; 2]> = frames().enumerate().map(|(frame, local)| legs.feet(local, trust(frame))).collect();
    let contacts = contacts(&feet, settings);
    if settings.strength > 0.0 {
        reach_goals(&mut legs, poses, &pin(&feet, &contacts, settings), settings);
    }
    contacts
}

/// Brings the feet to their `goals` in each frame of `poses`, easing the hips down for a leg that cannot reach.
pub fn reach_goals(legs: &mut Legs, poses: &mut [Transform], goals: &[[Option<Goal>; 2]], settings: &Settings) {
    let joints = legs.skeleton().joint_count();
    let mut drops: Vec<f32> =
        poses.chunks_exact(joints).zip(goals).map(|(local, goals)| legs.hip_drop(local, goals, settings)).collect();
    ease(&mut drops, settings.frame_time, 3.0 * EASING);
    for ((local, goals), drop) in poses.chunks_exact_mut(joints).zip(goals).zip(drops) {
        legs.reach(local, goals, drop, settings);
    }
}

/// Goals that hold the feet still during `contacts` and keep them out of the floor. A protected foot has none.
fn pin(feet: &[[Foot; 2]], contacts: &[FootContacts], settings: &Settings) -> Vec<[Option<Goal>; 2]> {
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

/// As [`cancel_slip`] for a captured point, which is held only within its tolerance.
fn hold(
    feet: &[[Foot; 2]],
    contacts: &[FootContacts],
    side: usize,
    point: usize,
    still_speed: f32,
    settings: &Settings,
) -> Vec<Vec3> {
    let link = |(pair, contact): (&[[Foot; 2]], &FootContacts)| {
        let step = pair[1][side].points[point] - pair[0][side].points[point];
        CAPTURED.link((contact[side][point], step), settings.frame_time)
    };
    let links: Vec<(f32, Vec3)> = feet.windows(2).zip(contacts).map(link).collect();
    let weight = |trust: Trust| if trust == Trust::Protected { 1e6 } else { trust.if_invented(INVENTED_WEIGHT) };
    let mut weights: Vec<f32> = feet.iter().map(|frame| weight(frame[side].trust)).collect();
    let mut offsets = fit_steps(&weights, &links);
    for _ in 0..REWEIGHTING_ROUNDS {
        for ((weight, offset), frame) in weights.iter_mut().zip(&offsets).zip(feet) {
            *weight *=
                (offset.length() / settings.tolerance(point, still_speed, frame[side].trust)).clamp(1.0, 3.0).powi(4);
        }
        offsets = fit_steps(&weights, &links);
    }
    // Smoothing the offsets would bring a planted point's shake back, so it is done only where the contact changes.
    let rounding = |(pair, contact): (&[Vec3], &[FootContacts])| {
        let firm = contact[0][side][point].min(contact[1][side][point]);
        ((ROUNDING / settings.frame_time).powi(2), (pair[0] - pair[1]) * (1.0 - firm))
    };
    let links: Vec<(f32, Vec3)> = offsets.windows(2).zip(contacts.windows(2)).map(rounding).collect();
    let rounded = fit_steps(&vec![1.0; offsets.len()], &links);
    offsets.iter().zip(rounded).map(|(offset, rounded)| offset + rounded).collect()
}

/// Raises the neighbours of each peak, so that nothing starts or stops at once.
fn ease(values: &mut [f32], dt: f32, half_life: f32) {
    let kept = decay(dt, half_life);
    both_ways(values, |value, neighbour| if neighbour > 1e-6 { value.max(neighbour * kept) } else { value });
}
