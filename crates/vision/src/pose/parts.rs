//! A sighting as sets of points, which is how files and streams carry it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{LANDMARKS, Sighting};

/// Three points that are fixed to a face, from its nose in metres: the eyes, and the crown above them.
const ON_HEAD: [Vec3; 3] = [Vec3::new(0.03, 0.03, -0.03), Vec3::new(-0.03, 0.03, -0.03), Vec3::new(0.0, 0.13, -0.03)];

/// The body, a hand or the head.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// `pose`, `left_hand`, `right_hand` or `head`.
    pub name: &'static str,
    /// Each point as in [`Sighting`]: in the image, in the world, and its visibility.
    pub points: Vec<(Vec3, Vec3, f32)>,
}

impl Sighting {
    /// What was seen in a picture of this `size`, the body first.
    pub fn parts(&self, size: (usize, usize)) -> Vec<Part> {
        let extent = Vec2::new(size.0 as f32, size.1 as f32);
        let body = (0..LANDMARKS).map(|at| (self.image[at], self.world[at], self.visibility[at]));
        let mut parts = vec![Part { name: "pose", points: body.collect() }];
        for (name, hand) in ["left_hand", "right_hand"].into_iter().zip(&self.hands) {
            let Some(hand) = hand else { continue };
            let world = hand.in_metres(extent);
            let points = (0..world.len()).map(|at| (hand.image[at], world[at], hand.confidence(at)));
            parts.push(Part { name, points: points.collect() });
        }
        if let Some(face) = &self.face {
            let per_metre = self.pixels_per_metre(extent) / extent;
            let point = |way: Vec3| {
                (self.image[0] + (way.xy() * per_metre).extend(way.z * per_metre.x), self.world[0] + way, 1.0)
            };
            parts.push(Part { name: "head", points: ON_HEAD.map(|offset| point(face.rotation * offset)).into() });
        }
        parts
    }
}
