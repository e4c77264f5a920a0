//! Capture as people save it, in and out.

use posewright::{Landmark, Motion, Points, Vec3};
use posewright_sample::Action;

use crate::Desk;

/// A Kinect v2's joints, with the landmark that stands in for each.
const KINECT: [(&str, Landmark); 19] = {
    use Landmark::*;
    [
        ("SpineBase", Hips),
        ("SpineMid", Spine),
        ("SpineShoulder", Chest),
        ("Neck", Neck),
        ("Head", Head),
        ("ShoulderLeft", LeftUpperArm),
        ("ElbowLeft", LeftLowerArm),
        ("WristLeft", LeftHand),
        ("ShoulderRight", RightUpperArm),
        ("ElbowRight", RightLowerArm),
        ("WristRight", RightHand),
        ("HipLeft", LeftUpperLeg),
        ("KneeLeft", LeftLowerLeg),
        ("AnkleLeft", LeftFoot),
        ("FootLeft", LeftToes),
        ("HipRight", RightUpperLeg),
        ("KneeRight", RightLowerLeg),
        ("AnkleRight", RightFoot),
        ("FootRight", RightToes),
    ]
};

/// Millimetres with Y down, three metres from the sensor.
fn sensed(point: Vec3) -> Vec3 {
    (point * Vec3::new(1.0, -1.0, -1.0) + Vec3::new(0.0, 1.0, 3.0)) * 1e3
}

fn header(leading: &str) -> String {
    leading.to_owned() + &KINECT.map(|(name, _)| format!(";{name}_X;{name}_Y;{name}_Z")).concat()
}

fn cells(points: &Points) -> String {
    KINECT.map(|(_, joint)| sensed(points[joint])).map(|p| format!(";{:.1};{:.1};{:.1}", p.x, p.y, p.z)).concat()
}

#[test]
fn own_form_keeps_the_columns_times_and_space_and_mends_the_fault() {
    let (desk, truth) = (Desk::new(), Action::Walk.clip(4.0, 30.0).points().collect::<Vec<_>>());
    let mut rows = vec![header("time;remark")];
    for (frame, mut points) in truth.iter().copied().enumerate() {
        points[Landmark::LeftHand] += Vec3::splat(if (60..70).contains(&frame) { 0.25 } else { 0.0 });
        rows.push(format!("{:.4};take one{}", 7.0 + frame as f64 / 30.0, cells(&points)));
    }
    desk.write("kinect.csv", rows.join("\n") + "\n");
    desk.run("repair kinect.csv -o fixed.csv --own-form");

    let fixed = desk.text("fixed.csv");
    let table: Vec<Vec<&str>> = fixed.lines().map(|line| line.split(';').collect()).collect();
    assert!(fixed.starts_with(&rows[0]) && table.len() == rows.len());
    let wrist = table[0].iter().position(|&name| name == "WristLeft_X").unwrap();
    let state = table[0].iter().rposition(|name| name.starts_with("WristLeft")).unwrap();
    for (frame, (row, points)) in table[1..].iter().zip(&truth).enumerate() {
        assert_eq!(row[..2], rows[frame + 1].split(';').collect::<Vec<_>>()[..2]);
        let found = Vec3::from_array([0, 1, 2].map(|axis| row[wrist + axis].parse().unwrap()));
        let faulty = (60..70).contains(&frame);
        assert!(found.distance(sensed(points[Landmark::LeftHand])) < if faulty { 60.0 } else { 15.0 }, "{frame}");
        assert_eq!(row[state], if faulty { "replaced" } else { "trusted" });
    }
    assert!(desk.refuse("repair kinect.csv -o fixed.bvh --own-form", 2).contains(".csv"));
}

#[test]
fn a_trc_goes_out_and_comes_back_with_its_states_beside_it() {
    let desk = Desk::new();
    desk.run("convert take.csv -o take.trc");
    desk.run("repair take.trc -o fixed.trc --own-form");
    let frames = |name: &str| match posewright::load(desk.path(name), &Default::default()).unwrap().motion {
        Motion::Take(take) => take.frame_count(),
        Motion::Clip(_) => 0,
    };
    assert_eq!((frames("fixed.trc"), desk.text("fixed.states.csv").lines().count()), (133, 134));
}

#[test]
fn everyone_gets_a_file_and_they_stay_apart() {
    let desk = Desk::new();
    let mut rows = vec![header("time;body_id")];
    let [waving, jumping] = [Action::Wave, Action::JumpingJacks].map(|action| action.clip(3.0, 30.0));
    for (frame, (a, b)) in waving.points().zip(jumping.points()).enumerate() {
        for (id, points) in [(71, a), (72, b.map(|point| point + Vec3::X * 1.5))] {
            rows.push(format!("{:.4};{id}{}", frame as f64 / 30.0, cells(&points)));
        }
    }
    desk.write("two.csv", rows.join("\n") + "\n");
    let hips = |name: &str| desk.clip(name).points().next().unwrap()[Landmark::Hips];
    for verb in ["repair", "convert"] {
        desk.run(&format!("{verb} two.csv -o {verb}.bvh --person all"));
        assert!((hips(&format!("{verb}-1.bvh")).distance(hips(&format!("{verb}-2.bvh"))) - 1.5).abs() < 0.1);
    }
    assert!(desk.run("repair two.csv -o one.bvh").1.contains("--person"));
    desk.run("repair two.csv -o named.bvh --person 72");
    assert!(desk.bytes("one.bvh") == desk.bytes("named.bvh"));
    assert!(desk.refuse("repair two.csv -o out.bvh --person 9", 1).contains("71"));
}
