//! Leaves a possible body after an edit: limbs in range and out of the body, and nothing under the floor.
//!
//! What the sources already did is let be, so an edit changes nothing that it did not spoil.

use glam::Vec3;
use posewright_core::{Clip, Limb, ModelError, Skeleton, Transform, rotation};
use posewright_motion::collision::Trunk;
use posewright_motion::hull::{Clearance, Hull, REGIONS};
use posewright_motion::ik::{LimbChain, turn_joint};
use posewright_motion::limb::Chain;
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
    let mut poses = edited.all_poses().to_vec();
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

/// For each limb, the moves of its hinge and its end that would make it possible.
type Corrections = [[Vec3; 2]; 4];

/// Those of `limbs` in each of `poses`. Any other limb's are zero.
fn corrections(skeleton: &Skeleton, poses: Vec<&[Transform]>, limbs: &[Limb]) -> Vec<Corrections> {
    let correct = |world: &mut Vec<Transform>, local: &[Transform]| {
        skeleton.to_world(local, world);
        let at = skeleton.points(world);
        let (trunk, mut moves) = (Trunk::of(&at), Corrections::default());
        for &limb in limbs {
            let Some(mut chain) = Chain::trusted(limb, &at) else { continue };
            let before = chain.joints;
            chain.correct(&trunk);
            let moved = [chain.joints[0] - before[0], chain.joints[1] - before[1]];
            moves[limb as usize] = moved.map(|by| if by.is_finite() { by } else { Vec3::ZERO });
        }
        moves
    };
    poses.into_par_iter().map_with(skeleton.rest_local(), correct).collect()
}

fn free_limbs(sources: &[&Clip], edited: &Clip, poses: &mut [Transform]) {
    let (skeleton, joints) = (edited.skeleton(), edited.skeleton().joint_count());
    let worst = |all: &[Corrections], limb: Limb| {
        all.iter().flat_map(|it| it[limb as usize]).map(Vec3::length).fold(0.0, f32::max)
    };
    let mut needed = corrections(skeleton, edited.poses().collect(), &Limb::ALL);
    let mut spoiled: Vec<Limb> = Limb::ALL.into_iter().filter(|&limb| worst(&needed, limb) > NEGLIGIBLE).collect();
    for source in sources {
        if !spoiled.is_empty() {
            let theirs = corrections(source.skeleton(), source.poses().collect(), &spoiled);
            spoiled.retain(|&limb| worst(&needed, limb) > worst(&theirs, limb) + 2.0 * NEGLIGIBLE);
        }
    }
    // Only the frames that the last round turned are measured again.
    let mut turned: Vec<usize> = Vec::new();
    for _ in 0..ROUNDS {
        turned.sort_unstable();
        turned.dedup();
        let changed = turned.iter().map(|frame| &poses[frame * joints..][..joints]).collect();
        for (frame, moves) in turned.drain(..).zip(corrections(skeleton, changed, &spoiled)) {
            needed[frame] = moves;
        }
        for (limb, chain) in spoiled.iter().filter_map(|&limb| Some((limb, LimbChain::new(skeleton, limb)?))) {
            let moves = [0, 1].map(|joint| {
                let mut moves: Vec<Vec3> = needed.iter().map(|frame| frame[limb as usize][joint]).collect();
                blur(&mut moves, EASING / edited.frame_time() as f32);
                moves
            });
            for frame in (0..needed.len()).filter(|&frame| moves[0][frame].length() + moves[1][frame].length() > 1e-5) {
                let pose = &mut poses[frame * joints..][..joints];
                let before = chain.places(skeleton, pose);
                for bone in 0..2 {
                    let (now, goal) = (chain.places(skeleton, pose), before[bone + 1] + moves[bone][frame]);
                    let turn = rotation::between(now[bone + 1] - now[bone], goal - now[bone]);
                    turn_joint(skeleton, pose, chain.joints()[bone], turn);
                }
                turned.push(frame);
            }
        }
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
