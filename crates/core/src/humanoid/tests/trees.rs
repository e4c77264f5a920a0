//! Rigs whose tree is not a body's.

use super::*;
use crate::humanoid::loose_joints;

fn find(joints: &[Joint], name: &str) -> usize {
    joints.iter().position(|joint| joint.name == name).unwrap()
}

/// Hangs the joints with these `names` from `parent`, where they stand.
pub(super) fn rehang(joints: &mut [Joint], names: &[&str], parent: Option<usize>) {
    let world = Skeleton::new(joints.to_vec()).unwrap().rest_world();
    for name in names {
        let joint = find(joints, name);
        joints[joint].parent = parent;
        joints[joint].rest = parent.map_or(world[joint], |parent| world[parent].inverse() * world[joint]);
    }
}

fn name(skeleton: &Skeleton, landmark: Landmark) -> &str {
    skeleton.humanoid().get(landmark).map_or("", |joint| &skeleton.joints()[joint].name)
}

#[test]
fn feet_that_hang_from_the_root_end_their_legs() {
    let mut joints = STYLES[0].joints();
    let whole = Skeleton::new(joints.clone()).unwrap();
    assert_eq!(loose_joints(&whole), []);
    let mut other_names = STYLES[4].joints();
    rehang(&mut other_names, &["foot_l", "foot_r"], None);
    rehang(&mut joints, &["LeftFoot", "RightFoot"], None);
    assert_eq!(Skeleton::new(joints).unwrap().humanoid(), whole.humanoid());
    let loose = Skeleton::new(other_names.clone()).unwrap();
    assert_eq!([LeftFoot, RightToes].map(|landmark| name(&loose, landmark)), ["foot_l", "ball_r"]);
    assert_eq!(loose_joints(&loose)[0], (find(&other_names, "foot_l"), find(&other_names, "calf_l")));
}

#[test]
fn rigify_is_mapped_by_its_deforming_bones_though_they_come_in_pieces() {
    let deforming = Style { head: "DEF-spine.004,DEF-spine.005=5,DEF-spine.006", ..STYLES[5] }.joints();
    let mut joints = Vec::new();
    for prefix in ["ORG-", "MCH-", "", "DEF-"] {
        let start = joints.len();
        let copy = |joint: &Joint| {
            Joint::new(joint.name.replace("DEF-", prefix), joint.parent.map(|parent| parent + start), joint.rest)
        };
        joints.extend(deforming.iter().map(copy));
    }
    let pieces = ["shoulder", "upper_arm", "thigh"].map(|part| CAPITALS.map(|side| format!("DEF-{part}.{side}")));
    rehang(&mut joints, &pieces.as_flattened().iter().map(String::as_str).collect::<Vec<_>>(), Some(0));
    let (pieced, whole) = (Skeleton::new(joints).unwrap(), Skeleton::new(deforming).unwrap());
    for &landmark in Landmark::BODY {
        assert!(name(&pieced, landmark).starts_with("DEF-"), "{landmark}");
        assert_eq!(name(&pieced, landmark), name(&whole, landmark));
    }
    assert_eq!([Neck, Head].map(|landmark| name(&pieced, landmark)), ["DEF-spine.004", "DEF-spine.006"]);
}

#[test]
fn of_two_pairs_of_legs_the_skinned_one_is_mapped() {
    let style = STYLES.iter().find(|style| style.sides[0] == "左").unwrap();
    let mut joints = style.joints();
    for (side, x) in style.sides.into_iter().zip([9.0, -9.0]) {
        let bones = [Vec3::X * x, Vec3::Y * -43.0, Vec3::Y * -42.0, Vec3::Z * 9.0];
        add_chain(&mut joints, Some(0), &"@足D,@ひざD,@足首D,@足先EX".replace('@', side), &bones);
    }
    let skeleton = Skeleton::new(joints).unwrap();
    assert_eq!([LeftLowerLeg, LeftToes].map(|landmark| name(&skeleton, landmark)), ["左ひざD", "左足先EX"]);
}

#[test]
fn a_toy_with_one_bone_to_a_limb_has_those_and_lacks_the_rest() {
    let toy = Skeleton::new(style(["left", "right"], ["root,torso", "head", "arm-@", "leg-@"]).joints()).unwrap();
    let found = [Hips, Spine, Head, LeftUpperArm, RightUpperLeg].map(|landmark| name(&toy, landmark));
    assert_eq!(found, ["root", "torso", "head", "arm-left", "leg-right"]);
    assert_eq!(toy.humanoid().missing().len(), 8);
}

#[test]
fn an_armature_is_no_arm() {
    let mut joints = Style { leg: "thigh_@,calf_@,foot_@", ..STYLES[4] }.joints();
    joints[0].name = "Armature".into();
    rehang(&mut joints, &["foot_l", "foot_r"], Some(0));
    assert_eq!(name(&Skeleton::new(joints).unwrap(), LeftFoot), "foot_l");
}

#[test]
fn a_nameless_head_tops_a_neck_of_two_joints() {
    let skeleton = Skeleton::new(Style { head: "d,q=5,e,.", ..STYLES[STYLES.len() - 1] }.joints()).unwrap();
    assert_eq!([Neck, Head].map(|landmark| name(&skeleton, landmark)), ["d", "e"]);
}
