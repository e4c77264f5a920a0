//! Each verb on good input.

use posewright::{Landmark, Motion};
use posewright_sample::Action;

use crate::Desk;

#[test]
fn the_readme_command_writes_a_character_and_a_report() {
    let desk = Desk::new();
    let (_, said) = desk.run("repair take.csv -o jacks.glb --report jacks.html --preview jacks.png");
    assert!(desk.bytes("jacks.glb").starts_with(b"glTF"));
    assert!(desk.bytes("jacks.png").starts_with(b"\x89PNG"));
    assert!(desk.text("jacks.html").contains("take.csv"));
    assert!(said.contains("--keep-space") && said.contains("% replaced"), "{said}");
    assert_eq!(desk.run("repair take.csv -o jacks.glb --quiet").1, "");
}

#[test]
fn the_committed_example_is_the_one_that_our_code_makes() {
    let desk = Desk::new();
    let Motion::Take(stored) = posewright::load(desk.path("take.csv"), &Default::default()).unwrap().motion else {
        panic!("the example holds points")
    };
    let made = posewright_sample::example_take();
    assert_eq!((stored.names(), stored.frame_count()), (made.names(), made.frame_count()));
    for frame in 0..made.frame_count() {
        for (stored, made) in stored.positions(frame).iter().zip(made.positions(frame)) {
            assert!(stored.distance(*made) < 1e-3 || (stored.is_nan() && made.is_nan()));
        }
    }
}

#[test]
fn every_mode_gives_one_frame_for_each_and_the_same_bytes_twice() {
    let desk = Desk::new();
    for mode in ["convert", "repair", "repair --live", "repair --method nearest --alpha 2 --distance-weights Head=0"] {
        desk.run(&format!("{mode} take.csv -o a.bvh"));
        assert!(
            desk.command(&format!("{mode} take.csv -o b.bvh"))
                .env("RAYON_NUM_THREADS", "1")
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(desk.bytes("a.bvh"), desk.bytes("b.bvh"), "{mode}");
        let clip = desk.clip("a.bvh");
        assert_eq!(clip.frame_count(), posewright_sample::example_take().frame_count());
        assert!(
            Landmark::BODY.iter().all(|joint| clip.skeleton().joints().iter().any(|found| found.name == joint.name()))
        );
    }
}

#[test]
fn the_json_report_lists_what_was_invented() {
    let desk = Desk::new();
    desk.run("repair take.csv -o out.bvh --report report.json");
    let report = desk.json("report.json");
    let has = |state: &str| report["runs"].as_array().unwrap().iter().any(|run| run["state"] == state);
    assert!(has("replaced") && has("undetected"));
}

#[test]
fn a_library_is_built_from_a_folder_and_used() {
    let desk = Desk::new();
    std::fs::create_dir_all(desk.path("clips/more")).unwrap();
    desk.save("clips/walk.bvh", &Action::Walk.clip(2.0, 60.0));
    desk.save("clips/more/jacks.bvh", &Action::JumpingJacks.clip(4.0, 30.0));
    desk.write("clips/README.md", "Some clips.");
    assert!(desk.run("library build clips -o mine.pwl").1.contains("README.md: not a motion file"));
    let facts: serde_json::Value = serde_json::from_str(&desk.run("info mine.pwl --json").0).unwrap();
    assert_eq!(facts["poses"], 2 * (61 + 121));
    desk.run("repair take.csv -o with.bvh --library mine.pwl");
    desk.run("repair take.csv -o without.bvh");
    assert_ne!(desk.bytes("with.bvh"), desk.bytes("without.bvh"));
}

#[test]
fn joints_are_protected_and_forced_by_name_and_time() {
    let desk = Desk::new();
    desk.run("repair take.csv -o out.bvh --report r.json --protect LeftArm --force RightLeg@0.2-0.4");
    let report = desk.json("r.json");
    let runs = |joint: &str| {
        report["runs"].as_array().unwrap().iter().filter(|run| run["joint"] == joint).cloned().collect::<Vec<_>>()
    };
    assert!(runs("LeftHand").is_empty());
    let forced = &runs("RightFoot")[0];
    assert_eq!(
        (&forced["cue"], &forced["first_frame"], &forced["last_frame"]),
        (&"forced".into(), &6.into(), &12.into())
    );
    assert!(desk.refuse("repair take.csv -o out.bvh --force Tail", 2).contains("LeftHand"));
    assert!(desk.refuse("repair take.csv -o out.bvh --force @3-1", 2).contains("before the start"));
}

#[test]
fn a_prior_is_fitted_alike_twice_and_used() {
    let desk = Desk::new();
    desk.save("walk.bvh", &Action::Walk.clip(3.0, 30.0));
    for name in ["a", "b"] {
        desk.run(&format!("prior fit walk.bvh --from-built-in --effort 0.0003 -o {name}.pwp"));
    }
    assert!(desk.bytes("a.pwp") == desk.bytes("b.pwp"));
    desk.run("repair take.csv -o own.bvh --prior a.pwp");
    desk.run("repair take.csv -o built-in.bvh");
    assert!(desk.bytes("own.bvh") != desk.bytes("built-in.bvh"));
    assert!(desk.refuse("repair take.csv -o out.bvh --prior walk.bvh", 1).contains("walk.bvh: not a prior"));
}

#[test]
fn info_describes_points_and_clips() {
    let desk = Desk::new();
    desk.save("walk.bvh", &Action::Walk.clip(2.0, 60.0));
    let facts: serde_json::Value = serde_json::from_str(&desk.run("info walk.bvh --json").0).unwrap();
    assert_eq!(
        (&facts["frames"], &facts["fps"], &facts["humanoid"]["Hips"]),
        (&121.into(), &60.0.into(), &"Hips".into())
    );
    assert!(desk.run("info take.csv").0.contains("LeftHand"));
}

#[test]
fn convert_resamples_and_preview_draws_several_inputs() {
    let desk = Desk::new();
    desk.run("convert take.csv -o fast.bvh --fps 60");
    assert!((desk.clip("fast.bvh").duration() - posewright_sample::example_take().duration()).abs() < 1e-3);
    desk.run("preview take.csv fast.bvh -o both.gif --height 96 --end 0.5");
    assert!(desk.bytes("both.gif").starts_with(b"GIF89a"));
}
