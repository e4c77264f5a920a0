//! `blend`, `transition` and `loop`.

use posewright::{BlendGoal, Clip, Landmark, Motion, Registration, Vec3, Weights};
use posewright_sample::{Action, bent_walk, reach_to};

use crate::{Desk, shared_data};

fn walks() -> Desk {
    let desk = Desk::new();
    desk.save("long.bvh", &bent_walk(3.0, 1.0, 0.0));
    desk.save("short.bvh", &bent_walk(3.0, 0.5, 0.0));
    desk
}

fn track(clip: &Clip, landmark: Landmark) -> Vec<Vec3> {
    clip.points().map(|points| points[landmark]).collect()
}

fn pace(clip: &Clip) -> f32 {
    let hips = track(clip, Landmark::Hips);
    (hips[hips.len() - 1] - hips[0]).with_y(0.0).length() / clip.duration() as f32
}

#[test]
fn blends_by_weights_keys_and_speed() {
    let desk = walks();
    for (flags, wanted) in
        [("", 0.9), ("--weights 3,1", 1.05), ("--key 0%:1,0 --key 100%:0,1", 0.9), ("--speed 0.7", 0.7)]
    {
        desk.run(&format!("blend long.bvh short.bvh {flags} -o out.bvh"));
        let found = pace(&desk.clip("out.bvh"));
        assert!((found - wanted).abs() < 0.02, "{flags}: {found}");
    }
    let (out, err) = desk.run("blend long.bvh short.bvh --speed 3 --json -o out.bvh");
    let report: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert!(report["goals"][0]["met"] == false && report["clips"][0]["weight"] == 1.0, "{report}");
    assert!(err.contains("out of the examples' range"), "{err}");
}

#[test]
fn a_reach_is_in_the_files_unit() {
    let desk = Desk::new();
    desk.save("low.bvh", &reach_to(Vec3::new(-0.2, 1.3, 0.45), 2.0));
    desk.save("high.bvh", &reach_to(Vec3::new(-0.2, 1.5, 0.45), 1.6));
    let (out, _) = desk.run("blend low.bvh high.bvh --reach RightHand=-20,137,46@1 -o out.bvh");
    let hand = track(&desk.clip("out.bvh"), Landmark::RightHand);
    assert!(hand.iter().any(|place| place.distance(Vec3::new(-0.2, 1.37, 0.46)) < 0.02), "{out}");
    assert!(out.contains("RightHand is at") && out.contains("cm from its goal"), "{out}");
}

#[test]
fn weights_and_goals_that_do_not_fit_are_named() {
    let desk = walks();
    for (flags, code, message) in [
        ("--weights 1", 2, "clip 2 of 2 has no weight"),
        ("--weights 1,1,1", 2, "weight 3 has no clip"),
        ("--weights -1,2", 2, "weight 1 is -1"),
        ("--weights 1,x", 2, "entry 2, `x`"),
        ("--key 1:1,0 --key 0.5:0,1", 2, "key 2 is not later"),
        ("--key 1:1,0 --key 50%:0,1", 2, "key 2 mixes seconds with percentages"),
        ("--weights 1,1 --speed 1", 2, "only one of weights, keys and goals"),
        ("--reach LeftFoot=1,2", 2, "3 numbers"),
        ("--reach LeftFot=1,2,3", 1, "did you mean `LeftFoot`"),
    ] {
        let error = desk.refuse(&format!("blend long.bvh short.bvh {flags} -o out.bvh"), code);
        assert!(error.contains(message), "{flags}: {error}");
    }
    desk.save("pose.bvh", &Action::Stand.clip(0.0, 30.0));
    assert!(desk.refuse("blend long.bvh pose.bvh -o out.bvh", 1).contains("pose.bvh: clip 2 has 1 of the 4 frames"));
    assert!(!desk.path("out.bvh").exists());
}

