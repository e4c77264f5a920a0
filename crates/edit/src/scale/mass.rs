//! Where a humanoid's weight is.

use glam::Vec3;
use posewright_core::Landmark::*;
use posewright_core::{Clip, Points, Side};

use super::growth::BodySegment;

// How far along each part its centre lies, from the top or the end nearer the trunk: de Leva (1996), for men.
const HEAD: f32 = 0.5002;
const TRUNK: f32 = 0.5138;
const UPPER_ARM: f32 = 0.5772;
const FOREARM: f32 = 0.4574;
const THIGH: f32 = 0.4095;
const SHANK: f32 = 0.4459;
/// Many rigs have no fingers, so a hand's centre is put this many forearms past the wrist.
const HAND: f32 = 0.25;
/// From the ankle to the ball.
const FOOT: f32 = 0.5;

/// The centre of mass in each frame, in the world, with the masses of a person of `age` years.
///
/// Parts that the skeleton lacks weigh nothing. It is `None` for one with no hips and shoulders.
pub fn centre_of_mass(clip: &Clip, age: f32) -> Option<Vec<Vec3>> {
    clip.points().map(|points| centre(&points, age)).collect()
}

fn centre(at: &Points, age: f32) -> Option<Vec3> {
    let (hips, shoulders) = (at.middle(LeftUpperLeg), at.middle(LeftUpperArm));
    let neck = at.get(Neck).unwrap_or(shoulders);
    let head = at.get(HeadTop).map_or(at[Head], |crown| crown.lerp(neck, HEAD));
    // A long spine bends, which moves its weight off the line between its ends.
    let bow = at.get(Chest).or(at.get(Spine)).zip((neck - hips).try_normalize());
    let bow = bow.map_or(Vec3::ZERO, |(middle, along)| 0.5 * (middle - hips).reject_from_normalized(along));
    let trunk = Some(neck.lerp(hips, TRUNK) + bow).filter(|trunk| trunk.is_finite())?;
    let limbs = Side::BOTH.into_iter().flat_map(|side| {
        let along = |from, to, share: f32| at[side.of(from)].lerp(at[side.of(to)], share);
        let toes = if at.has(side.of(LeftToes)) { LeftToes } else { LeftFoot };
        [
            (BodySegment::UpperArm, along(LeftUpperArm, LeftLowerArm, UPPER_ARM)),
            (BodySegment::Forearm, along(LeftLowerArm, LeftHand, FOREARM)),
            (BodySegment::Hand, along(LeftLowerArm, LeftHand, 1.0 + HAND)),
            (BodySegment::Thigh, along(LeftUpperLeg, LeftLowerLeg, THIGH)),
            (BodySegment::Shank, along(LeftLowerLeg, LeftFoot, SHANK)),
            (BodySegment::Foot, along(LeftFoot, toes, FOOT)),
        ]
    });
    let parts =
        limbs.chain([(BodySegment::Head, head), (BodySegment::Trunk, trunk)]).filter(|(_, place)| place.is_finite());
    let (moment, mass) = parts.fold((Vec3::ZERO, 0.0), |(moment, mass), (part, place)| {
        let share = part.mass_share(age);
        (moment + (place - trunk) * share, mass + share)
    });
    Some(trunk + moment / mass).filter(|centre| centre.is_finite())
}
