//! Joint angles, ranges and gait; and a layout of one's own.

use posewright::{Clip, Landmark, Quat, Vec3};
use posewright_sample::Action;

use crate::Desk;

fn column(table: &str, name: &str) -> Vec<String> {
    let mut rows =
        table.lines().skip_while(|line| !line.contains(name)).map(|line| line.split([',', '\t']).collect::<Vec<_>>());
    let place = rows.next().and_then(|headings| headings.iter().position(|&it| it == name)).expect(name);
    rows.map(|row| row[place].to_owned()).collect()
}

fn first(table: &str, name: &str) -> f32 {
    column(table, name)[0].parse().unwrap()
}

/// A T-pose that faces +X, in which each of these joints is turned by so many degrees about an axis of the body.
fn posed(turns: &[(Landmark, Vec3, f32)]) -> Clip {
    let skeleton = Action::Stand.clip(0.1, 30.0).skeleton().clone();
    let mut pose = skeleton.rest_local();
    for &(joint, axis, degrees) in [(Landmark::Hips, Vec3::Y, 90.0)].iter().chain(turns) {
        pose[skeleton.humanoid().get(joint).unwrap()].rotation *= Quat::from_axis_angle(axis, degrees.to_radians());
    }
    Clip::new(skeleton, 0.1, pose.repeat(2)).unwrap()
}

#[test]
fn each_angle_has_its_clinical_sign_on_both_sides() {
    use Landmark::*;
    let (desk, [x, y, z]) = (Desk::new(), Vec3::AXES);
    let cases = [
        ("Pelvis.tilt", Hips, x, 10.0, 10.0),
        ("Trunk.flexion", Spine, x, 20.0, 20.0),
        ("Neck.rotation", Head, y, 30.0, 30.0),
        ("LeftHip.flexion", LeftUpperLeg, x, -40.0, 40.0),
        ("LeftHip.adduction", LeftUpperLeg, z, 15.0, -15.0),
        ("RightHip.adduction", RightUpperLeg, z, 15.0, 15.0),
        ("RightHip.rotation", RightUpperLeg, y, 25.0, 25.0),
        ("RightKnee.flexion", RightLowerLeg, x, 70.0, 70.0),
        ("LeftAnkle.dorsiflexion", LeftFoot, x, -12.0, 12.0),
        ("LeftShoulder.elevation", LeftUpperArm, z, 30.0, 120.0),
        ("LeftShoulder.plane", LeftUpperArm, y, -60.0, 60.0),
        ("RightElbow.flexion", RightLowerArm, y, 100.0, 100.0),
        ("LeftWrist.flexion", LeftHand, z, -35.0, 35.0),
        ("RightWrist.pronation", RightLowerArm, x, 40.0, 130.0),
    ];
    for (name, joint, axis, degrees, expected) in cases {
        desk.save("pose.bvh", &posed(&[(joint, axis, degrees)]));
        desk.run("angles pose.bvh -o pose.csv");
        let found = first(&desk.text("pose.csv"), name);
        assert!((found - expected).abs() < 0.1, "{name} is {found}");
    }
}

#[test]
fn a_folder_gives_a_row_a_file_and_what_was_not_captured_is_marked() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("takes")).unwrap();
    desk.save("takes/walk.bvh", &Action::Walk.clip(5.0, 60.0));
    desk.save("takes/wave.bvh", &Action::Wave.clip(3.0, 30.0));
    for _ in 0..2 {
        desk.run("angles takes -o takes/ranges.csv");
    }
    let table = desk.text("takes/ranges.csv");
    assert!(
        (first(&table, "speed") - 1.2).abs() < 0.06 && (90.0..130.0).contains(&first(&table, "cadence")),
        "{table}"
    );
    assert!(first(&table, "LeftKnee.flexion.range") > 30.0 && column(&table, "stride")[1].is_empty());

    desk.run("angles take.csv -o take.mot");
    let motion = desk.text("take.mot");
    assert_eq!(column(&motion, "knee_angle_l"), column(&motion, "LeftKnee.flexion"));
    assert!(["0", "1"].iter().all(|mark| column(&motion, "LeftElbow.invented").iter().any(|it| it == mark)));
    assert!(desk.refuse("angles take.csv -o take.csv", 2).contains("overwritten"));
}

#[test]
fn unknown_points_are_named_in_a_layout_that_the_command_starts() {
    let desk = Desk::new();
    let joints = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"]
        .map(|it| [format!("Left{it}"), format!("Right{it}")])
        .concat();
    let row = |body: posewright::Points| {
        let points = joints.iter().flat_map(|name| body[Landmark::from_name(name).unwrap()].to_array());
        points.map(|value| format!("{value} ")).collect::<String>() + "\n"
    };
    desk.write("walk.dat", Action::Walk.clip(2.0, 30.0).points().map(row).collect::<String>());
    let said = desk.refuse("repair walk.dat -o walk.bvh", 1);
    assert!(said.contains("the 12 points") && said.contains("--layout-template"), "{said}");
    let template = desk.run("info walk.dat --layout-template").0;
    desk.write(
        "mine.toml",
        joints.iter().fold(template, |text, joint| text.replacen("\"\"", &format!("\"{joint}\""), 1)),
    );
    desk.run("repair walk.dat --layout mine.toml -o walk.bvh");
    assert!(desk.clip("walk.bvh").skeleton().is_humanoid());
}
