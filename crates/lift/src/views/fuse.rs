//! One estimate of each frame, from the views that agree on it.

use std::array::from_fn;
use std::collections::VecDeque;
use std::ops::Range;

use glam::{Mat3, Vec3};
use posewright_core::Transform;
use posewright_core::stats::{runs, smoothstep};

use crate::body::{COUNT, HEEL, HIP, KNEE, PerPoint};
use crate::estimate::Estimate;
use crate::matrix::{about, inverse};

/// A joint's error across the line of sight, over its error along it. Most of a tracker's error in the picture is the same
/// in every view, and does not count.
const ACROSS: f32 = 0.1;
/// Two views show one body if their lines of sight pass within this of each other on average, in metres.
pub(super) const AGREEING: f32 = 0.07;
/// Their poses are then within the first of these metres, and no nearer by the second with left and right exchanged.
const ALIKE: f32 = 0.17;
const EXCHANGED: f32 = 0.06;
/// A joint's weight is halved at this many standard deviations from the others' word.
pub(super) const OUTLIER: f32 = 2.0;
/// The seconds over which a view's weight comes and goes.
const FADE: f32 = 0.8;
/// Views that disagree for less than these seconds have a bad moment, which the joints' own weights see to.
const MOMENT: f32 = 0.15;
/// When views disagree, the one is believed that is nearest to what was believed these seconds before.
const MEMORY: f32 = 0.2;
const ROUNDS: usize = 4;

/// Of a joint that is at `sight` from its camera, and is expected to be this far off, or `looser` times that in depth.
pub(super) fn covariance(sight: Vec3, error: f32, looser: f32) -> Mat3 {
    about(sight.normalize_or(Vec3::Z), (ACROSS * error).powi(2), (looser * error).powi(2))
}

/// By how much two lines of sight pass each other, of which the second starts at `baseline` from the first.
pub(super) fn miss(first: Vec3, second: Vec3, baseline: Vec3) -> f32 {
    // Lines that are nearly one show their gap in two directions, and lines that cross in one.
    let (gap, [a, b]) = (first - second - baseline, [first, second].map(Vec3::normalize_or_zero));
    let crossing = a.cross(b);
    let parallel = smoothstep(0.4, 0.1, crossing.length());
    gap.dot(crossing.normalize_or_zero()).abs() * (1.0 - parallel) + gap.reject_from_normalized(a).length() * parallel
}

/// An estimate that has been turned to the first camera's axes, and where its own camera stands.
type Seen = (Estimate, Vec3);

/// How far apart two poses' `points` are on average, with each of the second's taken from the `other` side if that is 1.
fn apart(a: &Estimate, b: &Estimate, points: Range<usize>, other: usize) -> f32 {
    points.clone().map(|point| a.points[point].distance(b.points[point ^ other])).sum::<f32>() / points.len() as f32
}

/// Whether two estimates, in the same axes, are of one pose. Level cameras' lines of sight meet even where left and right
/// are exchanged, so only this shows that.
pub(super) fn are_alike(a: &Estimate, b: &Estimate) -> bool {
    let is_exchanged = |points: Range<usize>| apart(a, b, points.clone(), 1) + EXCHANGED < apart(a, b, points, 0);
    apart(a, b, 0..HEEL, 0) < ALIKE && !is_exchanged(0..HEEL) && !is_exchanged(KNEE..HEEL)
}

fn agree((a, from_a): &Seen, (b, from_b): &Seen) -> bool {
    let misses = (0..HEEL).map(|point| miss(a.hips + a.points[point], b.hips + b.points[point], from_b - from_a));
    misses.sum::<f32>() < AGREEING * HEEL as f32 && are_alike(a, b)
}

