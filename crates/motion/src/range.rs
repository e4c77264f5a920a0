//! How far a human's joints turn, and how to read a limb's angles from its bones.

use std::sync::LazyLock;

use glam::{FloatExt, Quat, Vec3};
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, rotation};

/// The ranges of one limb's joints, in radians.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// How far the upper bone swings from the middle of its range.
    pub swing: f32,
    /// The upper bone's twist about its natural one, inwards and outwards.
    pub twist: (f32, f32),
    /// The most that the elbow or knee bends.
    pub bend: f32,
    /// How far the lower bone may lie from where `twist` allows, as when a knee locks past straight.
    pub slack: f32,
    /// The angle between the shin's line and the foot's.
    pub ankle: f32,
}

/// How far an elbow or a knee ordinarily bends, backwards and forwards, in radians.
pub const HINGE: (f32, f32) = (-0.17, 2.8);
/// What people ordinarily do: each range holds about 999 in 1,000 frames of the CMU and ACCAD clips, or more.
const ORDINARY_ARM: Limits = Limits { swing: 2.35, twist: (-2.1, 2.2), bend: HINGE.1, slack: 0.15, ankle: 0.0 };
const ORDINARY_LEG: Limits = Limits { swing: 2.0, twist: (-1.3, 1.7), bend: HINGE.1, slack: 0.15, ankle: 2.3 };
/// What a gymnast can do, as a sensor sees it. A Kinect shows straight knees bent backwards by up to the slack.
const UTMOST_ARM: Limits = Limits { swing: 2.6, twist: (-2.1, 2.4), bend: 3.05, slack: 0.6, ankle: 0.0 };
const UTMOST_LEG: Limits = Limits { swing: 2.7, twist: (-1.3, 1.9), bend: 2.95, slack: 0.6, ankle: 2.8 };
/// The angle between the trunk's line and the neck's, in radians: the utmost, and the ordinary.
pub const NECK: (f32, f32) = (2.0, 1.4);

impl Limits {
    /// From the utmost at a `strictness` of 0 to the ordinary at 1.
    #[inline]
    pub fn of(limb: Limb, strictness: f32) -> Self {
        let (a, b) = if limb.is_leg() { (UTMOST_LEG, ORDINARY_LEG) } else { (UTMOST_ARM, ORDINARY_ARM) };
        let mix = |utmost: f32, ordinary: f32| utmost.lerp(ordinary, strictness);
        Self {
            swing: mix(a.swing, b.swing),
            twist: (mix(a.twist.0, b.twist.0), mix(a.twist.1, b.twist.1)),
            bend: mix(a.bend, b.bend),
            slack: mix(a.slack, b.slack),
            ankle: mix(a.ankle, b.ankle),
        }
    }
}

/// The middle of the upper bone's range, in the frame of the part that carries it.
#[inline]
pub fn swing_middle(limb: Limb) -> Vec3 {
    let sign = limb.side().sign();
    if limb.is_leg() { Vec3::new(0.3 * sign, -0.7, 0.65) } else { Vec3::new(0.85 * sign, -0.1, 0.5) }
}

/// How far each of a limb's `bones` is past its ordinary range, in radians, under a torso turned by `base`. A NaN bone
/// gives 0.
pub fn limit_excess(limb: Limb, base: Quat, bones: [Vec3; 3]) -> [f32; 3] {
    let outside = |angle: f32, (low, high): (f32, f32)| (angle - high).max(low - angle).max(0.0);
    let limits = Limits::of(limb, 1.0);
    let hinge = if bones[0].is_finite() && bones[1].is_finite() {
        let HingeReading { bend, twist } = read_hinge(limb, base, [bones[0], bones[1]]);
        // An impossible twist may as well be a bend the wrong way, whichever is the smaller error.
        let twisted = outside(twist, limits.twist).min((bend - 0.3).max(0.0));
        twisted * smoothstep(0.2, 0.5, bend) + outside(bend, (0.0, limits.bend))
    } else {
        0.0
    };
    let upper = outside(rotation::angle_between(base * swing_middle(limb), bones[0]), (0.0, limits.swing));
    [upper, hinge, outside(rotation::angle_between(bones[1], bones[2]), (0.0, ORDINARY_LEG.ankle))]
}

/// The limb's direction in the T-pose, and the axis about which it then bends.
#[inline]
pub fn rest_axes(limb: Limb) -> (Vec3, Vec3) {
    let sign = limb.side().sign();
    if limb.is_leg() { (Vec3::NEG_Y, Vec3::X) } else { (Vec3::X * sign, Vec3::NEG_Y * sign) }
}

/// The upper bone's rotation when it points along `direction` with no twist of its own, under a torso turned by `base`.
///
/// It swings from the middle of the joint's range, which puts the swing's singularity where no limb can point.
pub fn untwisted(limb: Limb, base: Quat, direction: Vec3) -> Quat {
    static MIDDLES: LazyLock<[(Vec3, Quat); 4]> = LazyLock::new(|| {
        Limb::ALL.map(|limb| {
            let sign = limb.side().sign();
            let middle =
                if limb.is_leg() { Vec3::new(0.15 * sign, -0.8, 0.6) } else { Vec3::new(0.8 * sign, -0.35, 0.5) };
            (middle, rotation::between(rest_axes(limb).0, middle))
        })
    });
    let (middle, from_rest) = MIDDLES[limb as usize];
    rotation::between(base * middle, direction) * base * from_rest
}

/// A limb's angles as its points show them, in radians.
#[derive(Debug, Clone, Copy)]
pub struct HingeReading {
    /// From straight; never negative.
    pub bend: f32,
    /// The upper bone's twist that would explain the bend, outwards from its natural one.
    pub twist: f32,
}

/// Reads the two `bones` of a limb under a torso turned by `base`.
pub fn read_hinge(limb: Limb, base: Quat, bones: [Vec3; 2]) -> HingeReading {
    read_against(limb, untwisted(limb, base, bones[0]), bones)
}

/// The same, against the `natural` rotation that [`untwisted`] gives.
pub fn read_against(limb: Limb, natural: Quat, bones: [Vec3; 2]) -> HingeReading {
    let axis = natural * rest_axes(limb).1;
    let twist = rotation::signed_angle(axis, bones[0].cross(bones[1]), bones[0].normalize_or_zero());
    HingeReading { bend: rotation::angle_between(bones[0], bones[1]), twist: twist * outwards(limb) }
}

/// The sign of a twist about the bone that turns the limb outwards.
#[inline]
pub fn outwards(limb: Limb) -> f32 {
    -limb.side().sign()
}
