//! What a sensor saw.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::clock::{self, Between};
use crate::{Camera, Landmark, ModelError, Points};

/// Pauses are refused once they add up to more than these seconds, and to more than this share of the take.
const MOST_PAUSED: (f64, f64) = (600.0, 0.9);

/// One sighting of a body.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// Where the sensor saw each landmark.
    pub points: Points,
    confidence: [f32; Landmark::ALL.len()],
}

impl Frame {
    /// A sighting with no doubt from the sensor.
    pub fn new(points: Points) -> Self {
        Self { points, confidence: [1.0; Landmark::ALL.len()] }
    }

    /// Records a landmark, with the sensor's own confidence in it from 0 to 1. NaN confidence counts as 1.
    pub fn set(&mut self, landmark: Landmark, position: Vec3, confidence: f32) {
        self.points[landmark] = position;
        self.confidence[landmark.index()] = if confidence.is_nan() { 1.0 } else { confidence.clamp(0.0, 1.0) };
    }

    /// The sensor's own confidence in a landmark, from 0 to 1.
    #[inline]
    pub fn confidence(&self, landmark: Landmark) -> f32 {
        self.confidence[landmark.index()]
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new(Points::MISSING)
    }
}

/// What the numbers of a take's points mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Measure {
    /// Lengths in a unit that the body's size has to show.
    #[default]
    Unknown,
    /// Metres, as the file or the user has stated.
    Metres,
    /// Shares of an image's width and height from its top left, and a depth of uncertain scale, as MediaPipe gives.
    Image,
    /// The same shares, and a depth in metres: MediaPipe's image landmarks with the depths of its world landmarks.
    Tracked,
    /// The same shares, with no depth.
    Flat,
    /// Pixels from an image's top left, with no depth.
    Pixels,
}

impl Measure {
    /// Every measure.
    pub const ALL: &[Self] = &[Self::Unknown, Self::Metres, Self::Image, Self::Tracked, Self::Flat, Self::Pixels];

    /// Its name in stored files.
    pub const fn name(self) -> &'static str {
        ["unknown", "metres", "image", "tracked", "flat", "pixels"][self as usize]
    }

    /// Whether the points lie in a picture, and so are no lengths.
    pub fn is_pictured(self) -> bool {
        !matches!(self, Self::Unknown | Self::Metres)
    }

    /// This, or `other` if this is unknown.
    pub fn or(self, other: Self) -> Self {
        if self == Self::Unknown { other } else { self }
    }
}

/// For each expression's name, its weight in each frame; NaN where the face was not seen.
pub type Weights = BTreeMap<String, Vec<f32>>;

/// Named points over time, in the sensor's own space. Points named after a [`Landmark`] are parts of the body.
#[derive(Debug, Clone, PartialEq)]
pub struct Take {
    names: Vec<String>,
    landmarks: Vec<Option<Landmark>>,
    times: Vec<f64>,
    positions: Vec<Vec3>,
    confidence: Option<Vec<f32>>,
    measure: Measure,
    picture: Option<Vec<Vec2>>,
    camera: Camera,
    face: Weights,
}

impl Take {
    /// `times` are in seconds and may repeat but not fall. `positions` holds one point for each name, frame after
    /// frame; a point that is not finite is missing.
    pub fn new(names: Vec<String>, times: Vec<f64>, positions: Vec<Vec3>) -> Result<Self, ModelError> {
        if names.is_empty() || times.is_empty() {
            return Err(ModelError::Empty(if names.is_empty() { "points" } else { "frames" }));
        }
        if names.len().checked_mul(times.len()) != Some(positions.len()) {
            return Err(ModelError::Shape { found: positions.len(), per_frame: names.len() });
        }
        let out_of_order = |&frame: &usize| !times[frame].is_finite() || times[frame] < times[frame.saturating_sub(1)];
        if let Some(frame) = (0..times.len()).find(out_of_order) {
            return Err(ModelError::TimeOrder(frame));
        }
        Ok(Self::from_checked_parts(names, times, positions))
    }

