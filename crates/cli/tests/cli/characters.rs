//! Motion on a user's character, and the ways in which `convert` reshapes it.

use posewright::{Clip, Landmark, Vec3};
use posewright_sample::Action;

use crate::Desk;

fn largest_gap(a: &Clip, b: &Clip) -> f32 {
    assert_eq!(a.frame_count(), b.frame_count());
    let gaps = a
        .points()
        .zip(b.points())
        .flat_map(|(a, b)| Landmark::BODY.iter().map(move |&joint| a[joint].distance(b[joint])));
    gaps.fold(0.0, |most, gap| if gap > most || gap.is_nan() { gap } else { most })
}

fn desk_with(action: Action) -> (Desk, Clip) {
    let (desk, clip) = (Desk::new(), action.clip(2.0, 30.0));
    desk.save("clip.bvh", &clip);
    (desk, clip)
}

#[test]
fn a_clip_comes_back_from_every_format_with_a_skeleton() {
    let (desk, clip) = desk_with(Action::Cartwheel);
    for name in ["out.glb", "out.gltf", "out.vrma"] {
        desk.run(&format!("convert clip.bvh -o {name}"));
        desk.run(&format!("convert {name} -o back.bvh"));
        assert!(largest_gap(&clip, &desk.clip("back.bvh")) < 1e-3, "{name}");
    }
}

#[test]
fn convert_trims_and_mirrors() {
    let (desk, clip) = desk_with(Action::Wave);
    desk.run("convert clip.bvh --start 0.5 --end 1.5 --mirror -o out.bvh");
    let out = desk.clip("out.bvh");
    assert_eq!(out.frame_count(), 31);
    let wanted = clip.points().nth(45).unwrap()[Landmark::RightHand] * Vec3::new(-1.0, 1.0, 1.0);
    assert!(out.points().last().unwrap()[Landmark::LeftHand].distance(wanted) < 1e-3);
    assert!(desk.refuse("convert clip.bvh --start 9 -o out.bvh", 1).contains("past the last frame"));
}

#[test]
fn another_notation_moves_nothing() {
    let (desk, clip) = desk_with(Action::Cartwheel);
    desk.run("convert clip.bvh --out-unit mm --out-up z --rotation-order XZY -o out.bvh");
    assert!(desk.text("out.bvh").contains("CHANNELS 3 Xrotation Zrotation Yrotation"));
    let out = desk.clip("out.bvh");
    assert_eq!((out.file_space().metres_per_unit, out.file_space().up), (0.001, posewright_core::Axis::Z));
    assert!(largest_gap(&clip, &out) < 1e-3);
    assert!(desk.refuse("convert clip.bvh --out-unit mm -o out.glb", 2).contains("only a BVH"));
}

#[test]
fn a_character_holds_the_new_clip_alone_unless_asked() {
    let (desk, clip) = desk_with(Action::Walk);
    desk.save("doll.glb", &Action::Stand.clip(0.5, 30.0));
    let clips = |name: &str| {
        let facts: serde_json::Value = serde_json::from_str(&desk.run(&format!("info {name} --json")).0).unwrap();
        facts["clips"].clone()
    };
    desk.run("retarget clip.bvh --to doll.glb -o walk.glb");
    assert_eq!(clips("walk.glb"), serde_json::json!(["walk"]));
    assert!(largest_gap(&clip, &desk.clip("walk.glb")) < 5e-3);

    desk.run("retarget clip.bvh --to doll.glb --keep-clips --clip-name Stroll -o both.glb");
    assert_eq!(clips("both.glb").as_array().unwrap().len(), 2);
    desk.run("convert both.glb --clip Stroll -o stroll.bvh");
    assert_eq!(desk.clip("stroll.bvh").frame_count(), clip.frame_count());
    assert!(desk.refuse("convert both.glb --clip Strol -o x.bvh", 1).contains("Stroll"));
}

#[test]
fn repair_puts_a_take_on_a_character_in_one_command() {
    let (desk, _) = desk_with(Action::Stand);
    desk.run("convert clip.bvh -o doll.glb");
    desk.run("repair take.csv --to doll.glb -o one.glb");
    desk.run("repair take.csv -o repaired.bvh");
    desk.run("retarget repaired.bvh --to doll.glb -o two.glb");
    assert!(largest_gap(&desk.clip("one.glb"), &desk.clip("two.glb")) < 5e-3);
}

#[test]
fn a_map_corrects_which_joint_is_which() {
    let (desk, _) = desk_with(Action::Stand);
    let template = desk.run("info clip.bvh --map-template").0;
    desk.write("map.toml", format!("\u{feff}{}", template.replace('\n', "\r\n")));
    assert_eq!(desk.run("info clip.bvh --map map.toml").0, desk.run("info clip.bvh").0);
    desk.write("map.toml", template.replace("\"LeftHand\"", "\"LeftHnad\""));
    let message = desk.refuse("retarget clip.bvh --to clip.bvh --to-map map.toml -o out.bvh", 1);
    assert!(message.contains("map.toml") && message.contains("LeftHnad") && message.contains("LeftHand"), "{message}");
}

#[test]
fn position_channels_add_to_the_offsets_when_asked() {
    let desk = Desk::new();
    let joint = |name| format!("{name}\n{{\nOFFSET 0 50 0\nCHANNELS 3 Xposition Yposition Zposition\n");
    let motion = "MOTION\nFrames: 1\nFrame Time: 0.1\n0 0 0 1 0 0\n";
    desk.write("a.bvh", format!("HIERARCHY\n{}{}}}\n}}\n{motion}", joint("ROOT Base"), joint("JOINT Top")));
    assert!(desk.run("convert a.bvh --unit cm --up y -o replaced.bvh").1.contains("--add-offsets"));
    desk.run("convert a.bvh --unit cm --up y --add-offsets -o added.glb");
    assert!(desk.clip("added.glb").world_pose(0)[1].translation.abs_diff_eq(Vec3::new(0.01, 1.0, 0.0), 1e-5));
}
