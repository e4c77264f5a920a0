//! A clip that can be played over and over.

use glam::{Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Note, Transform, limits, rotation, sort};
use posewright_motion::ik::world_of;

use super::BlendError;
use super::armature::Armature;
use super::curves::frames;
use super::error::seconds_within;
use super::example::Example;
use super::feet;
use super::mix::{MixedPoses, SupportMotion, carry, clip_of, mix};
use super::seam::{Seam, best_seam};
use crate::EditError;
use crate::root_motion::{carried, to_origin};

/// The seconds at the end of a clip, and at its start, in which a seam is looked for.
const SEARCH_TIME: f64 = 6.0;
/// One that rises or falls by less than this, in an adult's metres, was meant to stay level. Stairs rise 0.12 or more.
const LEVEL: f32 = 0.1;
/// How long the end takes to fade into the start, in seconds.
const FADE_TIME: f64 = 0.4;
/// The shares of that which are tried, and what a seam's distance is multiplied by with each. A clip that holds just
/// one period has no frames to spare for a fade.
const FADES: [(f64, f32); 3] = [(1.0, 1.0), (0.5, 1.2), (0.0, 1.5)];
/// A cycle that is not told its length keeps at least this share of the clip.
const LEAST_SHARE: f64 = 0.25;
/// One that is told may differ from it by this share.
const LENGTH_SLACK: f64 = 0.2;
/// With that slack, these lengths cover all from a quick step to a few slow strides, in seconds.
const LENGTHS: [f64; 6] = [0.7, 1.05, 1.55, 2.3, 3.4, 5.0];
const MOST_CANDIDATES: usize = 3;
/// A cycle that turns by less than this, in radians, was meant to go straight.
const STRAIGHT: f32 = 0.3;
/// One that travels less than this, in an adult's metres, was meant to stay where it is.
const ON_THE_SPOT: f32 = 0.15;
/// The seconds to either side of a seam with no fade over which the speeds of the joints are made to agree.
const SPEED_TIME: f64 = 0.15;
/// Ends further apart than this, in an adult's metres, are worth a warning.
const UNLIKE: f32 = 0.1;

/// What sort of cycle is wanted.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CycleOptions {
    /// About how many seconds it should last. By default, it keeps as much of the clip as loops well.
    pub length: Option<f64>,
    /// The most seconds that the end takes to fade into the start.
    pub fade: Option<f64>,
    /// How many times it is played. The default is 1.
    pub repeats: usize,
    /// Takes out whatever turn it makes, so that it goes straight on.
    pub straight: bool,
    /// Takes out its travel and its turn, for an engine that moves the character itself.
    pub in_place: bool,
    /// Leaves the feet as blending puts them.
    pub free_feet: bool,
}

impl Default for CycleOptions {
    fn default() -> Self {
        Self { length: None, fade: None, repeats: 1, straight: false, in_place: false, free_feet: false }
    }
}

/// A stretch of a clip that would loop.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CycleCandidate {
    /// The length to ask for, to get it.
    pub length: f64,
    /// As in [`Cycle`].
    pub start: f64,
    /// As in [`Cycle`].
    pub period: f64,
    /// As in [`Cycle`].
    pub distance: f32,
}

/// A seamless cycle, which starts over the origin and faces forward.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Cycle {
    /// Its last frame is its first pose again, carried on by the travel and the turn.
    pub clip: Clip,
    /// The time in the source, in seconds, at which it starts.
    pub start: f64,
    /// The seconds that one repeat lasts.
    pub period: f64,
    /// How far one repeat moves the body, in metres, or would if it were not in place.
    pub travel: Vec3,
    /// How far one repeat turns it to its left, in radians, or would.
    pub turn: f32,
    /// How far apart the joints were at the two ends, in metres.
    pub distance: f32,
    /// The cycles of other lengths that close best, the best first.
    pub candidates: Vec<CycleCandidate>,
    /// What the user should know of it.
    pub notes: Vec<Note>,
}

