//! Leaves a possible body after an edit: limbs in range and out of the body, and nothing under the floor.
//!
//! What the sources already did is let be, so an edit changes nothing that it did not spoil.

use glam::Vec3;
use posewright_core::{Clip, Limb, ModelError, Transform, rotation};
use posewright_motion::collision::Trunk;
use posewright_motion::hull::{Clearance, Hull, REGIONS};
use posewright_motion::ik::{LimbChain, turn_joint};
use posewright_motion::limb::{Chain, Hold};
use posewright_motion::range::HINGE;
use posewright_motion::smooth::{blur, cover};
use rayon::prelude::*;

/// The seconds over which a correction comes and goes.
const EASING: f32 = 0.05;
/// So many times a limb is corrected, and the correction eased.
const ROUNDS: usize = 4;
/// A limb or a sole that is less wrong than this, in metres, is right.
const NEGLIGIBLE: f32 = 0.004;

/// `edited`, mended where it is worse than the worst frame of its `sources`.
pub fn keep_possible(sources: &[&Clip], edited: Clip) -> Result<Clip, ModelError> {
    let mut poses: Vec<Transform> = edited.poses().flatten().copied().collect();
    free_limbs(sources, &edited, &mut poses);
    if let Some(clearance) = Clearance::new(edited.skeleton(), Hull::of_clip(&edited)) {
        let (joints, own) = (edited.skeleton().joint_count(), lowest(&edited, &clearance));
        if own.iter().any(|&height| height < -NEGLIGIBLE) {
            let theirs = sources
                .iter()
                .filter_map(|clip| Some(lowest(clip, &Clearance::new(clip.skeleton(), Hull::of_clip(clip))?)));
            let floor = theirs.flatten().fold(0.0, f32::min) - NEGLIGIBLE;
            poses.par_chunks_exact_mut(joints).for_each_with(clearance, |own, pose| own.lift(pose, [floor; REGIONS]));
        }
    }
    edited.with_poses(poses)
}

fn lowest(clip: &Clip, clearance: &Clearance) -> [f32; REGIONS] {
    (0..clip.frame_count())
        .into_par_iter()
        .map_with(clearance.clone(), |own, frame| own.lowest(clip.pose(frame)).map(|point| point.y))
        .reduce(|| [f32::MAX; REGIONS], |a, b| std::array::from_fn(|region| a[region].min(b[region])))
}

/// For each frame and each limb, the moves of its hinge and its end that would make it possible.
fn corrections(clip: &Clip, poses: &[Transform]) -> Vec<[[Vec3; 2]; 4]> {
    let skeleton = clip.skeleton();
    let correct = |world: &mut Vec<Transform>, local: &[Transform]| {
        skeleton.to_world(local, world);
        let at = skeleton.points(world);
        let trunk = Trunk::of(&at);
        Limb::ALL.map(|limb| {
            let [root, middle, end, _] = limb.joints().map(|joint| at[joint]);
            let Some(mut chain) = Chain::new(limb, root, [middle, end], [Hold::TRUSTED; 2]) else {
                return [Vec3::ZERO; 2];
            };
            chain.correct(&trunk);
            [chain.joints[0] - middle, chain.joints[1] - end].map(|by| if by.is_finite() { by } else { Vec3::ZERO })
        })
    };
    poses.par_chunks_exact(skeleton.joint_count()).map_with(skeleton.rest_local(), correct).collect()
}

fn free_limbs(sources: &[&Clip], edited: &Clip, poses: &mut [Transform]) {
    let worst = |all: &[[[Vec3; 2]; 4]], limb: Limb| {
        all.iter().flat_map(|it| it[limb as usize]).map(Vec3::length).fold(0.0, f32::max)
    };
    let mut needed = corrections(edited, poses);
    let mut spoiled: Vec<Limb> = Limb::ALL.into_iter().filter(|&limb| worst(&needed, limb) > NEGLIGIBLE).collect();
    for source in sources {
        if !spoiled.is_empty() {
            let theirs = corrections(source, &source.poses().flatten().copied().collect::<Vec<_>>());
            spoiled.retain(|&limb| worst(&needed, limb) > worst(&theirs, limb) + 2.0 * NEGLIGIBLE);
        }
    }
    let skeleton = edited.skeleton();
    for _ in 0..if spoiled.is_empty() { 0 } else { ROUNDS } {
        for (limb, chain) in spoiled.iter().filter_map(|&limb| Some((limb, LimbChain::new(skeleton, limb)?))) {
            let moves = [0, 1].map(|joint| {
                let mut moves: Vec<Vec3> = needed.iter().map(|frame| frame[limb as usize][joint]).collect();
                blur(&mut moves, EASING / edited.frame_time() as f32);
                moves
            });
            for (frame, pose) in poses.chunks_exact_mut(skeleton.joint_count()).enumerate() {
                let goals = chain.places(skeleton, pose);
                for bone in (0..2).filter(|_| moves[0][frame].length() + moves[1][frame].length() > 1e-5) {
                    let now = chain.places(skeleton, pose);
                    let turn =
                        rotation::between(now[bone + 1] - now[bone], goals[bone + 1] + moves[bone][frame] - now[bone]);
                    turn_joint(skeleton, pose, chain.joints()[bone], turn);
                }
            }
        }
        needed = corrections(edited, poses);
    }
}

/// Keeps each elbow and knee of `poses` from bending further, either way, than a body's or than in `source`.
pub(crate) fn limit_hinges(source: &Clip, poses: &mut [Transform]) {
    let skeleton = source.skeleton();
    for chain in Limb::ALL.into_iter().filter_map(|limb| LimbChain::new(skeleton, limb)) {
        let read = |local: &[Transform]| {
            let [root, middle, end] = chain.world(skeleton, local);
            (root.rotation, middle.translation - root.translation, end.translation - middle.translation)
        };
        // The axis about which the source bends, in the upper bone's space.
        let planes = source.poses().map(read).map(|(turn, upper, lower)| turn.conjugate() * upper.cross(lower));
        let Some(axis) = planes.sum::<Vec3>().try_normalize() else { continue };
        let bend = |local: &[Transform]| {
            let (turn, upper, lower) = read(local);
            // A fold past half a turn is still a fold.
            (rotation::wrap(rotation::signed_angle(upper, lower, turn * axis) - 1.5) + 1.5, turn * axis)
        };
        let (low, high) =
            source.poses().map(bend).fold((0.0, HINGE.1), |(low, high), (bend, _)| (bend.min(low), bend.max(high)));
        let bends: Vec<(f32, Vec3)> = poses.chunks_exact(skeleton.joint_count()).map(bend).collect();
        let radius = (0.5 * EASING / source.frame_time() as f32).round() as usize;
        let eased =
            |excess: &dyn Fn(f32) -> f32| cover(&bends.iter().map(|it| excess(it.0)).collect::<Vec<_>>(), radius);
        let (under, over) = (eased(&|bend| low - 0.02 - bend), eased(&|bend| bend - high));
        for (frame, pose) in
            poses.chunks_exact_mut(skeleton.joint_count()).enumerate().filter(|&(at, _)| under[at] != over[at])
        {
            turn_joint(skeleton, pose, chain.joints()[1], rotation::exp(bends[frame].1 * (under[frame] - over[frame])));
        }
    }
}
