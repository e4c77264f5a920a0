//! Faults at the floor: parts under it, and feet that slide on it.

use posewright_core::stats::{quantile, runs};
use posewright_core::{FaultKind, Limb};

use super::Inspection;
use crate::hull::REGIONS;
use crate::smooth::envelope;

/// A part that is this far under the floor shows it, in metres.
const SUNK: f32 = 0.025;
/// A body that usually reaches further under zero than this, in metres, was not made for a floor there.
const OTHER_FLOOR: f32 = 0.3;
/// A foot is down while it is within these metres of the lowest that any part comes in these seconds either way.
const DOWN: (f32, f32) = (0.02, 0.6);
/// It slides if neither it nor the other foot is slower than this, in metres a second, until it has gone these metres.
const SLIDE: (f32, f32) = (0.15, 0.1);
/// Beside a foot that stands, one that is faster than this is stepping.
const STEPPING: f32 = 0.4;
/// A foot may be the one that stands at up to this height, in metres, as the other's toe may dip under the floor.
const NEAR: f32 = 0.08;
/// Speeds are taken over this many seconds. A shorter slide is a runner's footfall.
const WINDOW: f64 = 0.1;
const SHORTEST: f64 = 0.2;

impl Inspection<'_> {
    fn bottoms(&self) -> Vec<f32> {
        self.lowest.iter().map(|regions| regions.iter().fold(f32::MAX, |low, (at, _)| at.y.min(low))).collect()
    }

    pub(super) fn find_sinking(&mut self, size: f32) {
        let bottoms = self.bottoms();
        let at = |share: f32| quantile(&mut bottoms.clone(), share).unwrap_or(0.0);
        let floor = if at(0.5) < -OTHER_FLOOR * size { at(0.05) } else { 0.0 };
        let severities: Vec<f32> = bottoms.iter().map(|bottom| (floor - bottom) / (SUNK * size)).collect();
        for (frames, worst) in self.stretches(&severities) {
            let joint = (0..REGIONS).map(|region| self.lowest[worst][region]).find(|(at, _)| at.y <= bottoms[worst]);
            let text = format!("is {:.0} cm under the floor", 100.0 * (floor - bottoms[worst]));
            self.add(FaultKind::Floor, self.name(joint.map_or(0, |it| it.1)), &frames, severities[worst], text);
        }
    }

    pub(super) fn find_slides(&mut self, size: f32) {
        let (count, window, dt) = (self.points.len(), self.frames(WINDOW).max(1), self.clip.frame_time() as f32);
        let feet = Limb::LEGS.map(|leg| [2, 3].map(|joint| leg.joints()[joint]));
        let floors = envelope(&self.bottoms(), self.frames(DOWN.1.into()), f32::min);
        // Infinite for a foot that is up.
        let speed = |frame: usize, side: usize, height: f32| {
            let (from, to) = (&self.points[frame], &self.points[(frame + window).min(count - 1)]);
            let sole = [Limb::LEGS[side] as usize, 4 + side].map(|region| self.lowest[frame][region].0.y);
            let ways = feet[side].iter().map(|&joint| (to[joint] - from[joint]).with_y(0.0).length());
            let is_down = sole[0].min(sole[1]) < floors[frame] + height * size;
            if is_down { ways.fold(f32::INFINITY, f32::min) / (window as f32 * dt * size) } else { f32::INFINITY }
        };
        let speeds: Vec<[f32; 2]> = (0..count).map(|frame| [0, 1].map(|side| speed(frame, side, DOWN.0))).collect();
        let near: Vec<[f32; 2]> = (0..count).map(|frame| [0, 1].map(|side| speed(frame, side, NEAR))).collect();
        for side in 0..2 {
            let slides = |frame: usize| {
                let (own, other) = (speeds[frame][side], near[frame][1 - side]);
                own > SLIDE.0 && own.is_finite() && (own <= other || own < STEPPING)
            };
            for run in runs(count, slides) {
                let way = speeds[run.clone()].iter().map(|speeds| speeds[side] * dt).sum::<f32>();
                if way > SLIDE.1 && run.len() >= self.frames(SHORTEST) {
                    let text = format!("slides {:.0} cm", 100.0 * way * size);
                    self.add(FaultKind::Slide, feet[side][0].name().into(), &run, (way / SLIDE.1).min(3.0), text);
                }
            }
        }
    }
}
