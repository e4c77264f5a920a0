//! MediaPipe's face mesh with attention: a trunk gives 468 points, and three heads look again at the lips and eyes.
//!
//! The model's custom operations, which cut the heads' inputs from the trunk's features, are done here.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Face;
use crate::net::{LANES, Network, Subgraph, Workspace};
use crate::region::{Region, bounds};
use crate::{Frame, Sighting, VisionError, models};

/// The mesh's points, and after them the middle of the right iris and of the left.
pub(super) type MeshPoints = [Vec3; MESH + 2];
pub(super) const MESH: usize = 468;
/// The features that the heads look at: cells along a side, and channels. A cell is four of the input's pixels.
const FEATURES: (usize, usize) = (48, 32);
/// The cells along the side of a head's input, and how much larger that is than the box of its points.
const PATCH: (f32, f32) = (16.0, 1.5);
/// A face's region is this much larger than the box of its points.
const MARGIN: f32 = 1.5;
/// An adult's head, from brow to chin and a little over, in metres; and the fewest pixels of that which show a blink.
const HEIGHT: (f32, f32) = (0.2, 60.0);
/// A face is looked at again if its own region is this far from the one that it was found in.
const ILL_FRAMED: f32 = 0.08;

/// One of the model's heads, as its file describes it.
struct AttentionHead {
    /// Its input's tensor, and its outputs': the points, and for an eye the iris.
    tensors: (usize, &'static [usize]),
    /// The points at its left and right in the picture.
    ends: [usize; 2],
    /// The points that frame it, and that it gives anew.
    points: &'static [u16],
}

#[rustfmt::skip]
const HEADS: [AttentionHead; 3] = [
    AttentionHead { tensors: (199, &[684]), ends: [61, 291], points: &[
        61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 185, 40, 39, 37, 0, 267, 269, 270, 409, 78, 95, 88, 178, 87,
        14, 317, 402, 318, 324, 308, 191, 80, 81, 82, 13, 312, 311, 310, 415, 76, 77, 90, 180, 85, 16, 315, 404, 320,
        307, 306, 184, 74, 73, 72, 11, 302, 303, 304, 408, 62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292, 183, 42,
        41, 38, 12, 268, 271, 272, 407,
    ] },
    AttentionHead { tensors: (200, &[687, 690]), ends: [33, 133], points: &[
        33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173, 130, 25, 110, 24, 23, 22, 26, 112,
        243, 247, 30, 29, 27, 28, 56, 190, 226, 31, 228, 229, 230, 231, 232, 233, 244, 113, 225, 224, 223, 222, 221,
        189, 35, 124, 46, 53, 52, 65, 143, 111, 117, 118, 119, 120, 121, 128, 245, 156, 70, 63, 105, 66, 107, 55, 193,
    ] },
    AttentionHead { tensors: (201, &[693, 696]), ends: [362, 263], points: &[
        263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398, 359, 255, 339, 254, 253, 252,
        256, 341, 463, 467, 260, 259, 257, 258, 286, 414, 446, 261, 448, 449, 450, 451, 452, 453, 464, 342, 445, 444,
        443, 442, 441, 413, 265, 353, 276, 283, 282, 295, 372, 340, 346, 347, 348, 349, 350, 357, 465, 383, 300, 293,
        334, 296, 336, 285, 417,
    ] },
];

pub(crate) struct FaceMesh {
    trunk: Network,
    heads: Vec<Network>,
}

#[derive(Default)]
pub(crate) struct FaceSpaces {
    trunk: Workspace,
    heads: [Workspace; 3],
}

/// One block of the features between their cells, and zero outside them.
fn sample(features: &[f32], at: Vec2, block: usize) -> [f32; LANES] {
    let (side, channels) = FEATURES;
    if !(at.min_element() >= 0.0 && at.max_element() < (side - 1) as f32) {
        return [0.0; LANES];
    }
    let start = (at.y as usize * side + at.x as usize) * channels + block * LANES;
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let across = |start: usize| mix(features[start], features[start + channels], at.x.fract());
    std::array::from_fn(|lane| mix(across(start + lane), across(start + lane + side * channels), at.y.fract()))
}

impl FaceMesh {
    pub fn new() -> Result<Self, VisionError> {
        let head = |head: &AttentionHead| {
            let (input, outputs) = head.tensors;
            let lengths = [2 * head.points.len(), 10];
            models::load(models::FACE, Subgraph::Tensors(input, outputs), &lengths[..outputs.len()])
        };
        let lengths = [3 * MESH, 1, FEATURES.0 * FEATURES.0 * FEATURES.1];
        Ok(Self {
            trunk: models::load(models::FACE, Subgraph::Tensors(0, &[186, 710, 35]), &lengths)?,
            heads: HEADS.iter().map(head).collect::<Result<_, _>>()?,
        })
    }

