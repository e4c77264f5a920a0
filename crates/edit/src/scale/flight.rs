//! Keeps a body's centre of mass on a parabola while the performer was in the air.

use std::ops::Range;

use posewright_core::{Clip, Landmark, ModelError};
use posewright_motion::contact::Legs;
use posewright_motion::flight::{self, Ends, Flight, GRAVITY};
use posewright_motion::ik::shift_joint;

use super::mass::centre_of_mass;
use crate::retarget::Measurements;

/// A sole this high, in leg lengths, has left the floor.
const CLEAR: f32 = 0.02;
/// Any other joint this low, in leg lengths, may be bearing weight.
const BEARING: f32 = 0.16;
/// A foot that is planted more firmly than this stands on something, however high it is.
const FIRM: f32 = 0.5;
/// The fewest frames that show a fall and have some between their ends to correct.
const FEWEST_FRAMES: usize = 4;
/// The shares of gravity at which a performer in flight may fall.
const FALLING: Range<f32> = 0.5..1.6;
/// A fall at such a share is under true gravity. Any other is stylised, or in a wrong unit, and keeps its own.
const TRUE_GRAVITY: Range<f32> = 0.8..1.2;
/// A path that strays this far from its parabola, in leg lengths, is no single flight.
const STRAY: f32 = 0.08;

/// The flights of a performer of `age` years.
pub(super) fn find(clip: &Clip, measured: &Measurements, age: f32) -> Vec<Flight> {
    let (Some(centres), Some(legs), Some(leg)) =
        (centre_of_mass(clip, age), Legs::new(clip.skeleton()), measured.leg())
    else {
        return Vec::new();
    };
    let (frame_time, floor, contacts) = (clip.frame_time() as f32, measured.space().translation.y, legs.contacts(clip));
    let is_clear = |frame: usize| {
        use Landmark::*;
        let world = clip.world_pose(frame);
        let points = clip.skeleton().points(&world);
        let props = [Hips, Head, LeftHand, RightHand, LeftLowerLeg, RightLowerLeg];
        measured.clearance(&world).is_some_and(|clearance| clearance > CLEAR * leg)
            && contacts[frame].as_flattened().iter().all(|&firmness| firmness <= FIRM)
            && props.into_iter().filter_map(|prop| points.get(prop)).all(|prop| prop.y - floor > BEARING * leg)
    };
    let mut flights = flight::find(&centres, frame_time, &is_clear, Ends::Falling, FALLING);
    flights.retain(|flight| {
        flight.frames.len() >= FEWEST_FRAMES
            && flight.misses(&centres, frame_time).all(|miss| miss.length() < STRAY * leg)
    });
    for flight in flights.iter_mut().filter(|flight| TRUE_GRAVITY.contains(&(flight.gravity / GRAVITY))) {
        flight.gravity = GRAVITY;
    }
    flights
}

/// Moves the whole body during each flight, so that it falls freely with the masses of `age` years.
pub(super) fn follow(clip: &Clip, flights: &[Flight], age: f32) -> Result<Clip, ModelError> {
    let Some(centres) = centre_of_mass(clip, age) else { return Ok(clip.clone()) };
    let (skeleton, mut poses) = (clip.skeleton(), clip.all_poses().to_vec());
    // Root bones and props stay where they are, so only the body's topmost joints move.
    let map = skeleton.humanoid();
    let is_top = |&joint: &usize| skeleton.ancestors(joint).all(|above| map.landmark_of(above).is_none());
    let tops: Vec<usize> = map.iter().map(|(_, joint)| joint).filter(is_top).collect();
    for flight in flights {
        for (frame, miss) in flight.frames.clone().zip(flight.misses(&centres, clip.frame_time() as f32)) {
            let pose = &mut poses[frame * skeleton.joint_count()..];
            tops.iter().for_each(|&joint| shift_joint(skeleton, pose, joint, miss));
        }
    }
    clip.with_poses(poses)
}
