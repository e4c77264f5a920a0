//! A made-up hand, and a camera to film it.

use posewright_puppet::{Feature, Features, Tips, Vec2};
use rand::SeedableRng;
use rand_distr::{Distribution, Normal};
use rand_pcg::Pcg64;

pub const FPS: f64 = 30.0;
pub const LINES: [f32; 3] = [-2.4, -1.55, -1.15];
/// x, y, roll and the three lengths of a hand well away from the singular circle.
pub const REST: [f32; 6] = [160.0, 170.0, 0.0, 70.0, 55.0, 100.0];
pub const SKIN: [f32; 3] = [190.0, 135.0, 115.0];
pub const TAPE: [[f32; 3]; 3] = [[185.0, 35.0, 50.0], [40.0, 130.0, 90.0], [50.0, 65.0, 160.0]];
pub const WIDTH: usize = 320;
pub const HEIGHT: usize = 240;
pub const RADIUS: f32 = 6.0;

pub fn time(frame: usize) -> f64 {
    frame as f64 / FPS
}

pub fn points(pose: [f32; 6]) -> [Vec2; 3] {
    [0, 1, 2].map(|i| Vec2::new(pose[0], pose[1]) + pose[3 + i] * Vec2::from_angle(LINES[i] + pose[2]))
}

pub fn tips(poses: &[[f32; 6]], noise: f32) -> Vec<Tips> {
    let (mut rng, normal) = (Pcg64::seed_from_u64(1), Normal::new(0.0, noise).unwrap());
    let mut noisy = |point: Vec2| Some(point + Vec2::new(normal.sample(&mut rng), normal.sample(&mut rng)));
    poses.iter().enumerate().map(|(frame, &pose)| Tips::new(time(frame), points(pose).map(&mut noisy))).collect()
}

/// All six move, each at its own pace.
pub fn waving(frame: usize) -> [f32; 6] {
    let (swings, paces) = ([45.0, 20.0, 0.5, 12.0, 10.0, 12.0], [1.9, 1.3, 1.1, 2.7, 3.1, 2.2]);
    std::array::from_fn(|i| REST[i] + swings[i] * (paces[i] * time(frame) as f32).sin())
}

pub fn raw(features: &Features) -> [f32; 6] {
    std::array::from_fn(|i| features.raw(Feature::ALL[i]).unwrap())
}

pub struct Canvas(Vec<[f32; 3]>);

impl Canvas {
    pub fn new(ground: [f32; 3]) -> Self {
        Self(vec![ground; WIDTH * HEIGHT])
    }

    /// A disc that moves by `smear` while the shutter is open.
    pub fn disc(&mut self, centre: Vec2, radius: f32, smear: Vec2, colour: [f32; 3]) {
        let reach = smear.abs() / 2.0 + radius + 2.0;
        let (low, high) = (centre - reach, centre + reach);
        let instants = 1 + smear.length() as usize;
        for y in low.y as usize..(high.y as usize).min(HEIGHT) {
            for x in low.x as usize..(high.x as usize).min(WIDTH) {
                let offset = Vec2::new(x as f32, y as f32) - centre;
                let cover = |i| {
                    (radius + 0.5 - offset.distance(smear * ((i as f32 + 0.5) / instants as f32 - 0.5))).clamp(0.0, 1.0)
                };
                let cover = (0..instants).map(cover).sum::<f32>() / instants as f32;
                self.0[y * WIDTH + x].iter_mut().zip(colour).for_each(|(own, new)| *own += cover * (new - *own));
            }
        }
    }

    pub fn markers(&mut self, points: [Vec2; 3], hidden: Option<usize>) {
        (0..3).filter(|&i| Some(i) != hidden).for_each(|i| self.disc(points[i], RADIUS, Vec2::ZERO, TAPE[i]));
    }

    /// RGB under a coloured light, with grain.
    pub fn shoot(&self, light: [f32; 3], frame: usize) -> Vec<u8> {
        let (mut seed, mut bytes) = (frame as u32, Vec::with_capacity(3 * self.0.len()));
        for pixel in &self.0 {
            for channel in 0..3 {
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                bytes.push((pixel[channel] * light[channel] + (seed >> 29) as f32 - 3.0) as u8);
            }
        }
        bytes
    }
}
