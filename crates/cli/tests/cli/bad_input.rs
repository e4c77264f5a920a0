//! Bad input gets exit 1 and a message that helps, and nothing is lost.

use posewright_sample::Action;

use crate::Desk;

/// Checks that `words` is refused with each of `clues` in the message, and that `out.bvh` survives.
fn refused(desk: &Desk, words: &str, clues: &[&str]) {
    desk.write("out.bvh", "precious");
    let files = std::fs::read_dir(desk.path("")).unwrap().count();
    let message = desk.refuse(&format!("{words} -o out.bvh"), 1);
    assert!(clues.iter().all(|clue| message.contains(clue)), "{message}");
    assert_eq!(desk.text("out.bvh"), "precious");
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), files);
}

#[test]
fn empty_absent_and_cut_files() {
    let desk = Desk::new();
    desk.write("empty.csv", "");
    refused(&desk, "repair empty.csv", &["empty.csv", "empty"]);
    refused(&desk, "convert absent.bvh", &["absent.bvh"]);
    desk.save("walk.bvh", &Action::Walk.clip(1.0, 30.0));
    desk.write("cut.bvh", &desk.bytes("walk.bvh")[..900]);
    refused(&desk, "repair cut.bvh", &["cut.bvh", "line ", "cut short"]);
}

#[test]
fn a_word_among_the_numbers() {
    let desk = Desk::new();
    let mut lines: Vec<String> = desk.text("take.csv").lines().map(str::to_owned).collect();
    let mut cells: Vec<&str> = lines[6].split(',').collect();
    cells[2] = "oops";
    lines[6] = cells.join(",");
    desk.write("word.csv", lines.join("\n"));
    refused(&desk, "repair word.csv", &["word.csv", "line 7", "oops"]);
}

#[test]
fn an_unknown_layout() {
    let desk = Desk::new();
    refused(&desk, "repair take.csv --layout kinect9", &["take.csv", "kinect9", "kinect2"]);
    desk.write("odd.csv", "time,a.x,a.y,a.z\n0,1,2,3\n0.1,1,2,3\n");
    refused(&desk, "repair odd.csv", &["odd.csv", "--layout"]);
}

#[test]
fn a_library_of_a_newer_version() {
    let desk = Desk::new();
    desk.run("library build take.csv -o new.pwl");
    let mut bytes = desk.bytes("new.pwl");
    bytes[8] += 1;
    desk.write("new.pwl", bytes);
    refused(&desk, "repair take.csv --library new.pwl", &["new.pwl", "newer", "update"]);
}

#[test]
fn a_report_that_cannot_be_written() {
    refused(&Desk::new(), "repair take.csv --report nowhere/report.html", &["report.html", "folder"]);
}

#[test]
fn bad_usage_exits_with_two() {
    let desk = Desk::new();
    assert!(desk.refuse("repair take.csv -o out.docx", 2).contains(".bvh"));
    assert!(desk.refuse("repair take.csv -o out.bvh --fps 0", 2).contains("--fps"));
    assert!(desk.refuse("repair take.csv -o out.bvh --distance-weights Tail=1", 2).contains("LeftForearm"));
}