/// Finds the two moments of `clip` that are most alike, and fades the later one into the earlier.
pub fn cycle(clip: &Clip, options: &CycleOptions) -> Result<Cycle, EditError> {
    let mut notes = Vec::new();
    let (rig, sources) = Example::all(&[clip], &mut notes)?;
    let (source, dt, joints) = (&sources[0], clip.frame_time(), rig.skeleton.joint_count());
    let seam = find_seam(source, options)?;
    let period = seam.start() - seam.enter;
    let most = (limits::frames_of(joints) / period).max(1);
    if !(1..=most).contains(&options.repeats) {
        let (value, range) = (options.repeats as f64, format!("from 1 to {most}"));
        return Err(BlendError::Setting { name: "the number of repeats", value, range }.into());
    }
    let distance = seam.distance([source; 2]) * rig.size;
    if distance > UNLIKE * rig.size {
        let apart = distance * 100.0;
        notes.push(Note::warning(format!("the clip hardly repeats: its likest moments are {apart:.0} cm apart")));
    }

    let mut parts = seam.parts([source; 2], seam.end(), seam.end());
    let height = |frame: usize| rig.place(source.clip.pose(frame)).y;
    let rise = (height(seam.start()) - height(seam.enter)).midpoint(height(seam.leave) - height(seam.end()));
    let climbs = source.has_levels && rise.abs() > LEVEL * rig.size;
    parts[1].floor = parts[0].floor - if climbs { rise } else { 0.0 };
    let mut draft = mix(&rig, &parts, &[1.0, 0.0]);
    let turn = (seam.length() == 0).then(|| source.clouds.turn(seam.leave, &source.clouds, seam.enter));
    let mut lap = Lap::of(&rig, &draft.poses, turn, climbs).without_drift(rig.size, options.straight);
    close(&rig, &mut draft.poses, &lap);
    if seam.length() == 0 {
        match_speeds(&rig, &mut draft.poses, &lap, frames(SPEED_TIME, dt).min(period / 2));
    }
    let mut poses = draft.poses;
    if !options.free_feet && !rig.feet.is_empty() {
        // Feet are planted in the middle one of three laps, which has the right neighbours at both ends.
        let three = MixedPoses { poses: repeated(&rig, &poses, &lap, 3), steps: three_laps(&rig, &draft.steps, &lap) };
        let place = rig.place(&poses);
        poses = feet::plant(&rig, three, dt, None).0[period * joints..][..poses.len()].to_vec();
        let back = Transform::new(Quat::from_rotation_y(-lap.turn), Vec3::ZERO);
        let shift = (place - back.apply(rig.place(&poses))).with_y(-lap.travel.y);
        poses.chunks_exact_mut(joints).for_each(|pose| carry(&rig, pose, Transform { translation: shift, ..back }));
        lap = Lap::of(&rig, &poses, Some(lap.turn), climbs).without_drift(rig.size, options.straight);
        close(&rig, &mut poses, &lap);
    }
    let one = clip_of(&parts, poses, Some(period))?;
    let by = to_origin(&one);
    let mut poses = carried(&one, &|_| by);
    lap = Lap { start: by.apply(lap.start), travel: by.rotation * lap.travel, ..lap };
    let (travel, turn) = (lap.travel, lap.turn);
    if options.in_place {
        for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
            carry(&rig, pose, lap.part(frame as f32 / period as f32).inverse());
        }
        lap = Lap { travel: Vec3::ZERO, turn: 0.0, ..lap };
    }
    let clip = clip_of(&parts, repeated(&rig, &poses, &lap, options.repeats), Some(period))?;
    let (start, candidates) = (seam.end() as f64 * dt, candidates(source, options, rig.size));
    Ok(Cycle { clip, start, period: period as f64 * dt, travel, turn, distance, candidates, notes })
}

fn candidates(source: &Example, options: &CycleOptions, size: f32) -> Vec<CycleCandidate> {
    let dt = source.clip.frame_time();
    let candidate = |length: f64| {
        let seam = find_seam(source, &CycleOptions { length: Some(length), ..options.clone() }).ok()?;
        let (start, period) = (seam.end() as f64 * dt, (seam.start() - seam.enter) as f64 * dt);
        Some(CycleCandidate { length, start, period, distance: seam.distance([source; 2]) * size })
    };
    let mut found: Vec<CycleCandidate> = LENGTHS.into_iter().filter_map(candidate).collect();
    sort::by(&mut found, |a, b| a.distance.total_cmp(&b.distance));
    found.truncate(MOST_CANDIDATES);
    found
}

