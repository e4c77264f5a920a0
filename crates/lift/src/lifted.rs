//! What the user may state, and what a frame becomes.

use glam::{Quat, Vec3, Vec3Swizzles};
use posewright_core::Landmark;
use posewright_core::{Axis, Camera, Cue, Frame, Measure, Note, Points, Setting, Transform, Viewpoint};

use crate::body::{ANKLE, COUNT, HEEL, KNEE, POINTS, STATURE, TOES, mirrored};
use crate::details::Details;
use crate::estimate::Estimate;
use crate::lens::Lens;
use crate::sighting::Sighting;

/// Under this visibility a point is the tracker's guess.
const SEEN: f32 = 0.5;
/// A joint that ends further than this from the line on which it was seen has been replaced, in metres.
const OVERRULED: f32 = 0.13;

/// What is known beforehand.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct LiftOptions {
    /// What the frames' numbers are. It must be one that [`Measure::is_pictured`].
    pub measure: Measure,
    /// The picture's size and the lens.
    pub camera: Camera,
    /// The picture's width over its height, where its size is not known.
    pub aspect: Option<f32>,
    /// Whether the picture is a mirror image.
    pub is_mirrored: bool,
    /// The picture's axis that is exactly up.
    pub up: Option<Axis>,
    /// The performer's, in metres.
    pub height: Option<f32>,
    /// Whether the camera stands still, so that the picture shows the travel.
    pub is_steady: Option<bool>,
}

impl LiftOptions {
    /// From the camera's axes to the world's, with the camera looking along -Z. `up` is what the body shows.
    pub(crate) fn level(&self, up: Vec3) -> Quat {
        let up = match self.up {
            Some(Axis::Y) => Vec3::NEG_Y,
            Some(axis) => axis.vector().with_x(if self.is_mirrored { -axis.vector().x } else { axis.vector().x }),
            None => up.normalize_or(Vec3::NEG_Y),
        };
        Axis::NegY.to_y_up() * Quat::from_rotation_arc(up, Vec3::NEG_Y)
    }

    /// What was guessed.
    pub(crate) fn notes(&self, lens: &Lens, was_measured: bool, is_moving: bool) -> Vec<Note> {
        let view = (self.camera.fov.is_none() && !is_moving).then(|| {
            let how =
                if was_measured { "the performer's travel shows" } else { "nothing shows the lens, so it is given" };
            Note::guess(format!("{how} a view of {:.0} degrees", lens.view()), Setting::Fov)
        });
        let travel = (self.is_steady.is_none() && is_moving).then(|| {
            let text = "the camera or the floor moves, so the travel was worked out from the body";
            Note::guess(text, Setting::Travel)
        });
        [lens.note(), view, travel, self.size_note()].into_iter().flatten().collect()
    }

    pub(crate) fn size_note(&self) -> Option<Note> {
        let text = format!("a picture does not show size, so the body was made {STATURE} m tall");
        self.height.is_none().then(|| Note::guess(text, Setting::Height))
    }
}

/// One frame, in the world: level, in metres, with the floor at zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lifted {
    /// The whole body, and any fingers.
    pub frame: Frame,
    /// The points that the tracker gave, each on its line of sight, as deep as it was found to be.
    pub seen: Points,
    /// Where the picture was taken from.
    pub viewpoint: Viewpoint,
    cues: [Option<Cue>; COUNT],
}

/// A frame on its way there.
pub(crate) struct Placed<'a> {
    pub witnesses: &'a [Witness<'a>],
    /// Level, and still with the picture's own hips.
    pub estimate: &'a Estimate,
    pub level: Quat,
    /// In the world.
    pub hips: Vec3,
    pub camera: Vec3,
}

/// What one camera saw of a frame.
#[derive(Clone, Copy)]
pub(crate) struct Witness<'a> {
    pub frame: &'a Frame,
    pub sighting: &'a Sighting,
    pub lens: &'a Lens,
    /// From its axes to the first camera's.
    pub pose: Transform,
}

