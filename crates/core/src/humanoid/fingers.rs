//! The fingers of one hand.

use super::body_tree::{BodyTree, best};
use super::names::Part;
use crate::{HumanoidMap, Landmark, Side};

/// From the thumb to the little finger, each from its base to its tip.
pub(super) const LEFT_FINGERS: [[Landmark; 4]; 5] = {
    use Landmark::*;
    [
        [LeftThumbProximal, LeftThumbIntermediate, LeftThumbDistal, LeftThumbTip],
        [LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal, LeftIndexTip],
        [LeftMiddleProximal, LeftMiddleIntermediate, LeftMiddleDistal, LeftMiddleTip],
        [LeftRingProximal, LeftRingIntermediate, LeftRingDistal, LeftRingTip],
        [LeftLittleProximal, LeftLittleIntermediate, LeftLittleDistal, LeftLittleTip],
    ]
};
/// The end of a hand with no fingers is its middle fingertip if this many forearms from the wrist. People have 0.73.
const WHOLE_HAND: std::ops::Range<f32> = 0.45..1.2;
/// A thumb's second joint is within this share of the other fingers' distance from the wrist. People have 0.6.
const THUMB_REACH: f32 = 0.85;

pub(super) fn map(rig: &BodyTree, side: Side, [_, elbow, wrist]: [usize; 3], map: &mut HumanoidMap) {
    // With no wrist joint, one bone of the palm stands for it, and the other fingers hang beside that.
    let carrier = rig.parent(wrist).filter(|_| rig.names[wrist].in_palm).unwrap_or(wrist);
    let hand: Vec<usize> = rig.below(carrier).into_iter().filter(|&joint| joint != wrist).collect();
    let mut fingers = by_name(rig, carrier, &hand);
    if fingers.iter().all(Vec::is_empty) {
        fingers = by_shape(rig, wrist).unwrap_or(fingers);
    }
    for (finger, landmarks) in fingers.iter().zip(LEFT_FINGERS) {
        for (&joint, landmark) in finger.iter().zip(&landmarks[..3]) {
            map.set(side.of(*landmark), Some(joint));
        }
        let end = || rig.children[*finger.last()?].iter().copied().find(|&child| rig.names[child].is_end);
        map.set(side.of(landmarks[3]), finger.get(3).copied().or_else(end));
    }
    if fingers[1..].iter().all(Vec::is_empty) {
        let ends = hand.iter().copied().filter(|&end| rig.names[end].is_end && rig.names[end].part != Part::Finger(0));
        let at_fingertip = |&end: &usize| WHOLE_HAND.contains(&(rig.distance(wrist, end) / rig.distance(elbow, wrist)));
        map.set(side.of(Landmark::LeftMiddleTip), best(ends, |&end| rig.distance(wrist, end)).filter(at_fingertip));
    }
}

fn by_name(rig: &BodyTree, wrist: usize, hand: &[usize]) -> [Vec<usize>; 5] {
    let digit = |joint: usize| Some(rig.names[joint].number.filter(|_| rig.part(joint) == Part::NumberedFinger)?.0);
    // 3ds Max counts from `Finger0` and MakeHuman to `finger5`.
    let thumb_digit = u8::from(hand.iter().any(|&joint| digit(joint) == Some(5)));
    let finger_of = |joint: usize| match rig.part(joint) {
        Part::Finger(finger) => Some(finger),
        _ => digit(joint)?.checked_sub(thumb_digit),
    };
    [0, 1, 2, 3, 4].map(|finger| {
        let belongs = |&joint: &usize| finger_of(joint) == Some(finger) && (finger == 0 || !rig.names[joint].in_palm);
        let Some(last) = hand.iter().copied().rfind(belongs) else { return Vec::new() };
        let mut joints: Vec<usize> = rig.path(Some(wrist), last).into_iter().filter(belongs).collect();
        // Of four joints, either the first lies in the palm and comes before number 1, or the last is the tip.
        if joints.len() > 3 && finger > 0 && rig.names[joints[0]].number.is_none_or(|(_, number)| number == 0) {
            joints.remove(0);
        }
        joints
    })
}

/// Up to five branches of the wrist: the thumb starts nearest to it, and the others follow by their distance from the thumb.
fn by_shape(rig: &BodyTree, wrist: usize) -> Option<[Vec<usize>; 5]> {
    let chain = |&base: &usize| rig.longest_way(base).filter(|&joint| !rig.names[joint].is_end).take(4).collect();
    let mut fingers: Vec<Vec<usize>> = rig.children[wrist].iter().map(chain).filter(|c: &Vec<_>| c.len() > 1).collect();
    let reach = |finger: &Vec<usize>| rig.distance(wrist, finger[1]);
    let thumb = best(&fingers, |finger| -reach(finger))?.clone();
    // A hand with fewer fingers may be a claw, with no thumb among them.
    let has_thumb = fingers.iter().all(|finger| *finger == thumb || reach(&thumb) < THUMB_REACH * reach(finger));
    if !(fingers.len() == 5 || (has_thumb && (2..5).contains(&fingers.len()))) {
        return None;
    }
    fingers.sort_by(|a, b| rig.distance(thumb[1], a[1]).total_cmp(&rig.distance(thumb[1], b[1])));
    fingers.resize(5, Vec::new());
    fingers.try_into().ok()
}
