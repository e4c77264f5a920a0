//! The 33 landmarks of the body in a region, by BlazePose's landmark models.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::circle::Circle;
use crate::models::{self, Model};
use crate::net::{Network, Subgraph, Workspace, logistic};
use crate::region::Region;
use crate::{Face, Frame, Hand, VisionError};

/// MediaPipe's landmarks of a body.
pub const LANDMARKS: usize = 33;
/// The models add six, of which the first two give the circle around the body.
const PREDICTED: usize = 39;
/// x, y, z, visibility and presence.
const VALUES: usize = 5;
const HEATMAP_SIDE: usize = 64;
/// As in MediaPipe: how many cells of the heatmap around a landmark refine it, the least peak that does, and the least
/// presence of a person.
const HEATMAP_REACH: usize = 3;
const LEAST_PEAK: f32 = 0.5;
const LEAST_PRESENCE: f32 = 0.5;

/// One person in one frame, in MediaPipe's terms. Nothing is smoothed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Sighting {
    /// Fractions of the picture's width and height from its top left, and depth from the hips in widths.
    pub image: [Vec3; LANDMARKS],
    /// Metres from the hips: x to the right, y down, and z away along the line of sight.
    pub world: [Vec3; LANDMARKS],
    /// From 0, for hidden or out of the picture, to 1.
    pub visibility: [f32; LANDMARKS],
    /// The left and the right, where they are large enough to track.
    pub hands: [Option<Box<Hand>>; 2],
    /// Where it is large enough, and towards the camera.
    pub face: Option<Box<Face>>,
}

impl Sighting {
    /// The scale of a picture of this `extent` at the body, by its trunk and arms.
    pub(crate) fn pixels_per_metre(&self, extent: Vec2) -> f32 {
        let lines = [(11, 12), (11, 13), (12, 14), (11, 23), (12, 24)];
        let length = |points: &[Vec3], by: Vec2| lines.map(|(a, b)| ((points[a] - points[b]).truncate() * by).length());
        length(&self.image, extent).iter().sum::<f32>() / length(&self.world, Vec2::ONE).iter().sum::<f32>()
    }
}

/// A sighting as serde can take it, which is with no array of over 32.
#[derive(Serialize, Deserialize)]
struct Stored(Vec<(Vec3, Vec3, f32)>, [Option<Box<Hand>>; 2], Option<Box<Face>>);

impl From<Sighting> for Stored {
    fn from(Sighting { image, world, visibility, hands, face }: Sighting) -> Self {
        Self((0..LANDMARKS).map(|at| (image[at], world[at], visibility[at])).collect(), hands, face)
    }
}

impl TryFrom<Stored> for Sighting {
    type Error = &'static str;

    fn try_from(Stored(rows, hands, face): Stored) -> Result<Self, Self::Error> {
        let rows = <[_; LANDMARKS]>::try_from(rows).map_err(|_| "a body has 33 landmarks")?;
        Ok(Self {
            image: rows.map(|row| row.0),
            world: rows.map(|row| row.1),
            visibility: rows.map(|row| row.2),
            hands,
            face,
        })
    }
}

pub(super) struct Landmarker(Network);

/// The centre of the heat near `at`, both in fractions of the region.
fn refined(at: Vec2, landmark: usize, heatmap: &[f32]) -> Vec2 {
    let cell = (at * HEATMAP_SIDE as f32).as_ivec2();
    if cell.min_element() < 0 || cell.max_element() >= HEATMAP_SIDE as i32 {
        return at;
    }
    let near =
        |at: i32| (at as usize).saturating_sub(HEATMAP_REACH)..(at as usize + HEATMAP_REACH + 1).min(HEATMAP_SIDE);
    let (mut moment, mut total, mut peak) = (Vec2::ZERO, 0.0, 0.0_f32);
    for y in near(cell.y) {
        for x in near(cell.x) {
            let heat = logistic(heatmap[(y * HEATMAP_SIDE + x) * PREDICTED + landmark]);
            moment += heat * Vec2::new(x as f32, y as f32);
            total += heat;
            peak = peak.max(heat);
        }
    }
    if peak >= LEAST_PEAK { moment / total / HEATMAP_SIDE as f32 } else { at }
}

impl Landmarker {
    pub fn new(model: Model) -> Result<Self, VisionError> {
        // Output 2, the segmentation, is left out.
        let lengths = [PREDICTED * VALUES, 1, HEATMAP_SIDE * HEATMAP_SIDE * PREDICTED, PREDICTED * 3];
        models::load(model.bytes(), Subgraph::Outputs(&[0, 1, 3, 4]), &lengths).map(Self)
    }

    /// The body in `region`, if there is one, the circle around it, and how sure its presence is.
    pub fn locate(&self, frame: &Frame, region: Region, space: &mut Workspace) -> Option<(Sighting, Circle, f32)> {
        let (side, extent) = (self.0.side(), frame.extent());
        let [points, presence, heatmap, world] = region.infer(&self.0, frame, space) else { return None };
        (presence[0] > LEAST_PRESENCE).then_some(())?;
        let (points, turn) = (points.as_chunks::<VALUES>().0, region.across.try_normalize()?);
        let place = |at: usize| region.place(refined(Vec2::from_slice(&points[at]) / side as f32, at, heatmap));
        let depth = |at: usize| points[at][2] / side as f32 * region.across.length() / extent.x;
        let sighting = Sighting {
            image: std::array::from_fn(|at| (place(at) / extent).extend(depth(at))),
            world: std::array::from_fn(|at| turn.rotate(Vec2::from_slice(&world[3 * at..])).extend(world[3 * at + 2])),
            visibility: std::array::from_fn(|at| logistic(points[at][3])),
            hands: [None, None],
            face: None,
        };
        Some((sighting, Circle { hips: place(LANDMARKS), top: place(LANDMARKS + 1) }, presence[0]))
    }
}
