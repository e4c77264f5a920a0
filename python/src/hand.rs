//! A hand's tracks and features.

use std::path::PathBuf;

use posewright::step::{Hand, Made, ReadHand};
use posewright::{Features, HandLandmarks, Vec3};
use posewright_puppet::{Control, HandPoints, HandTracks, Tips, Vec2};
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::keywords::{Dict, dict, parse};
use crate::notes::{NoteParts, parts};
use crate::{arrays, work};

/// Times; then the raw and the normalised value of every control, NaN if it has none; then which hands were seen.
pub type FeatureArrays = (Vec<u8>, Vec<u8>, Vec<u8>);

#[pyfunction]
pub fn control_names() -> Vec<String> {
    Control::all().map(|control| control.to_string()).collect()
}

pub fn tips(time: f64, numbers: &[f32; 6]) -> Tips {
    Tips::new(time, [0, 2, 4].map(|at| Some(Vec2::from_slice(&numbers[at..])).filter(|tip| tip.is_finite())))
}

/// Two hands of 21 points. One that is not wholly finite is absent.
pub fn landmarks(time: f64, points: &[Vec3; 42]) -> HandLandmarks {
    let hands: &[HandPoints] = points.as_chunks().0;
    HandLandmarks::new(time, hands.iter().copied().filter(|hand| hand.iter().all(|point| point.is_finite())))
}

fn all_tips(times: &[u8], points: &[u8]) -> Vec<Tips> {
    let numbers = arrays::floats(points);
    arrays::doubles(times).into_iter().zip(numbers.as_chunks().0).map(|(time, frame)| tips(time, frame)).collect()
}

pub fn feature_arrays(frames: &[Features]) -> FeatureArrays {
    let values = frames.iter().flat_map(|frame| Control::all().flat_map(|one| [frame.raw(one), frame.normalised(one)]));
    (
        arrays::of_doubles(frames.iter().map(|frame| frame.time)),
        arrays::of_floats(values.map(|value| value.unwrap_or(f32::NAN))),
        frames.iter().flat_map(|frame| frame.hands.iter().map(|hand| u8::from(hand.seen))).collect(),
    )
}

pub fn features((times, values, seen): &FeatureArrays) -> Vec<Features> {
    let values = arrays::floats(values);
    let rows = values.chunks_exact(2 * Control::all().count()).zip(seen.as_chunks().0);
    let frame = |(time, (values, seen)): (f64, (&[f32], &[u8; 2]))| {
        let mut frame = Features::at(time);
        Control::all().zip(values.as_chunks::<2>().0).for_each(|(control, pair)| frame.set(control, pair[0], pair[1]));
        frame.hands.iter_mut().zip(seen).for_each(|(hand, &seen)| hand.seen = seen != 0);
        frame
    };
    arrays::doubles(times).into_iter().zip(rows).map(frame).collect()
}

/// Features alone, as the input of a performance.
pub fn of_features(arrays: &FeatureArrays) -> Made {
    Made::Hand(Hand { tracks: HandTracks::Markers(Vec::new()), features: features(arrays) })
}

#[pyfunction]
pub fn load_hand(path: PathBuf, keywords: Dict<'_>, progress: Option<Py<PyAny>>) -> Outcome<Dict<'_>> {
    let (py, options) = (keywords.py(), parse::<ReadHand>(&keywords)?.read_options()?);
    let loaded = work::watch(py, progress, |progress| Ok(posewright::load_hand(path, &options, progress)?))?;
    let (times, points) = match &loaded.tracks {
        HandTracks::Markers(frames) => {
            let tips = frames.iter().flat_map(|frame| frame.points).flat_map(|tip| tip.unwrap_or(Vec2::NAN).to_array());
            (arrays::of_doubles(frames.iter().map(|frame| frame.time)), arrays::of_floats(tips))
        }
        HandTracks::Landmarks(frames) => {
            let points = frames.iter().flat_map(|frame| frame.hands).flat_map(|hand| hand.unwrap_or([Vec3::NAN; 21]));
            (arrays::of_doubles(frames.iter().map(|frame| frame.time)), arrays::of_vectors(points))
        }
        _ => return Err(usage("these tracks are of a kind that Python cannot hold")),
    };
    let has_markers = matches!(loaded.tracks, HandTracks::Markers(_));
    Ok(dict!(py, times: times, points: points, has_markers: has_markers, notes: parts(&loaded.notes)))
}

#[pyfunction]
pub fn save_tracks(py: Python<'_>, times: &[u8], points: &[u8], path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::save_tracks(&all_tips(times, points), path)?))
}

#[pyfunction]
pub fn extract_features(
    times: &[u8],
    points: &[u8],
    has_markers: bool,
    keywords: Dict<'_>,
) -> Outcome<(FeatureArrays, Vec<NoteParts>)> {
    let options = parse::<ReadHand>(&keywords)?.options()?;
    work::run(keywords.py(), || {
        let tracks = if has_markers {
            HandTracks::Markers(all_tips(times, points))
        } else {
            let points = arrays::vectors(points);
            let frames = arrays::doubles(times).into_iter().zip(points.as_chunks().0);
            HandTracks::Landmarks(frames.map(|(time, frame)| landmarks(time, frame)).collect())
        };
        let extracted = posewright::extract_features(&tracks, &options)?;
        Ok((feature_arrays(&extracted.features), parts(&extracted.notes)))
    })
}

#[pyfunction]
pub fn save_features(py: Python<'_>, arrays: FeatureArrays, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::save_features(&features(&arrays), path)?))
}
