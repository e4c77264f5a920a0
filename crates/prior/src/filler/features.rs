//! What a filler is shown of a limb's surroundings in time. A stored prior depends on every line of this.

use glam::{Mat3, Vec3};
use posewright_core::{Limb, Posture, Segment, Side};

use super::track::{NEVER, PostureTrack, TrackFrame};
use crate::net::{Inputs, TICK};

pub(crate) const FEATURES: usize = 496;
/// The ways in which a segment may stray from its plain continuation, which the network mixes.
pub(crate) const HINTS: usize = 7;

/// When the rest of the body is sampled, in 30ths of a second.
const BODY_TIMES: [f32; 4] = [-10.0, -3.0, 3.0, 10.0];
/// When the limb and its opposite are, for their rhythm.
const LIMB_TIMES: [f32; 8] = [-30.0, -22.0, -15.0, -7.0, 7.0, 15.0, 22.0, 30.0];
/// A gap's edge that is further than this, in 30ths of a second, counts as this far.
const FURTHEST_EDGE: f32 = 75.0;

/// One unknown limb in one frame, mirrored to the left.
#[derive(Clone)]
pub(crate) struct FillerInput {
    pub features: [f32; FEATURES],
    /// For each segment, its plain continuation and its hints.
    pub bases: [Vec3; 3],
    pub hints: [[Vec3; HINTS]; 3],
}

/// Reads a track as if `limb` were on the left.
#[derive(Clone, Copy)]
pub(crate) struct LeftMirror(bool);

impl LeftMirror {
    pub fn of(limb: Limb) -> Self {
        Self(limb.side() == Side::Right)
    }

    pub fn vector(self, vector: Vec3) -> Vec3 {
        if self.0 { vector.with_x(-vector.x) } else { vector }
    }

    fn segment(self, segment: Segment) -> Segment {
        if self.0 { segment.mirrored() } else { segment }
    }

    fn posture(self, step: &TrackFrame) -> Posture {
        if self.0 { step.posture.mirrored() } else { step.posture }
    }

    fn direction(self, step: &TrackFrame, segment: Segment) -> Vec3 {
        self.vector(step.posture[self.segment(segment)])
    }
}

impl FillerInput {
    pub fn new(track: &PostureTrack, frame: usize, limb: Limb) -> Self {
        let (mirror, now) = (LeftMirror::of(limb), track.step(frame));
        let left = if limb.is_leg() { Limb::LeftLeg } else { Limb::LeftArm };
        let (own, posture) = (Segment::of(left), mirror.posture(now));
        let mut input = Self { features: [0.0; FEATURES], bases: [Vec3::ZERO; 3], hints: [[Vec3::ZERO; HINTS]; 3] };
        let mut inputs = Inputs::new(&mut input.features);
        let ticks =
            |frames: u32| (frames != NEVER).then(|| (frames as f32 * track.frame_time() / TICK).min(FURTHEST_EDGE));
        let edges = |segment: Segment| {
            let index = mirror.segment(segment) as usize;
            [ticks(now.since[index]).map(|since| -since), ticks(now.until[index]).filter(|_| !track.is_live())]
        };
        inputs.flag(track.is_live());
        for segment in Segment::ALL {
            inputs.vector(1.5 * (posture[segment] - Posture::STANDING[segment]));
        }
        for &segment in &Segment::ALL[4..] {
            inputs.flag(!now.knows(mirror.segment(segment)));
        }

        for (bone, &segment) in own.iter().enumerate() {
            let (base, [before, after]) = (posture[segment], edges(segment));
            let at = |ticks: f32, segment: Segment| mirror.direction(track.near(frame, ticks), segment);
            // How a segment departs, now, from its own straight way across this segment's gap.
            let stray = |segment: Segment| match (before, after) {
                (Some(a), Some(b)) if b > a => posture[segment] - at(a, segment).lerp(at(b, segment), a / (a - b)),
                (Some(edge), None) | (None, Some(edge)) => posture[segment] - at(edge, segment),
                _ => Vec3::ZERO,
            };
            let hints = &mut input.hints[bone];
            for (side, (edge, outwards)) in [(before, -1.0), (after, 1.0)].into_iter().enumerate() {
                let reach = edge.map_or(f32::INFINITY, f32::abs);
                let [near, mid, far] =
                    [0.0, 2.0, 5.0].map(|back| edge.map_or(base, |edge| at(edge + outwards * back, segment)));
                [0.6, 2.5, 10.0, 40.0].into_iter().for_each(|scale| inputs.push(2.0 * (-reach / scale).exp()));
                inputs.vector(2.0 * (near - base));
                inputs.vector(5.0 * (near - mid));
                inputs.vector(3.0 * (mid - far));
                hints[side] = near - base;
                hints[2 + side] = (near - mid) * 2.5 * (1.0 - (-reach / 5.0).exp());
            }
            if now.knows(mirror.segment(segment.mirrored())) {
                let reflect = LeftMirror(true);
                hints[4] = reflect.vector(stray(segment.mirrored()));
                hints[5] = reflect.vector(posture[segment.mirrored()]) - base;
            }
            hints[6] = stray(if bone > 0 { own[bone - 1] } else { Segment::Trunk });
            inputs.vector(2.0 * hints[4]);
            input.bases[bone] = base;
        }

        // The rest of the body at fixed times, and at the edges of the gap in the limb's outermost unknown long bone.
        let outermost = if now.knows(mirror.segment(own[1])) { own[own.len() - 1] } else { own[1] };
        let facing = Mat3::from_rotation_y(-now.heading);
        for ticks in BODY_TIMES.into_iter().chain(edges(outermost).map(Option::unwrap_or_default)) {
            let (then, reach) = (track.near(frame, ticks), 0.12 + ticks.abs() / 30.0);
            let earlier = mirror.posture(then);
            for segment in Segment::ALL {
                inputs.vector((earlier[segment] - posture[segment]) * if (segment as usize) < 4 { 4.0 } else { 2.0 });
            }
            inputs
                .vector(mirror.vector(facing * (then.root - now.root)) * Vec3::new(1.5, 3.0, 1.0) / reach.sqrt() * 1.5);
            inputs.push(mirror.vector(Vec3::X * 2.0 * (then.heading - now.heading)).x);
        }
        for ticks in LIMB_TIMES {
            let then = track.near(frame, ticks);
            inputs.flag(!then.knows(mirror.segment(own[1])));
            for segment in [own[0], own[1], own[1].mirrored()] {
                inputs.vector(1.5 * (mirror.direction(then, segment) - posture[segment]));
            }
        }
        input
    }
}
