//! A sighting as points of the `mediapipe` layout: the body, the left hand, the right hand and the head.

use posewright_core::Vec3;
use posewright_puppet::Vec2;

use super::wire::{Point, Sighting};

const BODY: usize = 33;
const HAND: usize = 21;
const HEAD: usize = BODY + 2 * HAND;
const POINTS: usize = HEAD + 3;
/// Each is the left one and the right.
const SHOULDERS: [usize; 2] = [11, 12];
const WRISTS: [usize; 2] = [15, 16];
const HIPS: [usize; 2] = [23, 24];
/// A hand whose wrist is farther than this many trunks from the body's is someone else's.
const FARTHEST_WRIST: f32 = 0.5;

/// Shares of the picture's width and height, and depths in metres. A missing point is NaN.
#[derive(Debug, Clone)]
pub(super) struct Body {
    pub positions: [Vec3; POINTS],
    pub confidence: [f32; POINTS],
}

impl Body {
    pub fn names() -> Vec<String> {
        let part = |(name, count)| (0..count).map(move |index| format!("{name}_{index}"));
        [("pose", BODY), ("left_hand", HAND), ("right_hand", HAND), ("head", 3)].into_iter().flat_map(part).collect()
    }

    pub fn of(sighting: &Sighting, (width, height): (usize, usize)) -> Self {
        let mut all = Self { positions: [Vec3::NAN; POINTS], confidence: [1.0; POINTS] };
        let Some(body) = &sighting.body else { return all };
        for (index, point) in body.iter().enumerate() {
            all.positions[index] = point.image.extend(point.world.z);
            all.confidence[index] = if point.extra.is_nan() { 1.0 } else { point.extra.clamp(0.0, 1.0) };
        }
        for (side, hand) in sided(body, &sighting.hands, Vec2::new(width as f32, height as f32)).into_iter().enumerate()
        {
            let Some(hand) = hand else { continue };
            for (slot, point) in all.positions[BODY + side * HAND..].iter_mut().zip(hand) {
                *slot = point.image.extend(body[WRISTS[side]].world.z + point.world.z - hand[0].world.z);
            }
        }
        for (slot, point) in all.positions[HEAD..].iter_mut().zip(sighting.face.iter().flat_map(|face| face.0)) {
            *slot = point.image.extend(point.world.z);
        }
        all
    }

    /// The performer as a mirror shows them.
    pub fn mirrored(&self) -> Self {
        let twin = |index: usize| match index {
            0 => 0,
            1..=3 => index + 3,
            4..=6 => index - 3,
            7..BODY if index % 2 == 1 => index + 1,
            7..BODY => index - 1,
            BODY..HEAD => BODY + (index - BODY + HAND) % (2 * HAND),
            _ => HEAD + [1, 0, 2][index - HEAD],
        };
        Self {
            positions: std::array::from_fn(|index| self.positions[twin(index)] * Vec3::new(-1.0, 1.0, 1.0) + Vec3::X),
            confidence: std::array::from_fn(|index| self.confidence[twin(index)]),
        }
    }

    pub fn is_seen(&self) -> bool {
        self.positions.iter().any(|point| point.is_finite())
    }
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