    fn from_checked_parts(names: Vec<String>, times: Vec<f64>, mut positions: Vec<Vec3>) -> Self {
        positions.iter_mut().filter(|point| !point.is_finite()).for_each(|point| *point = Vec3::NAN);
        Self::from_clean_parts(names, times, positions)
    }

    /// Each position must be finite, or NaN on all three axes.
    pub(crate) fn from_clean_parts(names: Vec<String>, times: Vec<f64>, positions: Vec<Vec3>) -> Self {
        let landmarks = names.iter().map(|name| Landmark::from_name(name)).collect();
        let (confidence, measure, picture, camera, face) = Default::default();
        Self { names, landmarks, times, positions, confidence, measure, picture, camera, face }
    }

    /// A take of the landmarks that appear in any of `frames`, which are `frame_time` seconds apart.
    pub fn from_frames(frames: &[Frame], frame_time: f64) -> Result<Self, ModelError> {
        let appears = |&landmark: &Landmark| frames.iter().any(|frame| frame.points.has(landmark));
        let seen: Vec<Landmark> = Landmark::ALL.iter().copied().filter(appears).collect();
        let samples = || frames.iter().flat_map(|frame| seen.iter().map(move |&landmark| (frame, landmark)));
        let take = Self::new(
            seen.iter().map(Landmark::to_string).collect(),
            (0..frames.len()).map(|frame| frame as f64 * frame_time).collect(),
            samples().map(|(frame, landmark)| frame.points[landmark]).collect(),
        )?;
        let confidence: Vec<f32> = samples().map(|(frame, landmark)| frame.confidence(landmark)).collect();
        if confidence.iter().all(|&value| value == 1.0) { Ok(take) } else { take.with_confidence(confidence) }
    }

    /// Adds the sensor's own confidence, from 0 to 1, laid out as the positions are.
    pub fn with_confidence(mut self, confidence: Vec<f32>) -> Result<Self, ModelError> {
        if confidence.len() != self.positions.len() {
            return Err(ModelError::Shape { found: confidence.len(), per_frame: self.names.len() });
        }
        self.confidence = Some(confidence);
        Ok(self)
    }

    /// Says what its numbers mean.
    pub fn with_measure(mut self, measure: Measure) -> Self {
        self.measure = measure;
        self
    }

    /// What its numbers mean.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// Adds where a camera saw each point, in shares of its picture from the top left, laid out as the positions are.
    /// Those are then in metres and in the camera's axes, as MediaPipe's world landmarks are.
    pub fn with_picture(mut self, picture: Vec<Vec2>) -> Result<Self, ModelError> {
        if picture.len() != self.positions.len() {
            return Err(ModelError::Shape { found: picture.len(), per_frame: self.names.len() });
        }
        self.picture = Some(picture);
        Ok(self)
    }

    /// Where a camera saw the points of one frame, if the take has that beside their positions.
    pub fn picture(&self, frame: usize) -> Option<&[Vec2]> {
        self.picture.as_ref()?.chunks_exact(self.names.len()).nth(frame)
    }

    /// Adds the expressions of the face.
    pub fn with_face(self, face: Weights) -> Result<Self, ModelError> {
        match face.values().find(|weights| weights.len() != self.times.len()) {
            Some(weights) => Err(ModelError::Shape { found: weights.len(), per_frame: 1 }),
            None => Ok(Self { face, ..self }),
        }
    }

    /// The expressions of the face, if it has any.
    pub fn face(&self) -> &Weights {
        &self.face
    }

    /// The face in each of these frames.
    fn face_in(&self, frames: impl Iterator<Item = usize> + Clone) -> Weights {
        self.face.iter().map(|(name, own)| (name.clone(), frames.clone().map(|frame| own[frame]).collect())).collect()
    }

