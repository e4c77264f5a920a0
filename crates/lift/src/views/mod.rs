//! Lifts a take that several cameras saw.
//!
//! Each view is read as if it were alone. It is then lined up with the first, in time (`sync`) and in space (`pair`), from
//! the body. In each frame the views that agree are fused (`fuse`), and the rest is as for one camera.

mod fuse;
mod pair;
mod sync;

use glam::{Vec2, Vec3Swizzles};
use posewright_core::stats::{mean, median_of, median_point};
use posewright_core::{Frame, Note, Transform, ViewFit, Viewpoint};

use self::pair::{FreeParameters, Pairing};
use crate::body::{HEEL, STATURE};
use crate::estimate::Estimate;
use crate::observation::Observation;
use crate::offline::settle;
use crate::single_view::SingleView;
use crate::{LiftOptions, LiftedTake};

/// Cameras whose lines of sight are less than this far apart show no more depth than one, in degrees.
const TOGETHER: f32 = 8.0;
/// A view's lines of sight pass within this of the first view's, in metres, if they show one performance.
const SAME: f32 = 0.045;
/// It must agree in this share of the time that the two have in common.
const LEAST_AGREEMENT: f32 = 0.5;
/// One that misses by more than these metres, and agrees in less than this share of it, may show another take.
const LOOSE: (f32, f32) = (0.026, 0.85);
/// A camera has moved if the poses are alike in this share of that time (the second if the lines do not meet), and one body
/// drifts from the other by these metres.
const LEAST_ALIKE: (f32, f32) = (0.85, 0.6);
const MOST_DRIFT: f32 = 0.06;
/// A calibration may leave this many times the misses that the body's own does, and these metres more.
const CALIBRATED: (f32, f32) = (2.0, 0.01);
/// Another reading of a view must be better by more than the inverse of this: a mirrored one, or one against the sound.
const CLEARLY: f32 = 0.8;

/// One person in one camera's frames, which are `dt` seconds apart.
#[derive(Debug, Clone)]
pub struct PersonFrames {
    /// Its points.
    pub frames: Vec<Frame>,
    /// Seconds.
    pub dt: f32,
}

/// What one camera recorded.
#[derive(Debug, Clone)]
pub struct CameraView {
    /// Everyone who may be the performer. The first view has one.
    pub people: Vec<PersonFrames>,
    /// What is known of its picture.
    pub options: LiftOptions,
    /// The seconds from one value to the next, and how loud its sound is in each. It is empty with none.
    pub loudness: (f32, Vec<f32>),
    /// From its axes to a calibration's, in any unit.
    pub pose: Option<Transform>,
}

/// Why views make no take. Each is counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ViewError {
    #[error("it does not show the performance that the first view does, or less than half of it")]
    OtherPerformance(usize),
    #[error(
        "its camera or the first one moved during the take, or it shows another; stand both still, or use one view alone"
    )]
    Moved(usize),
    #[error(
        "its camera stands {1:.0} degrees from the first, too near to show depth; stand them 30 to 150 degrees apart, or use one view alone"
    )]
    Together(usize, f32),
    #[error(
        "the calibration does not fit it: a camera has moved since, or the views are not in the calibration's order"
    )]
    Miscalibrated(usize),
}

impl ViewError {
    /// The view that it is about.
    pub fn view(self) -> usize {
        let (Self::OtherPerformance(view) | Self::Moved(view) | Self::Together(view, _) | Self::Miscalibrated(view)) =
            self;
        view
    }
}

/// A view that has been lined up with the first.
struct Aligned<'a> {
    single: SingleView<'a>,
    pairing: Pairing,
    /// Whether the sound gave its offset.
    is_heard: bool,
}

