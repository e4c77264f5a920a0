//! The main job on real capture.

use posewright::Landmark::*;

use crate::{Desk, shared_data};

#[test]
#[ignore = "needs the shared data"]
fn every_kinder_gator_take_becomes_an_upright_body_on_the_floor() {
    let desk = Desk::new();
    let groups = ["adults", "children"].map(|group| shared_data().join("kinder-gator").join(group));
    let takes: Vec<_> =
        groups.iter().flat_map(|group| group.read_dir().unwrap()).map(|entry| entry.unwrap().path()).collect();
    assert_eq!(takes.len(), 119);
    for take in takes {
        std::fs::copy(&take, desk.path("kinect.csv")).unwrap();
        desk.run("repair kinect.csv -o out.glb --report out.html");
        assert!(desk.bytes("out.glb").starts_with(b"glTF"));
        desk.run("repair kinect.csv -o out.bvh");
        let frames: Vec<_> = desk.clip("out.bvh").points().collect();
        let median = |measure: &dyn Fn(&posewright::Points) -> f32| {
            let mut values: Vec<f32> = frames.iter().map(measure).collect();
            values.sort_by(f32::total_cmp);
            values[values.len() / 2]
        };
        let lean = median(&|points| (points[Head] - points.middle(LeftFoot)).normalize().y);
        let lowest = median(&|points| points[LeftToes].y.min(points[RightToes].y));
        assert!(lean > 0.97 && (-0.02..0.1).contains(&lowest), "{}: {lean}, {lowest}", take.display());
    }
}