#[test]
fn joins_and_loops() {
    let desk = walks();
    let (_, err) = desk.run("transition long.bvh short.bvh --leave 3 --enter 0 --fade 0.5 -o both.bvh");
    assert!((desk.clip("both.bvh").duration() - 5.5).abs() < 0.01 && err.contains("--leave 3.000"), "{err}");
    assert!(desk.refuse("transition long.bvh short.bvh --enter 7 -o both.bvh", 2).contains("enter the second clip"));

    desk.run("loop long.bvh --length 1 --repeat 4 --in-place -o cycle.bvh");
    let cycle = desk.clip("cycle.bvh");
    assert!((cycle.duration() - 4.0 * 1.08).abs() < 0.14 && pace(&cycle) < 1e-4);
}

/// Some CMU clips, and their registration.
fn family(names: &str) -> (Vec<Clip>, Registration) {
    let load = |name: &str| {
        let loaded = posewright::load(shared_data().join(format!("cmu/{name}.bvh")), &Default::default()).unwrap();
        let Motion::Clip(clip) = loaded.motion else { panic!("{name} holds points") };
        clip
    };
    let clips: Vec<Clip> = names.split(' ').map(load).collect();
    let registration = posewright::register(&clips, &Default::default()).unwrap();
    (clips, registration)
}

#[test]
#[ignore = "needs the shared data"]
fn real_walks_meet_a_speed() {
    let (clips, walks) = family("07_01 07_02 07_03 07_04 07_05 07_06 07_09");
    let (slowest, fastest) = clips.iter().map(pace).fold((9.0, 0.0), |(a, b), pace| (pace.min(a), pace.max(b)));
    for share in [0.1, 0.3, 0.5, 0.7, 0.9] {
        let wanted = slowest + (fastest - slowest) * share;
        let found = pace(&walks.solve(&[BlendGoal::Speed(wanted)], &Default::default()).unwrap().clip);
        println!("asked for {wanted:.3} m/s, and walked at {found:.3}");
        assert!((found / wanted - 1.0).abs() < 0.03);
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_jumps_land_and_reach_where_they_are_asked() {
    for (names, joint) in
        [("16_05 16_06 16_07 16_09 16_10", Landmark::LeftFoot), ("16_01 16_02 16_03 16_04", Landmark::RightHand)]
    {
        let (clips, examples) = family(names);
        let reach = |position| [BlendGoal::Reach { joint: joint.name().into(), position, time: None }];
        let place = |clip: usize| {
            let weights: Vec<f32> = (0..clips.len()).map(|other| f32::from(other == clip)).collect();
            match examples.measure(&weights, &reach(Vec3::ZERO), &Default::default()).unwrap()[0].achieved {
                BlendGoal::Reach { position, .. } => position,
                _ => panic!("a reach achieves a reach"),
            }
        };
        let places: Vec<Vec3> = (0..clips.len()).map(place).collect();
        let middle = places.iter().sum::<Vec3>() / places.len() as f32;
        for wanted in places.iter().map(|place| place.lerp(middle, 0.5)) {
            let solved = examples.solve(&reach(wanted), &Default::default()).unwrap();
            // Measured anew, on the joint's path between the frames.
            let path = track(&solved.clip.resampled(1.0 / 600.0).unwrap(), joint);
            let miss = path.iter().map(|place| place.distance(wanted)).fold(9.0, f32::min);
            let start = places.iter().map(|place| place.distance(wanted)).fold(9.0, f32::min);
            println!(
                "{joint}: {start:.3} m from any example, missed by {miss:.4}, says {:.4}",
                solved.outcomes[0].miss
            );
            assert!(miss < 0.02 && solved.outcomes[0].met, "{names}");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_turns_cancel() {
    let (clips, turns) = family("16_17 16_20");
    let out = turns.blend(&Weights::Fixed(vec![1.0, 1.0]), &Default::default()).unwrap().clip;
    let hips = track(&out, Landmark::Hips);
    let [first, last] = [hips[30] - hips[0], hips[hips.len() - 1] - hips[hips.len() - 31]].map(|way| way.with_y(0.0));
    assert!(first.angle_between(last).to_degrees() < 10.0, "{first} {last}");
    assert!(pace(&out) > 1.1 * pace(&clips[0]).min(pace(&clips[1])));
    assert!(turns.solve(&[BlendGoal::Turn(0.5)], &Default::default()).unwrap().outcomes[0].met);
}
