//! The 21 landmarks of a hand, by MediaPipe's hand models.

mod bare;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::models;
use crate::net::{Network, Subgraph, Workspace};
use crate::region::{Region, bounds};
use crate::{Frame, Sighting, VisionError};
pub use bare::BareHandTracker;

/// MediaPipe's landmarks of a hand: the wrist, then four of each finger from the thumb's root.
pub const HAND_LANDMARKS: usize = 21;
/// The body's left wrist, and its little and index knuckles. The right one of each is next.
const ON_BODY: [usize; 3] = [15, 17, 19];
/// The landmarks that give a hand's region: all but those near the tips.
const STEADY: [usize; 12] = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18];
/// An adult's hand, from wrist to fingertip, in metres; and the fewest pixels of that in which fingers can be told apart.
const LENGTH: (f32, f32) = (0.18, 48.0);
/// The model's depths are this share of those in the picture, as MediaPipe's graph has it.
const DEPTH_UNIT: f32 = 0.4;
const LEAST_PRESENCE: f32 = 0.5;
/// A wrist that the body's model is less sure of than this is not looked at.
const LEAST_VISIBILITY: f32 = 0.1;
/// A hand is looked at again if its own region is this far from the one that it was found in.
const ILL_FRAMED: f32 = 0.3;
/// The most lengths of a hand between its wrist and the body's. Two hands that are nearer than the second are one.
const ON_WRIST: f32 = 0.8;
const SAME_HAND: f32 = 0.12;

/// One hand in one frame.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hand {
    /// Fractions of the picture's width and height from its top left, and depth from the wrist in widths.
    pub image: [Vec3; HAND_LANDMARKS],
    /// Metres from its middle, in the axes of [`Sighting::world`].
    pub world: [Vec3; HAND_LANDMARKS],
    /// That a hand is there at all, from 0 to 1.
    pub presence: f32,
    /// That it looks like a right hand, from 0 to 1. A mirror makes it look like the other.
    pub rightness: f32,
}

impl Hand {
    /// How far a landmark is to be believed, from 0 to 1. One outside the picture is a guess.
    pub fn confidence(&self, landmark: usize) -> f32 {
        let is_inside = (self.image[landmark].xy() - 0.5).abs().max_element() <= 0.5;
        if is_inside { self.presence } else { 0.0 }
    }

    /// Its landmarks in a picture of this `extent`, in metres from its wrist if it is an adult's.
    pub(crate) fn in_metres(&self, extent: Vec2) -> [Vec3; HAND_LANDMARKS] {
        let pixels = self.image.map(|point| (point - self.image[0]) * extent.extend(extent.x));
        let palm: f32 = [5, 9, 13, 17].map(|knuckle| pixels[knuckle].length()).iter().sum();
        pixels.map(|point| point * (2.0 * LENGTH.0 / palm))
    }

    /// Where to look for it, as the model was trained to see hands.
    fn region(&self, extent: Vec2) -> Option<Region> {
        let place = |landmark: usize| self.image[landmark].xy() * extent;
        let across = (place(5).midpoint(place(13)).midpoint(place(9)) - place(0)).try_normalize()?.perp();
        let (centre, sides) = bounds(STEADY.into_iter().map(place), across);
        let side = sides.max_element();
        Some(Region { centre, across: across * side }.adjusted(0.1 * sides.y / side, 2.0))
    }

    /// The mean distance of its landmarks from those of `other`, in pixels.
    fn apart(&self, other: &Self, extent: Vec2) -> f32 {
        let distances = self.image.iter().zip(&other.image).map(|(a, b)| ((*a - *b).xy() * extent).length());
        distances.sum::<f32>() / HAND_LANDMARKS as f32
    }
}

pub(crate) struct Hands {
    recrop: Network,
    landmarker: Network,
}

#[derive(Default)]
pub(crate) struct HandSpaces {
    recrop: Workspace,
    landmarker: Workspace,
}

impl Hands {
    pub fn new() -> Result<Self, VisionError> {
        let lengths = [3 * HAND_LANDMARKS, 1, 1, 3 * HAND_LANDMARKS];
        Ok(Self {
            recrop: models::load(models::RECROP, Subgraph::Outputs(&[0]), &[4])?,
            landmarker: models::load(models::HAND, Subgraph::Outputs(&[0, 1, 2, 3]), &lengths)?,
        })
    }

