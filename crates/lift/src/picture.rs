//! Guesses the shape and the size of a picture of which only a body's points are known.

use glam::{Vec2, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::{mean, median_of, quantile};
use posewright_core::{Frame, Measure};

/// The usual shapes of a picture, each with what it must explain to be preferred, in the units of [`misfit`].
const SHAPES: [([u32; 2], f32); 5] =
    [([16, 9], 0.0), ([4, 3], 0.002), ([9, 16], 0.004), ([3, 4], 0.01), ([1, 1], 0.01)];
/// The usual sizes of a video, the smallest first, and each lying before standing.
const SIZES: [[u32; 2]; 8] =
    [[640, 480], [480, 640], [1280, 720], [720, 1280], [1920, 1080], [1080, 1920], [3840, 2160], [2160, 3840]];
/// The share of the points that a picture must hold. Trackers also guess at what is outside it.
const INSIDE: f32 = 0.9;
/// What MediaPipe's depths must be multiplied by, to be shares of the width. Four recordings gave 0.2 to 0.4.
const USUAL_DEPTH: f32 = 0.3;
/// The misfit that it takes to move that factor e times.
const DEPTH_PRIOR: f32 = 0.02;
/// An adult's lengths between MediaPipe's points, in metres. The last four are the torso's, which it guesses well.
const BONES: [(Landmark, Landmark, f32); 12] = [
    (LeftUpperArm, LeftLowerArm, 0.27),
    (RightUpperArm, RightLowerArm, 0.27),
    (LeftLowerArm, LeftHand, 0.245),
    (RightLowerArm, RightHand, 0.245),
    (LeftUpperLeg, LeftLowerLeg, 0.41),
    (RightUpperLeg, RightLowerLeg, 0.41),
    (LeftLowerLeg, LeftFoot, 0.39),
    (RightLowerLeg, RightFoot, 0.39),
    (LeftUpperArm, LeftUpperLeg, 0.51),
    (RightUpperArm, RightUpperLeg, 0.51),
    (LeftUpperArm, RightUpperArm, 0.34),
    (LeftUpperLeg, RightUpperLeg, 0.2),
];
type PerBone<T> = [T; BONES.len()];

/// The usual shape in which the bones are most nearly human, and keep their lengths best.
pub(crate) fn shape(samples: &[&Frame], measure: Measure) -> [u32; 2] {
    let frames: Vec<PerBone<Vec3>> = samples.iter().map(|frame| bones(frame)).collect();
    let cost = |&([width, height], cost): &([u32; 2], f32)| {
        let aspect = width as f32 / height as f32;
        let depths = if measure == Measure::Image { -5..=7 } else { 0..=0 };
        let with_depth = |change: f32| {
            let depth = if measure == Measure::Image { USUAL_DEPTH * change.exp() } else { 0.0 };
            cost + DEPTH_PRIOR * change * change + misfit(&frames, Vec3::new(aspect, 1.0, aspect * depth))
        };
        depths.map(|step| with_depth(step as f32 * 0.17)).fold(f32::INFINITY, f32::min)
    };
    let costs = SHAPES.iter().map(|shape| (shape.0, cost(shape)));
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(SHAPES[0].0, |best| best.0)
}

/// The smallest usual size that holds points which are in pixels.
pub(crate) fn size(samples: &[&Frame]) -> [u32; 2] {
    let reach = Vec2::from([0, 1].map(|axis| {
        let seen = samples.iter().flat_map(|frame| Landmark::BODY.iter().filter_map(|&at| frame.points.get(at)));
        quantile(&mut seen.map(|point| point[axis]).collect::<Vec<_>>(), INSIDE).unwrap_or(0.0)
    }));
    let holds = |&[width, height]: &[u32; 2]| reach.x <= width as f32 && reach.y <= height as f32;
    SIZES.into_iter().find(holds).unwrap_or([(2.0 * reach.max_element()) as u32; 2])
}

/// Each bone over its adult length; NaN for a limb that the tracker doubts.
fn bones(frame: &Frame) -> PerBone<Vec3> {
    std::array::from_fn(|index| {
        let (from, to, length) = BONES[index];
        let believed = index >= BONES.len() - 4 || frame.confidence(from).min(frame.confidence(to)) >= 0.5;
        if believed { (frame.points[to] - frame.points[from]) / length } else { Vec3::NAN }
    })
}

/// The mean share by which bones change in length, plus that by which they are out of proportion.
fn misfit(frames: &[PerBone<Vec3>], stretch: Vec3) -> f32 {
    let relative = |bones: &PerBone<Vec3>| {
        let lengths = bones.map(|bone| (bone * stretch).length().ln());
        let size = median_of(lengths).unwrap_or(f32::NAN);
        lengths.map(|length| length - size)
    };
    let frames: Vec<PerBone<f32>> = frames.iter().map(relative).collect();
    let misfits = (0..BONES.len()).flat_map(|bone| {
        let usual = median_of(frames.iter().map(|frame| frame[bone])).unwrap_or(f32::NAN);
        frames.iter().map(move |frame| (frame[bone] - usual).abs() + usual.abs())
    });
    mean(misfits).unwrap_or(0.0)
}
