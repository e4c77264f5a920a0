//! The rotations of SMPL, SMPL-H and SMPL-X, as AMASS, GVHMR and WHAM save them, on a skeleton of our own.
//!
//! These models rest in a T-pose whose joints all have the world's axes, so their rotations fit any skeleton that does.

use glam::{Mat3, Quat, Vec3};
use posewright_core::Landmark::{self, *};
use posewright_core::{Axis, Clip, Joint, Note, Setting, Side, Skeleton, Transform, rotation, stats};

use super::archive::Archive;
use super::array::Dimension;
use crate::options::USUAL_FPS;
use crate::text::number::LARGEST;
use crate::{Format, FormatError, Loaded, ReadOptions, Result, joints};

/// The keys of all the rotations together, of the root's, of the rest of the body's, and of the root's place.
const WHOLE: [&str; 6] = ["pose_world", "poses", "pose", "smpl_poses", "fullpose", "thetas"];
const ROOT: [&str; 2] = ["global_orient", "root_orient"];
const BODY: [&str; 2] = ["body_pose", "pose_body"];
const PLACE: [&str; 5] = ["trans_world", "trans", "transl", "root_trans", "smpl_trans"];

/// The body's joints in the model's order.
#[rustfmt::skip]
const ORDER: [Landmark; 22] = [
    Hips, LeftUpperLeg, RightUpperLeg, Spine, LeftLowerLeg, RightLowerLeg, Chest, LeftFoot, RightFoot, UpperChest,
    LeftToes, RightToes, Neck, LeftShoulder, RightShoulder, Head, LeftUpperArm, RightUpperArm, LeftLowerArm,
    RightLowerArm, LeftHand, RightHand,
];
/// An adult of 1.72 m, from each joint's parent on the left side, in metres. The shins lean back as the models' do.
const OFFSETS: [(Landmark, [f32; 3]); 13] = [
    (LeftUpperLeg, [0.085, -0.085, 0.0]),
    (LeftLowerLeg, [0.0, -0.39, 0.0]),
    (LeftFoot, [0.0, -0.41, -0.03]),
    (LeftToes, [0.015, -0.055, 0.125]),
    (Spine, [0.0, 0.115, -0.02]),
    (Chest, [0.0, 0.135, 0.01]),
    (UpperChest, [0.0, 0.055, 0.01]),
    (Neck, [0.0, 0.205, -0.03]),
    (Head, [0.0, 0.1, 0.03]),
    (LeftShoulder, [0.075, 0.115, -0.02]),
    (LeftUpperArm, [0.105, 0.035, -0.01]),
    (LeftLowerArm, [0.265, 0.0, 0.0]),
    (LeftHand, [0.255, 0.0, 0.0]),
];
/// The left hand's fingers in the model's order: the first joint, its place, and each of the bones from there.
const FINGERS: [(Landmark, [f32; 3], [f32; 3]); 5] = [
    (LeftIndexProximal, [0.09, 0.0, 0.025], [0.029, 0.0, 0.0]),
    (LeftMiddleProximal, [0.095, 0.0, 0.0], [0.031, 0.0, 0.0]),
    (LeftLittleProximal, [0.08, 0.0, -0.04], [0.022, 0.0, 0.0]),
    (LeftRingProximal, [0.088, 0.0, -0.021], [0.029, 0.0, 0.0]),
    (LeftThumbProximal, [0.03, -0.012, 0.025], [0.022, 0.0, 0.022]),
];
const FINGER_JOINTS: usize = 2 * 3 * FINGERS.len();
/// The height of the ball of a standing foot, and the share of the frames in which the feet may be lower.
const TOES_HEIGHT: f32 = 0.025;
const SUNKEN: f32 = 0.2;

/// For each frame, a row of numbers.
type Rows = Vec<Vec<f32>>;

