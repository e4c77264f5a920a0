//! Bends a clip's travel, and changes its speed.
//!
//! Each frame is carried as a whole from its place on the old path to its place on the new one. Each footprint is carried
//! as the frame in the middle of its stance is, so the feet step round a corner and do not slide.

use glam::{Vec2, Vec3};
use posewright_core::clock::Between;
use posewright_core::humanoid::rest_heading;
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Note, Transform, rotation};
use posewright_motion::contact::{self, Legs};
use posewright_motion::ik::{Softening, excess_height};
use posewright_motion::smooth::{blur_path, cover, running_sum};

use crate::root_motion::{SWAY, carried, ground_track, turned};
use crate::{EditError, keep_possible};

/// A body that goes less far than this, in an adult's metres, has no path to bend.
const LEAST_TRAVEL: f32 = 0.3;
/// Nobody steps round a tighter curve than one of this radius, in an adult's metres.
const TIGHTEST: f32 = 0.3;
/// A drawn path is read at this spacing, and its corners are rounded over this length, in an adult's metres.
const DRAWN: (f32, f32) = (0.05, 0.5);
/// No drawn path is longer than this many of those spacings.
const MOST_SPACINGS: f32 = 1e6;
/// A speed may be these many times the clip's own. Beyond them people change their gait.
const SPEEDS: (f32, f32) = (0.4, 2.0);
/// A stride grows with the root of the speed, but by no more than this.
const LONGEST_STRIDE: f32 = 1.15;
/// The seconds in which a foot that leaves the floor for long comes to go with the body.
const RELEASE: f32 = 0.3;
/// The seconds over which the hips come down for a leg that cannot reach, and how far its heel rolls, in radians.
const GIVING: (f32, f32) = (0.1, 0.2);

/// Where a clip is to go. What is not given stays.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Course {
    /// Radians to the left, spread evenly along the way.
    pub turn: Option<f32>,
    /// Points on the floor, as X and Z in metres. The clip starts on the first.
    pub path: Vec<Vec2>,
    /// Its mean speed, in metres a second.
    pub speed: Option<f32>,
}

fn distances(path: &[Vec3]) -> Vec<f64> {
    running_sum(0.0, path.windows(2).map(|pair| f64::from(pair[0].distance(pair[1]))))
}

/// The way that `path` runs at each of its points, unwrapped from `ahead`. Where it stands still, that is the last way.
fn directions(path: &[Vec3], ahead: Vec3, least: f32) -> Vec<f32> {
    let step = |at: usize| path[(at + 1).min(path.len() - 1)] - path[at.saturating_sub(1)];
    let mut way = (0..path.len())
        .map(step)
        .find(|step| step.length() > least)
        .map_or(0.0, |it| rotation::signed_angle(ahead, it, Vec3::Y));
    let follow = |at: usize| {
        way += rotation::wrap(rotation::signed_angle(ahead, step(at), Vec3::Y) - way)
            * smoothstep(0.5 * least, least, step(at).length());
        way
    };
    (0..path.len()).map(follow).collect()
}

/// A drawn path at even spacings, with its corners rounded, unless one is too tight.
fn rounded(points: &[Vec2], size: f32) -> Result<Vec<Vec3>, EditError> {
    let corners: Vec<Vec3> = points.iter().map(|point| Vec3::new(point.x, 0.0, point.y)).collect();
    let (reached, spacing) = (distances(&corners), DRAWN.0 * size);
    let count = reached[reached.len() - 1] as f32 / spacing;
    if !(LEAST_TRAVEL / DRAWN.0..MOST_SPACINGS).contains(&count) {
        return Err(EditError::Request(format!(
            "the path is {:.2} m long; give one of a step or more, in metres",
            count * spacing
        )));
    }
    let between =
        |at: usize| Between::at_time(&reached, reached[reached.len() - 1] * at as f64 / f64::from(count.ceil()));
    let even: Vec<Vec3> = (0..=count.ceil() as usize)
        .map(between)
        .map(|at| corners[at.before].lerp(corners[at.after], at.share))
        .collect();
    let path = blur_path(&even, DRAWN.1 / DRAWN.0);
    let is_tight =
        |at: &[Vec3]| rotation::angle_between(at[1] - at[0], at[2] - at[1]) * TIGHTEST * size > at[0].distance(at[1]);
    match path.windows(3).position(is_tight) {
        Some(at) => Err(EditError::Request(format!(
            "the path is too tight at its point {}: nobody steps round a radius under {:.2} m; widen the turn",
            between(at + 1).nearest() + 1,
            TIGHTEST * size
        ))),
        None => Ok(path),
    }
}

