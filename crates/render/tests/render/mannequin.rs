use posewright_core::{Joint, Mesh, Quat, Skeleton, Transform, Vec3};
use posewright_render::mannequin;
use posewright_sample::Action;

fn adult() -> Skeleton {
    Action::Stand.clip(0.0, 30.0).skeleton().clone()
}

fn reshaped(change: impl Fn(usize, Transform) -> Transform) -> Skeleton {
    let mut joints = adult().joints().to_vec();
    joints.iter_mut().enumerate().for_each(|(index, joint)| joint.rest = change(index, joint.rest));
    Skeleton::new(joints).unwrap().with_humanoid(adult().humanoid())
}

fn chain(count: usize, step: Vec3) -> Skeleton {
    let joint = |at: usize| Joint::new(format!("j{at}"), at.checked_sub(1), Transform::from_translation(step));
    Skeleton::new((0..count).map(joint).collect()).unwrap()
}

fn heights(meshes: &[Mesh]) -> (f32, f32) {
    let heights = meshes.iter().flat_map(|mesh| &mesh.positions).map(|point| point.y);
    heights.fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)))
}

#[test]
fn any_skeleton_gets_a_small_closed_outward_skin() {
    let mut skeletons = vec![adult(), reshaped(|_, _| Transform::IDENTITY), chain(5, Vec3::ZERO)];
    skeletons.extend([1, 2, 25, 35, 81, 400].map(|count| chain(count, Vec3::X * 0.1)));
    skeletons.push(reshaped(|_, rest| Transform::from_translation(Vec3::X * rest.translation.length())));
    skeletons.push(reshaped(|at, rest| Transform::new(Quat::from_rotation_z(at as f32), rest.translation)));
    for flat in 0..adult().joint_count() {
        skeletons.push(reshaped(|at, rest| if at == flat { Transform::IDENTITY } else { rest }));
    }
    for (case, skeleton) in skeletons.iter().enumerate() {
        let meshes = mannequin(skeleton);
        let bytes: usize = meshes.iter().map(|mesh| 56 * mesh.positions.len() + 6 * mesh.triangles.len()).sum();
        assert!((1..210_000).contains(&bytes), "case {case}: {bytes} bytes");
        for mesh in &meshes {
            assert!(mesh.positions.iter().all(|point| point.is_finite()), "case {case}");
            assert!(mesh.uvs.iter().all(|uv| uv.is_finite()), "case {case}");
            assert!(mesh.normals.iter().all(|normal| normal.is_normalized()), "case {case}");
            assert!(mesh.weights.iter().all(|shares| (shares.iter().sum::<f32>() - 1.0).abs() < 1e-6), "case {case}");
            assert!(mesh.joints.as_flattened().iter().all(|&joint| usize::from(joint) < skeleton.joint_count()));
            let corners = mesh.triangles.iter().map(|corners| corners.map(|at| mesh.positions[at as usize].as_dvec3()));
            assert!(corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() > 0.0, "case {case} is inside out");
        }
    }
}

#[test]
fn adults_and_children_stand_on_the_floor_at_their_own_height() {
    for scale in [1.0, 0.62] {
        let ankle = adult().find("LeftFoot").unwrap();
        let lift = Action::Stand.clip(0.0, 30.0).world_pose(0)[ankle].translation.y
            - adult().rest_world()[ankle].translation.y;
        let raised = |at, rest: Transform| rest.translation + if at == 0 { Vec3::Y * lift } else { Vec3::ZERO };
        let skeleton = reshaped(|at, rest| Transform::from_translation(raised(at, rest) * scale));
        let crown = skeleton.rest_world().iter().map(|joint| joint.translation.y).fold(0.0, f32::max);
        let (low, high) = heights(&mannequin(&skeleton));
        assert!(low.abs() < 0.005, "the soles are at {low}");
        assert!((high - crown).abs() < 0.07, "the crown is at {high}, not {crown}");
    }
}

#[test]
fn a_rig_that_lost_its_rest_rotations_wears_the_same_mannequin() {
    // Every joint's axes are turned its own way, and the turns are kept in the frame alone.
    let upright = adult();
    let axes = |joint: usize| Quat::from_rotation_z((joint % 3) as f32 * std::f32::consts::FRAC_PI_2);
    let world = upright.rest_world().into_iter().enumerate();
    let world: Vec<Transform> = world.map(|(joint, at)| Transform::new(axes(joint), at.translation)).collect();
    let local =
        |joint: usize| upright.joints()[joint].parent.map_or(world[joint], |up| world[up].inverse() * world[joint]);
    let folded = reshaped(|joint, _| Transform::from_translation(local(joint).translation));
    let rest = folded.rest_world();
    let clip = posewright_core::Clip::new(folded, 0.1, (0..world.len()).map(local).collect()).unwrap();
    let mut meshes = posewright_render::mannequin_for(&clip);
    for mesh in &mut meshes {
        for (point, joints) in mesh.positions.iter_mut().zip(&mesh.joints) {
            let joint = usize::from(joints[0]);
            *point = (world[joint] * rest[joint].inverse()).apply(*point);
        }
    }
    let (found, expected) = (heights(&meshes), heights(&mannequin(&upright)));
    assert!((found.0 - expected.0).abs() < 0.02 && (found.1 - expected.1).abs() < 0.02, "{found:?}, {expected:?}");
}
