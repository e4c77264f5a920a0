//! Carries repaired points back to a clip's own skeleton, turning only the joints that need it.

use glam::{Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::stats::smoothstep;
use posewright_core::{Limb, Points, Skeleton, Transform, rotation};

use crate::table::Draft;

/// A point that repair moved by less than this, in metres, was not moved.
const UNMOVED: f32 = 1e-5;

/// A joint of the rig, and the landmarks below it that show where it points.
#[derive(Debug, Clone)]
struct Steered {
    landmark: Landmark,
    joint: usize,
    guides: Vec<(Landmark, usize)>,
    /// For an upper arm or a thigh: the wrist or ankle, which shows its twist.
    beyond: Option<(Landmark, usize)>,
}

/// Poses a humanoid rig so that its bones point as repaired points do.
#[derive(Debug, Clone)]
pub(crate) struct Aimer {
    skeleton: Skeleton,
    /// Parents first.
    steered: Vec<Steered>,
    world: Vec<Transform>,
}

impl Aimer {
    pub fn new(skeleton: &Skeleton) -> Self {
        let mapped = |landmark: Landmark| Some((landmark, skeleton.humanoid().get(landmark)?));
        let mut plan = vec![
            (Hips, vec![LeftUpperLeg, RightUpperLeg, Spine], None),
            (Spine, vec![Chest], None),
            (Chest, vec![LeftUpperArm, RightUpperArm, Neck], None),
            (Neck, vec![Head], None),
        ];
        for limb in Limb::ALL {
            let [root, middle, end, tip] = limb.joints();
            plan.extend([(root, vec![middle], Some(end)), (middle, vec![end], None)]);
            plan.push(if limb.is_leg() {
                (end, vec![tip], None)
            } else {
                (limb.side().of(LeftShoulder), vec![root], None)
            });
        }
        let steer = |(landmark, guides, beyond): (Landmark, Vec<Landmark>, Option<Landmark>)| {
            let (_, joint) = mapped(landmark)?;
            let below = |&(_, guide): &(Landmark, usize)| skeleton.ancestors(guide).any(|above| above == joint);
            let guides: Vec<_> = guides.into_iter().filter_map(mapped).filter(below).collect();
            (!guides.is_empty()).then(|| Steered { landmark, joint, guides, beyond: beyond.and_then(mapped) })
        };
        let mut steered: Vec<Steered> = Vec::new();
        for next in plan.into_iter().filter_map(steer) {
            steered.insert(steered.partition_point(|earlier| earlier.joint <= next.joint), next);
        }
        Self { skeleton: skeleton.clone(), steered, world: skeleton.rest_local() }
    }

    /// The joints whose rotation in the input is not to be believed in this frame, twist and all.
    pub fn doubted<'a>(&'a self, draft: &'a Draft) -> impl Iterator<Item = (usize, bool)> + 'a {
        let wrong = |steered: &Steered| steered.guides.iter().all(|&(guide, _)| !draft.trusts(guide));
        self.steered.iter().map(move |steered| (steered.joint, wrong(steered)))
    }

    /// Turns the joints of `local` to meet `target`.
    pub fn aim(&mut self, local: &mut [Transform], target: &Points) {
        self.skeleton.to_world(local, &mut self.world);
        if let Some(hips) = self.skeleton.humanoid().get(Hips) {
            let shift = target[Hips] - self.world[hips].translation;
            if shift.length() > UNMOVED {
                let root = self.skeleton.ancestors(hips).last().unwrap_or(hips);
                local[root].translation += shift;
                self.skeleton.to_world(local, &mut self.world);
            }
        }
        for steered in &self.steered {
            let here = self.world[steered.joint];
            // A clavicle has no point of its own among the repaired ones.
            let origin = target.get(steered.landmark).unwrap_or(here.translation);
            let pair = |&(guide, joint): &(Landmark, usize)| {
                (self.world[joint].translation - here.translation, target[guide] - origin)
            };
            let pairs = || steered.guides.iter().chain(&steered.beyond).map(pair);
            if pairs().all(|(now, wanted)| now.distance(wanted) < UNMOVED) {
                continue;
            }
            let turn = match steered.guides.as_slice() {
                [guide] => {
                    let (now, wanted) = pair(guide);
                    let swing = rotation::between(now, wanted);
                    let lower = steered.beyond.as_ref().map(pair);
                    lower
                        .map_or(swing, |(end, goal)| twist_to_plane(wanted, swing * (end - now), goal - wanted) * swing)
                }
                _ => rotation::best_fit(pairs(), Quat::IDENTITY),
            };
            let rotation = &mut local[steered.joint].rotation;
            *rotation = (*rotation * here.rotation.conjugate() * turn * here.rotation).normalize();
            self.skeleton.to_world(local, &mut self.world);
        }
    }
}

/// The turn about `upper` that brings the lower bone into the plane of the `wanted` one, as far as both are bent.
fn twist_to_plane(upper: Vec3, lower: Vec3, wanted: Vec3) -> Quat {
    let Some(axis) = upper.try_normalize() else { return Quat::IDENTITY };
    let bent = |bone: Vec3| smoothstep(0.08, 0.4, rotation::angle_between(axis, bone));
    Quat::from_axis_angle(axis, rotation::signed_angle(lower, wanted, axis) * bent(lower).min(bent(wanted)))
}
