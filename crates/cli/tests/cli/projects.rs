//! Projects, and `posewright run`.

use std::fs;

use posewright::project::Project;
use posewright_sample::Action;

use crate::Desk;

const SHOT: &str = r#"version = 1

[[source]]
name = "capture"
file = "take.csv"
unit = "m"

[[clip]]
name = "jacks"
from = "capture"

[[clip.step]]
do = "repair"
strength = 1.5
protect = [{ joints = ["LeftArm"], start = 1, end = 2 }]

[[clip]]
name = "shot"
from = "clips/walk.bvh"

[[clip.step]]
do = "warp"
keys = { plant_feet = false, retime = [{ from = 1.0, to = 1.2 }] }

[[clip.step]]
do = "transition"
to = "jacks"

[[output]]
from = "jacks"
file = "out/jacks.json"
what = "report"

[[output]]
from = "shot"
file = "out/shot.glb"
"#;

fn desk_with_shot() -> Desk {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("film/clips")).unwrap();
    desk.write("film/take.csv", desk.bytes("take.csv"));
    desk.save("film/clips/walk.bvh", &Action::Walk.clip(3.0, 30.0));
    desk.write("film/shot.toml", SHOT);
    desk
}

#[test]
fn only_what_changed_is_made_again() {
    let desk = desk_with_shot();
    let run = |project: &str| desk.run(&format!("run {project}")).1.lines().last().unwrap().to_owned();
    assert_eq!(run("film/shot.toml"), "2 written, 0 up to date");
    assert!(desk.clip("film/out/shot.glb").duration() > 4.0);
    fs::rename(desk.path("film"), desk.path("moved")).unwrap();
    assert_eq!(run("moved/shot.toml"), "0 written, 2 up to date");

    desk.save("moved/clips/walk.bvh", &Action::Walk.clip(4.0, 30.0));
    assert_eq!(run("moved/shot.toml"), "1 written, 1 up to date");
    desk.write("moved/shot.toml", SHOT.replace("1.5", "1.4 # gentler"));
    assert_eq!(run("moved/shot.toml"), "2 written, 0 up to date");
    fs::remove_file(desk.path("moved/out/jacks.json")).unwrap();
    assert_eq!(run("moved/shot.toml"), "1 written, 1 up to date");
    assert_eq!(run("moved/shot.toml --all"), "2 written, 0 up to date");
}

#[test]
fn a_project_is_written_as_it_was_read() {
    let project = Project::from_toml(SHOT).unwrap();
    let text = project.to_toml().unwrap();
    assert_eq!(Project::from_toml(&text).unwrap(), project);
    assert!(text.starts_with("version = 1\n") && !text.contains("keep_space") && !text.contains("travel"), "{text}");
}

#[test]
fn a_project_as_windows_saves_it_runs_alike() {
    let desk = desk_with_shot();
    desk.run("run film/shot.toml");
    desk.write("film/shot.toml", format!("\u{feff}{}", SHOT.replace('\n', "\r\n")));
    assert!(desk.run("run film/shot.toml").1.ends_with("2 up to date\n"));
}

#[test]
fn a_slip_is_named_and_nothing_is_lost() {
    let desk = desk_with_shot();
    let slips = [
        ("version = 1", "version = 2", "update Posewright"),
        ("version = 1", "", "version = 1"),
        ("strength = 1.5", "strenght = 1.5", "`strenght`"),
        ("strength = 1.5", "strength = 3", "clip `jacks`, step 1: 3 is not from 0 to 2; check `strength`"),
        ("unit = \"m\"", "units = \"m\"", "`units`"),
        ("do = \"warp\"", "do = \"wrap\"", "`wrap`"),
        ("plant_feet", "plant_foot", "`plant_foot`"),
        ("to = \"jacks\"", "to = \"jaks\"", "did you mean `jacks`?"),
        ("from = \"capture\"", "from = \"shot\"", "made from itself"),
        ("name = \"shot\"", "name = \"capture\"", "two entries are called `capture`"),
        ("out/shot.glb", "clips/walk.bvh", "give `overwrite`"),
    ];
    let walk = desk.bytes("film/clips/walk.bvh");
    for (right, wrong, message) in slips {
        desk.write("film/shot.toml", SHOT.replace(right, wrong));
        let said = desk.refuse("run film/shot.toml", 1);
        assert!(said.contains("shot.toml") && said.contains(message), "{wrong}: {said}");
    }
    assert_eq!(desk.bytes("film/clips/walk.bvh"), walk);
}

#[test]
fn a_clip_goes_into_its_characters_file_once() {
    let desk = desk_with_shot();
    desk.run("convert film/clips/walk.bvh -o hero.glb");
    let clip = "[[clip]]\nname = \"a\"\nfrom = \"take.csv\"\nstep = [{ do = \"retarget\", to = \"hero.glb\" }]";
    let outputs = ["first", "second"].map(|name| format!("[[output]]\nfrom = \"a\"\nfile = \"{name}.bvh\""));
    let own = "[[output]]\nfrom = \"a\"\nfile = \"hero.glb\"";
    desk.write("hero.toml", format!("version = 1\n{clip}\n{own}\n{}\n", outputs.join("\n")));
    desk.run("run hero.toml");
    desk.run("run hero.toml");
    assert_eq!(posewright::load_character(desk.path("hero.glb"), &Default::default()).unwrap().clip_names().len(), 2);
}