impl<'a> Witness<'a> {
    pub fn first(frame: &'a Frame, sighting: &'a Sighting, lens: &'a Lens) -> Self {
        Self { frame, sighting, lens, pose: Transform::IDENTITY }
    }

    pub fn sees(&self, point: usize) -> bool {
        self.sighting.visibility[point] >= SEEN && self.lens.shows(self.sighting.tangents[point])
    }

    pub fn sees_feet(&self) -> bool {
        self.sees(ANKLE) || self.sees(ANKLE + 1)
    }

    /// How sure the tracker is of the knee or ankle that it sees best; zero if it sees none. Only MediaPipe's
    /// visibilities reach one, so any other tracker's word is taken in full.
    pub fn sight_of_legs(&self) -> f32 {
        let is_mediapipe = matches!(self.lens.measure, Measure::Image | Measure::Tracked);
        let sure = |point: usize| if is_mediapipe { self.sighting.visibility[point] } else { 1.0 };
        (KNEE..HEEL).filter(|&point| self.sees(point)).map(sure).fold(0.0, f32::max)
    }

    /// Of a `point` that is at `place` in the first camera's axes: the way to where it was seen, and why that was not kept.
    fn judge(&self, point: usize, place: Vec3) -> (Vec3, Option<Cue>) {
        let own = self.pose.inverse().apply(place);
        let miss = |of: usize| self.sighting.tangents[of] * own.z - own.xy();
        // A tracker's toes are their tips, and so say little of the ball.
        let allowed = if point & !1 == TOES { 2.0 * OVERRULED } else { OVERRULED };
        let cue = match miss(point).length() {
            _ if !self.lens.shows(self.sighting.tangents[point]) => return (Vec3::NAN, Some(Cue::Missing)),
            _ if !self.sees(point) => Some(Cue::SensorFlag),
            off if off < allowed => None,
            off if miss(mirrored(point)).length() < off / 2.0 => Some(Cue::Swapped),
            _ => Some(Cue::Continuity),
        };
        (self.pose.rotation * miss(point).extend(0.0), cue)
    }
}

impl Lifted {
    /// `lens` is the first camera's.
    pub(crate) fn new(placed: &Placed, lens: &Lens, options: &LiftOptions) -> Self {
        let Placed { witnesses, estimate, level, hips, camera } = *placed;
        let size = options.height.map_or(1.0, |height| height / STATURE);
        let (mut frame, mut seen, mut cues) = (Frame::default(), Points::MISSING, [None; COUNT]);
        for (point, landmark) in POINTS.into_iter().enumerate() {
            let (own, place) = (estimate.points[point], hips + estimate.points[point]);
            let verdicts = witnesses.iter().map(|it| it.judge(point, level.conjugate() * (estimate.hips + own)));
            let best = verdicts.min_by_key(|(_, cue)| (cue.is_some(), *cue == Some(Cue::Missing)));
            let (miss, cue) = best.unwrap_or((Vec3::NAN, Some(Cue::Missing)));
            // So short a lever would roll the foot by its noise.
            frame.points[landmark] = if point & !1 == HEEL { Vec3::NAN } else { place * size };
            (seen[landmark], cues[point]) = ((place + level * miss) * size, cue);
        }
        for witness in witnesses.iter().rev() {
            let details = Details { witness, estimate, level, size };
            details.add_hands(&mut frame, witnesses.len() == 1);
            details.turn_head(&mut frame.points, COUNT - 1);
        }
        let viewpoint = Viewpoint {
            camera: Transform::new(level, camera * size),
            span: lens.span(),
            extent: lens.extent,
            hips: level.conjugate() * (hips - camera) * size,
        };
        Self { frame, seen, viewpoint, cues }
    }

    /// The joints that are not where the tracker had them, and why.
    pub fn invented(&self) -> impl Iterator<Item = (Landmark, Cue)> {
        let joints = (0..HEEL).chain([TOES, TOES + 1]);
        joints.filter_map(|point| Some((POINTS[point], self.cues[point]?)))
    }
}