/// The array's rows, and how many numbers make a rotation in them.
fn rows(archive: &mut Archive, names: &[&str]) -> Result<Option<(Rows, usize)>> {
    let Some((entry, array)) = archive.header(names)? else { return Ok(None) };
    // A batch of one take.
    let axes = &array.axes[usize::from(matches!(array.shape[..], [1, _, _, ..]))..];
    let Some((frames, inner)) = axes.split_first().filter(|it| !it.1.is_empty()) else { return Ok(None) };
    let width: usize = inner.iter().map(|axis| axis.size).product();
    joints::check_size(width.div_ceil(3).max(1), frames.size)?;
    let spread = |starts: Vec<usize>, &Dimension { size, stride }: &Dimension| {
        starts.iter().flat_map(|start| (0..size).map(move |index| start + index * stride)).collect()
    };
    let (places, bytes) = (inner.iter().fold(vec![0], spread), archive.unpack(entry, array.length + 1)?);
    let number = |index: usize| match array.get(&bytes, index) {
        Some(value) if value.abs() <= LARGEST => Ok(value as f32),
        Some(_) => Err(FormatError::malformed("a rotation or a place is not a number", "leave those frames out")),
        None => Err(FormatError::cut_short("an array stops before its last frame")),
    };
    let row = |frame: usize| places.iter().map(|place| number(frame * frames.stride + place)).collect();
    let rows = (0..frames.size).map(row).collect::<Result<_, _>>()?;
    Ok(Some((rows, if matches!(inner, [.., a, b] if a.size == 3 && b.size == 3) { 9 } else { 3 })))
}

fn rotations(archive: &mut Archive, names: &[&str]) -> Result<Option<Vec<Vec<Quat>>>> {
    let one = |numbers: &[f32]| {
        let turn = match numbers.len() {
            3 => rotation::exp(Vec3::from_slice(numbers)),
            _ => Quat::from_mat3(&Mat3::from_cols_slice(numbers).transpose()),
        };
        Quat::from_vec4(glam::Vec4::from(turn).normalize_or(glam::Vec4::W))
    };
    let found = rows(archive, names)?;
    Ok(found.map(|(rows, size)| rows.iter().map(|row| row.chunks_exact(size).map(one).collect()).collect()))
}

/// Each frame's rotations: the body's, and then the fingers' if the archive has those.
fn poses(archive: &mut Archive) -> Result<Option<Vec<Vec<Quat>>>> {
    if let Some(mut poses) =
        rotations(archive, &WHOLE)?.filter(|it| it.first().is_some_and(|it| it.len() >= ORDER.len()))
    {
        for pose in &mut poses {
            // Between the two stand SMPL's whole hands, or SMPL-X's jaw and eyes.
            let fingers = if matches!(pose.len(), 52 | 55) { FINGER_JOINTS } else { 0 };
            pose.drain(ORDER.len()..pose.len() - fingers);
        }
        return Ok(Some(poses));
    }
    let (Some(mut poses), Some(body)) = (rotations(archive, &ROOT)?, rotations(archive, &BODY)?) else {
        return Ok(None);
    };
    let mut parts = vec![(body, ORDER.len() - 1)];
    for (key, count) in [("pose_hand", FINGER_JOINTS), ("left_hand_pose", 15), ("right_hand_pose", 15)] {
        // Fewer numbers are a hand's principal components, which need the model.
        let hand = rotations(archive, &[key])?.filter(|rows| rows.first().is_some_and(|row| row.len() == count));
        parts.extend(hand.map(|hand| (hand, count)));
    }
    for (rows, count) in parts {
        if rows.len() != poses.len() || rows.iter().any(|row| row.len() < count) || poses.iter().any(Vec::is_empty) {
            return Err(unequal());
        }
        poses.iter_mut().zip(rows).for_each(|(pose, row)| pose.extend(&row[..count]));
    }
    Ok(Some(poses))
}

fn unequal() -> FormatError {
    FormatError::malformed(
        "the arrays of rotations and places do not fit together",
        "save one row of each for each frame",
    )
}

/// The joints, in the order of a pose's rotations, and then the ends of the bones.
fn skeleton(has_fingers: bool) -> Result<Skeleton> {
    let sided =
        |joint: Landmark, left: [f32; 3]| Vec3::new(left[0] * joint.side().map_or(1.0, Side::sign), left[1], left[2]);
    let offset = |joint: Landmark| OFFSETS.iter().find(|it| it.0 == joint || it.0 == joint.mirrored()).map(|it| it.1);
    let mut bones: Vec<(Landmark, [f32; 3])> = ORDER.map(|joint| (joint, offset(joint).unwrap_or_default())).into();
    let mut ends = vec![(Head, [0.0, 0.16, 0.0]), (LeftToes, [0.0, 0.0, 0.055]), (RightToes, [0.0, 0.0, 0.055])];
    for side in Side::BOTH {
        for (first, place, bone) in FINGERS.into_iter().filter(|_| has_fingers) {
            let joint = |along: usize| side.of(Landmark::ALL[first.index() + along]);
            bones.extend([(joint(0), place), (joint(1), bone), (joint(2), bone)]);
            ends.push((joint(2), bone));
        }
        ends.extend((!has_fingers).then_some((side.of(LeftHand), [0.09, 0.0, 0.0])));
    }
    let place = |joint: Landmark| bones.iter().position(|bone| bone.0 == joint);
    let joints = bones.iter().map(|&(joint, offset)| {
        Joint::new(joint.name(), joint.parent().and_then(place), Transform::from_translation(sided(joint, offset)))
    });
    let ends =
        ends.into_iter().filter_map(|(joint, to)| Some(Joint::end(joint.name(), place(joint)?, sided(joint, to))));
    Ok(Skeleton::new(joints.chain(ends).collect())?)
}

