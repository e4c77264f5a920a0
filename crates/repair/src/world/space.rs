//! What the body shows of a sensor's space.

use glam::{Quat, Vec3};
use posewright_core::Landmark::*;
use posewright_core::stats::{quantile, smoothstep};
use posewright_core::{
    ADULT_LEG, Axis, Frame, Limb, Note, Points, Posture, Remedy, Segment, Setting, Transform, rotation,
};
use posewright_motion::support::lowest;

use super::gravity::stretched;
use super::size::{self, UnitGuess};
use super::support::{centre, shows_body};
use super::travel::RootLock;
use super::upright::{self, SensorSetup};
use super::{Placement, handedness};
use crate::{Handedness, SolveOptions};

/// A sample this large shows the space as well as a whole take does.
const MOST_SAMPLES: usize = 1000;
/// The seconds at the start that say which way the body faces.
pub(super) const OPENING: f32 = 0.5;
/// The sensor's confidence under which a leg's point is its guess, and shows nothing.
const LEG_IN_VIEW: f32 = 0.45;

/// A sensor's unit, axes and place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct SensorSpace {
    /// Metres in the sensor's unit.
    scale: f32,
    unit: UnitGuess,
    left_handed: bool,
    /// Whether the points are reflected, which a left-handed space that is to be kept is not.
    reflected: bool,
    /// In the sensor's axes, once they are reflected.
    up: Vec3,
    /// From those axes, in metres, to the world.
    transform: Transform,
}

impl SensorSpace {
    /// The one space that all these people of a recording are in. The first of them starts at the origin.
    pub fn of_takes(takes: &[&[Frame]], dt: f32, options: &SolveOptions) -> Self {
        let bodies = || takes.iter().flat_map(|frames| frames.iter()).filter(|frame| shows_body(frame));
        let samples: Vec<&Frame> = bodies().step_by(bodies().count().div_ceil(MOST_SAMPLES).max(1)).collect();
        let opening: Vec<&Frame> = bodies().take((OPENING / dt).ceil() as usize).collect();
        let centred = RootLock::of(samples.iter().copied()).is_centred();
        Self::estimate(&samples, &opening, centred, options, None)
    }

    /// From frames that show a body. `centred` says that the hips were subtracted. A stream passes its last finding.
    pub(super) fn estimate(
        samples: &[&Frame],
        opening: &[&Frame],
        centred: bool,
        options: &SolveOptions,
        last: Option<&Self>,
    ) -> Self {
        let mut points: Vec<Points> = samples.iter().map(|frame| believed(frame)).collect();
        let size = size::body_size(&points);
        let ((scale, unit), placed) = (size::unit(size, options), !centred);
        let bar = if last.is_some_and(|last| last.left_handed) { -1.0 } else { 1.0 } * handedness::CONVINCING;
        let left_handed = match options.handedness {
            Some(stated) => stated == Handedness::Left,
            None => handedness::evidence(&points, placed) > bar,
        };
        let reflected = left_handed && (!options.keep_space || options.handedness.is_some());
        let mut space = Self { scale, unit, left_handed, reflected, up: Vec3::Y, transform: Transform::IDENTITY };

        let to_adult = space.reflection() / size.unwrap_or(1.0);
        points.iter_mut().for_each(|points| *points = points.map(|point| point * to_adult));
        // Trackers that give a face and subtract the hips work on pictures, as MediaPipe does, and there Y is down.
        let pictured = centred && points.iter().any(|points| points.has(Nose));
        let usual = pictured.then_some(Axis::NegY);
        let sensor = SensorSetup { placed, usual, last: last.map(|last| Axis::nearest(last.up)) };
        space.up = match options.up {
            Some(axis) => axis.vector() * space.reflection(),
            None => upright::find(&points, sensor),
        };
        space.transform.rotation = upright::level(space.up);
        space.stand(samples, opening, size.unwrap_or(1.0) * scale, options.keep_heading);
        space
    }

