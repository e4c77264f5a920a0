//! Keeps a humanoid's feet where they were planted, while the body above them is changed.

use glam::Vec3;
use posewright_core::contact::{self, Foot, Goal, Legs, Settings, Trust};
use posewright_core::ik::LimbChain;
use posewright_core::stats::smoothstep;
use posewright_core::{Clip, Limb, Transform};

/// An adult's thigh and shin together, in metres.
pub(crate) const ADULT_LEG: f32 = 0.85;
/// A foot that is planted this firmly is put back.
pub(crate) const FIRM: f32 = 0.5;
/// Seconds over which a foot's correction fades before and after a contact.
const RELEASE: f32 = 0.3;
/// Seconds over which the hips come down for a leg that cannot reach, and rise again.
const SINK: f32 = 0.2;

/// Puts the feet of `poses`, a changed copy of those of `source`, back on their places whenever `source` has them
/// planted, and no lower than it had them there. Other skeletons than a humanoid's are left as they are.
pub(crate) fn keep_planted(source: &Clip, poses: &mut [Transform]) {
    let skeleton = source.skeleton();
    let [Some(left), Some(right)] = Limb::LEGS.map(|limb| LimbChain::new(skeleton, limb)) else { return };
    let Some(mut legs) = Legs::new(skeleton) else { return };
    let (chains, joints) = ([left, right], skeleton.joint_count());
    let [hip, knee, ankle] = chains[0].places(skeleton, source.pose(0));
    let size = (hip.distance(knee) + knee.distance(ankle)) / ADULT_LEG;
    let settings = Settings::new(source.frame_time() as f32, size, 1.0);

    let feet = |pose: &[Transform]| legs.feet(pose, [Trust::Seen; 2]);
    let (before, after): (Vec<_>, Vec<_>) =
        (source.poses().map(feet).collect(), poses.chunks(joints).map(feet).collect());
    let contacts = contact::contacts(&before, &settings);
    let [left, right] = [0, 1].map(|side| goals(&before, &after, &contacts, side, &settings));
    let goals: Vec<[Option<Goal>; 2]> = left.into_iter().zip(right).map(Into::into).collect();

    let shortfalls: Vec<f32> = (poses.chunks(joints).zip(source.poses()).zip(&goals))
        .map(|((pose, old), goals)| {
            let each = chains.iter().zip(goals).filter_map(|(chain, goal)| {
                Some(shortfall(chain.places(skeleton, pose), chain.places(skeleton, old), goal.as_ref()?))
            });
            each.fold(0.0, f32::max)
        })
        .collect();
    let drops = smooth_cover(&shortfalls, (SINK / 2.0 / settings.frame_time).ceil() as usize);
    for ((pose, goals), drop) in poses.chunks_mut(joints).zip(&goals).zip(drops) {
        legs.reach(pose, goals, drop, &settings);
    }
}

/// How far a hip is too high for its leg to reach `goal`. A leg may be as straight as it is, or as it was.
fn shortfall([hip, knee, ankle]: [Vec3; 3], [old_hip, _, old_ankle]: [Vec3; 3], goal: &Goal) -> f32 {
    let length = hip.distance(knee) + knee.distance(ankle);
    let span = hip.distance(ankle).max(old_hip.distance(old_ankle)).max(0.98 * length);
    let leg = hip - goal.points[0];
    let highest = (span * span - leg.with_y(0.0).length_squared()).max(0.25 * span * span).sqrt();
    (leg.y - highest) * goal.contact[0].max(goal.contact[1])
}

/// One foot's goals: its old place during each contact, and between contacts its new path with the corrections fading.
fn goals(
    before: &[[Foot; 2]],
    after: &[[Foot; 2]],
    contacts: &[[[f32; 2]; 2]],
    side: usize,
    settings: &Settings,
) -> Vec<Option<Goal>> {
    let firm: Vec<usize> =
        (0..before.len()).filter(|&frame| contacts[frame][side].iter().any(|&firmness| firmness > FIRM)).collect();
    let correction = |frame: usize, point: usize| before[frame][side].points[point] - after[frame][side].points[point];
    let goal = |frame: usize| {
        let next = firm.partition_point(|&planted| planted < frame);
        let (last, next) = (next.checked_sub(1).map(|index| firm[index]), firm.get(next).copied());
        let release = last.zip(next).map_or(f32::INFINITY, |(last, next)| (next - last) as f32);
        let release = release.min(RELEASE / settings.frame_time);
        let near = || last.into_iter().chain(next);
        let points = [0, 1].map(|point| {
            let faded = near()
                .map(|planted| correction(planted, point) * smoothstep(release, 0.0, planted.abs_diff(frame) as f32));
            let place = after[frame][side].points[point] + faded.sum::<Vec3>();
            let lowest =
                near().chain([frame]).map(|other| before[other][side].points[point].y).fold(f32::INFINITY, f32::min);
            place.with_y(place.y.max(lowest))
        });
        Some(Goal { points, contact: contacts[frame][side], floor: None })
    };
    (0..before.len()).map(goal).collect()
}

/// A smooth curve that is nowhere under `values`: the mean, over `radius` to either side, of their largest within it.
pub(crate) fn smooth_cover(values: &[f32], radius: usize) -> Vec<f32> {
    let around = |index: usize| index.saturating_sub(radius)..(index + radius + 1).min(values.len());
    let largest: Vec<f32> =
        (0..values.len()).map(|index| values[around(index)].iter().copied().fold(0.0, f32::max)).collect();
    (0..values.len()).map(|index| largest[around(index)].iter().sum::<f32>() / around(index).len() as f32).collect()
}