fn find_seam(source: &Example, options: &CycleOptions) -> Result<Seam, BlendError> {
    let (dt, last, duration) = (source.clip.frame_time(), source.last(), source.clip.duration());
    let fade = seconds_within("the duration of the fade", options.fade.unwrap_or(FADE_TIME), 0.0, f64::INFINITY)?;
    let lengths = FADES.map(|(share, _)| [frames(fade * share, dt).min(last / 3); 2]);
    let reach = frames(SEARCH_TIME, dt).min(last);
    let (periods, leaves) = match options.length {
        Some(length) => {
            let length = seconds_within("the length of the cycle", length, 3.0 * dt, duration)?;
            let [least, most] = [-LENGTH_SLACK, LENGTH_SLACK].map(|slack| frames(length * (1.0 + slack), dt));
            let most = most.min(least + reach);
            (least.max(3)..=most, least..=(most + reach + lengths[0][0]).min(last))
        }
        None => (((last as f64 * LEAST_SHARE) as usize).max(3)..=last, last - reach..=last),
    };
    let factor = |seam: &Seam| {
        let fits = seam.start() >= seam.end() && periods.contains(&(seam.start() - seam.enter));
        lengths.iter().position(|&lengths| fits && lengths == seam.lengths).map(|fade| FADES[fade].1)
    };
    let seam = best_seam([source; 2], leaves, 0..=reach, &lengths, f64::INFINITY, &factor);
    // A length that is finer than the search's grid is taken as it is.
    Ok(seam.unwrap_or(Seam { leave: *periods.start().min(&last), enter: 0, lengths: [0; 2] }))
}

/// How one repeat moves the body over the floor, or up the stairs.
#[derive(Debug, Clone, Copy)]
struct Lap {
    start: Vec3,
    travel: Vec3,
    turn: f32,
    /// The turn that the poses make, before drift is taken out.
    seen_turn: f32,
}

impl Lap {
    /// Unless the `turn` is given, the first and the last of `poses` are the same pose.
    fn of(rig: &Armature, poses: &[Transform], turn: Option<f32>, climbs: bool) -> Self {
        let last = &poses[poses.len() - rig.skeleton.joint_count()..];
        let [first, last] = [poses, last].map(|pose| world_of(&rig.skeleton, pose, rig.body));
        let turn = turn.unwrap_or_else(|| rotation::twist_angle(last.rotation * first.rotation.conjugate(), Vec3::Y));
        let travel = last.translation - first.translation;
        let travel = if climbs { travel } else { travel.with_y(0.0) };
        Self { start: first.translation.with_y(0.0), travel, turn, seen_turn: turn }
    }

    /// Without the small turn and travel that would add up, over many repeats, to a circle or a drift.
    fn without_drift(self, size: f32, straight: bool) -> Self {
        let turn = if straight || self.turn.abs() < STRAIGHT { 0.0 } else { self.turn };
        // The chord of an arc is shorter than the way along it.
        let chord = |turn: f32| if turn == 0.0 { 1.0 } else { ((turn / 2.0).sin() / (turn / 2.0)).max(0.5) };
        let longer = chord(turn) / chord(self.seen_turn);
        let travel =
            Quat::from_rotation_y(0.5 * (turn - self.seen_turn)) * self.travel * Vec3::new(longer, 1.0, longer);
        let stays = travel.with_y(0.0).length() < ON_THE_SPOT * size;
        Self { turn, travel: if stays { Vec3::Y * travel.y } else { travel }, ..self }
    }

    /// The even movement, along an arc, that makes this `share` of a lap.
    fn part(&self, share: f32) -> Transform {
        let half = 0.5 * self.turn;
        let chord = if half == 0.0 { share } else { (half * share).sin() / half.sin() };
        let travel = Quat::from_rotation_y(half * (share - 1.0)) * (self.travel * Vec3::new(chord, share, chord));
        let rotation = Quat::from_rotation_y(self.turn * share);
        Transform::new(rotation, self.start + travel - rotation * self.start)
    }
}

/// Makes the last pose the first one after a lap, by spreading the difference over all the frames.
fn close(rig: &Armature, poses: &mut [Transform], lap: &Lap) {
    let joints = rig.skeleton.joint_count();
    let period = poses.len() / joints - 1;
    let place = |pose: &[Transform]| rig.place(pose).with_y(0.0);
    // The path is bent step by step, so that the body keeps facing along it.
    let (mut seen, mut bent) = (lap.start, lap.start);
    for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
        let turn = Quat::from_rotation_y((lap.turn - lap.seen_turn) * frame as f32 / period as f32);
        (bent, seen) = (bent + turn * (place(pose) - seen), place(pose));
        carry(rig, pose, Transform::new(turn, bent - turn * seen));
    }
    let mut wanted = poses[..joints].to_vec();
    carry(rig, &mut wanted, lap.part(1.0));
    let gaps = differences(&poses[period * joints..], &wanted);
    for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
        add_offsets(pose, &gaps, frame as f32 / period as f32);
    }
}

