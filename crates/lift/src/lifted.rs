//! What a frame becomes.

use glam::{Quat, Vec3};
use posewright_core::{Cue, Frame, Landmark, Points, Transform, Viewpoint};

use crate::body::{COUNT, HEEL, POINTS, TOES};
use crate::details::Details;
use crate::estimate::Estimate;
use crate::lens::Lens;
use crate::observation::Observation;

/// One frame, in the world: level, in metres, with the floor at zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lifted {
    /// The whole body, and any fingers.
    pub frame: Frame,
    /// The points that the tracker gave, each on its line of sight, as deep as it was found to be.
    pub seen: Points,
    /// Where the picture was taken from.
    pub viewpoint: Viewpoint,
    cues: [Option<Cue>; COUNT],
}

impl Lifted {
    /// `estimate` has been turned by `level`, and still has the picture's own hips. `hips` and `camera` are in the
    /// world, before they are scaled by `size`. `lens` is the first camera's.
    pub(crate) fn new(
        observations: &[Observation],
        estimate: &Estimate,
        level: Quat,
        hips: Vec3,
        camera: Vec3,
        lens: &Lens,
        size: f32,
    ) -> Self {
        let (mut frame, mut seen, mut cues) = (Frame::default(), Points::MISSING, [None; COUNT]);
        for (point, landmark) in POINTS.into_iter().enumerate() {
            let (own, place) = (estimate.points[point], hips + estimate.points[point]);
            let verdicts = observations.iter().map(|it| it.judge(point, level.conjugate() * (estimate.hips + own)));
            let best = verdicts.min_by_key(|(_, cue)| (cue.is_some(), *cue == Some(Cue::Missing)));
            let (miss, cue) = best.unwrap_or((Vec3::NAN, Some(Cue::Missing)));
            // So short a lever would roll the foot by its noise.
            frame.points[landmark] = if point & !1 == HEEL { Vec3::NAN } else { place * size };
            (seen[landmark], cues[point]) = ((place + level * miss) * size, cue);
        }
        for observation in observations.iter().rev() {
            let details = Details { observation, estimate, level, size };
            details.add_hands(&mut frame, observations.len() == 1);
            details.turn_head(&mut frame.points);
        }
        let viewpoint = Viewpoint {
            camera: Transform::new(level, camera * size),
            span: lens.span(),
            extent: lens.extent,
            hips: level.conjugate() * (hips - camera) * size,
        };
        Self { frame, seen, viewpoint, cues }
    }

    /// The joints that are not where the tracker had them, and why.
    pub fn invented(&self) -> impl Iterator<Item = (Landmark, Cue)> {
        let joints = (0..HEEL).chain([TOES, TOES + 1]);
        joints.filter_map(|point| Some((POINTS[point], self.cues[point]?)))
    }
}