    /// What the numbers of its [`Self::view`] mean, or with none its own.
    pub fn view_measure(&self) -> Measure {
        if self.picture.is_some() { Measure::Tracked } else { self.measure }
    }

    /// Says what is known of the camera that saw it.
    pub fn with_camera(mut self, camera: Camera) -> Self {
        self.camera = camera;
        self
    }

    /// What is known of the camera that saw it.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// The same names, times, confidence and camera, with other positions.
    pub(crate) fn with_positions(&self, positions: Vec<Vec3>) -> Result<Self, ModelError> {
        let take = Self::new(self.names.clone(), self.times.clone(), positions)?;
        Ok(Self { confidence: self.confidence.clone(), camera: self.camera, face: self.face.clone(), ..take })
    }

    /// These of its frames, at their own times.
    ///
    /// # Panics
    /// If it has no such frames.
    pub fn part(&self, frames: Range<usize>) -> Result<Self, ModelError> {
        let samples = frames.start * self.names.len()..frames.end * self.names.len();
        Ok(Self {
            confidence: self.confidence.as_ref().map(|all| all[samples.clone()].to_vec()),
            picture: self.picture.as_ref().map(|all| all[samples.clone()].to_vec()),
            measure: self.measure,
            camera: self.camera,
            face: self.face_in(frames.clone()),
            ..Self::new(self.names.clone(), self.times[frames].to_vec(), self.positions[samples].to_vec())?
        })
    }

    /// The names of its points.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// For each point, the landmark that it is named after.
    pub fn landmarks(&self) -> &[Option<Landmark>] {
        &self.landmarks
    }

    /// The time of each frame, in seconds.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The number of frames, at least one.
    pub fn frame_count(&self) -> usize {
        self.times.len()
    }

