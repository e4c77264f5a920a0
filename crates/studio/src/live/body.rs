//! What the page sends of a performer, as the parts of a sighting.

use posewright::{Frame, Landmark, Vec3};
use posewright_puppet::Vec2;
use posewright_vision::{HAND_LANDMARKS as HAND, LANDMARKS as BODY, Part};

use super::wire::{Point, Sighting};

/// Each is the left one and the right.
const SHOULDERS: [usize; 2] = [11, 12];
const WRISTS: [usize; 2] = [15, 16];
const HIPS: [usize; 2] = [23, 24];
/// A hand whose wrist is farther than this many trunks from the body's is someone else's.
const FARTHEST_WRIST: f32 = 0.5;

/// There are none without a body.
pub(super) fn parts(sighting: &Sighting, (width, height): (usize, usize)) -> Vec<Part> {
    let Some(body) = &sighting.body else { return Vec::new() };
    let sure = |point: &Point| (point.image.extend(0.0), point.world, 1.0);
    let mut parts = vec![Part {
        name: "pose",
        points: body.iter().map(|it| (it.image.extend(0.0), it.world, it.extra.clamp(0.0, 1.0))).collect(),
    }];
    let hands = sided(body, &sighting.hands, Vec2::new(width as f32, height as f32));
    for (name, hand) in ["left_hand", "right_hand"].into_iter().zip(hands) {
        parts.extend(hand.map(|hand| Part { name, points: hand.iter().map(sure).collect() }));
    }
    parts.extend(sighting.face.map(|face| Part { name: "head", points: face.0.iter().map(sure).collect() }));
    parts
}

/// A frame in shares of its picture, as a mirror shows it.
pub(super) fn mirrored(frame: &Frame) -> Frame {
    let mut image = Frame::default();
    for &landmark in Landmark::ALL {
        let point = frame.points[landmark];
        image.set(landmark.mirrored(), Vec3::new(1.0 - point.x, point.y, point.z), frame.confidence(landmark));
    }
    image
}

/// The left hand and the right, by the wrists that they are nearest: a detector's own labels flip.
fn sided<'a>(
    body: &[Point; BODY],
    hands: &'a [Option<[Point; HAND]>; 2],
    size: Vec2,
) -> [Option<&'a [Point; HAND]>; 2] {
    let span = |from: &Point, to: &Point| ((from.image - to.image) * size).length();
    // Someone who bows towards the camera has a short trunk, and someone who stands side-on has narrow shoulders.
    let trunk = span(&body[SHOULDERS[0]], &body[HIPS[0]]).max(span(&body[SHOULDERS[0]], &body[SHOULDERS[1]]));
    let farthest = FARTHEST_WRIST * trunk;
    let gap = |hand: usize, side: usize| {
        hands[hand].as_ref().map(|hand| span(&hand[0], &body[WRISTS[side]])).filter(|&gap| gap <= farthest)
    };
    let cost = |order: [usize; 2]| (0..2).map(|side| gap(order[side], side).unwrap_or(farthest)).sum::<f32>();
    let order = if cost([1, 0]) < cost([0, 1]) { [1, 0] } else { [0, 1] };
    [0, 1].map(|side| gap(order[side], side).and(hands[order[side]].as_ref()))
}
