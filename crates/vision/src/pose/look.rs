//! The bodies in one frame. What is found depends on the frame and the plan alone, so any thread may look.

use glam::{Vec2, Vec3Swizzles};

use super::circle::Circle;
use super::clothes::Clothes;
use super::detector::{Detection, Detector};
use super::landmarks::{Landmarker, Sighting};
use crate::face::{FaceMesh, FaceSpaces};
use crate::hand::{HandSpaces, Hands};
use crate::models::Model;
use crate::net::Workspace;
use crate::region::Region;
use crate::{Frame, VisionError};

/// The most people who are followed at once.
pub(super) const MOST_AT_ONCE: usize = 4;
/// The nose, shoulders and hips.
const TRUNK: [usize; 5] = [0, 11, 12, 23, 24];
/// Two bodies whose trunks are nearer than this many radii are one.
const SAME_BODY: f32 = 0.12;
/// A newcomer is looked at until their circle moves by a mismatch of less than this, or so many times.
const SETTLED: f32 = 0.05;
const MOST_LOOKS: usize = 5;
/// People in plain view have this presence. Furniture often passes MediaPipe's own bar of 0.5, and seldom this one.
const CLEAR_PRESENCE: f32 = 0.99;
/// Their trunk spans this share of their circle's radius. What is found in furniture is often crumpled.
const CLEAR_TRUNK: f32 = 0.3;

/// The longer diagonal from a shoulder to the other hip, in pixels.
fn trunk(sighting: &Sighting, frame: &Frame) -> f32 {
    let diagonal =
        |shoulder: usize, hip: usize| (sighting.image[shoulder] - sighting.image[hip]).truncate() * frame.extent();
    diagonal(11, 24).length().max(diagonal(12, 23).length())
}

/// What is tracked, and by which model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tracking {
    /// For bodies.
    pub model: Model,
    /// Leaves out hands and faces, which are otherwise tracked where they are large enough.
    pub body_only: bool,
}

/// Where to look in a frame.
#[derive(Default)]
pub(super) struct SearchPlan {
    /// Where people are expected.
    pub regions: Vec<Region>,
    /// How many of them were there a moment ago. If fewer are found, the frame is searched.
    pub expected: usize,
    /// Set if the frame is to be searched in any case, to a number that varies where small people are sought.
    pub search: Option<usize>,
}

pub(super) struct SeenBody {
    pub sighting: Sighting,
    pub circle: Circle,
    pub clothes: Clothes,
    /// It is surely a person.
    pub is_clear: bool,
}

impl SeenBody {
    fn place(&self, landmark: usize, frame: &Frame) -> Vec2 {
        self.sighting.image[landmark].xy() * frame.extent()
    }

    fn is_same(&self, other: &Self, frame: &Frame) -> bool {
        // Left and right may be swapped between the two.
        let middles = |body: &Self| {
            let [nose, a, b, c, d] = TRUNK.map(|landmark| body.place(landmark, frame));
            [nose, a.midpoint(b), c.midpoint(d)]
        };
        let apart: f32 = middles(self).into_iter().zip(middles(other)).map(|(a, b)| a.distance(b)).sum();
        apart / 3.0 < SAME_BODY * self.circle.radius().max(other.circle.radius())
    }

    fn explains(&self, detection: &Detection, frame: &Frame) -> bool {
        self.place(0, frame).distance(detection.head) < detection.head_size / 2.0
    }
}

pub(super) struct Networks {
    detector: Detector,
    landmarker: Landmarker,
    details: Option<(Hands, FaceMesh)>,
}

/// One thread's memory for all the networks.
#[derive(Default)]
pub(super) struct Workspaces {
    detector: Workspace,
    landmarker: Workspace,
    hands: HandSpaces,
    face: FaceSpaces,
}

/// The whole frame, and then one of three squares along it, in which the detector sees smaller people.
fn search_regions(extent: Vec2, turn: usize) -> [Region; 2] {
    let (long, short) = (extent.max_element(), extent.min_element());
    let aside = (extent - short) / 2.0 * [0.0, -1.0, 1.0][turn % 3];
    [(extent / 2.0, long), (extent / 2.0 + aside, short)]
        .map(|(centre, side)| Region { centre, across: Vec2::X * side })
}

impl Networks {
    pub fn new(Tracking { model, body_only }: Tracking) -> Result<Self, VisionError> {
        let details = if body_only { None } else { Some((Hands::new()?, FaceMesh::new()?)) };
        Ok(Self { detector: Detector::new()?, landmarker: Landmarker::new(model)?, details })
    }

    /// The body in `region`, unless it is one of `bodies`.
    fn another(&self, frame: &Frame, region: Region, bodies: &[SeenBody], spaces: &mut Workspaces) -> Option<SeenBody> {
        let (sighting, circle, presence) = self.landmarker.locate(frame, region, &mut spaces.landmarker)?;
        let is_clear = presence >= CLEAR_PRESENCE && trunk(&sighting, frame) > CLEAR_TRUNK * circle.radius();
        let body = SeenBody { clothes: Clothes::of(&sighting, frame), sighting, circle, is_clear };
        bodies.iter().all(|known| !known.is_same(&body, frame)).then_some(body)
    }

    /// The detector's circle is rough, so this looks again from the body's own until that settles.
    fn newcomer(&self, frame: &Frame, rough: Circle, bodies: &[SeenBody], spaces: &mut Workspaces) -> Option<SeenBody> {
        let (mut circle, mut body) = (rough, self.another(frame, rough.region(), bodies, spaces)?);
        for _ in 1..MOST_LOOKS {
            if circle.mismatch(body.circle, 0.0) < SETTLED {
                break;
            }
            circle = body.circle;
            body = self.another(frame, circle.region(), bodies, spaces)?;
        }
        Some(body)
    }

    pub fn look(&self, frame: &Frame, plan: &SearchPlan, spaces: &mut Workspaces) -> Vec<SeenBody> {
        let mut bodies = self.bodies(frame, plan, spaces);
        if let Some((hands, mesh)) = &self.details {
            for SeenBody { sighting, .. } in &mut bodies {
                sighting.face = mesh.on_body(frame, sighting, &mut spaces.face).map(Box::new);
                hands.add_to(sighting, frame, &mut spaces.hands);
            }
        }
        bodies
    }

    fn bodies(&self, frame: &Frame, plan: &SearchPlan, spaces: &mut Workspaces) -> Vec<SeenBody> {
        let mut bodies = Vec::new();
        for &region in &plan.regions {
            bodies.extend(self.another(frame, region, &bodies, spaces));
        }
        let Some(turn) = plan.search.or((bodies.len() < plan.expected).then_some(0)) else { return bodies };
        for region in search_regions(frame.extent(), turn) {
            for detection in self.detector.detect(frame, region, &mut spaces.detector).iter().take(2 * MOST_AT_ONCE) {
                if bodies.len() < MOST_AT_ONCE && !bodies.iter().any(|body| body.explains(detection, frame)) {
                    bodies.extend(self.newcomer(frame, detection.circle, &bodies, spaces));
                }
            }
            if !bodies.is_empty() {
                break;
            }
        }
        bodies
    }
}
