use posewright_core::rotation::distance;
use posewright_core::{FileSpace, Joint, Quat, RotationOrder, Skeleton, Transform, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

pub const ARM: &str = "HIERARCHY
ROOT Model:Hips
{ OFFSET 0 9 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
  JOINT Left Arm {
    OFFSET 1 0 0
    CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
    JOINT Hand_End {
      OFFSET 2 0 0
      CHANNELS 1 Yrotation
      End Site { OFFSET 1 0 0 }
} } }
MOTION
Frames: 2
Frame Time: .04
1 2 3 10 20 30 40 50 60 1 0 0 5
4 5 6 0 0 0 0 0 0 1.5 0 2e-1 -90
";

fn turn(axes: [usize; 3], degrees: [f32; 3]) -> Quat {
    (0..3).map(|at| Quat::from_axis_angle(Vec3::AXES[axes[at]], degrees[at].to_radians())).product()
}

#[test]
fn names_orders_and_a_childs_translation_survive() {
    let first = clip(ARM, &raw());
    for arm in [round_trip(&first), first] {
        let joints = arm.skeleton().joints();
        assert!(joints.iter().map(|joint| &joint.name).eq(["Model:Hips", "Left Arm", "Hand_End", "Hand_End_End"]));
        assert_eq!([0, 1].map(|at| joints[at].channels.order.unwrap()), [RotationOrder::Zyx, RotationOrder::Zxy]);
        assert!(distance(arm.pose(0)[0].rotation, turn([2, 1, 0], [10.0, 20.0, 30.0])) < 1e-6);
        assert!(distance(arm.pose(0)[1].rotation, turn([2, 0, 1], [40.0, 50.0, 60.0])) < 1e-6);
        assert!(arm.world_pose(1)[3].translation.abs_diff_eq(Vec3::new(7.5, 5.0, 7.2), 1e-5));
    }
}

#[test]
fn dialects_read_alike() {
    let wide: Vec<u8> = format!("\u{feff}{ARM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(clip(wide, &raw()), clip(ARM, &raw()));
    let changes = [
        ("\n", "\r"),
        ("\n", " \r\n\r\n"),
        ("HIERARCHY", "\u{feff}# A comment\nhierarchy"),
        ("Frames: ", "Frames :"),
        ("End Site ", "end site"),
        (" 30 ", " 30\n"),
        ("5\n4", "5 4"),
        ("-90\n", "-90\n\0\0"),
    ];
    for (from, to) in changes {
        assert_eq!(clip(ARM.replace(from, to), &raw()), clip(ARM, &raw()), "{to:?}");
    }
}

#[test]
fn oddities_are_noted() {
    assert!(notes(Format::Bvh, &ARM.replace("Frames: 2", "Frames: 1")).contains("declares 1 frames and holds 2"));
    assert!(notes(Format::Bvh, &ARM.replace(".04", "0")).contains("InputFps"));
    assert!(notes(Format::Bvh, ARM).contains("Give(Unit)") && notes(Format::Bvh, ARM).contains("Give(Up)"));
    let added = ARM.replace("1 Yrotation", "1 Xposition").replace("1 0 0 5", "0 0 0 0");
    assert!(notes(Format::Bvh, &added).contains("are added") && !notes(Format::Bvh, ARM).contains("are added"));
    let twins = round_trip(&clip(ARM.replace("Hand_End", "Left Arm"), &raw()));
    assert_eq!(twins.skeleton().joints()[2].name, "Left Arm_2");
}

#[test]
fn damage_is_refused_with_its_line() {
    let damage = [
        (" 50 ", " fifty ", 16, "`fifty`"),
        (" 50 ", " nan ", 16, "`nan`"),
        (" 50 ", " ", 16, "holds 12 values"),
        ("-90", "-90 1", 17, "holds 14 values"),
        ("Frames: 2", "Frames: 3", 17, "after 2 whole frames of the 3"),
        ("Frames: 2", "Frames: 99999999999", 14, "limit"),
        ("} } }", "} }", 13, "closes `Model:Hips`"),
        ("1 Yrotation", "1 Wrotation", 10, "`Wrotation`"),
        (".04", "-1", 15, "seconds between frames"),
    ];
    for (from, to, line, cause) in damage {
        assert_refused(Format::Bvh, &ARM.replace(from, to), line, cause);
    }
    assert_refused(Format::Bvh, &format!("ROOT a {{\n{}", "JOINT b {\n".repeat(9000)), 513, "limit");
    for length in 0..ARM.len() - "0\n".len() {
        assert!(read_bytes(&ARM.as_bytes()[..length], Format::Bvh, &raw()).unwrap_err().line().is_some());
    }
}

#[test]
fn a_sweep_through_gimbal_lock_is_exact_and_steady() {
    for order in RotationOrder::ALL {
        let mut joint = Joint::new("Arm", None, Transform::IDENTITY);
        joint.channels.order = Some(order);
        let sweep = |step: i16| Transform::new(turn(order.axes(), [25.0, f32::from(step) / 2.0, -40.0]), Vec3::ZERO);
        let original = Clip::new(Skeleton::new(vec![joint]).unwrap(), 0.01, (0..800).map(sweep).collect()).unwrap();
        for (a, b) in original.poses().zip(round_trip(&original).poses()) {
            assert!(distance(a[0].rotation, b[0].rotation).to_degrees() < 1e-3);
        }
        let text = bvh_text(&original);
        let values: Vec<f32> = text.split_whitespace().rev().take(2400).map(|word| word.parse().unwrap()).collect();
        assert!(values.iter().zip(&values[3..]).all(|(a, b)| (a - b).abs() < 0.51), "{order}");
    }
}

fn any_transform() -> impl Strategy<Value = Transform> {
    let degrees = prop_oneof![-180.0..180.0_f32, Just(90.0), Just(0.0), 89.99..90.01_f32];
    (prop::array::uniform3(degrees), prop::array::uniform3(-0.5..0.5_f32))
        .prop_map(|(degrees, place)| Transform::new(turn([2, 0, 1], degrees), place.into()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_forest_in_any_space_comes_back(
        parts in prop::collection::vec((0..60_usize, 0..7_usize, prop::array::uniform3(any_transform())), 1..9),
        unit in prop::sample::select(vec![1e-3, 0.0254, 1.0, 100.0]),
        up in prop::sample::select(Axis::ALL.to_vec()),
    ) {
        let joints = parts.iter().enumerate().map(|(index, &(parent, order, [rest, ..]))| {
            let mut joint = Joint::new(format!("J{index}"), (parent % (index + 1)).checked_sub(1), rest);
            joint.channels.order = RotationOrder::ALL.get(order).copied();
            joint
        });
        let poses = (0..3).flat_map(|frame| parts.iter().map(move |part| part.2[frame])).collect();
        let original = Clip::new(Skeleton::new(joints.collect()).unwrap(), 1.0 / 30.0, poses).unwrap();
        let original = original.with_file_space(FileSpace::new(unit, up));
        prop_assert!(furthest(&original, &round_trip(&original)) < 2e-5);
    }
}

#[test]
fn another_order_on_export_moves_nothing() {
    let arm = clip(ARM, &raw());
    for order in RotationOrder::ALL {
        let mut joints = arm.skeleton().joints().to_vec();
        joints.iter_mut().filter(|joint| !joint.is_end).for_each(|joint| joint.channels.order = Some(order));
        let poses = arm.all_poses().to_vec();
        let reordered = Clip::new(Skeleton::new(joints).unwrap(), arm.frame_time(), poses).unwrap();
        let back = round_trip(&reordered.with_file_space(arm.file_space()));
        assert!(back.skeleton().joints()[..3].iter().all(|joint| joint.channels.order == Some(order)));
        assert!(furthest(&arm, &back) < 1e-4, "{order}");
    }
}

#[test]
fn one_motion_at_30_and_120_fps_lasts_as_long_and_agrees_to_its_last_frame() {
    let [slow, fast] = [30.0, 120.0].map(|fps| round_trip(&posewright_sample::Action::Walk.clip(2.0, fps)));
    assert!((slow.duration() - fast.duration()).abs() < 1e-4);
    let thinned = fast.resampled(slow.frame_time()).unwrap();
    assert!(furthest(&slow, &thinned) < 1e-4);
    let filled = slow.resampled(fast.frame_time()).unwrap();
    assert_eq!(filled.frame_count(), fast.frame_count());
    let last = |clip: &Clip| clip.world_pose(clip.frame_count() - 1);
    assert!(last(&filled).iter().zip(last(&fast)).all(|(a, b)| a.translation.distance(b.translation) < 1e-4));
}

#[test]
fn a_latin_1_file_gives_its_motion_and_a_warning_about_its_names() {
    let latin: Vec<u8> = ARM.replace("Left Arm", "B\u{e4}r").chars().map(|letter| letter as u8).collect();
    let loaded = read_bytes(&latin, Format::Bvh, &raw()).unwrap();
    assert!(loaded.notes.iter().any(|note| note.text.contains("not UTF-8")));
    let (found, clean) = (clip(&latin, &raw()), clip(ARM, &raw()));
    assert!(found.poses().eq(clean.poses()) && found.skeleton().joints()[1].name == "B\u{fffd}r");
    let unmarked: Vec<u8> = ARM.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(read_bytes(&unmarked, Format::Bvh, &raw()).unwrap_err().cause().contains("UTF-16"));
}