/// The person, the mirroring and the offset that fit `first` best.
fn align<'a>(
    first: &SingleView,
    loudness: &(f32, Vec<f32>),
    view: &'a CameraView,
    free: FreeParameters,
) -> Option<Aligned<'a>> {
    let heard = sync::by_sound(&loudness.1, &view.loudness.1).map(|steps| steps * loudness.0);
    let best_of = |person: &'a PersonFrames| {
        let mut single = SingleView::self_calibrated(&person.frames, person.dt, &view.options).0;
        let mut tried = Vec::new();
        for is_mirrored in [false, true] {
            let offsets = sync::by_motion(first, &single).into_iter().map(|offset| (offset, false));
            for (offset, is_heard) in heard.map(|offset| (offset, true)).into_iter().chain(offsets) {
                let Some(pairing) = Pairing::found(first, &single, offset, free) else { continue };
                let handicap = CLEARLY.powi(i32::from(is_heard) - i32::from(is_mirrored));
                tried.push((handicap / pairing.evidence, is_mirrored, is_heard, pairing));
            }
            single.mirror();
        }
        let (doubt, is_mirrored, is_heard, pairing) = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        if is_mirrored {
            single.mirror();
        }
        Some((doubt, Aligned { single, pairing, is_heard }))
    };
    view.people.iter().filter_map(best_of).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// Lifts two or more `views` at the frames of the first. The body starts over the origin, and that camera looks along -Z.
pub fn lift_views(views: &[CameraView]) -> Result<LiftedTake, ViewError> {
    let (PersonFrames { frames, dt }, mut options) = (&views[0].people[0], views[0].options);
    let guesses_lens = |view: &CameraView| view.options.camera.fov.is_none();
    let first = SingleView::self_calibrated(frames, *dt, &options).0;
    let mut others = Vec::new();
    for (number, view) in views.iter().enumerate().skip(1) {
        let free = FreeParameters::Cameras([guesses_lens(&views[0]), guesses_lens(view)]);
        others.push(align(&first, &views[0].loudness, view, free).ok_or(ViewError::OtherPerformance(number))?);
    }
    // With the lenses known and the cameras trusted, the network does better, and so does a second fit.
    let lens = first.lens.zoomed(mean(others.iter().map(|other| other.pairing.zooms[0])).unwrap_or(0.0).exp());
    let first = SingleView::new(frames, *dt, lens, true);
    let mut sizes = Vec::new();
    for (number, Aligned { single, pairing, .. }) in (1..).zip(&mut others) {
        *single = SingleView::new(single.frames, single.dt, single.lens.zoomed(pairing.zooms[1].exp()), true);
        *pairing = Pairing { zooms: [0.0; 2], ..*pairing }.refined(&first, single, FreeParameters::Cameras([false; 2]));
        let fails_to_meet = pairing.miss > SAME || pairing.agreement < LEAST_AGREEMENT;
        if pairing.alike > if fails_to_meet { LEAST_ALIKE.1 } else { LEAST_ALIKE.0 } && pairing.drift > MOST_DRIFT {
            return Err(ViewError::Moved(number));
        }
        if fails_to_meet {
            return Err(ViewError::OtherPerformance(number));
        }
        if let Some(given) = views[0].pose.zip(views[number].pose).map(|(first, own)| first.inverse() * own) {
            let scaled = given.translation.normalize_or_zero() * pairing.pose.translation.length();
            let start = Pairing { pose: Transform::new(given.rotation, scaled), ..*pairing };
            let calibrated = start.refined(&first, single, FreeParameters::Scale);
            if calibrated.agreement < LEAST_AGREEMENT || calibrated.miss > CALIBRATED.0 * pairing.miss + CALIBRATED.1 {
                return Err(ViewError::Miscalibrated(number));
            }
            sizes.push(given.translation.length() / calibrated.pose.translation.length());
            *pairing = calibrated;
        }
    }
    if others.iter().all(|other| other.pairing.apart < TOGETHER) {
        return Err(ViewError::Together(1, others[0].pairing.apart));
    }
    if let Some(size) = median_of(sizes.iter().copied()) {
        others.iter_mut().zip(sizes).for_each(|(other, own)| other.pairing.pose.translation *= own / size);
        // A calibration does not state its unit.
        let mut heights = [1.0, 0.01, 0.001].into_iter().map(|unit| STATURE * size * unit);
        options.height = options.height.or(heights.find(|height| (0.6..2.4).contains(height)));
    }
    others.insert(0, Aligned { single: first, pairing: Pairing::default(), is_heard: false });
    Ok(fused(&others, views, &options))
}

