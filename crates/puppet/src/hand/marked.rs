//! Six features from three fingertips.

use glam::Vec2;
use posewright_core::{Note, Setting};

use super::filter::{KalmanFilter, SmootherStep, smooth_backward};
use super::model::{HandModel, HandPose, guess_palm};
use super::ranges::Ranges;
use super::{Calibration, FARTHEST, HandError, HandOptions, LOST_SECONDS};
use crate::{Feature, Features, Hand};

/// How long the tips must stay on the calibration lines, in seconds.
const HOLD_SECONDS: f64 = 0.5;
/// A finger counts as fully bent at this share of its calibrated length, until it is seen shorter.
const FIRST_BEND: f32 = 0.7;
/// Less smoothing than this is none.
const LEAST_SMOOTHING: f32 = 0.01;

/// The thumb's, index finger's and middle finger's tips in one frame.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Tips {
    /// Seconds.
    pub time: f64,
    /// Pixels, y down, with the first pixel's centre at (0, 0). `None` for a tip that is not seen.
    pub points: [Option<Vec2>; 3],
    /// Whether the tracker has just found that it was following scenery, which voids the earlier frames.
    pub restarted: bool,
}

impl Tips {
    /// One frame's tips.
    pub fn new(time: f64, points: [Option<Vec2>; 3]) -> Self {
        Self { time, points, restarted: false }
    }
}

/// Turns three fingertips into features, frame by frame and with no allocation.
#[derive(Debug, Clone)]
pub struct MarkedHand {
    options: HandOptions,
    calibrated: Option<CalibratedHand>,
    ranges: Ranges,
    /// When the tips came onto the calibration lines.
    fitted_since: Option<f64>,
}

#[derive(Debug, Clone)]
struct CalibratedHand {
    model: HandModel,
    filter: KalmanFilter,
    pose: HandPose,
    /// The time of the pose.
    time: f64,
    /// When a tip was last seen.
    glimpsed: f64,
}

impl MarkedHand {
    /// A hand that is yet to be calibrated.
    pub fn new(options: &HandOptions) -> Result<Self, HandError> {
        options.check()?;
        Ok(Self { options: *options, calibrated: None, ranges: Ranges::default(), fitted_since: None })
    }

    /// Forgets the calibration and the ranges, and finds them anew from the next frames.
    pub fn recalibrate(&mut self, calibration: Calibration) {
        (self.options.calibration, self.calibrated, self.fitted_since) = (calibration, None, None);
    }

    /// The features of the next frame. None is set before calibration.
    pub fn step(&mut self, tips: &Tips) -> Features {
        let before = self.calibrated.as_ref().map_or(tips.time, |hand| hand.time);
        let pose = self.advance(tips, None);
        if let Some(pose) = pose.filter(|_| tips.time > before) {
            self.ranges.learn(&pose, tips.time - before);
        }
        self.features(tips, pose)
    }

    fn features(&self, tips: &Tips, pose: Option<HandPose>) -> Features {
        let mut features = Features::at(tips.time);
        if let Some(pose) = pose {
            self.ranges.write(&pose, Hand::First, self.options.mirror, &mut features);
            features.hands[0].seen = tips.points.iter().any(Option::is_some);
        }
        features
    }

    fn advance(&mut self, tips: &Tips, link: Option<&mut Option<SmootherStep>>) -> Option<HandPose> {
        let (time, points) =
            (tips.time, tips.points.map(|tip| tip.filter(|tip| tip.abs().cmplt(Vec2::splat(FARTHEST)).all())));
        if tips.restarted {
            self.recalibrate(self.options.calibration);
        }
        let smoothing = f64::from(self.options.smoothing);
        let Some(hand) = &mut self.calibrated else { return self.calibrate(time, points) };
        if !time.is_finite() || time == hand.time {
            return Some(hand.pose);
        }
        let points = points.map(|tip| tip.map(|tip| tip.as_dvec2()));
        let all = all_three(points);
        // A clock that runs backward is a stream that has started again.
        let lost = time - hand.glimpsed > LOST_SECONDS || time < hand.time;
        match all {
            Some(all) if self.options.smoothing < LEAST_SMOOTHING => hand.pose = hand.model.solve(all, hand.pose[2]),
            None if self.options.smoothing < LEAST_SMOOTHING || lost => return Some(hand.pose),
            Some(all) if lost => {
                hand.filter = KalmanFilter::new(&hand.model, smoothing, hand.model.carry(&hand.pose, all), false);
                hand.filter.step(&hand.model, (time - hand.time).abs().min(LOST_SECONDS / 10.0), &points, None);
                hand.pose = hand.filter.pose();
            }
            _ => {
                hand.filter.step(&hand.model, time - hand.time, &points, link);
                hand.pose = hand.filter.pose();
            }
        }
        hand.time = time;
        hand.glimpsed = if points.iter().any(Option::is_some) { time } else { hand.glimpsed };
        Some(hand.pose)
    }

