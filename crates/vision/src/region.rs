//! The part of a frame that a network looks at.

use glam::Vec2;

use crate::Frame;
use crate::net::{Network, Workspace};

/// A square in pixels, at any angle.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Region {
    pub centre: Vec2,
    /// Its top edge, from left to right.
    pub across: Vec2,
}

/// The middle and the sides of the box around `points` whose top edge runs along the unit vector `across`.
pub(crate) fn bounds(points: impl Iterator<Item = Vec2>, across: Vec2) -> (Vec2, Vec2) {
    let level = points.map(|point| Vec2::new(point.dot(across), across.perp_dot(point)));
    let (low, high) = level.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
    (across.rotate(low.midpoint(high)), high - low)
}

/// The middle of each anchor of a detector, in fractions of its region. A grid has so many cells along a side, and so
/// many anchors in a cell.
pub(crate) fn anchors(grids: &[(usize, usize)]) -> impl Iterator<Item = Vec2> {
    grids.iter().flat_map(|&(cells, each)| {
        let middle = move |cell: usize| (Vec2::new((cell % cells) as f32, (cell / cells) as f32) + 0.5) / cells as f32;
        (0..cells * cells * each).map(move |anchor| middle(anchor / each))
    })
}

impl Region {
    /// The place at these fractions of its width and height.
    pub fn place(self, at: Vec2) -> Vec2 {
        self.centre + self.across.rotate(at - 0.5)
    }

    /// The start of a row, of `side` rows and columns, and the step along it.
    pub fn row(self, y: usize, side: usize) -> (Vec2, Vec2) {
        (self.place(Vec2::new(0.0, y as f32 / side as f32)), self.across / side as f32)
    }

    /// Moved towards its top by this share of its side, and then enlarged.
    pub fn adjusted(self, rise: f32, factor: f32) -> Self {
        Self { centre: self.place(Vec2::new(0.5, 0.5 - rise)), across: self.across * factor }
    }

    /// How far it is moved, turned and scaled from `other`, in sides.
    pub fn mismatch(self, other: Self) -> f32 {
        (2.0 * self.centre.distance(other.centre)).hypot(self.across.distance(other.across)) / self.across.length()
    }

    /// What `network` makes of it, with colours from 0 to 1.
    pub fn infer<'a>(self, network: &Network, frame: &Frame, space: &'a mut Workspace) -> &'a [Vec<f32>] {
        let (side, sampler) = (network.side(), frame.sampler());
        network.run(space, &mut |y, _, pixels| {
            sampler.along(self.row(y, side), pixels.iter_mut(), |pixel, rgb| rgb.write_to_slice(&mut pixel.0));
        })
    }
}
