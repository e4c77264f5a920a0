//! Feet, their goals, and the measures by which they are judged offline and live alike.

use glam::Vec3;
use posewright_core::stats::smoothstep;

// Lengths and speeds are an adult's, and are scaled by `Settings::size`.

/// Planted feet are taken to wander at the speed that the slower foot stays under for this share of the time.
pub(super) const NOISE_SHARE: f32 = 0.3;
/// A point is still up to this many times the speed at which the take's planted feet wander.
const STILL_OVER_NOISE: f32 = 2.3;
/// The bounds of that speed, in metres a second: from optical capture to a depth camera.
const STILL_SPEED_MIN: f32 = 0.03;
const STILL_SPEED_MAX: f32 = 0.14;
/// How much faster an invented foot may drift and still be planted.
pub(super) const INVENTED_SPEED: f32 = 3.5;
/// A point is held within the distance that it covers in this many seconds at the still speed. Beyond, it is sliding.
const TOLERANCE_TIME: f32 = 0.09;
/// The least tolerance of an ankle and of a ball, in metres.
const TOLERANCE_MIN: [f32; 2] = [0.005, 0.012];
/// An ankle that is still for this many seconds is standing.
pub(super) const STANDING_TIME: f32 = 0.7;
/// Under a standing ankle, a ball is still up to this speed, in metres a second. Depth cameras barely see toes.
pub(super) const TOE_SHAKE: f32 = 0.2;
/// How much greater the tolerance of an invented foot is.
const INVENTED_TOLERANCE: f32 = 6.0;
/// Between these heights over the lowest foot of late, in metres, a brief pause stops counting as a contact.
const LOW: (f32, f32) = (0.04, 0.09);
/// How fast that lowest height is forgotten, in metres a second.
pub(super) const LOW_RISE: f32 = 0.12;
/// A foot that is still for this many seconds rests on something, however high it is.
pub(super) const RESTING_TIME: f32 = 0.35;
/// A ball that is planted this firmly leaves a footprint. A heel does not, as its height under the ankle is unknown.
pub(super) const FOOTPRINT_CONTACT: f32 = 0.9;
/// The least height of an ankle over the ball of a flat foot, in metres.
const ANKLE_RISE: f32 = 0.02;
/// How far the floor may fall away from a footprint, as a slope: two degrees.
const FLOOR_SLOPE: f32 = 0.035;
/// How far a foot may be under a footprint, in metres. Soles give, and feet land at different angles.
const FLOOR_GIVE: f32 = 0.008;
/// Between these depths under the floor, in metres, a foot that was really seen is believed to have stepped down.
const STEP_DOWN: (f32, f32) = (0.05, 0.15);

/// The clip and the body that are worked on.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The seconds between frames.
    pub frame_time: f32,
    /// The body's size over an adult's.
    pub size: f32,
    /// 0 changes nothing, 1 is usual, and 2 holds feet that wander further.
    pub strength: f32,
    /// Whether the hips, and so the whole body, may come down a little for a leg that cannot reach.
    pub lower_hips: bool,
}

impl Settings {
    /// Settings that let the hips come down.
    pub fn new(frame_time: f32, size: f32, strength: f32) -> Self {
        Self { frame_time, size: size.max(1e-3), strength: strength.max(0.0), lower_hips: true }
    }

    /// The speed under which a point is still, where planted ones wander at `noise`.
    pub(super) fn still_speed(&self, noise: f32) -> f32 {
        let usual = (STILL_OVER_NOISE * noise).clamp(STILL_SPEED_MIN * self.size, STILL_SPEED_MAX * self.size);
        usual * self.strength.max(1.0).sqrt()
    }

    /// How far a point may be held from where it was seen.
    pub(super) fn tolerance(&self, point: usize, still_speed: f32, trust: Trust) -> f32 {
        let usual = (still_speed * TOLERANCE_TIME).max(TOLERANCE_MIN[point] * self.size);
        usual * self.strength.max(1.0).sqrt() * trust.if_invented(INVENTED_TOLERANCE)
    }

    /// The height of a foot's lowest part, measured as that of its ball.
    pub(super) fn sole(&self, [ankle, ball]: [Vec3; 2]) -> f32 {
        ball.y.min(ankle.y - ANKLE_RISE * self.size)
    }

    /// 1 for a sole near the `lowest` one, and 0 well above it.
    pub(super) fn lowness(&self, sole: f32, lowest: f32) -> f32 {
        smoothstep(LOW.1, LOW.0, (sole - lowest) / self.size)
    }

    /// Where a foot stands.
    pub(super) fn footprint(&self, points: [Vec3; 2]) -> Vec3 {
        points[1].with_y(self.sole(points))
    }

    /// The floor's height at `place`: that of the lowest footprint about it, less what a slope could hide.
    pub(super) fn floor(&self, footprints: impl Iterator<Item = Vec3>, place: Vec3) -> Option<f32> {
        let bounds = footprints.map(|print| {
            let tilt = FLOOR_SLOPE * (print - place).with_y(0.0).length();
            (print.y + tilt, tilt)
        });
        let (highest, tilt) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)))?;
        Some(highest - 2.0 * tilt - FLOOR_GIVE * self.size)
    }

    /// How far an ankle and a ball must rise to be out of the floor. `doubt` is 1 for an invented foot.
    pub(super) fn lifts(&self, [ankle, ball]: [Vec3; 2], floor: f32, doubt: f32) -> [f32; 2] {
        let depths = [floor + ANKLE_RISE * self.size - ankle.y, floor - ball.y].map(|depth| depth.max(0.0));
        let shallow = smoothstep(STEP_DOWN.1, STEP_DOWN.0, depths[0].max(depths[1]) / self.size);
        depths.map(|depth| depth * shallow.max(doubt))
    }

    /// The goal of a foot that is to move by `offsets`, which a strength under 1 shortens.
    pub(super) fn goal(&self, foot: &Foot, offsets: [Vec3; 2], contact: [f32; 2], floor: Option<f32>) -> Option<Goal> {
        let share = self.strength.min(1.0);
        let points = [0, 1].map(|point| foot.points[point] + offsets[point] * share);
        (share > 0.0 && foot.trust != Trust::Protected).then_some(Goal { points, contact, floor })
    }
}

/// How far a leg's motion is to be believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Trust {
    /// It was captured.
    #[default]
    Seen,
    /// It was made up: it is planted more firmly, and says nothing of where the floor is.
    Invented,
    /// It must not change.
    Protected,
}

impl Trust {
    pub(super) fn if_invented(self, factor: f32) -> f32 {
        if self == Self::Invented { factor } else { 1.0 }
    }
}

/// One foot in one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Foot {
    /// The ankle and the ball, in the world. A foot with no toes gives its ankle twice.
    pub points: [Vec3; 2],
    /// How far they are to be believed.
    pub trust: Trust,
}

/// Where a foot should be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Goal {
    /// The ankle and the ball, in the world. They need not be a foot's length apart.
    pub points: [Vec3; 2],
    /// How firmly each is planted, from 0 to 1.
    pub contact: [f32; 2],
    /// The height under which the ball may not go, if it is known.
    pub floor: Option<f32>,
}

/// 1 up to the `still` speed, and 0 from twice that.
pub(super) fn stillness(speed: f32, still: f32) -> f32 {
    smoothstep(2.0 * still, still, speed)
}
