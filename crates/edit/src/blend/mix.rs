//! Turns a script into poses.
//!
//! Averaging the clips' paths would collapse opposed ones. So each clip votes for the next step and the next turn,
//! as seen from where the blend now stands, and the path is the sum of the mean votes.

use glam::{DVec3, Quat, Vec3, Vec4};
use posewright_core::{Clip, ModelError, Transform};
use posewright_motion::ik::{parent_world, world_of};

use super::armature::Armature;
use super::example::Example;
use super::supports::firmness;

/// What one clip gives to one frame of a blend.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contribution {
    /// The clip's own frame.
    pub frame: f64,
    /// The turn about Y that lays it on the other clips. Only its changes and its differences from theirs matter.
    pub turn: f32,
    /// The weights of one frame add up to 1.
    pub weight: f32,
}

/// One clip's part in a blend, with a cue for every frame.
pub(super) struct BlendTrack<'a> {
    pub source: &'a Example,
    /// The height in the clip that is laid on the blend's floor.
    pub floor: f32,
    pub cues: Vec<Contribution>,
}

impl BlendTrack<'_> {
    /// Fills `local` with its pose in a frame of the blend, and gives the point on its floor under the body.
    pub fn sample(&self, rig: &Armature, frame: usize, local: &mut [Transform]) -> Vec3 {
        let (clip, at) = (&self.source.clip, self.cues[frame].frame);
        if (at - at.round()).abs() < 1e-4 {
            local.copy_from_slice(clip.pose((at.round() as usize).min(self.source.last())));
        } else {
            clip.sample(at * clip.frame_time(), local);
        }
        rig.place(local).with_y(self.floor)
    }
}

/// What the clips say of one point in one frame of a blend.
#[derive(Debug, Clone, Copy)]
pub(super) struct SupportMotion {
    /// The mean of their heights, in the world, and the height of the blend's floor.
    pub height: f32,
    pub floor: f32,
    /// How firmly it is planted.
    pub firmness: f32,
    /// How far it has moved since the last frame in those that have it planted.
    pub moved: Vec3,
}

impl SupportMotion {
    /// Each vote is a clip's weight, how firmly it has the point planted, and how far it moves it.
    pub fn new(height: f32, floor: f32, depth: f32, votes: impl Iterator<Item = (f32, f32, Vec3)>) -> Self {
        let (sum, total) = votes.fold((Vec3::ZERO, 0.0), |(sum, total), (weight, firmness, moved)| {
            let share = weight * (firmness + 1e-4);
            (sum + moved * share, total + share)
        });
        Self { height, floor, firmness: firmness(depth), moved: if total > 0.0 { sum / total } else { Vec3::ZERO } }
    }
}

/// A blend whose feet may still slide.
pub(super) struct MixedPoses {
    /// Local transforms, frame after frame.
    pub poses: Vec<Transform>,
    /// For each frame, what the clips say of each point of the feet.
    pub steps: Vec<SupportMotion>,
}

/// One part in one frame.
#[derive(Clone)]
struct SampledPose {
    local: Vec<Transform>,
    pivot: Vec3,
    feet: Vec<Vec3>,
}