/// For each view and frame, whether it shows the performer: the most views that agree do, or else those nearest to where
/// the performer just was.
fn believed(views: &[Vec<Option<Seen>>], dt: f32) -> Vec<Vec<bool>> {
    let (count, mut used) = (views[0].len(), views.iter().map(|view| vec![false; view.len()]).collect::<Vec<_>>());
    let party = |frame: usize, leader: &Seen| {
        views.iter().map(|view| view[frame].as_ref().is_some_and(|it| agree(leader, it))).collect::<Vec<bool>>()
    };
    let size = |party: &[bool]| party.iter().filter(|&&is_in| is_in).count();
    let start = (0..count)
        .find(|&frame| views[0][frame].as_ref().is_some_and(|first| size(&party(frame, first)) > 1))
        .unwrap_or(0);
    for frames in [(start..count).collect::<Vec<_>>(), (0..=start).rev().collect()] {
        let (mut leader, mut last, mut recent) = (0, None::<Seen>, VecDeque::new());
        for frame in frames {
            let present = views.iter().filter(|view| view[frame].is_some()).count();
            let mut best =
                views[leader][frame].as_ref().map(|it| party(frame, it)).filter(|party| 2 * size(party) > present);
            if best.is_none() {
                let jump = |view: usize, (it, from): &Seen| {
                    last.map_or(view as f32, |last| {
                        ((last.0.hips + last.1).distance(it.hips + from) + apart(&last.0, it, 0..HEEL, 0))
                            * if view == leader { 0.8 } else { 1.0 }
                    })
                };
                let parties = views
                    .iter()
                    .enumerate()
                    .filter_map(|(view, all)| all[frame].as_ref().map(|it| (view, party(frame, it), jump(view, it))));
                let chosen = parties.max_by(|a, b| size(&a.1).cmp(&size(&b.1)).then(b.2.total_cmp(&a.2)));
                (leader, best) = chosen.map_or((leader, None), |(view, party, _)| (view, Some(party)));
            }
            let Some(party) = best else { continue };
            // Long enough ago that a view which has gone wrong since is further from it than one which has not.
            recent.push_back(views[leader][frame]);
            last = if recent.len() as f32 * dt > MEMORY { recent.pop_front().flatten() } else { recent[0] };
            used.iter_mut().zip(party).for_each(|(used, is_in)| used[frame] = is_in);
        }
    }
    for (used, view) in used.iter_mut().zip(views) {
        for run in runs(count, |frame| !used[frame]) {
            if run.start > 0 && run.end < count && (run.len() as f32) * dt < MOMENT {
                run.for_each(|frame| used[frame] = view[frame].is_some());
            }
        }
    }
    used
}

/// From 1 in the middle of a stretch to almost nothing at an end that lies within the take.
fn fading(used: &[bool], dt: f32) -> Vec<f32> {
    let mut weights = vec![0.0; used.len()];
    for run in runs(used.len(), |frame| used[frame]) {
        for frame in run.clone() {
            let since = if run.start == 0 { usize::MAX } else { frame + 1 - run.start };
            let until = if run.end == used.len() { usize::MAX } else { run.end - frame };
            // A view places a joint's depth far more firmly than another does, so its weight must fall steeply.
            weights[frame] = (since.min(until) as f32 * dt / FADE).min(1.0).powi(4);
        }
    }
    weights
}