    /// Seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        self.times[self.times.len() - 1] - self.times[0]
    }

    /// The points of one frame; NaN where missing.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn positions(&self, frame: usize) -> &[Vec3] {
        &self.positions[frame * self.names.len()..][..self.names.len()]
    }

    /// The sensor's confidence in the points of one frame, if it gave any.
    ///
    /// # Panics
    /// If there is no such frame.
    pub fn confidence(&self, frame: usize) -> Option<&[f32]> {
        Some(&self.confidence.as_ref()?[frame * self.names.len()..][..self.names.len()])
    }

    /// The body in each frame in turn.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = Frame> {
        (0..self.frame_count()).map(|index| {
            let (mut frame, confidence) = (Frame::default(), self.confidence(index));
            for (point, (&position, landmark)) in self.positions(index).iter().zip(&self.landmarks).enumerate() {
                if let Some(landmark) = *landmark {
                    frame.set(landmark, position, confidence.map_or(1.0, |values| values[point]));
                }
            }
            frame
        })
    }

    /// The seconds between frames, if they are evenly timed. A single frame counts as 30 to the second.
    pub fn even_frame_time(&self) -> Option<f64> {
        clock::even_frame_time(&self.times)
    }

    /// Its own frame time if even, or else that of the usual rate nearest its own.
    pub fn usual_frame_time(&self) -> f64 {
        clock::usual_frame_time(&self.times)
    }

    /// Refuses a take that is nearly all pauses: one damaged time would turn a few frames into hours of them.
    pub fn check_pauses(&self) -> Result<(), ModelError> {
        let bridge = clock::longest_bridge(self.usual_frame_time());
        let pauses = self.times.windows(2).map(|pair| pair[1] - pair[0]).enumerate().filter(|&(_, step)| step > bridge);
        let paused: f64 = pauses.clone().map(|(_, step)| step).sum();
        match pauses.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((frame, seconds)) if paused > MOST_PAUSED.0.max(MOST_PAUSED.1 * self.duration()) => {
                Err(ModelError::Pause { frame, seconds })
            }
            _ => Ok(()),
        }
    }

    /// The take at even times from zero, `frame_time` seconds apart. Pauses in the recording become missing points.
    pub fn resampled(&self, frame_time: f64) -> Result<Self, ModelError> {
        self.check_pauses()?;
        let frames = clock::frame_count(self.duration(), frame_time, self.names.len())?;
        let bridge = clock::longest_bridge(self.usual_frame_time());
        let mut positions = Vec::with_capacity(frames * self.names.len());
        let (mut confidence, mut picture) = (Vec::new(), Vec::new());
        for frame in 0..frames {
            let time = self.times[0] + frame as f64 * frame_time;
            let at = Between::at_time(&self.times, time);
            let (Between { before, after, share }, nearest) = (at, at.nearest());
            let span = self.times[after] - self.times[before];
            let in_pause = span > bridge && (self.times[nearest] - time).abs() > frame_time / 2.0;
            let mix = |[from, to, near]: [Vec3; 3]| match from.lerp(to, share) {
                _ if in_pause => Vec3::NAN,
                between if between.is_finite() && span <= bridge => between,
                _ => near,
            };
            let width = self.names.len();
            let samples = || (0..width).map(|point| [before, after, nearest].map(|frame| frame * width + point));
            positions.extend(samples().map(|at| mix(at.map(|at| self.positions[at]))));
            if let Some(own) = &self.picture {
                picture.extend(samples().map(|at| mix(at.map(|at| own[at].extend(0.0))).truncate()));
            }
            confidence.extend(self.confidence(nearest).unwrap_or_default());
        }
        let times = (0..frames).map(|frame| frame as f64 * frame_time).collect();
        let nearest = |frame: usize| Between::at_time(&self.times, self.times[0] + frame as f64 * frame_time).nearest();
        Ok(Self {
            face: self.face_in((0..frames).map(nearest)),
            confidence: self.confidence.is_some().then_some(confidence),
            picture: self.picture.is_some().then_some(picture),
            measure: self.measure,
            camera: self.camera,
            ..Self::from_checked_parts(self.names.clone(), times, positions)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moving_point(times: &[f64]) -> Take {
        let positions = times.iter().map(|&time| Vec3::X * time as f32).collect();
        Take::new(vec!["Hips".into()], times.to_vec(), positions).unwrap()
    }

    #[test]
    fn rounded_times_are_even_at_the_whole_rate() {
        let times: Vec<f64> = (0..50).map(|frame| (f64::from(frame) / 30.0 * 1e3).round() / 1e3).collect();
        assert_eq!(moving_point(&times).even_frame_time(), Some(1.0 / 30.0));
    }

    #[test]
    fn uneven_and_repeated_times_resample_at_the_usual_rate() {
        let take = moving_point(&[5.0, 5.031, 5.031, 5.068, 5.1, 5.167, 5.2]);
        assert_eq!(take.even_frame_time(), None);
        let even = take.resampled(take.usual_frame_time()).unwrap();
        assert_eq!(even.frame_count(), 7);
        assert!((even.positions(4)[0].x - (5.0 + 4.0 / 30.0)).abs() < 1e-5);
    }

    #[test]
    fn a_pause_becomes_missing_points() {
        let even = moving_point(&[0.0, 0.1, 0.2, 1.2, 1.3]).resampled(0.1).unwrap();
        let missing = (0..even.frame_count()).filter(|&frame| even.positions(frame)[0].is_nan());
        assert_eq!(missing.collect::<Vec<_>>(), (3..12).collect::<Vec<_>>());
    }

    #[test]
    fn falling_time_and_endless_takes_are_refused() {
        assert_eq!(Take::new(vec!["a".into()], vec![1.0, 0.5], vec![Vec3::ZERO; 2]), Err(ModelError::TimeOrder(1)));
        assert!(matches!(moving_point(&[0.0, 1e9]).resampled(0.1), Err(ModelError::TooLong { .. })));
    }
}
