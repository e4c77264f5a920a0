//! `find`, and the clips that it writes.

use std::fs;

use posewright::Clip;
use posewright_sample::Action;
use serde_json::Value;

use crate::{Desk, shared_data};

/// A library of `clips/`, and `query.bvh`, a punch with the right fist.
fn desk() -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("clips")).unwrap();
    desk.save("clips/punches.bvh", &Action::Punch.clip(1.6, 120.0));
    desk.save("clips/jacks.glb", &Action::JumpingJacks.clip(3.3, 24.0));
    desk.save("clips/walk.bvh", &Action::Walk.clip(4.0, 30.0));
    desk.save("query.bvh", &Action::Punch.clip(0.7, 30.0));
    desk.run("library build clips -o l.pwl");
    desk
}

fn hits(desk: &Desk, words: &str) -> Vec<Value> {
    serde_json::from_str(&desk.run(&format!("find {words} --json")).0).unwrap()
}

/// How far a hand gets from where it starts, in metres.
fn reach(clip: &Clip, hand: &str) -> f32 {
    let place = |frame| clip.world_pose(frame)[clip.skeleton().find(hand).unwrap()].translation;
    (0..clip.frame_count()).map(|frame| place(frame).distance(place(0))).fold(0.0, f32::max)
}

#[test]
fn hits_are_listed_and_written_on_the_querys_side() {
    let desk = desk();
    let found = hits(&desk, "query.bvh --library l.pwl --top 2 -o out/hits");
    assert_eq!(found.iter().map(|hit| hit["mirrored"] == true).collect::<Vec<_>>(), [false, true]);
    for hit in &found {
        assert!(hit["clip"].as_str().unwrap().ends_with("punches.bvh") && hit["distance"].as_f64().unwrap() < 0.4);
        let clip = desk.clip(hit["file"].as_str().unwrap());
        assert!((clip.duration() - (hit["end"].as_f64().unwrap() - hit["start"].as_f64().unwrap())).abs() < 0.01);
        assert!(reach(&clip, "RightHand") > 1.5 * reach(&clip, "LeftHand"));
    }
    let (table, remarks) = desk.run("find query.bvh --library l.pwl --top 1 -o out/hits");
    assert!(table.lines().count() == 2 && table.contains("punches.bvh"), "{table}");
    assert!(remarks.contains("not hits of this search"), "{remarks}");
    assert!(desk.refuse("find out/hits/01-punches.bvh --library l.pwl -o out/hits", 2).contains("be overwritten"));
}

#[test]
fn a_query_can_be_points_or_a_part_of_a_file() {
    let desk = desk();
    let found = hits(&desk, "take.csv --start 1.1 --end 2.2 --library l.pwl --top 2");
    assert!(found.len() == 2 && found.iter().all(|hit| hit["clip"].as_str().unwrap().ends_with("jacks.glb")));
    let left = &hits(&desk, "clips/punches.bvh --start 0.8 --end 1.5 --library l.pwl")[0];
    assert!(left["mirrored"] == false && (left["start"].as_f64().unwrap() - 0.8).abs() < 0.1, "{left}");
}

#[test]
fn a_source_that_has_moved_or_changed_is_named() {
    let desk = desk();
    fs::rename(desk.path("clips"), desk.path("moved")).unwrap();
    let message = desk.refuse("find query.bvh --library l.pwl -o hits", 1);
    assert!(message.contains("punches.bvh") && message.contains("--sources"), "{message}");
    assert!(!desk.path("hits").exists());
    desk.run("find query.bvh --library l.pwl -o hits --sources moved --format glb");
    assert!(desk.path("hits/02-punches-mirrored.glb").is_file());
    desk.save("moved/punches.bvh", &Action::Wave.clip(4.0, 30.0));
    assert!(desk.refuse("find query.bvh --library l.pwl -o hits --sources moved", 1).contains("is not the motion"));
}

#[test]
fn a_library_built_from_absolute_paths_holds_none_and_moves_with_its_clips() {
    let desk = desk();
    fs::create_dir_all(desk.path("libraries")).unwrap();
    let mut build = desk.command("library build -q");
    assert!(build.arg(desk.path("clips")).arg("-o").arg(desk.path("libraries/l.pwl")).status().unwrap().success());
    let private = desk.0.path().file_name().unwrap().to_str().unwrap();
    assert!(!String::from_utf8_lossy(&desk.bytes("libraries/l.pwl")).contains(private));

    fs::create_dir(desk.path("elsewhere")).unwrap();
    for folder in ["libraries", "clips"] {
        fs::rename(desk.path(folder), desk.path(&format!("elsewhere/{folder}"))).unwrap();
    }
    let found = hits(&desk, "query.bvh --library elsewhere/libraries/l.pwl --top 1 -o out");
    assert_eq!(found[0]["clip"], "../clips/punches.bvh");
    assert!(desk.path("out/01-punches.bvh").is_file());
}

#[test]
fn no_hit_is_no_error_but_bad_input_is() {
    let desk = desk();
    desk.save("wheel.bvh", &Action::Cartwheel.clip(3.0, 30.0));
    let (json, remarks) = desk.run("find wheel.bvh --library l.pwl --json");
    assert!(json.trim() == "[]" && remarks.contains("--within"), "{json}{remarks}");
    let mut damaged = desk.bytes("l.pwl");
    damaged[2000] ^= 0x40;
    desk.write("damaged.pwl", damaged);
    for (words, code, cause) in [
        ("--library damaged.pwl", 1, "damaged in its postures"),
        ("--library query.bvh", 1, "not a motion library"),
        ("--library l.pwl --end 0.1", 1, "too short"),
        ("--library l.pwl --start 9", 1, "past the last frame"),
        ("--library l.pwl --top 0", 2, "--top"),
        ("--library l.pwl --within 0", 2, "above 0"),
        ("--library l.pwl -o take.csv", 2, "name a folder"),
    ] {
        let message = desk.refuse(&format!("find query.bvh {words}"), code);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn other_actors_walks_and_jumps_are_found() {
    let (desk, data) = (Desk::new(), shared_data());
    assert!(desk.command("library build -o cmu.pwl").arg(data.join("cmu")).status().unwrap().success());
    let index = fs::read_to_string(data.join("cmu/INDEX.tsv")).unwrap();
    for (take, word, top) in [("08_04", "walk", 20), ("13_39", "jump", 5)] {
        fs::copy(data.join(format!("takes/{take}.bvh")), desk.path("query.bvh")).unwrap();
        let is_right = |hit: &&Value| {
            let stem = std::path::Path::new(hit["clip"].as_str().unwrap()).file_stem().unwrap().to_str().unwrap();
            index.lines().any(|line| line.starts_with(stem) && line.to_lowercase().contains(word))
        };
        let found = hits(&desk, &format!("query.bvh --library cmu.pwl --top {top}"));
        assert!(found.iter().filter(is_right).count() * 5 >= top * 4, "{found:?}");
    }
    fs::copy(data.join("accad/Male1_C03_Run.bvh"), desk.path("run.bvh")).unwrap();
    let found = hits(&desk, "run.bvh --library cmu.pwl --top 200");
    let is_walk = |hit: &Value| {
        let stem = std::path::Path::new(hit["clip"].as_str().unwrap()).file_stem().unwrap().to_str().unwrap();
        index.lines().any(|line| line.starts_with(stem) && line.ends_with("\twalk"))
    };
    assert!(found.len() > 10 && !found.iter().any(is_walk), "{found:?}");
}