/// The fused estimates in the first camera's axes, and for each view and frame whether it had a part. Each view's estimates
/// are in its own axes, at the first's frames, and on their lines of sight. `alone` gives one as the network made it.
pub(super) fn all(
    views: &[Vec<Option<Estimate>>],
    poses: &[Transform],
    dt: f32,
    alone: &dyn Fn(usize, usize) -> Option<Estimate>,
) -> (Vec<Option<Estimate>>, Vec<Vec<bool>>) {
    let turned = |(view, pose): (&Vec<Option<Estimate>>, &Transform)| {
        view.iter().map(|it| it.map(|it| (it.turned(pose.rotation), pose.translation))).collect()
    };
    let views: Vec<Vec<Option<Seen>>> = views.iter().zip(poses).map(turned).collect();
    let used = believed(&views, dt);
    let weights: Vec<Vec<f32>> = used.iter().map(|used| fading(used, dt)).collect();
    let fused = |frame: usize| {
        let leader = (0..views.len()).max_by(|&a, &b| weights[a][frame].total_cmp(&weights[b][frame]))?;
        let parts = views.iter().zip(&weights).filter(|part| part.1[frame] > 0.0);
        let parts: Vec<_> = parts
            .filter_map(|(view, own)| Some((view[frame].as_ref()?, own[frame] / weights[leader][frame])))
            .collect();
        let (together, others) = (frame_of(&parts)?, parts.iter().map(|part| part.1).sum::<f32>() - 1.0);
        let mut alone = alone(leader, frame)?.turned(poses[leader].rotation);
        alone.hips += poses[leader].translation;
        Some(alone.lerp(&together, smoothstep(0.0, 0.6, others.max(0.0).powf(0.25))))
    };
    ((0..views[0].len()).map(fused).collect(), used)
}

/// Each joint's likeliest place, where each view's distance may be wrong as a whole. One view alone comes back as it is.
fn frame_of(parts: &[(&Seen, f32)]) -> Option<Estimate> {
    let (mut fused, mut total) = (parts.first()?.0.0, 0.0);
    let sight = |it: &Estimate, point: usize| it.hips + it.points[point];
    let firm: Vec<PerPoint<Mat3>> = parts
        .iter()
        .map(|((it, _), weight)| {
            from_fn(|point| inverse(covariance(sight(it, point), it.errors[point], 1.0)) * *weight)
        })
        .collect();
    let (mut weights, mut stretches, mut places) = (firm.clone(), vec![1.0; parts.len()], [Vec3::ZERO; COUNT]);
    for round in 0..ROUNDS {
        for (point, place) in places.iter_mut().enumerate() {
            let views = parts.iter().zip(&weights).zip(&stretches);
            let pulls = views
                .map(|((((it, from), _), weights), &stretch)| weights[point] * (from + sight(it, point) * stretch));
            *place = inverse(weights.iter().map(|weights| weights[point]).sum()) * pulls.sum::<Vec3>();
        }
        for (view, ((it, from), share)) in parts.iter().enumerate() {
            let (mut along, mut reached) = (share * it.distance_error.powi(-2), 0.0);
            for (point, place) in places.iter().enumerate() {
                let pull = weights[view][point] * sight(it, point);
                along += pull.dot(sight(it, point));
                reached += pull.dot(place - from - sight(it, point));
            }
            stretches[view] = 1.0 + reached / along;
            for (point, place) in places.iter().enumerate().filter(|_| round > 0) {
                let gap = place - from - sight(it, point) * stretches[view];
                weights[view][point] =
                    firm[view][point] * (1.0 + gap.dot(firm[view][point] * gap) / share / OUTLIER.powi(2)).recip();
            }
        }
    }
    for ((it, _), share) in parts {
        total += share / it.velocity_error.powi(2);
        fused = fused.lerp(it, share / it.velocity_error.powi(2) / total);
    }
    let hips = places[HIP].midpoint(places[HIP + 1]);
    let surest =
        |point: usize| parts.iter().map(|((it, _), share)| share * it.errors[point].powi(-2)).sum::<f32>().powf(-0.5);
    let shares: f32 = parts.iter().map(|part| part.1).sum();
    let line = parts.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0.0.sight;
    let across = parts.iter().map(|((it, _), share)| share * it.sight.cross(line).length_squared()).sum::<f32>();
    Some(Estimate {
        points: places.map(|place| place - hips),
        errors: from_fn(surest),
        hips,
        weight: parts.iter().map(|((it, _), share)| it.weight * *share).sum(),
        sight: line / (1.0 + across / ACROSS.powi(2)).sqrt(),
        velocity_error: fused.velocity_error / shares.sqrt(),
        ..fused
    })
    .filter(|it| it.hips.is_finite())
}
