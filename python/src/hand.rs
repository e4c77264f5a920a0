//! A hand's tracks and features.

use std::path::PathBuf;

use posewright::{
    Calibration, Control, Features, Guide, HandLandmarks, HandOptions, HandPoints, HandReadOptions, HandTracks,
    MarkerColours, Tips, Vec2, Vec3,
};
use pyo3::prelude::*;

use crate::failure::{Outcome, usage};
use crate::keywords::{Dict, Keywords, NotePair, choose, dict, fill, pairs};
use crate::{arrays, options, work};

/// Times; then the raw and the normalised value of every control, NaN if it has none; then which hands were seen.
pub type FeatureArrays = (Vec<u8>, Vec<u8>, Vec<u8>);

#[pyfunction]
pub fn control_names() -> Vec<String> {
    Control::all().map(|control| control.to_string()).collect()
}

pub fn hand_options(keywords: &Dict) -> Outcome<HandOptions> {
    let mut options = HandOptions::default();
    fill!(options, keywords, smoothing, mirror, live);
    options.calibration = match (keywords.given("palm")?.map(Vec2::from_array), keywords.given::<[f32; 3]>("lines")?) {
        (Some(palm), Some(degrees)) => Calibration::Lines(Guide::new(palm, degrees.map(f32::to_radians))),
        (Some(palm), None) => Calibration::Palm(palm),
        (None, None) => Calibration::Guess,
        (None, Some(_)) => return Err(usage("the lines start from a palm; give palm too")),
    };
    options.check()?;
    Ok(options)
}

pub fn colours(keywords: &Dict) -> Outcome<MarkerColours> {
    if let Some(pixels) = keywords.given::<[[f32; 2]; 3]>("pick")? {
        return Ok(MarkerColours::Picked(pixels.map(Vec2::from_array)));
    }
    let Some(given) = keywords.given::<[Py<PyAny>; 3]>("colours")? else { return Ok(MarkerColours::default()) };
    let mut colours = [[0; 3]; 3];
    for (rgb, given) in colours.iter_mut().zip(&given) {
        let given = given.bind(keywords.py());
        *rgb = match given.extract::<String>() {
            Ok(name) => choose("colours", &name, MarkerColours::NAMED.iter().copied())?,
            Err(_) => {
                given.extract().map_err(|_| usage("colours: give names, or red, green and blue from 0 to 255"))?
            }
        };
    }
    Ok(MarkerColours::Rgb(colours))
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

#[pyfunction]
pub fn load_hand(path: PathBuf, keywords: Dict<'_>) -> Outcome<Dict<'_>> {
    let (py, mut options) = (keywords.py(), HandReadOptions::default());
    (options.colours, options.fps) = (colours(&keywords)?, options::rate(&keywords)?);
    options.size = keywords.given("size")?.map(|[width, height]: [u32; 2]| (width, height));
    let loaded =
        work::watch(py, keywords.given("progress")?, |progress| Ok(posewright::load_hand(path, &options, progress)?))?;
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
    Ok(dict!(py, times: times, points: points, has_markers: has_markers, notes: pairs(&loaded.notes)))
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
) -> Outcome<(FeatureArrays, Vec<NotePair>)> {
    let options = hand_options(&keywords)?;
    work::run(keywords.py(), || {
        let tracks = if has_markers {
            HandTracks::Markers(all_tips(times, points))
        } else {
            let points = arrays::vectors(points);
            let frames = arrays::doubles(times).into_iter().zip(points.as_chunks().0);
            HandTracks::Landmarks(frames.map(|(time, frame)| landmarks(time, frame)).collect())
        };
        let extracted = posewright::extract_features(&tracks, &options)?;
        Ok((feature_arrays(&extracted.features), pairs(&extracted.notes)))
    })
}

#[pyfunction]
pub fn save_features(py: Python<'_>, arrays: FeatureArrays, path: PathBuf) -> Outcome<()> {
    work::run(py, || Ok(posewright::save_features(&features(&arrays), path)?))
}