    /// The face of a `body`, if it is large enough and shows.
    pub fn on_body(&self, frame: &Frame, body: &Sighting, spaces: &mut FaceSpaces) -> Option<Face> {
        let (extent, height) = (frame.extent(), HEIGHT.0 * body.pixels_per_metre(frame.extent()));
        (height >= HEIGHT.1).then_some(())?;
        let middle = |a: usize, b: usize| body.image[a].midpoint(body.image[b]).xy() * extent;
        let (eyes, mouth, ears) = (middle(2, 5), middle(9, 10), middle(7, 8));
        let across = (eyes - mouth).try_normalize()?.perp() * height.max(2.4 * eyes.distance(mouth)) * 1.35;
        let mut region = Region { centre: eyes.lerp(mouth, 0.35) + (ears - eyes) * 0.3, across };
        let side = self.trunk.side() as f32;
        for looks_left in (0..3).rev() {
            let [mesh, presence, features] = region.infer(&self.trunk, frame, &mut spaces.trunk) else { return None };
            let mut points: MeshPoints = std::array::from_fn(|at| Vec3::from_slice(&mesh[3 * at.min(MESH - 1)..]));
            let place = |point: Vec3| region.place(point.xy() / side);
            let level = (place(points[263]) - place(points[33])).try_normalize()?;
            let (centre, sides) = bounds(points.into_iter().map(place), level);
            let own = Region { centre, across: level * sides.max_element() * MARGIN };
            // The first region is rough, so a face that it half shows gets another look.
            (presence[0] > if looks_left == 2 { -4.0 } else { 0.0 }).then_some(())?;
            if looks_left == 0 || (presence[0] > 0.0 && own.mismatch(region) < ILL_FRAMED) {
                self.refine(&mut points, features, &mut spaces.heads);
                let depth = region.across.length() / side;
                return Face::of(&points.map(|point| place(point).extend(point.z * depth)));
            }
            region = own;
        }
        None
    }

    /// `points` are in pixels of the trunk's input.
    fn refine(&self, points: &mut MeshPoints, features: &[f32], spaces: &mut [Workspace; 3]) {
        let cell = self.trunk.side() as f32 / FEATURES.0 as f32;
        for (index, ((head, network), space)) in HEADS.iter().zip(&self.heads).zip(spaces).enumerate() {
            let level = (points[head.ends[1]] - points[head.ends[0]]).xy().normalize_or(Vec2::X);
            let (centre, sides) = bounds(head.points.iter().map(|&at| points[usize::from(at)].xy() / cell), level);
            let place = |at: Vec2| centre + level.rotate((at / PATCH.0 - 0.5) * sides * PATCH.1);
            let outputs = network.run(space, &mut |y, block, pixels| {
                for (x, pixel) in pixels.iter_mut().enumerate() {
                    pixel.0 = sample(features, place(Vec2::new(x as f32, y as f32)), block);
                }
            });
            let found = |values: &[f32]| place(Vec2::from_slice(values) / cell) * cell;
            for (&at, values) in head.points.iter().zip(outputs[0].chunks_exact(2)) {
                points[usize::from(at)] = found(values).extend(points[usize::from(at)].z);
            }
            if let Some(iris) = outputs.get(1) {
                // It lies as deep as the middles of the lids.
                let depth = points[usize::from(head.points[4])].z.midpoint(points[usize::from(head.points[12])].z);
                points[MESH + index - 1] = found(iris).extend(depth);
            }
        }
    }
}
