//! A squid that floats upright, with a long tentacle for each finger and five short arms.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use posewright_core::{Character, ModelError};
use posewright_render::{Loft, PartAxes, Ring, SkinWeight};

use super::kit::{BLACK, BLUE, GREEN, Kit, Paint, RED, WHITE};

const SKIN: Paint = ("Skin", [0.9, 0.27, 0.2]);
const MANTLE: Paint = ("Mantle", [0.9, 0.27, 0.2]);
const FINS: Paint = ("Fins", [0.95, 0.5, 0.36]);
const SPOTS: Paint = ("Spots", [0.55, 0.08, 0.12]);
const SUCKERS: Paint = ("Suckers", [1.0, 0.8, 0.66]);
/// Heights in metres: the middle of the head, and the mantle's rim and tip.
const HEAD: f32 = 1.12;
const RIM: f32 = 1.24;
const TIP: f32 = 2.0;
const RINGS_A_JOINT: usize = 3;

/// A tentacle or an arm, which is straight at rest.
struct Tentacle {
    name: &'static str,
    /// Degrees round from the front towards the left.
    bearing: f32,
    joints: usize,
    /// In metres.
    length: f32,
    radius: f32,
    club: Option<Paint>,
}

pub fn build() -> Result<Character, ModelError> {
    let mut kit = Kit::default();
    let body = kit.joint("Body", None, Vec3::Y * HEAD);
    kit.ball(SKIN, Vec3::Y * HEAD, [0.215, 0.19, 0.195], body);
    mantle(&mut kit, body);
    for way in [1.0, -1.0] {
        let centre = vec3(way * 0.105, HEAD + 0.01, 0.135);
        let eye = kit.joint(if way > 0.0 { "EyeL" } else { "EyeR" }, Some(body), centre);
        kit.end(eye, centre + Vec3::Z * 0.08);
        kit.ball(WHITE, centre, [0.085, 0.092, 0.08], eye);
        kit.ball(BLACK, centre + vec3(way * 0.004, 0.0, 0.056), [0.048, 0.055, 0.032], eye);
        kit.ball(WHITE, centre + vec3(0.018, 0.022, 0.082), [0.013, 0.013, 0.008], eye);
    }
    for (name, bearing, club) in [("Red", -80.0, RED), ("Green", 0.0, GREEN), ("Blue", 80.0, BLUE)] {
        limb(&mut kit, body, &Tentacle { name, bearing, joints: 14, length: 0.98, radius: 0.058, club: Some(club) });
    }
    for (name, bearing) in [("ArmA", -40.0), ("ArmB", 40.0), ("ArmC", 130.0), ("ArmD", 180.0), ("ArmE", -130.0)] {
        limb(&mut kit, body, &Tentacle { name, bearing, joints: 6, length: 0.52, radius: 0.048, club: None });
    }
    kit.morph("puff", |paint, at| {
        let swell = 0.35 * (PI * ((at.y - RIM) / (TIP - RIM)).clamp(0.0, 1.0)).sin();
        if paint == MANTLE.0 || paint == SPOTS.0 { at.with_y(0.0) * swell } else { Vec3::ZERO }
    });
    kit.finish()
}

/// The mantle's radius in metres, from its rim at 0 to its tip at 1.
fn girth(share: f32) -> f32 {
    0.235 * (1.0 + 0.45 * share) * (1.0 - share.powf(1.7)).max(0.0).powf(0.8)
}