/// `start` weighs the parts for the place, the heading and the floor at which the blend begins.
pub(super) fn mix(rig: &Armature, parts: &[BlendTrack], start: &[f32]) -> MixedPoses {
    let (joints, points, frames) = (rig.skeleton.joint_count(), rig.feet.len(), parts[0].cues.len());
    let blank = SampledPose { local: rig.skeleton.rest_local(), pivot: Vec3::ZERO, feet: Vec::new() };
    let (mut now, mut before) = (vec![blank.clone(); parts.len()], vec![blank; parts.len()]);
    let mut draft =
        MixedPoses { poses: Vec::with_capacity(frames * joints), steps: Vec::with_capacity(frames * points) };
    let (mut place, mut heading) = (DVec3::ZERO, 0.0_f64);
    let (mut pose, mut guide) = (rig.skeleton.rest_local(), Vec::new());
    let (mut placements, mut halfway) = (Vec::new(), Vec::new());
    let turn_by = |angle: f64| Quat::from_rotation_y((angle % std::f64::consts::TAU) as f32);

    for frame in 0..frames {
        std::mem::swap(&mut now, &mut before);
        for (part, sample) in parts.iter().zip(&mut now) {
            let is_used = part.cues[frame.saturating_sub(1)..frames.min(frame + 2)].iter().any(|cue| cue.weight > 0.0);
            if is_used || frame == 0 {
                sample.pivot = part.sample(rig, frame, &mut sample.local);
                rig.feet.places(&rig.skeleton, &sample.local, &mut sample.feet);
            }
        }
        // Each part's weight and turn halfway through the step that ends at this frame.
        halfway.clear();
        if frame == 0 {
            for ((part, sample), &weight) in parts.iter().zip(&now).zip(start) {
                place += (sample.pivot * weight).as_dvec3();
                heading -= f64::from(part.cues[0].turn * weight);
            }
        } else {
            let cues = || parts.iter().map(|part| (part.cues[frame - 1], part.cues[frame]));
            let turned: f64 = cues().map(|(a, b)| f64::from(0.5 * (a.weight + b.weight) * (a.turn - b.turn))).sum();
            let middle = |a: Contribution, b: Contribution| {
                turn_by(heading + 0.5 * (turned + f64::from(a.turn) + f64::from(b.turn)))
            };
            halfway.extend(cues().map(|(a, b)| (0.5 * (a.weight + b.weight), middle(a, b))));
            for ((&(weight, turn), now), before) in halfway.iter().zip(&now).zip(&before) {
                place += (turn * (now.pivot - before.pivot) * weight).as_dvec3();
            }
            heading += turned;
        }
        placements.clear();
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.cues[frame].weight > 0.0) {
            let turn = turn_by(heading + f64::from(part.cues[frame].turn));
            let placement = Transform::new(turn, place.as_vec3() - turn * now[index].pivot);
            placements.push((index, part.cues[frame].weight, placement));
        }
        average_pose(rig, &now, &placements, &mut guide, &mut pose);
        draft.poses.extend_from_slice(&pose);

        for point in 0..points {
            let (mut height, mut depth) = (0.0, 0.0);
            for &(index, weight, placement) in &placements {
                height += weight * placement.apply(now[index].feet[point]).y;
                depth += weight * parts[index].source.contacts.depth(point, parts[index].cues[frame].frame);
            }
            let votes = halfway.iter().enumerate().filter(|(_, vote)| vote.0 > 0.0).map(|(index, &(weight, turn))| {
                let (part, moved) = (&parts[index], now[index].feet[point] - before[index].feet[point]);
                let [from, to] = [frame - 1, frame].map(|frame| part.cues[frame].frame);
                let firmness = [from, to].map(|frame| part.source.contacts.firmness(point, frame));
                (weight, firmness[0].min(firmness[1]), turn * moved)
            });
            draft.steps.push(SupportMotion::new(height, place.y as f32, depth, votes));
        }
    }
    draft
}

/// The clip of `poses`, with what the `parts` carry mixed as their poses were. A cycle starts its cues over at `period`.
pub(super) fn clip_of(parts: &[BlendTrack], poses: Vec<Transform>, period: Option<usize>) -> Result<Clip, ModelError> {
    let clips: Vec<&Clip> = parts.iter().map(|part| &part.source.clip).collect();
    clips[0].mixed(poses, &clips, |part, frame| {
        let cue = parts[part].cues[period.map_or(frame, |period| frame % period)];
        (cue.frame * clips[part].frame_time(), cue.weight)
    })
}

/// The weighted mean of the placed samples. `guide` holds the last frame's rotations: each quaternion takes the sign
/// that is nearer to those, so that the mean of two distant rotations does not jump from one side to the other.
fn average_pose(
    rig: &Armature,
    samples: &[SampledPose],
    placements: &[(usize, f32, Transform)],
    guide: &mut Vec<Quat>,
    pose: &mut [Transform],
) {
    let mut world_joints = rig.world_joints.iter().peekable();
    for joint in 0..pose.len() {
        let in_world = world_joints.next_if_eq(&&joint).is_some();
        let (mut rotation, mut translation) = (Vec4::ZERO, Vec3::ZERO);
        let mut first = None;
        for &(index, weight, placement) in placements {
            let local = &samples[index].local;
            let own = if in_world { placement * world_of(&rig.skeleton, local, joint) } else { local[joint] };
            if guide.len() == joint {
                guide.push(own.rotation);
            }
            rotation += Vec4::from(own.rotation) * weight.copysign(own.rotation.dot(guide[joint]));
            // Summing differences leaves a bone that no clip stretches at exactly its length.
            translation += (own.translation - *first.get_or_insert(own.translation)) * weight;
        }
        guide[joint] = rotation.try_normalize().map_or(guide[joint], Quat::from_vec4);
        pose[joint] = Transform::new(guide[joint], first.unwrap_or_default() + translation);
        if let Some(parent) = rig.skeleton.joints()[joint].parent.filter(|_| in_world) {
            pose[joint] = world_of(&rig.skeleton, pose, parent).inverse() * pose[joint];
        }
    }
}

/// Moves a whole pose rigidly in the world.
pub(super) fn carry(rig: &Armature, pose: &mut [Transform], by: Transform) {
    for &joint in &rig.world_joints {
        let parent = rig.skeleton.joints()[joint].parent;
        if parent.is_none_or(|parent| !rig.world_joints.contains(&parent)) {
            let stage = parent_world(&rig.skeleton, pose, joint);
            let moved = stage.inverse() * by * stage * pose[joint];
            pose[joint] = Transform::new(moved.rotation.normalize(), moved.translation);
        }
    }
}
