//! Whole folders at once.

use std::fs;

use posewright_sample::Action;

use crate::Desk;

/// `in/` holds two clips, a take, a damaged clip and two files that are not motion.
fn desk_with_folder() -> Desk {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("in/deep")).unwrap();
    desk.save("in/walk.bvh", &Action::Walk.clip(1.0, 30.0));
    desk.save("in/deep/=wave.v2.bvh", &Action::Wave.clip(1.0, 30.0));
    desk.write("in/walk.csv", desk.bytes("take.csv"));
    desk.write("in/cut.bvh", &desk.bytes("in/walk.bvh")[..900]);
    desk.write("in/README.txt", "These were recorded on a Tuesday.\n");
    desk.write("in/notes.md", "# Notes\n");
    desk
}

fn names(desk: &Desk, folder: &str) -> Vec<String> {
    let files = posewright::internal::files_under(desk.path(folder)).unwrap();
    files
        .iter()
        .map(|path| path.strip_prefix(desk.path(folder)).unwrap().to_str().unwrap().replace('\\', "/"))
        .collect()
}

#[test]
fn a_bad_file_sets_the_exit_code_and_stops_no_other() {
    let desk = desk_with_folder();
    let said = desk.refuse("repair in -o out --format glb --report out/{}.json --summary all.csv", 1);
    assert!(said.contains("3 done, 2 skipped, 1 failed"), "{said}");
    assert!(
        said.lines().any(|line| line.starts_with("failed") && line.contains("cut.bvh") && line.contains("cut short"))
    );
    let made = ["deep/=wave.v2", "walk.bvh", "walk.csv"].map(|name| [format!("{name}.glb"), format!("{name}.json")]);
    assert_eq!(names(&desk, "out"), made.concat());
    assert_eq!(desk.text("all.csv").lines().filter(|row| row.contains(",done,")).count(), 3);

    desk.run("repair in/walk.csv -o walk.csv.glb");
    assert_eq!(desk.bytes("out/walk.csv.glb"), desk.bytes("walk.csv.glb"));
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    let desk = desk_with_folder();
    let one = desk.refuse("filter in --lowpass 4 -o out --jobs 1", 1);
    let bytes = desk.bytes("out/walk.bvh.bvh");
    assert_eq!(desk.refuse("filter in --lowpass 4 -o out --jobs 4", 1), one);
    assert_eq!(desk.bytes("out/walk.bvh.bvh"), bytes);
}

#[test]
fn a_killed_run_leaves_whole_files_and_resumes() {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    desk.save("in/0.bvh", &Action::Walk.clip(20.0, 60.0));
    (1..40).for_each(|copy| desk.write(&format!("in/{copy}.bvh"), desk.bytes("in/0.bvh")));
    let mut run = desk.command("-q convert in -o in/out --jobs 1").spawn().unwrap();
    while fs::read_dir(desk.path("in/out")).map_or(0, Iterator::count) < 6 && run.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let finished = names(&desk, "in/out").len();
    let said = desk.run("convert in -o in/out --resume --jobs 1").1;
    // The kill may come between a result and its stamp.
    let kept = said.lines().filter(|line| line.starts_with("kept")).count();
    assert!(kept + 1 >= finished && kept <= finished, "{finished} were finished: {said}");
    let all = names(&desk, "in/out");
    assert_eq!(all.len(), 40);
    assert!(all.iter().all(|name| desk.bytes(&format!("in/out/{name}")) == desk.bytes("in/out/0.bvh")));
}

#[test]
fn inputs_are_not_overwritten_and_outputs_not_shared() {
    let desk = desk_with_folder();
    assert!(desk.refuse("convert in/deep -o in/deep", 2).contains("would be overwritten"));
    assert!(desk.refuse("convert in -o all.glb", 2).contains("name a folder"));
    assert!(desk.refuse("convert in -o out --format mp3", 2).contains(".glb"));
    assert_eq!(desk.refuse("retarget in --to nobody.glb -o out", 1).lines().count(), 1);
    desk.run("convert in/deep -o in/deep --format glb");
    assert!(desk.run("convert in/deep -o in/deep --format glb --resume").1.ends_with("1 kept\n"));
}

#[test]
fn info_gives_a_line_for_each_file() {
    let desk = desk_with_folder();
    let lines = desk.run("info in/walk.bvh in/walk.csv --json").0;
    let rows: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!([&rows[0]["facts"]["frames"], &rows[1]["facts"]["frames"]], [31, 133]);
    assert_eq!(desk.run("info in/deep").0.lines().count(), 1);
}

#[test]
fn puppet_takes_a_folder_of_tracks() {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    let rows: String =
        (0..9).map(|frame| format!("{},235,270,312,190,362,{}\n", f64::from(frame) / 30.0, 180 + frame)).collect();
    let tracks = format!("time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y\n{rows}");
    ["in/a.csv", "in/b.csv", "in/c.md"].iter().for_each(|name| desk.write(name, &tracks));
    desk.run("puppet in --rig squid -o out --features out");
    assert_eq!(names(&desk, "out"), ["a.features.csv", "a.glb", "b.features.csv", "b.glb"]);
}

#[test]
fn a_result_is_kept_only_while_all_that_made_it_is_the_same() {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    desk.save("in/a.bvh", &Action::Walk.clip(1.0, 30.0));
    desk.save("body.bvh", &Action::Wave.clip(1.0, 30.0));
    let outcome = |flags: &str| desk.run(&format!("retarget in -o out --to body.bvh --resume {flags}")).1;
    assert!(outcome("").ends_with("1 done\n") && outcome("--jobs 2").ends_with("1 kept\n"));
    assert!(outcome("--in-place").ends_with("1 done\n"));
    for changed in ["in/a.bvh", "body.bvh", "out/a.bvh"] {
        assert!(outcome("--in-place").ends_with("1 kept\n"));
        desk.save(changed, &Action::Jump.clip(2.0, 30.0));
        fs::File::options().write(true).open(desk.path(changed)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        assert!(outcome("--in-place").ends_with("1 done\n"), "{changed}");
    }
    assert!(!desk.text("out/.posewright/a.bvh.stamp").contains("body"));
}

#[test]
fn a_file_in_an_input_folder_is_not_taken_for_an_earlier_result() {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("in/day2")).unwrap();
    desk.write("in/a.csv", desk.bytes("take.csv"));
    desk.write("in/day2/a.bvh", "another take");
    assert!(desk.refuse("convert in -o in/day2", 2).contains("would be overwritten"));
    desk.write("in/a.json", "another take");
    desk.attempt("repair in -o out --report in/{}.json --resume");
    assert_eq!([desk.text("in/a.json"), desk.text("in/day2/a.bvh")], ["another take"; 2]);
}

#[test]
fn each_file_of_a_folder_comes_back_in_its_own_form() {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    desk.run("convert take.csv -o in/b.trc");
    desk.write("in/a.csv", desk.bytes("take.csv"));
    desk.run("repair in --own-form -o out");
    assert!(desk.text("out/a.csv").contains(".repair") && desk.text("out/b.trc").starts_with("PathFileType"));
}

#[test]
fn a_summary_among_the_inputs_is_written_again() {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    desk.write("in/a.csv", desk.bytes("take.csv"));
    for _ in 0..2 {
        assert!(desk.run("convert in -o out --summary in/all.csv").1.ends_with("1 done\n"));
    }
    assert!(desk.refuse("convert in -o out --format csv --summary out/a.csv", 2).contains("its own"));
}