    fn calibrate(&mut self, time: f64, points: [Option<Vec2>; 3]) -> Option<HandPose> {
        let palm = match self.options.calibration {
            Calibration::Guess => guess_palm(all_three(points)?),
            Calibration::Palm(palm) => palm,
            Calibration::Lines(guide) => {
                self.fitted_since = (guide.fits(&points) == [true; 3]).then(|| self.fitted_since.unwrap_or(time));
                (time - self.fitted_since? >= HOLD_SECONDS).then_some(guide.palm)?
            }
        };
        let model = HandModel::new(palm, all_three(points)?).filter(|_| time.is_finite())?;
        self.ranges.start_palm(palm.x, palm.y, model.size as f32);
        for (&finger, &length) in Feature::OF_MARKERS.iter().zip(&model.rest).skip(3) {
            self.ranges.start(finger, FIRST_BEND * length as f32, length as f32);
        }
        let filter = KalmanFilter::new(&model, self.options.smoothing.into(), model.rest, true);
        self.calibrated = Some(CalibratedHand { model, filter, pose: model.rest, time, glimpsed: time });
        Some(model.rest)
    }
}

fn all_three<T>([thumb, index, middle]: [Option<T>; 3]) -> Option<[T; 3]> {
    Some([thumb?, index?, middle?])
}

/// The features of every frame of a recording.
pub(super) fn recorded(
    frames: &[Tips],
    options: &HandOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<Features>, HandError> {
    let mut hand = MarkedHand::new(options)?;
    let features: Vec<Features> = if options.live {
        frames.iter().map(|tips| hand.step(tips)).collect()
    } else {
        let mut links = vec![None; frames.len()];
        let mut poses: Vec<_> =
            frames.iter().zip(&mut links).map(|(tips, link)| hand.advance(tips, Some(link))).collect();
        smooth_backward(&mut poses, &links);
        if options.smoothing >= LEAST_SMOOTHING {
            poses.iter_mut().flatten().flat_map(|pose| &mut pose[3..]).for_each(|length| *length = length.max(0.0));
        }
        hand.ranges.learn_all(&poses);
        frames.iter().zip(poses).map(|(tips, pose)| hand.features(tips, pose)).collect()
    };
    let Some(CalibratedHand { model, .. }) = hand.calibrated else {
        let problem = match options.calibration {
            _ if !frames.iter().any(|tips| all_three(tips.points).is_some()) => {
                "no frame has all three fingertips; begin with the open hand in full view"
            }
            Calibration::Lines(_) => {
                "the fingertips never stay on the lines for half a second; move the lines, or give the palm alone"
            }
            _ => "the palm is on a fingertip, or in line with all three; spread the fingers, or give another palm",
        };
        return Err(HandError::NoHand(problem.into()));
    };
    if options.calibration == Calibration::Guess {
        notes.push(Note::guess(format!("the palm starts at {:.0},{:.0}", model.rest[0], model.rest[1]), Setting::Palm));
    }
    for (finger, feature) in Feature::OF_MARKERS[3..].iter().enumerate() {
        let seen = frames.iter().map(|tips| tips.points[finger].is_some());
        super::note_absence(&format!("the {} tip", feature.name()), seen, notes);
    }
    Ok(features)
}