fn fused(all: &[Aligned], views: &[CameraView], options: &LiftOptions) -> LiftedTake {
    let SingleView { frames, dt, lens, .. } = &all[0].single;
    let poses = all.iter().map(|it| it.pairing.pose).collect::<Vec<_>>();
    let own_time = |view: &Aligned, frame: usize| frame as f32 * dt - view.pairing.offset;
    let along = |view: &Aligned| (0..frames.len()).map(|frame| view.single.sighted(own_time(view, frame))).collect();
    let (estimates, used) = fuse::all(&all.iter().map(along).collect::<Vec<_>>(), &poses, *dt, &|view, frame| {
        all[view].single.at(own_time(&all[view], frame))
    });
    let observation = |view: usize, frame: usize| {
        let SingleView { frames, dt, lens, sightings, .. } = &all[view].single;
        let at = used[view][frame].then(|| (own_time(&all[view], frame) / dt).round() as usize)?;
        Some(Observation { frame: frames.get(at)?, sighting: sightings[at].as_ref()?, lens, pose: poses[view] })
    };
    // In shares of the picture's longer side.
    let misses = |view: usize, frame: usize| {
        let (it, Estimate { hips, points, .. }) = observation(view, frame).zip(estimates[frame])?;
        let miss = |point: usize| {
            let own = it.pose.inverse().apply(hips + points[point]);
            (own.xy() / own.z).distance(it.sighting.tangents[point]) * it.lens.focal
        };
        mean((0..HEEL).filter(|&point| it.sees(point)).map(miss))
    };
    let errors: Vec<f32> = (0..all.len())
        .map(|view| mean((0..frames.len()).filter_map(|frame| misses(view, frame))).unwrap_or(0.0))
        .collect();
    let observations = |frame: usize| (0..all.len()).filter_map(|view| observation(view, frame)).collect();
    let lifted = settle(estimates, &observations, lens, *dt, true, options);

    let seen_from: Vec<Viewpoint> = lifted.iter().flatten().map(|it| it.viewpoint).collect();
    let place = median_point(seen_from.iter().map(|it| it.camera.translation)).unwrap_or_default();
    let first = Transform::new(seen_from.first().map_or_else(Default::default, |it| it.camera.rotation), place);
    let size = options.size();
    let fit = |(number, Aligned { single, pairing, is_heard }): (usize, &Aligned)| {
        let span = single.lens.span();
        let camera = first * Transform::new(pairing.pose.rotation, pairing.pose.translation * size);
        let usual = (span.abs() / span.abs().max_element() * ViewFit::USUAL_SIDE).round().as_uvec2().into();
        let size = views[number].options.camera.size.unwrap_or(usual);
        ViewFit {
            file: Default::default(),
            offset: pairing.offset.into(),
            is_heard: *is_heard,
            viewpoint: Viewpoint { camera, span, extent: Vec2::ONE, hips: glam::Vec3::Z },
            size,
            error: errors[number] * size[0].max(size[1]) as f32,
            share: used[number].iter().filter(|&&used| used).count() as f32 / frames.len() as f32,
        }
    };
    let mut notes: Vec<Note> = all.iter().filter_map(|view| view.single.lens.note()).collect();
    notes.extend(options.size_note());
    for (number, Aligned { pairing, .. }) in (1..).zip(all) {
        if pairing.miss > LOOSE.0 && pairing.agreement < LOOSE.1 {
            let text = format!("view {number} agrees only loosely with the first; check that it shows the same take");
            notes.push(Note::warning(text));
        }
    }
    LiftedTake { frames: lifted, notes, views: all.iter().enumerate().map(fit).collect() }
}
