//! Finds where the torso as a whole has collapsed, jumped or gone, and carries it across as one rigid body.
//!
//! Its points cannot vouch for each other then. Read one by one, they give lines too short to have a direction, and
//! blended one by one they pass through each other. Both show as pops.

use std::ops::Range;

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::{median_of, median_point, runs, smoothstep};
use posewright_core::{Cue, Points, Segment, Transform, Verdict, rotation};
use posewright_motion::smooth::{Inertializer, decay};

use super::torso::TORSO;
use crate::table::Draft;

/// The shoulders', the hips' and the trunk's lines stay within these shares of their usual lengths.
const STRAIN: Range<f32> = 0.5..1.6;
/// The most that the shoulders turn on the hips, and the least angle of either to the trunk, in radians.
const WRUNG: (f32, f32) = (1.9, 0.6);
/// No body changes its step by more in a 30th of a second: in radians, and in trunk lengths.
const JOLT: (f32, f32) = (0.45, 0.4);
/// Nor does it twist its shoulders on its hips by more, in radians.
const WRINGING: f32 = 0.45;
/// A bridge turns and travels no faster than this on average: in radians, and in trunk lengths, a second.
const BRIDGING: (f32, f32) = (6.0, 7.0);
/// Where more than this share of the frames within these seconds either way are broken, the rest are junk too.
const JUNK: (f32, f32) = (0.25, 0.7);
/// A gap of more seconds than this is bridged here. So long a sighting between two gaps is a false one.
const LONG: f32 = 0.4;
/// Between these seconds from the nearest sound frame, the body comes to rest in its usual stance.
const RESTING: (f32, f32) = (0.3, 1.5);
/// Live: the half-life of the usual lengths and that of a jump's remainder, and the seconds for which a pose is held.
const LIVE: (f32, f32, f32) = (3.0, 0.13, 1.0);

/// The lines across the shoulders and the hips, and up the trunk.
fn lines(points: &Points) -> [Vec3; 3] {
    [Segment::Shoulders, Segment::Pelvis, Segment::Trunk].map(|line| line.vector(points))
}

fn is_broken(points: &Points, usual: Vec3) -> bool {
    let lines @ [shoulders, hips, trunk] = lines(points);
    let is_askew = |line: Vec3| line.normalize().cross(trunk.normalize()).length() < WRUNG.1.sin();
    (0..3).any(|line| !STRAIN.contains(&(lines[line].length() / usual[line])))
        || rotation::angle_between(shoulders, hips) > WRUNG.0
        || is_askew(shoulders)
        || is_askew(hips)
}

/// Of the shoulders on the hips, in radians.
fn twist(points: &Points) -> f32 {
    let [shoulders, hips, trunk] = lines(points);
    rotation::signed_angle(hips, shoulders, trunk.normalize_or_zero())
}

/// Where the torso is, and how it is turned.
fn place(points: &Points) -> Transform {
    let [shoulders, hips, trunk] = lines(points);
    Transform::new(
        rotation::from_up_left(trunk, shoulders.normalize_or_zero() + hips.normalize_or_zero()).unwrap_or_default(),
        points.middle(LeftUpperLeg),
    )
}

/// The turn and the shift from one place to the next, each over what would be a jolt.
fn step(from: Transform, to: Transform, trunk: f32, dt: f32) -> [Vec3; 2] {
    let frames = (dt * 30.0).clamp(1.0, 3.0);
    let turn = rotation::log(to.rotation * from.rotation.conjugate());
    [turn / (JOLT.0 * frames), (to.translation - from.translation) / (JOLT.1 * trunk * frames)]
}

fn is_jolt(step: [Vec3; 2], beside: [Vec3; 2]) -> bool {
    (0..2).any(|part| step[part].length() > 1.0 && step[part].distance(beside[part]) > 1.0)
}

fn is_seen(draft: &Draft) -> bool {
    TORSO.iter().any(|&joint| draft.seen.points.has(joint))
}

fn is_kept(draft: &Draft) -> bool {
    Landmark::BODY.iter().any(|&joint| draft.keeps(joint))
}