fn mantle(kit: &mut Kit, body: usize) {
    let (height, middle) = (TIP - RIM, Vec3::Y * RIM.midpoint(TIP));
    let lower = kit.joint("Mantle1", Some(body), Vec3::Y * RIM);
    let upper = kit.joint("Mantle2", Some(lower), middle);
    kit.end(upper, Vec3::Y * TIP);
    let bind = |at: Vec3| (lower, upper, ((at.y - middle.y) / 0.5 + 0.5).clamp(0.0, 1.0));
    let mut rings: Vec<Ring> = vec![[0.0; 4], [-0.03, 0.2, 0.2, 0.0], [-0.025, 0.228, 0.228, 0.0]];
    rings.extend((0..=24).map(|ring| ring as f32 / 24.0).map(|at| [at, girth(at), girth(at), 0.0]));
    let axes = PartAxes::new(Vec3::Y * RIM, Vec3::Y, Vec3::X);
    kit.part(MANTLE, axes, &Loft { rings: &rings, scale: [height, 1.0, 0.9], sides: 32, roundness: 1.0 }, bind);
    let fins =
        [(0.42, 0.0), (0.48, 0.2), (0.58, 0.32), (0.66, 0.38), (0.72, 0.37), (0.85, 0.23), (0.98, 0.07), (1.03, 0.0)];
    let fins = fins.map(|(at, wide)| [at, wide, 0.03, 0.0]);
    kit.part(FINS, axes, &Loft { rings: &fins, scale: [height, 1.0, 1.0], sides: 20, roundness: 1.0 }, bind);
    for spot in 0..26 {
        // The golden angle spreads them evenly.
        let (share, (sin, cos)) = (0.1 + 0.024 * spot as f32, (2.399_963 * spot as f32).sin_cos());
        let place = |share: f32| vec3(sin * girth(share), RIM + share * height, 0.9 * cos * girth(share));
        let outward = vec3(0.9 * sin, 0.0, cos).reject_from(place(share + 0.01) - place(share));
        disc(kit, SPOTS, PartAxes::new(place(share), outward, Vec3::Y), 0.018 + 0.007 * (spot % 3) as f32, 0.004, bind);
    }
}

fn disc(kit: &mut Kit, paint: Paint, axes: PartAxes, radius: f32, rise: f32, bind: impl Fn(Vec3) -> SkinWeight) {
    let rings = [[-2.0, 0.0, 0.0, 0.0], [-1.0, 1.0, 1.0, 0.0], [0.6, 0.8, 0.8, 0.0], [1.0, 0.0, 0.0, 0.0]];
    kit.part(paint, axes, &Loft { rings: &rings, scale: [rise, radius, radius], sides: 10, roundness: 1.0 }, bind);
}

fn limb(kit: &mut Kit, body: usize, limb: &Tentacle) {
    let (sin, cos) = limb.bearing.to_radians().sin_cos();
    let outward = vec3(sin, 0.0, cos);
    let axes = PartAxes::new(Vec3::Y * (HEAD - 0.1) + outward * 0.115, outward * 0.3 - Vec3::Y, outward);
    let (count, step) = (limb.joints, limb.length / limb.joints as f32);
    let mut joints = Vec::new();
    for number in 0..count {
        let (parent, place) = (joints.last().copied().unwrap_or(body), axes.at(0.0, number as f32 * step, 0.0));
        joints.push(kit.joint(format!("{}{}", limb.name, number + 1), Some(parent), place));
    }
    kit.end(joints[count - 1], axes.at(0.0, limb.length, 0.0));
    // A vertex is shared between the two bones whose middles it lies between.
    let bind = |at: Vec3| {
        let along = ((at - axes.origin).dot(axes.along) / step - 0.5).clamp(0.0, count as f32 - 1.0);
        (joints[along as usize], joints[(along as usize + 1).min(count - 1)], along.fract())
    };
    let radius = |share: f32| limb.radius * (1.0 - 0.8 * share);
    let shares = (0..=count * RINGS_A_JOINT).map(|ring| ring as f32 / (count * RINGS_A_JOINT) as f32);
    let mut rings: Vec<Ring> = vec![[-0.05, 0.0, 0.0, 0.0]];
    rings.extend(shares.map(|share| [share, radius(share), radius(share), 0.0]));
    rings.push([1.015, 0.0, 0.0, 0.0]);
    kit.part(SKIN, axes, &Loft { rings: &rings, scale: [limb.length, 1.0, 1.0], sides: 12, roundness: 1.0 }, bind);
    for sucker in 2..if limb.club.is_some() { 2 * count - 5 } else { 2 * count } {
        let share = sucker as f32 / (2 * count) as f32;
        let place = axes.at(-radius(share), share * limb.length, 0.0);
        disc(kit, SUCKERS, PartAxes::new(place, -axes.wide, axes.along), 0.38 * radius(share), 0.007, bind);
    }
    if let Some(paint) = limb.club {
        let swell = |share: f32| 0.045 * (PI * share).sin().max(0.0).powf(0.7);
        let club =
            (0..=10).map(|ring| ring as f32 / 10.0).map(|at| [0.82 + 0.22 * at, 0.8 * swell(at), swell(at), 0.0]);
        let club: Vec<Ring> = club.collect();
        kit.part(paint, axes, &Loft { rings: &club, scale: [limb.length, 1.0, 1.0], sides: 12, roundness: 1.0 }, bind);
    }
}