/// `clip` on its new `course`, and what the user should know of it.
pub fn steer(clip: &Clip, course: &Course) -> Result<(Clip, Vec<Note>), EditError> {
    let (skeleton, dt, mut notes) = (clip.skeleton(), clip.frame_time(), Vec::new());
    let legs = Legs::new(skeleton);
    let size = legs.as_ref().map_or(1.0, |legs| legs.size(clip.pose(0)));
    let old = blur_path(&ground_track(clip).0, 2.0 * SWAY / dt as f32);
    let (mut gone, refuse) = (distances(&old), |problem: String| Err(EditError::Request(problem)));
    let way = gone[gone.len() - 1] as f32;
    if way < LEAST_TRAVEL * size {
        return refuse(format!(
            "the clip travels only {way:.2} m, so it has no path to bend; give one that walks or runs"
        ));
    }
    let own = way / clip.duration() as f32;
    let faster = course.speed.map_or(1.0, |speed| speed / own);
    if !(SPEEDS.0..=SPEEDS.1).contains(&faster) {
        return refuse(format!(
            "the clip goes at {own:.2} m/s, and can be made to go from {:.2} to {:.2}",
            own * SPEEDS.0,
            own * SPEEDS.1
        ));
    }
    let stride = faster.sqrt().min(LONGEST_STRIDE);
    gone.iter_mut().for_each(|gone| *gone *= f64::from(stride));

    let (count, mut moves) = (old.len(), Vec::with_capacity(old.len()));
    if course.path.is_empty() {
        let (turn, mut place) = (course.turn.unwrap_or(0.0), old[0]);
        if turn.abs() * TIGHTEST * size > way * stride {
            let most = (way * stride / (TIGHTEST * size)).to_degrees();
            return refuse(format!(
                "the turn is too tight: in its {:.2} m the clip can turn {most:.0} degrees",
                way * stride
            ));
        }
        for frame in 0..count {
            let turn = turned(turn * gone[frame] as f32 / (way * stride), Vec3::ZERO);
            place += turn.apply(old[frame] - old[frame.saturating_sub(1)]) * stride;
            moves.push(Transform::new(turn.rotation, place - turn.apply(old[frame])));
        }
    } else {
        let (path, ahead) = (rounded(&course.path, size)?, rest_heading(skeleton) * Vec3::Z);
        let (reached, new_ways) = (distances(&path), directions(&path, ahead, 0.0));
        let old_ways = blur_path(&directions(&old, ahead, 0.5 * own * dt as f32), SWAY / dt as f32);
        let (length, covered) = (reached[reached.len() - 1], gone[count - 1]);
        if (length - covered).abs() > f64::from(LEAST_TRAVEL * size) {
            let effect = if length < covered {
                "so it goes straight on from the path's end"
            } else {
                "so it stops short; loop it first"
            };
            notes.push(Note::warning(format!(
                "the path is {length:.1} m long and the clip goes {covered:.1} m, {effect}"
            )));
        }
        for frame in 0..count {
            let Between { before, after, share } = Between::at_time(&reached, gone[frame]);
            let turn =
                turned(new_ways[before] + (new_ways[after] - new_ways[before]) * share - old_ways[frame], Vec3::ZERO);
            let beyond = (path[path.len() - 1] - path[path.len() - 2]).normalize_or_zero()
                * (gone[frame] - length).max(0.0) as f32;
            moves.push(Transform::new(
                turn.rotation,
                path[before].lerp(path[after], share) + beyond - turn.apply(old[frame]),
            ));
        }
    }

    let mut poses = carried(clip, &|frame| moves[frame]);
    if let Some(legs) = legs {
        step(clip, legs, &moves, &mut poses);
    }
    let steered = keep_possible(&[clip], clip.retimed(dt, poses, |frame| frame as f64 * dt)?)?;
    Ok((crate::scale::slowed(&steered, f64::from(stride / faster))?, notes))
}

/// Brings the feet of `poses`, which `moves` have carried, to footprints that stand still.
fn step(source: &Clip, mut legs: Legs, moves: &[Transform], poses: &mut [Transform]) {
    let (skeleton, contacts) = (source.skeleton(), legs.contacts(source));
    let goals = [0, 1].map(|side| {
        let stances = contact::stances(&contacts[..moves.len()], side);
        let goal = |frame: usize| {
            let ankle = legs.chain(side).world(skeleton, source.pose(frame))[2];
            let next = stances.partition_point(|stance| stance.end <= frame);
            let on = |stance: usize| stances.get(stance).map(|it| (it, moves[it.start.midpoint(it.end - 1)] * ankle));
            let free = moves[frame] * ankle;
            let frames = |from: usize, to: usize| (to - from) as f32;
            let release = RELEASE / source.frame_time() as f32;
            match (on(next.wrapping_sub(1)), on(next)) {
                (_, Some((stance, planted))) if stance.start <= frame => planted,
                (Some((last, from)), Some((next, to))) if frames(last.end, next.start) < 3.0 * release => {
                    from.lerp(to, smoothstep(last.end as f32 - 1.0, next.start as f32, frame as f32))
                }
                (last, next) => {
                    let left = last.map_or(free, |(it, from)| {
                        from.lerp(free, smoothstep(0.0, release, frames(it.end - 1, frame)))
                    });
                    next.map_or(left, |(it, to)| to.lerp(left, smoothstep(0.0, release, frames(frame, it.start))))
                }
            }
        };
        (0..moves.len()).map(goal).collect::<Vec<Transform>>()
    });
    let excess = |(frame, pose): (usize, &[Transform])| {
        let of = |side: usize| {
            let [hip, _, ankle] = legs.chain(side).places(skeleton, pose);
            let longest = hip.distance(ankle).max(0.99 * legs.chain(side).length(skeleton, pose));
            excess_height(hip, goals[side][frame].translation, longest)
                * contacts[frame][side][0].max(contacts[frame][side][1])
        };
        of(0).max(of(1))
    };
    let needed: Vec<f32> = poses.chunks_exact(skeleton.joint_count()).enumerate().map(excess).collect();
    let drops = cover(&needed, (GIVING.0 / source.frame_time() as f32).ceil() as usize);
    for (frame, pose) in poses.chunks_exact_mut(skeleton.joint_count()).enumerate() {
        legs.lower_hips(pose, drops[frame]);
        for (side, goals) in goals.iter().enumerate() {
            let longest = 0.99 * legs.chain(side).length(skeleton, pose);
            legs.place(side, pose, goals[frame], Softening::beyond(longest), GIVING.1);
        }
    }
}