/// Bridges the breaks of a whole take, whose torso has been mended point by point.
pub(crate) fn bridge(drafts: &mut [Draft], dt: f32) {
    let seen = || drafts.iter().filter(|draft| is_seen(draft));
    let Some(usual) = median_point(seen().map(|draft| lines(&draft.points).map(Vec3::length).into())) else { return };
    let places: Vec<Transform> = drafts.iter().map(|draft| place(&draft.points)).collect();
    let mut is_bad = bad_frames(drafts, &places, usual, dt);
    widen(&mut is_bad, drafts, &places, usual.z, dt);

    let sound = || (0..drafts.len()).filter(|&frame| !is_bad[frame]);
    let local = |frame: usize| TORSO.map(|joint| places[frame].inverse().apply(drafts[frame].points[joint]));
    let (Some(height), Some(up)) = (
        median_of(sound().map(|frame| places[frame].translation.y)),
        median_point(sound().map(|frame| places[frame].rotation * Vec3::Y)),
    ) else {
        return;
    };
    let gaps = runs(drafts.len(), |frame| is_bad[frame]).into_iter().filter_map(|run| {
        let (before, after) = (run.start.checked_sub(1), Some(run.end).filter(|&end| end < drafts.len()));
        let edges = [before.or(after)?, after.or(before)?];
        Some((run, edges, edges.map(local)))
    });
    for (run, edges, shapes) in gaps.collect::<Vec<_>>() {
        let [from, to] = edges.map(|frame| places[frame]);
        // A torso that only collapsed for a moment went on its way, and its legs went with it.
        let is_stumble = (run.len() as f32) * dt < LONG
            && rotation::distance(from.rotation, to.rotation) < 2.0 * JOLT.0
            && (edges[0]..edges[1])
                .all(|at| is_seen(&drafts[at]) && step(places[at], places[at + 1], usual.z, dt)[1].length() < 1.0);
        for frame in run.clone() {
            let share = smoothstep(run.start as f32 - 1.0, run.end as f32, frame as f32);
            let rest =
                smoothstep(RESTING.0, RESTING.1, frame.abs_diff(edges[0]).min(frame.abs_diff(edges[1])) as f32 * dt);
            let mut at = from.lerp(to, share);
            at.rotation = Quat::IDENTITY
                .slerp(rotation::between(at.rotation * Vec3::Y, if up.y > 0.5 { Vec3::Y } else { up }), rest)
                * at.rotation;
            at.translation.y += (height - at.translation.y) * rest;
            at.translation = if is_stumble { places[frame].translation } else { at.translation };
            let draft = &mut drafts[frame];
            let is_leg = |joint: Landmark| joint.ancestors().any(|above| matches!(above, LeftUpperLeg | RightUpperLeg));
            for &joint in Landmark::ALL.iter().filter(|&&joint| !(is_stumble && is_leg(joint))) {
                draft.overrides[joint] = draft.seen.points.has(joint).then_some(Cue::Torso).or(draft.overrides[joint]);
                draft.seen.points[joint] = Vec3::NAN;
                draft.points[joint] = Vec3::NAN;
                draft.verdicts[joint] = Verdict::UNDETECTED;
            }
            for (index, joint) in TORSO.into_iter().enumerate() {
                draft.points[joint] = at.apply(shapes[0][index].lerp(shapes[1][index], share));
            }
        }
    }
}

fn bad_frames(drafts: &[Draft], places: &[Transform], usual: Vec3, dt: f32) -> Vec<bool> {
    let (count, long) = (drafts.len(), (LONG / dt).ceil() as usize);
    let steps: Vec<[Vec3; 2]> = places.windows(2).map(|pair| step(pair[0], pair[1], usual.z, dt)).collect();
    let jolts = |at: usize| {
        let beside = [at.wrapping_sub(1), at.wrapping_add(1)].into_iter().filter_map(|at| steps.get(at));
        steps.get(at).is_some_and(|&step| beside.into_iter().any(|&beside| is_jolt(step, beside)))
    };
    let twists: Vec<f32> = drafts.iter().map(|draft| twist(&draft.points)).collect();
    let wrings = |at: usize| at < count - 1 && (twists[at + 1] - twists[at]).abs() > WRINGING * (dt * 30.0).max(1.0);
    let is_cut = |at: usize| jolts(at) || wrings(at);
    let is_broken = |at: usize| is_broken(&drafts[at].points, usual) || is_cut(at) || is_cut(at.wrapping_sub(1));
    let (broken, seen): (Vec<bool>, Vec<bool>) = (0..count).map(|at| (is_broken(at), is_seen(&drafts[at]))).unzip();
    let reach = (JUNK.1 / dt) as usize;
    let is_junk = |at: usize| {
        let about = || (at.saturating_sub(reach)..count.min(at + reach + 1)).filter(|&at| seen[at]);
        let is_broken = |side: Range<usize>| about().any(|near| side.contains(&near) && broken[near]);
        about().filter(|&near| broken[near]).count() as f32 > JUNK.0 * about().count() as f32
            && is_broken(0..at)
            && is_broken(at..count)
    };
    let mut is_bad: Vec<bool> = (0..count)
        .map(|at| broken[at] || broken[at.saturating_sub(reach)..at].contains(&true) && is_junk(at))
        .collect();
    for gap in runs(count, |at| !seen[at]) {
        if gap.len() > long || is_bad[gap.clone()].contains(&true) {
            is_bad[gap].fill(true);
        }
    }
    let islands = runs(count, |at| !is_bad[at]);
    let longest = islands.iter().max_by_key(|island| island.len()).cloned();
    for (index, island) in
        islands.iter().enumerate().filter(|(_, it)| it.len() <= long && Some(*it) != longest.as_ref())
    {
        let before = island.start - index.checked_sub(1).map_or(0, |before| islands[before].end);
        let after = islands.get(index + 1).map_or(count, |after| after.start) - island.end;
        if before.max(after) > 2 * island.len() {
            is_bad[island.clone()].fill(true);
        }
    }
    is_bad.iter().zip(drafts).map(|(&is_bad, draft)| is_bad && !is_kept(draft)).collect()
}

