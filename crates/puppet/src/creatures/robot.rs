//! A toy robot, 1.6 m to the tip of its antenna. It rests in a T-pose, under the humanoid names.

use glam::{Vec3, vec3};
use posewright_core::{Character, ModelError};
use posewright_render::{Loft, PartAxes, rigid, sphere};

use super::kit::{BLACK, BLUE, GREEN, Kit, Paint, RED};

const SHELL: Paint = ("Shell", [0.78, 0.8, 0.82]);
const TRIM: Paint = ("Trim", [0.95, 0.42, 0.03]);
const STEEL: Paint = ("Steel", [0.07, 0.085, 0.11]);
const EYES: Paint = ("Eyes", [0.15, 0.95, 1.0]);
const MOUTH: Paint = ("Mouth", [0.15, 0.95, 1.0]);
/// Heights, and half the mouth's width, in metres.
const EYE_LEVEL: f32 = 1.27;
const MOUTH_LEVEL: f32 = 1.17;
const MOUTH_REACH: f32 = 0.065;

pub fn build() -> Result<Character, ModelError> {
    let mut kit = Kit::default();
    let up = |height: f32| Vec3::Y * height;
    let hips = kit.joint("Hips", None, up(0.62));
    let spine = kit.joint("Spine", Some(hips), up(0.69));
    let chest = kit.joint("Chest", Some(spine), up(0.8));
    let neck = kit.joint("Neck", Some(chest), up(1.04));
    let head = kit.joint("Head", Some(neck), up(1.09));
    kit.block(TRIM, up(0.615), [0.15, 0.06, 0.1], hips);
    for rib in [0.665, 0.705, 0.745] {
        kit.rod(STEEL, [up(rib), up(rib + 0.04)], [0.095; 2], spine);
    }
    kit.block(SHELL, up(0.895), [0.19, 0.145, 0.13], chest);
    kit.block(STEEL, vec3(0.0, 0.9, 0.118), [0.115, 0.055, 0.02], chest);
    for (paint, x) in [(RED, -0.065), (BLUE, 0.0), (GREEN, 0.065)] {
        kit.ball(paint, vec3(x, 0.9, 0.136), [0.024, 0.024, 0.014], chest);
    }
    kit.block(TRIM, vec3(0.0, 0.9, -0.14), [0.125, 0.105, 0.05], chest);
    kit.rod(STEEL, [up(1.02), up(1.12)], [0.05; 2], neck);
    face(&mut kit, head);
    for (side, way, paint) in [("Left", 1.0, GREEN), ("Right", -1.0, RED)] {
        arm(&mut kit, chest, side, way, paint);
    }
    leg(&mut kit, hips, "Left", 0.095);
    leg(&mut kit, hips, "Right", -0.095);
    kit.morph("smile", |paint, at| {
        let corner = (at.x / MOUTH_REACH).powi(2);
        if paint == MOUTH.0 {
            vec3(0.2 * at.x, 0.01 * corner - 0.012 + 0.8 * (at.y - MOUTH_LEVEL), 0.0)
        } else {
            Vec3::ZERO
        }
    });
    kit.morph("blink", |paint, at| if paint == EYES.0 { Vec3::Y * 0.85 * (EYE_LEVEL - at.y) } else { Vec3::ZERO });
    kit.finish()
}

fn face(kit: &mut Kit, head: usize) {
    kit.block(SHELL, Vec3::Y * 1.245, [0.215, 0.15, 0.16], head);
    kit.block(BLACK, vec3(0.0, 1.24, 0.135), [0.17, 0.108, 0.04], head);
    for way in [1.0, -1.0] {
        kit.ball(EYES, vec3(way * 0.075, EYE_LEVEL, 0.171), [0.032, 0.044, 0.012], head);
        kit.rod(TRIM, [0.2, 0.25].map(|x| vec3(way * x, 1.245, 0.0)), [0.07, 0.055], head);
    }
    let lips: Vec<_> =
        sphere(14).iter().map(|&[along, wide, deep, _]| [along, wide, deep, 2.0 * along * along]).collect();
    let mouth = Loft { rings: &lips, scale: [MOUTH_REACH, 0.008, 0.008], sides: 8, roundness: 1.0 };
    kit.part(MOUTH, PartAxes::new(vec3(0.0, MOUTH_LEVEL, 0.174), Vec3::X, Vec3::Z), &mouth, rigid(head));
    kit.rod(STEEL, [1.385, 1.41].map(|y| Vec3::Y * y), [0.04, 0.03], head);
    let mut joint = head;
    for (number, height) in [(1, 1.4), (2, 1.47)] {
        joint = kit.joint(format!("Antenna{number}"), Some(joint), Vec3::Y * height);
        kit.rod(STEEL, [height, height + 0.075].map(|y| Vec3::Y * y), [0.009; 2], joint);
    }
    let bulb = kit.joint("Bulb", Some(joint), Vec3::Y * 1.56);
    kit.ball(TRIM, Vec3::Y * 1.56, [0.035; 3], bulb);
    kit.end(bulb, Vec3::Y * 1.6);
}

/// `way` is 1 on the left and -1 on the right.
fn arm(kit: &mut Kit, chest: usize, side: &str, way: f32, paint: Paint) {
    let out = |x: f32| vec3(way * x, 0.97, 0.0);
    let upper = kit.joint(format!("{side}UpperArm"), Some(chest), out(0.235));
    let lower = kit.joint(format!("{side}LowerArm"), Some(upper), out(0.42));
    let hand = kit.joint(format!("{side}Hand"), Some(lower), out(0.6));
    kit.end(hand, out(0.72));
    kit.ball(TRIM, out(0.235), [0.068; 3], upper);
    kit.rod(STEEL, [out(0.26), out(0.42)], [0.03; 2], upper);
    kit.ball(STEEL, out(0.42), [0.043; 3], lower);
    kit.rod(SHELL, [out(0.44), out(0.585)], [0.046, 0.06], lower);
    kit.ball(paint, out(0.625), [0.052; 3], hand);
    for jaw in [Vec3::Y, Vec3::NEG_Y] {
        let knuckle = out(0.68) + jaw * 0.052;
        kit.rod(paint, [out(0.63) + jaw * 0.025, knuckle], [0.022; 2], hand);
        kit.ball(paint, knuckle, [0.023; 3], hand);
        kit.rod(paint, [knuckle, out(0.735) + jaw * 0.026], [0.022, 0.014], hand);
    }
}

fn leg(kit: &mut Kit, hips: usize, side: &str, x: f32) {
    let at = |height: f32| vec3(x, height, 0.0);
    let upper = kit.joint(format!("{side}UpperLeg"), Some(hips), at(0.56));
    let lower = kit.joint(format!("{side}LowerLeg"), Some(upper), at(0.33));
    let foot = kit.joint(format!("{side}Foot"), Some(lower), at(0.1));
    let toes = kit.joint(format!("{side}Toes"), Some(foot), vec3(x, 0.02, 0.1));
    kit.end(toes, vec3(x, 0.02, 0.16));
    kit.ball(STEEL, at(0.56), [0.052; 3], upper);
    kit.rod(SHELL, [at(0.53), at(0.365)], [0.055, 0.048], upper);
    kit.ball(STEEL, at(0.33), [0.05; 3], lower);
    kit.rod(SHELL, [at(0.3), at(0.125)], [0.052, 0.068], lower);
    kit.ball(STEEL, at(0.1), [0.045; 3], foot);
    kit.block(BLUE, vec3(x, 0.045, 0.04), [0.074, 0.045, 0.125], foot);
}