    fn landmarks_in(&self, frame: &Frame, region: Region, spaces: &mut HandSpaces) -> Option<Hand> {
        let (side, extent, turn) = (self.landmarker.side() as f32, frame.extent(), region.across.try_normalize()?);
        let [points, presence, leftness, world] = region.infer(&self.landmarker, frame, &mut spaces.landmarker) else {
            return None;
        };
        let pictured = |at: usize| {
            let point = Vec3::from_slice(&points[3 * at..]) / side;
            (region.place(point.xy()) / extent).extend(point.z / DEPTH_UNIT * region.across.length() / extent.x)
        };
        (presence[0] > LEAST_PRESENCE).then(|| Hand {
            image: std::array::from_fn(pictured),
            world: std::array::from_fn(|at| turn.rotate(Vec2::from_slice(&world[3 * at..])).extend(world[3 * at + 2])),
            presence: presence[0],
            // The model's own word is for a mirrored picture.
            rightness: leftness[0],
        })
    }

    /// The hand in about this `region`.
    fn locate(&self, frame: &Frame, region: Region, spaces: &mut HandSpaces) -> Option<Hand> {
        let hand = self.landmarks_in(frame, region, spaces)?;
        let own = hand.region(frame.extent()).filter(|own| own.mismatch(region) > ILL_FRAMED);
        own.and_then(|own| self.landmarks_in(frame, own, spaces)).or(Some(hand))
    }

    /// The hand on the left (0) or right (1) arm of a `body`, in whose picture a hand is `length` pixels long.
    fn on_arm(
        &self,
        frame: &Frame,
        body: &Sighting,
        side: usize,
        length: f32,
        spaces: &mut HandSpaces,
    ) -> Option<Hand> {
        let [wrist, little, index] = ON_BODY.map(|left| body.image[left + side].xy() * frame.extent());
        let knuckles = (2.0 * index + little) / 3.0;
        let is_in_view = knuckles.min_element() > 0.0 && (frame.extent() - knuckles).min_element() > 0.0;
        (is_in_view && body.visibility[ON_BODY[0] + side] >= LEAST_VISIBILITY).then_some(())?;
        // A hand that points at the camera is short in the picture, and no smaller.
        let up = (knuckles - wrist).clamp_length_min(0.35 * length);
        let rough = Region { centre: knuckles, across: 2.0 * up.perp() }.adjusted(0.1, 2.7);
        let ends = &rough.infer(&self.recrop, frame, &mut spaces.recrop)[0];
        let [centre, foot] = [0, 2].map(|at| rough.place(Vec2::from_slice(&ends[at..]) / self.recrop.side() as f32));
        let hand =
            self.locate(frame, Region { centre, across: 2.0 * (centre - foot).perp() }.adjusted(0.1, 1.0), spaces)?;
        ((hand.image[0].xy() * frame.extent()).distance(wrist) < ON_WRIST * length).then_some(hand)
    }

    /// Gives a `body` its hands, and moves its wrists to where those show them.
    pub fn add_to(&self, body: &mut Sighting, frame: &Frame, spaces: &mut HandSpaces) {
        let (extent, length) = (frame.extent(), LENGTH.0 * body.pixels_per_metre(frame.extent()));
        if length < LENGTH.1 {
            return;
        }
        let mut hands = [0, 1].map(|side| self.on_arm(frame, body, side, length, spaces));
        // One hand is often found on both arms, and crossed hands on each other's.
        if let [Some(left), Some(right)] = &hands {
            if left.apart(right, extent) < SAME_HAND * length {
                let miss =
                    |side: usize| ((left.image[0] - body.image[ON_BODY[0] + side]).xy() * extent).length() / length;
                let is_right = left.rightness + right.rightness - 1.0 + 2.0 * (miss(0) - miss(1)) > 0.0;
                hands[usize::from(!is_right)] = None;
            } else if left.rightness - right.rightness > 0.5 {
                hands.swap(0, 1);
            }
        }
        for (side, hand) in hands.into_iter().enumerate() {
            let Some(hand) = hand.filter(|hand| [hand.rightness, 1.0 - hand.rightness][side] < 0.9) else { continue };
            let wrist = ON_BODY[0] + side;
            body.image[wrist] = hand.image[0].with_z(body.image[wrist].z);
            body.visibility[wrist] = body.visibility[wrist].max(hand.confidence(0));
            body.hands[side] = Some(Box::new(hand));
        }
    }
}