/// Rounds the corner that each joint turns at the seam, over `reach` frames to either side.
fn match_speeds(rig: &Armature, poses: &mut [Transform], lap: &Lap, reach: usize) {
    let joints = rig.skeleton.joint_count();
    let period = poses.len() / joints - 1;
    if period < 4 {
        return;
    }
    let pose = |frame: usize| &poses[frame * joints..][..joints];
    let next = |frame: usize| {
        let mut pose = pose(frame).to_vec();
        carry(rig, &mut pose, lap.part(1.0));
        pose
    };
    let around = [pose(period - 2), pose(period - 1), pose(period), &next(1), &next(2)];
    let [a, b, c, d] = [0, 1, 2, 3].map(|step| differences(around[step], around[step + 1]));
    // The change of speed at the seam, less what the frames on either side lead one to expect.
    let corner =
        |joint: usize, part: usize| 1.5 * (c[joint][part] - b[joint][part]) - 0.5 * (d[joint][part] - a[joint][part]);
    let mut corners: Vec<[Vec3; 2]> = (0..joints).map(|joint| [corner(joint, 0), corner(joint, 1)]).collect();
    if lap.turn != 0.0 {
        // The two sides of the seam face different ways, so one correction in the world cannot suit both.
        rig.world_joints.iter().for_each(|&joint| corners[joint] = [Vec3::ZERO; 2]);
    }
    for (frame, pose) in poses.chunks_exact_mut(joints).enumerate() {
        let away = frame.min(period - frame) as f32;
        add_offsets(pose, &corners, -0.5 * away * smoothstep(reach.max(1) as f32, 0.0, away));
    }
}

/// For each joint, the turn and the shift from one pose to another, in its parent's space.
fn differences(from: &[Transform], to: &[Transform]) -> Vec<[Vec3; 2]> {
    let difference = |(from, to): (&Transform, &Transform)| {
        [rotation::log(to.rotation * from.rotation.conjugate()), to.translation - from.translation]
    };
    from.iter().zip(to).map(difference).collect()
}

fn add_offsets(pose: &mut [Transform], by: &[[Vec3; 2]], share: f32) {
    for (local, &[turn, shift]) in pose.iter_mut().zip(by) {
        local.rotation = (rotation::exp(turn * share) * local.rotation).normalize();
        local.translation += shift * share;
    }
}

fn repeated(rig: &Armature, poses: &[Transform], lap: &Lap, repeats: usize) -> Vec<Transform> {
    let joints = rig.skeleton.joint_count();
    let (mut all, mut moved) = (poses.to_vec(), Transform::IDENTITY);
    for _ in 1..repeats {
        moved = lap.part(1.0) * moved;
        moved.rotation = moved.rotation.normalize();
        let start = all.len();
        all.extend_from_slice(&poses[joints..]);
        all[start..].chunks_exact_mut(joints).for_each(|pose| carry(rig, pose, moved));
    }
    all
}

/// What the feet should do in three laps of a cycle that has been closed.
fn three_laps(rig: &Armature, steps: &[SupportMotion], lap: &Lap) -> Vec<SupportMotion> {
    let points = rig.feet.len();
    let (period, mut one) = (steps.len() / points - 1, steps.to_vec());
    for point in 0..points {
        let of_point = || steps[point..].iter().step_by(points);
        let rise = steps[period * points + point].height - steps[point].height - lap.travel.y;
        // A foot that never leaves the floor must end where it began, however it crept.
        let stays = lap.travel == Vec3::ZERO && of_point().all(|step| step.firmness > 0.5);
        let creep = if stays { of_point().map(|step| step.moved).sum::<Vec3>() / period as f32 } else { Vec3::ZERO };
        for (frame, step) in one[point..].iter_mut().step_by(points).enumerate() {
            step.height -= rise * frame as f32 / period as f32;
            step.moved -= creep;
        }
    }
    let later = [1.0, 2.0].into_iter().flat_map(|laps| {
        let turn = Quat::from_rotation_y(lap.turn * laps);
        let rise = lap.travel.y * laps;
        let later = move |step: &SupportMotion| SupportMotion {
            moved: turn * step.moved,
            height: step.height + rise,
            floor: step.floor + rise,
            ..*step
        };
        one[points..].iter().map(later)
    });
    one.iter().copied().chain(later).collect()
}
