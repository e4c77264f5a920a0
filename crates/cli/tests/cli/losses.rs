//! Default settings lose nothing.

use std::fs;

use posewright_sample::Action;

use crate::Desk;

/// `hero.glb` holds the clips `walk`, `jump` and `wave`.
fn desk_with_hero() -> Desk {
    let desk = Desk::new();
    for (name, action) in [("walk", Action::Walk), ("jump", Action::Jump), ("wave", Action::Wave)] {
        desk.save(&format!("{name}.bvh"), &action.clip(1.0, 30.0));
    }
    desk.run("convert walk.bvh -o hero.glb --clip-name walk");
    desk.run("retarget jump.bvh --to hero.glb -o hero.glb --clip-name jump");
    desk.run("retarget wave.bvh --to hero.glb -o hero.glb --clip-name wave");
    desk
}

fn clips(desk: &Desk, name: &str) -> Vec<String> {
    posewright::load_character(desk.path(name), &Default::default()).unwrap().clip_names().to_vec()
}

#[test]
fn no_verb_replaces_an_input() {
    let desk = desk_with_hero();
    fs::create_dir(desk.path("in")).unwrap();
    desk.write("in/a.csv", desk.bytes("take.csv"));
    desk.write("take.json", "[]");
    desk.write("keys.toml", "[[pose]]\ntime = 0.5\nclip = \"wave.bvh\"\n");
    desk.run("convert walk.bvh -o other.glb");
    let cases = [
        ("repair take.csv -o take.csv", "take.csv"),
        ("repair take.csv --own-form -o ./in/../take.csv", "take.csv"),
        ("repair take.json -o new.glb --report take.json", "take.json"),
        ("repair in -o clean --summary in/a.csv", "in/a.csv"),
        ("spectrum take.csv -o take.csv", "take.csv"),
        ("convert walk.bvh --fps 10 -o walk.bvh", "walk.bvh"),
        ("retarget walk.bvh --to jump.bvh -o jump.bvh", "jump.bvh"),
        ("retarget other.glb --to hero.glb -o other.glb", "other.glb"),
        ("blend walk.bvh jump.bvh -o jump.bvh", "jump.bvh"),
        ("transition walk.bvh jump.bvh -o jump.bvh", "jump.bvh"),
        ("warp walk.bvh --keys keys.toml -o wave.bvh", "wave.bvh"),
        ("scale hero.glb --age 7 -o hero.glb", "hero.glb"),
        ("puppet take.csv --features take.csv", "take.csv"),
        ("stream take.csv --fast -o take.csv", "take.csv"),
        ("stream take.csv --fast --json take.csv", "take.csv"),
    ];
    for (command, input) in cases {
        let before = desk.bytes(input);
        assert!(desk.refuse(command, 2).contains("write to another name"), "{command}");
        assert!(desk.bytes(input) == before, "{command}");
    }
    assert!(!desk.path("new.glb").exists() && !desk.path("clean").exists());
}

#[cfg(unix)]
#[test]
fn a_link_to_an_input_is_that_input() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("take.csv", desk.path("link.csv")).unwrap();
    assert!(desk.refuse("repair take.csv -o link.csv", 2).contains("--overwrite"));
}

#[test]
fn an_input_is_replaced_on_request() {
    let desk = desk_with_hero();
    desk.run("convert walk.bvh --fps 10 -o walk.bvh --overwrite");
    assert_eq!(desk.clip("walk.bvh").frame_count(), 11);
    desk.run("convert hero.glb --clip jump -o hero.glb --overwrite");
    assert_eq!(clips(&desk, "hero.glb"), ["hero"]);
}

#[test]
fn two_outputs_cannot_share_a_name() {
    let desk = Desk::new();
    assert!(desk.refuse("puppet take.csv --features a.csv --tracks ./a.csv", 2).contains("two outputs"));
}

#[test]
fn a_clip_joins_those_in_the_characters_own_file() {
    let desk = desk_with_hero();
    assert_eq!(clips(&desk, "hero.glb"), ["walk", "jump", "wave"]);
    let walk = desk.clip("hero.glb");
    desk.run("filter hero.glb --lowpass 2 -o hero.glb --clip-name walk");
    desk.run("repair hero.glb -o hero.glb");
    let names = clips(&desk, "hero.glb");
    assert_eq!((names.len(), &names[..3]), (5, &["walk", "jump", "wave"].map(String::from)[..]));
    assert!(desk.clip("hero.glb").poses().eq(walk.poses()));
}

#[test]
fn clips_that_are_left_out_are_told_of() {
    let desk = desk_with_hero();
    let said = desk.run("convert hero.glb -o out.glb").1;
    assert!(said.contains("2 of the character's own clips are left out; give --keep-clips"), "{said}");
    assert!(!desk.run("convert hero.glb -o out.glb --keep-clips").1.contains("left out"));
    assert_eq!(clips(&desk, "out.glb").len(), 4);
}

#[test]
fn a_read_only_output_is_refused() {
    let desk = Desk::new();
    desk.write("kept.bvh", "mine");
    let mut permissions = fs::metadata(desk.path("kept.bvh")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("kept.bvh"), permissions).unwrap();
    assert!(desk.refuse("convert take.csv -o kept.bvh --overwrite", 1).contains("read-only"));
    assert!(posewright::save_clip(&Action::Walk.clip(1.0, 30.0), desk.path("kept.bvh")).is_err());
    assert_eq!(desk.text("kept.bvh"), "mine");
}

#[test]
fn an_edited_rig_is_not_replaced() {
    let desk = Desk::new();
    desk.run("rig robot -o mine.toml");
    desk.run("rig robot -o mine.toml");
    desk.write("mine.toml", desk.text("mine.toml") + "# tuned\n");
    desk.refuse("rig robot -o mine.toml", 2);
    assert!(desk.text("mine.toml").ends_with("# tuned\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_answer_that_meets_a_full_disk_is_a_failure() {
    let desk = Desk::new();
    for words in ["info take.csv --json", "info take.csv take.csv", "laws --factor 0.7", "completions bash"] {
        let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
        assert_eq!(desk.command(words).stdout(full).output().unwrap().status.code(), Some(1), "{words}");
    }
}