    /// Turns and shifts a level space so that a body of this `size` opens on the floor at the origin, facing +Z.
    fn stand(&mut self, samples: &[&Frame], opening: &[&Frame], size: f32, keep_heading: bool) {
        let levelled = |frame: &&Frame| self.placement().apply(&Frame::new(believed(frame))).points;
        let opening: Vec<Points> = opening.iter().map(levelled).collect();
        let facing = |points: &Points| match Posture::of(points).heading() {
            Some(heading) => Vec3::new(heading.sin(), 0.0, heading.cos()),
            None => (points[LeftUpperArm] - points[RightUpperArm]).cross(Vec3::Y).normalize_or_zero(),
        };
        let facing: Vec3 = opening.iter().map(facing).sum();
        let turn = if keep_heading { Quat::IDENTITY } else { Quat::from_rotation_y(-facing.x.atan2(facing.z)) };
        let start = opening.first().map(centre).unwrap_or_default();
        let footed = samples.iter().map(levelled).filter(|points| points.has(LeftFoot) || points.has(RightFoot));
        let mut lows: Vec<f32> = footed.filter_map(|points| lowest(&points, size)).collect();
        let floor = quantile(&mut lows, 0.2).unwrap_or(start.y - (ADULT_LEG + 0.06) * size);
        self.transform = Transform::new(turn, -(turn * start.with_y(floor))) * self.transform;
    }

    fn reflection(&self) -> Vec3 {
        Vec3::ONE.with_x(if self.reflected { -1.0 } else { 1.0 })
    }

    pub fn placement(&self) -> Placement {
        Placement { scale: self.reflection() * self.scale, transform: self.transform }
    }

    /// From the world to the space of a result that keeps the sensor's axes and place.
    pub fn to_sensor_axes(self) -> Transform {
        self.transform.inverse()
    }

    /// The sensor's axis that is nearest to up.
    pub(super) fn up_axis(&self) -> Axis {
        Axis::nearest(self.up * self.reflection())
    }

    /// From 0 to 1: how plainly a frame shows someone standing, which is what shows a space best.
    pub(super) fn shows_standing(&self, frame: &Frame) -> f32 {
        let points = believed(frame).map(|point| point * self.reflection());
        let upright = smoothstep(0.7, 0.9, Segment::Trunk.vector(&points).normalize_or_zero().dot(self.up));
        if points.middle(LeftFoot).is_finite() { upright * stretched(&points) } else { upright }
    }

    /// This space, a `share` of the way to `next`. Spaces with nothing between them give `next` at once.
    pub(super) fn towards(self, next: Self, share: f32) -> Self {
        if (self.reflected, self.unit) != (next.reflected, next.unit) {
            return next;
        }
        // Turning about the world's origin, where the body is, keeps it in place however far off the sensor stands.
        let transform = self.transform.inverse().lerp(next.transform.inverse(), share).inverse();
        let up = transform.rotation.conjugate() * Vec3::Y;
        Self { scale: self.scale + (next.scale - self.scale) * share, up, transform, ..next }
    }

    /// What was guessed.
    pub fn notes(&self, options: &SolveOptions) -> Vec<Note> {
        let mut notes: Vec<Note> = self.unit.note().into_iter().collect();
        if self.left_handed && options.handedness.is_none() {
            let done = if self.reflected { "reflected them" } else { "kept them as they are" };
            let text = format!("the body points backwards, so the axes are left-handed; {done}");
            notes.push(Note::guess(text, Setting::Handedness));
        }
        if !options.keep_space {
            let tilt = rotation::angle_between(self.up, Axis::nearest(self.up).vector()).to_degrees();
            let levelled =
                if tilt < 1.5 { String::new() } else { format!(", with a tilt of {tilt:.0} degrees, now removed") };
            let text = format!("{} is up{levelled}; put the body on the floor", self.up_axis());
            notes.push(Note::guess(text, Setting::Up).with(Remedy::Give(Setting::KeepSpace)));
        }
        notes
    }
}

/// A frame's points, without those of the legs that the sensor only guesses.
fn believed(frame: &Frame) -> Points {
    let mut points = frame.points;
    for leg in Limb::LEGS {
        let [_, knee, ankle, toes] = leg.joints();
        let tip = leg.side().of(LeftToeTip);
        // A foot is no better than its ankle.
        for (joint, judged_by) in [(knee, knee), (ankle, ankle), (toes, ankle), (tip, ankle)] {
            if frame.confidence(judged_by) < LEG_IN_VIEW {
                points[joint] = Vec3::NAN;
            }
        }
    }
    points
}
