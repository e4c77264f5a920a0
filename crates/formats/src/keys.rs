//! Which of a clip's keys a file needs.

use posewright_core::Clip;

/// Keys are dropped in stretches of at most this many, which keeps the time in proportion to the frames.
const STRETCH: usize = 256;
/// How far skin reaches past a joint, in metres.
const SKIN: f32 = 0.1;

/// A clip under its name in a file.
pub type Named<'a> = (&'a str, &'a Clip);

/// For each joint, the metres by which it may move and the radians by which it may turn, so that all of them together
/// move no joint by more than `tolerance` metres.
pub(crate) fn allowances(clip: &Clip, tolerance: f32) -> Vec<(f32, f32)> {
    let joints = clip.skeleton().joints();
    let (mut reach, mut levels) = (vec![SKIN; joints.len()], vec![1; joints.len()]);
    for (joint, parent) in joints.iter().enumerate().rev().filter_map(|(joint, own)| Some((joint, own.parent?))) {
        let length = clip.poses().map(|pose| pose[joint].translation.length()).fold(0.0, f32::max);
        reach[parent] = reach[parent].max(reach[joint] + length);
        levels[parent] = levels[parent].max(levels[joint] + 1);
    }
    // A chain's joints share it evenly, and most only turn.
    let share = tolerance / (levels.iter().max().unwrap_or(&1) + 2) as f32;
    reach.into_iter().map(|reach| (share, share / reach)).collect()
}

/// Douglas and Peucker's choice among `count` keys. `miss` is told two keys and the share of the way between them at which
/// a third lies, and then that one, and gives the error of leaving it out.
pub(crate) fn needed(count: usize, allowed: f32, miss: impl Fn([usize; 2], f32, usize) -> f32) -> Vec<usize> {
    let mut kept: Vec<usize> = (0..count).step_by(STRETCH).chain([count - 1]).collect();
    let mut open: Vec<[usize; 2]> = kept.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    while let Some(ends @ [from, to]) = open.pop() {
        let misses = (from + 1..to).map(|key| (miss(ends, (key - from) as f32 / (to - from) as f32, key), key));
        if let Some((_, worst)) = misses.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|worst| worst.0 > allowed) {
            kept.push(worst);
            open.extend([[from, worst], [worst, to]]);
        }
    }
    kept.sort_unstable();
    kept.dedup();
    kept
}