/// AMASS has Z up, a camera's space Y down, and most else Y up. The trunk is upright at some time in most takes.
fn likeliest_up(poses: &[Vec<Quat>], usual: Axis) -> Axis {
    let merit = |axis: Axis| {
        let mut rises: Vec<f32> = poses.iter().map(|pose| (pose[0] * Vec3::Y).dot(axis.vector())).collect();
        stats::quantile(&mut rises, 0.9).unwrap_or(0.0) + if axis == usual { 0.3 } else { 0.0 }
    };
    [Axis::Y, Axis::Z, Axis::NegY].into_iter().max_by(|a, b| merit(*a).total_cmp(&merit(*b))).unwrap_or(usual)
}

/// None if the archive holds no such rotations, or has the joints' own places as well.
pub(super) fn read(archive: &mut Archive, options: &ReadOptions) -> Result<Option<Loaded>> {
    let is_model = archive.header(&[&PLACE[..], &ROOT, &["betas"]].concat()).is_ok_and(|found| found.is_some());
    let Some(poses) = (is_model && !archive.has_joints()).then(|| poses(archive)).transpose()?.flatten() else {
        return Ok(None);
    };
    let places = rows(archive, &PLACE)?.map_or_else(|| vec![vec![0.0; 3]; poses.len()], |found| found.0);
    if places.len() != poses.len() || places.iter().any(|place| place.len() != 3) {
        return Err(unequal());
    }
    let mut notes = Vec::new();
    let frame_time = options.frame_time(archive.frame_time(), USUAL_FPS, &mut notes);
    let up = options.up.unwrap_or_else(|| {
        let is_amass = archive.header(&["mocap_framerate", "mocap_frame_rate"]).is_ok_and(|found| found.is_some());
        let up = likeliest_up(&poses, if is_amass { Axis::Z } else { Axis::Y });
        notes.push(Note::guess(format!("SMPL's rotations are put on an average adult, with {up} up"), Setting::Up));
        up
    });

    let moves_fingers = |pose: &Vec<Quat>| pose[ORDER.len()..].iter().any(|turn| *turn != Quat::IDENTITY);
    let has_fingers = poses.iter().any(|pose| pose.len() == ORDER.len() + FINGER_JOINTS && moves_fingers(pose));
    let (skeleton, turning) = (skeleton(has_fingers)?, ORDER.len() + usize::from(has_fingers) * FINGER_JOINTS);
    joints::check_size(skeleton.joint_count(), poses.len())?;
    let (rest, mut world, mut lowest) = (skeleton.rest_local(), skeleton.rest_local(), Vec::new());
    let mut locals: Vec<Transform> = Vec::with_capacity(poses.len() * rest.len());
    for (pose, place) in poses.iter().zip(&places) {
        let mut local = rest.clone();
        local.iter_mut().zip(&pose[..turning]).for_each(|(joint, turn)| joint.rotation = *turn);
        local[0].translation = Vec3::from_slice(place) * options.unit.unwrap_or(1.0);
        local[0] = Transform::new(up.to_y_up(), Vec3::ZERO) * local[0];
        skeleton.to_world(&local, &mut world);
        lowest.extend(world[..ORDER.len()].iter().map(|joint| joint.translation.y).reduce(f32::min));
        locals.extend(local);
    }
    // The models' origin lies in the chest, by an amount that depends on the body's shape.
    let floor = stats::quantile(&mut lowest, SUNKEN).unwrap_or(0.0) - TOES_HEIGHT;
    locals.iter_mut().step_by(rest.len()).for_each(|hips| hips.translation.y -= floor);
    let clip = Clip::new(skeleton, frame_time, locals)?;
    Ok(Some(Loaded::of_clip(clip, notes, Format::Npz, options)))
}
