//! Finds when a body is in the air, and keeps another body's centre of mass on a parabola then.

use std::ops::Range;

use glam::{DVec3, Vec3};
use posewright_core::contact::{self, Legs, Settings, Trust};
use posewright_core::{Clip, Landmark, ModelError, Transform};

use super::mass::centre_of_mass;
use crate::footing::{ADULT_LEG, FIRM};
use crate::retarget::Stance;

/// In metres a second squared.
const GRAVITY: f32 = 9.81;
/// A sole this high, in leg lengths, has left the floor.
const CLEAR: f32 = 0.02;
/// Any other joint this low, in leg lengths, may be bearing weight.
const BEARING: f32 = 0.16;
/// The fewest frames that show a fall and have some between their ends to correct.
const FEWEST_FRAMES: usize = 4;
/// A body that falls at such a share of gravity is in flight. Otherwise it hangs, climbs or is carried.
const FALLING: Range<f32> = 0.5..1.6;
/// The seconds to either side over which a moment's acceleration is measured.
const MOMENT: f32 = 0.033;
/// A fall at such a share is under true gravity. Any other is stylised, or in a wrong unit, and keeps its own.
const TRUE_GRAVITY: Range<f32> = 0.8..1.2;
/// A path that strays this far from its parabola, in leg lengths, is no single flight.
const STRAY: f32 = 0.08;

/// A time in the air.
#[derive(Debug, Clone)]
pub(super) struct Flight {
    pub frames: Range<usize>,
    /// In metres a second squared, downward.
    gravity: f32,
}

/// The flights of a performer of `age` years.
pub(super) fn find(clip: &Clip, stance: &Stance, age: f32) -> Vec<Flight> {
    let (Some(centres), Some(legs), Some(leg)) = (centre_of_mass(clip, age), Legs::new(clip.skeleton()), stance.leg())
    else {
        return Vec::new();
    };
    let (frame_time, floor) = (clip.frame_time() as f32, stance.space().translation.y);
    let feet: Vec<_> = clip.poses().map(|pose| legs.feet(pose, [Trust::Seen; 2])).collect();
    let contacts = contact::contacts(&feet, &Settings::new(frame_time, leg / ADULT_LEG, 1.0));
    // On a sloping floor a foot can seem clear while it pushes, which the body's acceleration gives away.
    let step = ((MOMENT / frame_time).round() as usize).max(1);
    let falls_by = |frame: usize, share: f32| {
        let around = frame.checked_sub(step).zip(centres.get(frame + step));
        around.is_none_or(|(before, after)| {
            let bend = centres[before].y + after.y - 2.0 * centres[frame].y;
            -bend > share * GRAVITY * (step as f32 * frame_time).powi(2)
        })
    };
    let is_aloft = |frame: usize| {
        use Landmark::*;
        let world = clip.world_pose(frame);
        let points = clip.skeleton().points(&world);
        let props = [Hips, Head, LeftHand, RightHand, LeftLowerLeg, RightLowerLeg];
        stance.clearance(&world).is_some_and(|clearance| clearance > CLEAR * leg)
            && falls_by(frame, 0.0)
            && contacts[frame].as_flattened().iter().all(|&firmness| firmness <= FIRM)
            && props.into_iter().filter_map(|prop| points.get(prop)).all(|prop| prop.y - floor > BEARING * leg)
    };
    let aloft: Vec<(usize, bool)> = (0..clip.frame_count()).map(|frame| (frame, is_aloft(frame))).collect();
    let runs = aloft.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
    let flight = |run: &[(usize, bool)]| {
        let mut falling = run.iter().map(|&(frame, _)| frame).filter(|&frame| falls_by(frame, FALLING.start));
        let frames = Some(falling.next()?..falling.next_back()? + 1).filter(|frames| frames.len() >= FEWEST_FRAMES)?;
        let path = &centres[frames.clone()];
        let gravity = fall(path, frame_time);
        let share = gravity / GRAVITY;
        let is_true = misses(path, gravity, frame_time).all(|miss| miss.length() < STRAY * leg);
        let gravity = if TRUE_GRAVITY.contains(&share) { GRAVITY } else { gravity };
        (FALLING.contains(&share) && is_true).then_some(Flight { frames, gravity })
    };
    runs.filter_map(flight).collect()
}

/// The downward acceleration of the parabola that best fits `path`.
fn fall(path: &[Vec3], frame_time: f32) -> f32 {
    let count = path.len() as f64;
    // This square is orthogonal to a constant and to a slope, so it can be fitted alone.
    let square = |frame: usize| (frame as f64 - (count - 1.0) / 2.0).powi(2) - (count * count - 1.0) / 12.0;
    let along: DVec3 = path.iter().enumerate().map(|(frame, place)| place.as_dvec3() * square(frame)).sum();
    let size: f64 = (0..path.len()).map(|frame| square(frame).powi(2)).sum();
    (-2.0 * along.y / size) as f32 / (frame_time * frame_time)
}

/// From each place of `path` to the free fall that has the same two ends.
fn misses(path: &[Vec3], gravity: f32, frame_time: f32) -> impl Iterator<Item = Vec3> {
    let last = path.len() - 1;
    path.iter().enumerate().map(move |(frame, &place)| {
        let rise = 0.5 * gravity * frame_time * frame_time * (frame * (last - frame)) as f32;
        path[0].lerp(path[last], frame as f32 / last as f32) + Vec3::Y * rise - place
    })
}

/// Moves the whole body during each flight, so that it falls freely with the masses of `age` years.
pub(super) fn follow(clip: &Clip, flights: &[Flight], age: f32) -> Result<Clip, ModelError> {
    let Some(centres) = centre_of_mass(clip, age) else { return Ok(clip.clone()) };
    let (skeleton, mut poses) = (clip.skeleton(), clip.poses().flatten().copied().collect::<Vec<Transform>>());
    // Root bones and props stay where they are, so only the body's topmost joints move.
    let map = skeleton.humanoid();
    let is_top = |&joint: &usize| skeleton.ancestors(joint).all(|above| map.landmark_of(above).is_none());
    let tops: Vec<usize> = map.iter().map(|(_, joint)| joint).filter(is_top).collect();
    for Flight { frames, gravity } in flights {
        for (frame, miss) in frames.clone().zip(misses(&centres[frames.clone()], *gravity, clip.frame_time() as f32)) {
            let world = clip.world_pose(frame);
            for &joint in &tops {
                let parent = skeleton.joints()[joint].parent.map_or(Transform::IDENTITY, |parent| world[parent]);
                poses[frame * skeleton.joint_count() + joint].translation =
                    clip.pose(frame)[joint].translation + parent.rotation.conjugate() * miss;
            }
        }
    }
    clip.with_poses(poses)
}
