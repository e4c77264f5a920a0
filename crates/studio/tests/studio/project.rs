//! The project's file, among restarts, other tabs, other studios and editors.

use std::fs;

use posewright_formats::Format;
use posewright_sample::Action;
use serde_json::{Value, json};

use crate::{Bench, EXAMPLE, written};

const BY_HAND: &str = r#"# My shot.
version = 1

[[clip]] # The hero.
name = "hero"
from = 'walk.bvh'

[[clip.step]]
do = "trim"
start = 0.1 # After the slate.

# Too shaky.
[[clip.step]]
do = "filter"
lowpass = 6

[[clip.step]]
do = "mirror"

[[output]]
from = "hero"
file = "hero.bvh" # For the game.
"#;

fn trim(start: f64) -> Value {
    json!([{ "do": "trim", "start": start }])
}

fn walk() -> Vec<u8> {
    written(&Action::Walk.clip(1.0, 30.0), Format::Bvh)
}

#[test]
fn a_hand_written_project_keeps_its_comments_steps_and_outputs() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("walk.bvh"), walk()).unwrap();
    fs::write(folder.path().join("shot.toml"), BY_HAND).unwrap();
    let bench = Bench::in_folder(folder);
    let mut steps = bench.take("hero")["steps"].take();
    assert_eq!(bench.evaluate("hero", &steps).header["frames"], 28);
    assert_eq!((bench.text(), &bench.take("hero")["outputs"][0]["file"]), (BY_HAND.into(), &json!("hero.bvh")));

    steps[0]["start"] = json!(0.2);
    bench.save("hero", &steps).bytes();
    assert_eq!(bench.text(), BY_HAND.replace("0.1", "0.2"));

    steps[1] = json!({ "do": "scale", "age": 7 });
    bench.save("hero", &steps).bytes();
    let scaled = BY_HAND.replace("0.1", "0.2").replace("# Too shaky.\n", "");
    assert_eq!(bench.text(), scaled.replace("\"filter\"\nlowpass = 6", "\"scale\"\nage = 7.0") + "\n# Too shaky.\n");
}

#[test]
fn an_edit_from_an_outdated_tab_or_studio_is_refused() {
    let bench = Bench::new();
    let other = Bench::serving(bench.folder.clone(), None);
    bench.add("walk.bvh", &walk());
    let seen = other.take("walk");
    bench.save("walk", &trim(0.1)).bytes();
    let late = json!({ "revision": seen["revision"], "steps": trim(0.2) });
    for studio in [&bench, &other] {
        studio.post_to(&seen, "steps", &late).refused(409, "changed elsewhere");
        studio.export_as_seen(&seen).refused(409, "not exported");
    }
    std::thread::scope(|scope| {
        for (studio, clip) in [(&bench, "walk"), (&other, EXAMPLE)] {
            scope.spawn(move || {
                (1..=10).for_each(|tenths| drop(studio.save(clip, &trim(tenths as f64 / 10.0)).bytes()))
            });
        }
    });
    assert_eq!(["walk", EXAMPLE].map(|clip| bench.take(clip)["steps"][0]["start"].take()), [1.0, 1.0]);
}

#[test]
fn a_tab_from_before_a_restart_reaches_its_own_take_or_none() {
    let bench = Bench::new();
    bench.add("take.bvh", &walk());
    let seen = bench.take("take");
    let (export, bench) = (bench.export_as_seen(&seen).bytes(), bench.restarted());
    assert_eq!(bench.export_as_seen(&seen).bytes(), export);

    let folder = bench.folder.clone();
    drop(bench);
    fs::remove_file(folder.path().join("shot.toml")).unwrap();
    let bench = Bench::serving(folder, None);
    bench.add("take.bvh", &written(&Action::Wave.clip(1.0, 30.0), Format::Bvh));
    assert_eq!(bench.take("take")["revision"], seen["revision"]);
    bench.export_as_seen(&seen).refused(409, "not exported");
    let edit = json!({ "revision": seen["revision"], "steps": trim(0.2) });
    bench.post_to(&seen, "steps", &edit).refused(409, "no longer in the project");
}

#[test]
fn an_editors_change_is_taken_in_and_a_broken_file_is_left_alone() {
    let bench = Bench::new();
    let (path, good) = (bench.folder.path().join("shot.toml"), bench.text().replace("\"repair\"", "\"solve\""));
    fs::write(&path, &good).unwrap();
    assert_eq!(bench.take(EXAMPLE)["steps"][0]["do"], "solve");
    fs::write(&path, good.clone() + "[[clip").unwrap();
    assert!(bench.session()["trouble"].as_str().unwrap().starts_with("shot.toml: line"));
    bench.save(EXAMPLE, &trim(0.5)).refused(507, "line");
    bench.export(EXAMPLE, "bvh").refused(422, "line");
    assert_eq!(bench.text(), good + "[[clip");
}

#[test]
fn a_closed_take_comes_back_with_its_edits_even_after_a_restart() {
    let bench = Bench::new();
    bench.add("walk.bvh", &walk());
    bench.save("walk", &trim(0.1)).bytes();
    let before = bench.take("walk");
    bench.post("walk", "closed", &json!(true)).bytes();
    let bench = bench.restarted();
    assert_eq!((bench.take("walk")["closed"].take(), bench.add("walk.bvh", &walk())), (json!(true), "walk-2".into()));
    bench.post("walk", "closed", &json!(false)).bytes();
    assert_eq!(bench.take("walk"), before);
    assert_eq!(fs::read(before["path"].as_str().unwrap()).unwrap(), walk());
}
