//! The mannequin's materials.

use std::f32::consts::TAU;

use glam::Vec3;
use posewright_core::{Material, Texture};

const WIDTH: u32 = 128;
const HEIGHT: u32 = 64;
/// sRGB of the wood between the growth rings, and of the rings.
const EARLY_WOOD: Vec3 = Vec3::new(230.0, 188.0, 134.0);
const LATE_WOOD: Vec3 = Vec3::new(200.0, 150.0, 96.0);

/// Pale wood whose grain runs down the image. It tiles both ways.
pub fn grained() -> Material {
    let pixel = |at: u32| {
        let (u, v) = (TAU * (at % WIDTH) as f32 / WIDTH as f32, TAU * (at / WIDTH) as f32 / HEIGHT as f32);
        let wander = 1.5 * (v + u).sin() + 0.6 * (2.0 * v - 3.0 * u).sin() + 2.2 * (2.0 * u + 1.0).sin();
        let ring = (0.5 + 0.5 * (11.0 * u + wander).sin()).powi(3);
        let fibre = (37.0 * u + 2.0 * wander).sin();
        let late = 0.2 + ring * (0.42 + 0.16 * (3.0 * u + v).sin()) + 0.07 * fibre + 0.12 * (u + 0.5).sin();
        // Few distinct shades keep the image small in a file.
        EARLY_WOOD.lerp(LATE_WOOD, (late * 16.0).round() / 16.0).to_array().map(|value| value as u8)
    };
    let texture =
        Texture { width: WIDTH, height: HEIGHT, pixels: (0..WIDTH * HEIGHT).map(pixel).collect(), holes: Vec::new() };
    Material { name: "Wood".into(), colour: [1.0; 3], texture: Some(texture) }
}

/// The darker wood of the ball joints.
pub fn stained() -> Material {
    Material { name: "Joints".into(), colour: [0.46, 0.25, 0.105], texture: None }
}
