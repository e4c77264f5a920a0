use glam::{Quat, Vec3, vec3};

use super::guess_space;
use crate::Landmark::{self, *};
use crate::{Axis, Clip, FileSpace, Joint, Limb, Skeleton, Transform};

mod poses;
mod trees;

/// Builds a T-pose from chains of names. `name=length` is an extra joint of that many centimetres, `@` stands for each
/// of `sides` in turn, and `.` is a bone's end.
struct Style {
    sides: [&'static str; 2],
    trunk: &'static str,
    head: &'static str,
    arm: &'static str,
    leg: &'static str,
}

fn add_chain(joints: &mut Vec<Joint>, mut parent: Option<usize>, chain: &str, bones: &[Vec3]) -> Option<usize> {
    let mut bones = bones.iter().copied().peekable();
    for word in chain.split(',') {
        let (name, offset) = match word.split_once('=') {
            Some((name, length)) => (name, bones.peek().unwrap().normalize() * length.parse::<f32>().unwrap()),
            None => (word, bones.next().unwrap()),
        };
        let joint = Joint::new(name, parent, Transform::from_translation(offset / 100.0));
        joints.push(if name == "." { Joint::end("bone", parent?, offset / 100.0) } else { joint });
        parent = Some(joints.len() - 1);
    }
    parent
}

impl Style {
    fn joints(&self) -> Vec<Joint> {
        let mut joints = Vec::new();
        let chest = add_chain(&mut joints, None, self.trunk, &[95.0, 12.0, 14.0, 14.0, 9.0].map(|up| Vec3::Y * up));
        add_chain(&mut joints, chest, self.head, &[16.0, 10.0, 18.0].map(|up| Vec3::Y * up));
        for (side, x) in self.sides.into_iter().zip([Vec3::X, Vec3::NEG_X]).rev() {
            let arm = [x * 4.0 + Vec3::Y * 12.0, x * 14.0, x * 29.0, x * 25.0, x * 9.0, x * 4.0, x * 3.0, x * 2.0];
            add_chain(&mut joints, chest, &self.arm.replace('@', side), &arm);
            let leg = [x * 9.0, Vec3::Y * -43.0, Vec3::Y * -42.0, vec3(0.0, -6.0, 13.0), Vec3::Z * 6.0];
            add_chain(&mut joints, Some(0), &self.leg.replace('@', side), &leg);
        }
        joints
    }
}

const fn style(sides: [&'static str; 2], [trunk, head, arm, leg]: [&'static str; 4]) -> Style {
    Style { sides, trunk, head, arm, leg }
}

const WORDS: [&str; 2] = ["Left", "Right"];
const CAPITALS: [&str; 2] = ["L", "R"];
const SMALL: [&str; 2] = ["l", "r"];
#[rustfmt::skip]
const STYLES: &[Style] = &[
    style(WORDS, ["Hips,Spine,Chest", "Neck,Head,.", "@Shoulder,@UpperArm,@LowerArm,@Hand", "@UpperLeg,@LowerLeg,@Foot,."]),
    style(WORDS, ["mixamorig:Hips,mixamorig:Spine,mixamorig:Spine1", "mixamorig:Neck,mixamorig:Head",
        "mixamorig:@Shoulder,mixamorig:@Arm,mixamorig:@ForeArm,mixamorig:@Hand",
        "mixamorig:@UpLeg,mixamorig:@Leg,mixamorig:@Foot,mixamorig:@ToeBase"]),
    style(WORDS, ["Hips,LowerBack=0,Spine,Spine1", "Neck=0,Neck1,Head,.", "@Shoulder,@Arm,@ForeArm,@Hand,@FingerBase=0",
        "@HipJoint=0,@UpLeg,@Leg,@Foot,@ToeBase,."]),
    style(WORDS, ["Hips,Chest,Chest2", "Neck,Head", "@Collar,@Shoulder,@Elbow,@Wrist,.", "@Hip,@Knee,@Ankle,@Toe"]),
    style(SMALL, ["pelvis,spine_01,spine_02", "neck_01,head", "clavicle_@,upperarm_@,lowerarm_@,hand_@",
        "thigh_@,calf_@,foot_@,ball_@"]),
    style(CAPITALS, ["DEF-spine,DEF-spine.001,DEF-spine.002", "DEF-spine.004,DEF-spine.005",
        "DEF-shoulder.@,DEF-upper_arm.@,DEF-upper_arm.@.001=0,DEF-forearm.@,DEF-hand.@",
        "DEF-thigh.@,DEF-shin.@,DEF-foot.@,DEF-toe.@"]),
    style(SMALL, ["hip,abdomen,chest", "neck,head", "@Collar,@ShldrBend,@ShldrTwist=0,@ForearmBend,@Hand",
        "@Buttock=0,@Thigh,@Shin,@Foot,."]),
    style(CAPITALS, ["Bip01 Pelvis,Bip01 Spine,Bip01 Spine1", "Bip01 Neck,Bip01 Head,Bip01 HeadNub",
        "Bip01 @ Clavicle,Bip01 @ UpperArm,Bip01 @ Forearm,Bip01 @ Hand",
        "Bip01 @ Thigh,Bip01 @ Calf,Bip01 @ Foot,Bip01 @ Toe0"]),
    style(SMALL, ["root,torso_1,torso_2", "neck_1,head", "@_shoulder,@_up_arm,@_low_arm,@_hand",
        "@_up_leg,@_low_leg,@_foot,@_toes"]),
    style(CAPITALS, ["Pelvis,Spine1,Spine2", "Neck,Head", "@_Collar,@_Shoulder,@_Elbow,@_Wrist,@_Hand",
        "@_Hip,@_Knee,@_Ankle,@_Foot"]),
    style(SMALL, ["root,upperback,thorax", "upperneck,head", "@clavicle,@humerus,@radius,@wrist,@hand",
        "@hipjoint=0,@femur,@tibia,@foot,@toes"]),
    style(["LEFT", "RIGHT"], ["CHARM_HIPS,CHARM_SPINE,CHARM_CHEST", "CHARM_NECK,CHARM_HEAD",
        "CHARM_CLAVICLE@,CHARM_SHOULDER@,CHARM_ELBOW@,CHARM_HAND@", "CHARM_@LEG,CHARM_@SHIN,CHARM_@FOOT,CHARM_@TOE"]),
    style(CAPITALS, ["J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest", "J_Bip_C_Neck,J_Bip_C_Head",
        "J_Bip_@_Shoulder,J_Bip_@_UpperArm,J_Bip_@_LowerArm,J_Bip_@_Hand",
        "J_Bip_@_UpperLeg,J_Bip_@_LowerLeg,J_Bip_@_Foot,J_Bip_@_ToeBase"]),
    style(["左", "右"], ["腰,上半身,上半身2", "首,頭,頭先", "@肩,@肩C=0,@腕,@腕捩=0,@ひじ,@手捩=0,@手首,@手先", "@足,@ひざ,@足首,@つま先"]),
    style(WORDS, ["Pelvis,L5,T8", "Neck,Head", "@Shoulder,@UpperArm,@ForeArm,@Hand", "@UpperLeg,@LowerLeg,@Foot,@Toe"]),
    style(CAPITALS, ["CC_Base_Hip,CC_Base_Waist,CC_Base_Spine01", "CC_Base_NeckTwist01,CC_Base_Head",
        "CC_Base_@_Clavicle,CC_Base_@_Upperarm,CC_Base_@_Forearm,CC_Base_@_Hand",
        "CC_Base_@_Thigh,CC_Base_@_Calf,CC_Base_@_Foot,CC_Base_@_ToeBase"]),
    style(SMALL, ["pelvis,spine_01,spine_02", "neck_01,head", "clavicle_@,upperarm_@,lowerarm_@,hand_@,wrist_inner_@",
        "thigh_@,calf_@,foot_@,ball_@"]),
    style(["", ""], ["a,b,c", "d,e,.", "f,g,h,i,j,k,.", "m,n,o,p,."]),
];

#[test]
fn every_naming_style_puts_the_body_in_the_same_places() {
    let places = |skeleton: Skeleton| skeleton.points(&skeleton.rest_world());
    let expected = places(Skeleton::new(STYLES[0].joints()).unwrap());
    assert!(expected[LeftHand].abs_diff_eq(vec3(0.72, 1.33, 0.0), 1e-5));
    for style in STYLES {
        let found = places(Skeleton::new(style.joints()).unwrap());
        for &landmark in Landmark::BODY {
            assert!(found[landmark].abs_diff_eq(expected[landmark], 1e-5), "{landmark} of {}", style.arm);
        }
    }
}

#[test]
fn a_nameless_body_has_its_sides_whichever_way_it_faces() {
    let mut joints = STYLES[STYLES.len() - 1].joints();
    let upright = Skeleton::new(joints.clone()).unwrap();
    joints[0].rest.rotation = Quat::from_rotation_x(1.5) * Quat::from_rotation_y(3.0);
    assert_eq!(Skeleton::new(joints).unwrap().humanoid(), upright.humanoid());
}

#[test]
fn fingers_start_at_the_knuckle_and_end_at_the_tip() {
    for (arm, proximal, tip) in [
        (
            "@Shoulder,@Arm,@ForeArm,@Hand,@HandIndex1,@HandIndex2,@HandIndex3,@HandIndex4",
            "LeftHandIndex1",
            "LeftHandIndex4",
        ),
        (
            "@Shoulder,@Arm,@ForeArm,@Hand,@InHandIndex=2,@HandIndex1,@HandIndex2,@HandIndex3,.",
            "LeftHandIndex1",
            "bone_End",
        ),
        ("@Clavicle,@Arm,@ForeArm,@Hand,@Finger1,@Finger11,@Finger12,@Finger1Nub", "LeftFinger1", "LeftFinger1Nub"),
    ] {
        let skeleton = Skeleton::new(Style { arm, ..STYLES[2] }.joints()).unwrap();
        let name = |landmark| skeleton.joints()[skeleton.humanoid().get(landmark).unwrap()].name.as_str();
        assert_eq!((name(LeftIndexProximal), name(LeftIndexTip)), (proximal, tip));
    }
}

#[test]
fn a_forearms_end_stands_for_a_missing_wrist() {
    let skeleton = Skeleton::new(Style { arm: "@Collar,@Shoulder,@Elbow,.", ..STYLES[3] }.joints()).unwrap();
    assert!(skeleton.joints()[skeleton.humanoid().get(RightHand).unwrap()].is_end);
}

#[test]
fn a_four_legged_animal_is_no_humanoid_with_names_or_without() {
    for style in [&STYLES[1], &STYLES[STYLES.len() - 1]] {
        let mut joints = style.joints();
        joints[1].rest.rotation = Quat::from_rotation_x(1.5);
        let upright = Skeleton::new(style.joints()).unwrap();
        for (landmark, sign) in [(LeftUpperArm, 1.0), (RightUpperArm, -1.0)] {
            joints[upright.humanoid().get(landmark).unwrap()].rest.rotation = Quat::from_rotation_y(-1.5 * sign);
        }
        assert!(Skeleton::new(joints).unwrap().humanoid().missing().contains(&LeftHand));
    }
}

#[test]
fn chains_stars_and_bushes_of_any_size_are_no_humanoids() {
    let shapes: [fn(usize) -> usize; 3] = [|joint| joint - 1, |_| 0, |joint| (joint - 1) / 2];
    for (parent, name, length) in shapes.into_iter().flat_map(|s| [(s, "LeftArm", 1.0), (s, "", 0.0), (s, "é", 1e16)])
    {
        let rest = Transform::from_translation(Vec3::Y * length);
        let joints = (0..4096).map(|joint| Joint::new(name, (joint > 0).then(|| parent(joint)), rest));
        assert!(!Skeleton::new(joints.collect()).unwrap().is_humanoid());
    }
}

/// The space guessed for a still body written in `space`, with its hips at `root` in ours.
fn guessed(space: FileSpace, root: Transform) -> FileSpace {
    let export = |at: Transform| Transform::new(space.export_rotation(at.rotation), space.export_point(at.translation));
    let mut joints = STYLES[1].joints();
    joints.iter_mut().for_each(|joint| joint.rest = export(joint.rest));
    let skeleton = Skeleton::new(joints).unwrap();
    let mut pose = skeleton.rest_local();
    pose[0] = export(root);
    guess_space(&Clip::new(skeleton, 0.1, pose).unwrap())
}

#[test]
fn usual_spaces_are_told_from_a_body_standing_lying_or_upside_down() {
    for unit in [1.0, 0.3048, 0.1, 0.056_444, 0.0254, 0.01, 0.001] {
        for (up, pitch, height) in [
            (Axis::Y, 0.0, 0.91),
            (Axis::Y, -1.57, 0.05),
            (Axis::Y, 3.1, 0.55),
            (Axis::Z, 0.0, 0.91),
            (Axis::Z, 3.1, 0.55),
        ] {
            let (space, root) =
                (FileSpace::new(unit, up), Transform::new(Quat::from_rotation_x(pitch), vec3(1.0, height, 2.0)));
            assert_eq!(guessed(space, root), space, "pitch {pitch}");
        }
    }
}

#[test]
fn a_body_in_no_usual_unit_becomes_an_adult() {
    let space = guessed(FileSpace::new(20.0, Axis::Y), Transform::IDENTITY);
    assert!((space.metres_per_unit / 20.0 - 1.0).abs() < 0.05);
}

#[test]
fn twist_joints_halfway_along_nameless_limbs_are_passed_over() {
    let plain = Skeleton::new(STYLES[STYLES.len() - 1].joints()).unwrap();
    let hinges_and_ends = Limb::ALL.map(|limb| [1, 2].map(|at| plain.humanoid().get(limb.joints()[at])));
    let (mut joints, mut moved) = (Vec::new(), Vec::new());
    for (index, joint) in plain.joints().iter().enumerate() {
        let mut joint = Joint { parent: joint.parent.map(|parent| moved[parent]), ..joint.clone() };
        if hinges_and_ends.as_flattened().contains(&Some(index)) {
            joint.rest.translation /= 2.0;
            joints.push(joint.clone());
            joint.parent = Some(joints.len() - 1);
        }
        moved.push(joints.len());
        joints.push(joint);
    }
    let twisted = Skeleton::new(joints).unwrap();
    for &landmark in Landmark::BODY {
        assert_eq!(twisted.humanoid().get(landmark), plain.humanoid().get(landmark).map(|at| moved[at]), "{landmark}");
    }
}

#[test]
fn a_nameless_hand_of_four_fingers_has_them_from_the_thumb_on() {
    let mut joints = Style { arm: "f,g,h,i", ..STYLES[STYLES.len() - 1] }.joints();
    let wrists: Vec<usize> = (0..joints.len()).filter(|&joint| joints[joint].name == "i").collect();
    for (wrist, x) in wrists.into_iter().zip([-1.0, 1.0]) {
        for (chain, along, ahead) in
            [("r,r,r", 8.0, -2.0), ("t,t,t", 2.0, 3.0), ("p,p,p", 9.0, 2.0), ("q,q,q", 9.0, 0.0)]
        {
            add_chain(
                &mut joints,
                Some(wrist),
                chain,
                &[vec3(x * along, 0.0, ahead), Vec3::X * x * 3.0, Vec3::X * x * 2.0],
            );
        }
    }
    let skeleton = Skeleton::new(joints).unwrap();
    let name = |landmark| skeleton.humanoid().get(landmark).map_or("", |joint| skeleton.joints()[joint].name.as_str());
    assert_eq!(super::fingers::LEFT_FINGERS.map(|finger| name(finger[0])), ["t", "p", "q", "r", ""]);
}