/// Across a cut, a body needs time to get to where it is next seen. Each gap grows until it has that.
fn widen(is_bad: &mut [bool], drafts: &[Draft], places: &[Transform], trunk: f32, dt: f32) {
    let mut at = 1;
    while let Some(mut start) = (at..is_bad.len()).find(|&frame| is_bad[frame] && !is_bad[frame - 1]) {
        let mut end = start;
        loop {
            start = (0..start).rfind(|&frame| !is_bad[frame]).map_or(0, |sound| sound + 1);
            end = (end..is_bad.len()).find(|&frame| !is_bad[frame]).unwrap_or(is_bad.len());
            let Some((from, to)) = places.get(start.wrapping_sub(1)).zip(places.get(end)) else { break };
            let turning = rotation::distance(from.rotation, to.rotation) / BRIDGING.0;
            let needed = turning.max(from.translation.distance(to.translation) / (BRIDGING.1 * trunk));
            let sides = [start - 1, end].map(|edge| !is_kept(&drafts[edge]) && edge > 0 && edge + 1 < is_bad.len());
            if needed <= (end - start + 1) as f32 * dt || sides == [false; 2] || (end - start) as f32 * dt > 2.0 {
                break;
            }
            (is_bad[start - 1], is_bad[end]) = (sides[0], sides[1]);
        }
        at = end + 1;
    }
}

/// The same for a stream, which holds its pose through a break and then eases to where the body is.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LiveBreaks {
    /// The usual lengths, and the last sound place with the step that led to it.
    last: Option<(Vec3, Transform, [Vec3; 2])>,
    held: f32,
    /// What is still to be undone of a jump: its turn and its shift.
    remainder: [Inertializer; 2],
}

impl LiveBreaks {
    /// False if the frame is to be passed over.
    pub fn step(&mut self, draft: &mut Draft, dt: f32) -> bool {
        let (now, lengths) = (place(&draft.points), Vec3::from(lines(&draft.points).map(Vec3::length)));
        let (usual, before, last_step) = self.last.unwrap_or((lengths, now, [Vec3::ZERO; 2]));
        if is_kept(draft) {
            *self = Self::default();
            return true;
        }
        let is_broken = self.last.is_some() && is_broken(&draft.points, usual);
        if is_broken && self.held < LIVE.2 {
            self.held += dt;
            return false;
        }
        let mut step = step(before, now, usual.z, dt);
        if self.held > 0.0 || is_jolt(step, last_step) {
            let [turn, shift] = &mut self.remainder;
            turn.offset = rotation::log(rotation::exp(turn.offset) * before.rotation * now.rotation.conjugate());
            shift.offset += before.translation - now.translation;
            // A body that goes on like this was only quick.
            step = step.map(|part| part.clamp_length_max(1.5));
        }
        let usual = if is_broken { lengths } else { lengths.lerp(usual, decay(dt, LIVE.0)) };
        (self.last, self.held) = (Some((usual, now, step)), 0.0);
        let [turn, shift] = self.remainder.each_mut().map(|part| part.step(dt, LIVE.1));
        if turn != Vec3::ZERO || shift != Vec3::ZERO {
            let ease = |point: Vec3| now.translation + shift + rotation::exp(turn) * (point - now.translation);
            draft.points.change(ease);
            draft.seen.points.change(ease);
        }
        true
    }
}
