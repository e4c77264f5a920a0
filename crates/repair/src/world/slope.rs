//! Fits a plane to the ground that a body has covered. Lengths are an adult's, in metres.

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};
use posewright_core::Landmark::*;
use posewright_core::Points;
use posewright_core::stats::{median_of, median_point};

use super::centre;
use super::upright::level;

/// The hips' path shows the slope once it spreads by more than this. A squat or a lunge spreads less.
const PATH_SPREAD: f32 = 0.3;
/// Feet are never taken to lie on a plane more exactly than this.
const FOOTPRINT_ERROR: f32 = 0.005;
/// A foot this far over the other is not on the ground.
const LIFTED: f32 = 0.04;
/// A floor is level, and a sensor's space square, to this many radians.
const FLOOR_ERROR: f32 = 0.01;
/// The rounds of the fit in which the plane is free to find the feet, and all of them.
const ROUNDS: (usize, usize) = (6, 10);

/// The ground's normal, and the covariance of its tilt. Where the feet stay in one place, it is `up`, which is good to
/// `error` radians.
pub(super) fn of_ground(samples: &[Points], up: Vec3, error: f32) -> Option<(Vec3, Mat2)> {
    // A runner leans by so much that the lower foot is not known until the path has been made level.
    by_footprints(samples, by_path(samples, up).unwrap_or(up), error)
}

fn outer(row: Vec2) -> Mat2 {
    Mat2::from_cols(row * row.x, row * row.y)
}

fn normal_of(slope: Vec2) -> Vec3 {
    Vec3::new(-slope.x, 1.0, -slope.y)
}

fn by_path(samples: &[Points], up: Vec3) -> Option<Vec3> {
    let turn = level(up);
    let path: Vec<Vec3> = samples.iter().map(|points| turn * centre(points)).filter(|at| at.is_finite()).collect();
    let count = path.len() as f32;
    let middle = path.iter().sum::<Vec3>() / count;
    let spread = path.iter().map(|at| outer((*at - middle).xz()) / count).sum::<Mat2>();
    let rise = path.iter().map(|at| (*at - middle).xz() * (at.y - middle.y) / count).sum::<Vec2>();
    let slope = (spread * spread + Mat2::IDENTITY * PATH_SPREAD.powi(4)).inverse() * (spread * rise);
    (turn.conjugate() * normal_of(slope)).try_normalize()
}

fn by_footprints(samples: &[Points], up: Vec3, error: f32) -> Option<(Vec3, Mat2)> {
    let turn = level(up);
    // Ankles and toes each lie on a plane of their own, and the planes are parallel.
    let groups = [LeftFoot, LeftToes].map(|left| {
        let pairs = samples.iter().map(|points| [left, left.mirrored()].map(|joint| turn * points[joint]));
        let low = pairs.flat_map(|[a, b]| [(a, b), (b, a)]).filter(|(foot, other)| foot.y < other.y + LIFTED);
        low.map(|(foot, _)| foot).collect::<Vec<Vec3>>()
    });
    let count = groups.iter().map(Vec::len).sum::<usize>() as f32;
    let mut centres = groups.each_ref().map(|prints| median_point(prints.iter().copied()).unwrap_or_default());
    let (mut slope, mut covariance) = (Vec2::ZERO, Mat2::ZERO);
    for round in 0..ROUNDS.1 {
        let miss = move |print: Vec3, centre: Vec3| (print - centre).dot(normal_of(slope));
        let misses = groups
            .iter()
            .zip(centres)
            .flat_map(|(prints, centre)| prints.iter().map(move |&at| miss(at, centre).abs()));
        let noise = median_of(misses)?.max(FOOTPRINT_ERROR);
        // A sensor errs slowly, so all the prints together count as few independent measurements.
        let doubt = if round < ROUNDS.0 { FOOTPRINT_ERROR } else { 0.7 * noise };
        let (mut normal, mut right) = (Mat2::IDENTITY / (error * error), Vec2::ZERO);
        for (prints, centre) in groups.iter().zip(&mut centres).filter(|(prints, _)| !prints.is_empty()) {
            let last = *centre;
            // Feet leave the ground upwards only.
            let weight = |print: Vec3| {
                let off = miss(print, last) / (2.0 * noise);
                1.0 / (1.0 + off.max(-off / 3.0).powi(2))
            };
            *centre = prints.iter().map(|&at| at * weight(at)).sum::<Vec3>()
                / prints.iter().map(|&at| weight(at)).sum::<f32>();
            for &print in prints {
                let (row, weight) = ((print - *centre).xz(), weight(print) / (count * doubt * doubt));
                normal += outer(row) * weight;
                right += row * (print.y - centre.y) * weight;
            }
        }
        covariance = normal.inverse();
        slope = covariance * right;
    }
    Some(((turn.conjugate() * normal_of(slope)).try_normalize()?, covariance + Mat2::IDENTITY * FLOOR_ERROR.powi(2)))
}
