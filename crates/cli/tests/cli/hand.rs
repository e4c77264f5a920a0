//! `puppet`, as far as the features.

use std::process::Command;

use crate::Desk;

const TRACKS: &str = "time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y
0,40,100,100,60,160,20
0.1,50,105,110,65,170,25
0.2,,,110,65,170,25
";

fn rows(desk: &Desk, name: &str) -> Vec<Vec<f64>> {
    desk.text(name).lines().skip(1).map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn tracks_give_the_six_features() {
    let desk = Desk::new();
    desk.write("tracks.csv", TRACKS);
    desk.run("puppet tracks.csv --palm 100,100 --smoothing 0 --features features.csv");
    assert!(desk.text("features.csv").starts_with("time,x,y,roll,thumb,index,middle\n"));
    assert_eq!(rows(&desk, "features.csv")[1], [0.1, 110.0, 105.0, 0.0, 60.0, 40.0, 100.0]);
    let (_, said) = desk.run("puppet tracks.csv --features features.csv");
    assert!(said.contains("--palm") && said.contains("the thumb tip is out of sight in 1 of 3 frames"), "{said}");
}

#[test]
fn bad_input_and_usage_say_what_to_do() {
    let desk = Desk::new();
    desk.write("tracks.csv", TRACKS);
    for (words, code, message) in [
        ("tracks.csv", 2, "--features"),
        ("take.csv --features f.csv", 1, "take.csv: line 1: there is no column thumb.x"),
        ("absent.mp4 --features f.csv", 1, "no such file"),
        ("tracks.csv --features f.bvh", 2, "end it in .csv"),
        ("tracks.csv --features f.csv --smoothing nan", 2, "give 0 to 100"),
        ("tracks.csv --features f.csv --palm 3", 2, "give 2 numbers"),
        ("tracks.csv --features f.csv --colours red,grene,blue", 2, "`grene` is no colour"),
    ] {
        let said = desk.refuse(&format!("puppet {words}"), code);
        assert!(said.contains(message), "{said}");
    }
    assert!(!desk.path("f.csv").exists());
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let desk = Desk::new();
    desk.write("hand.mp4", "another codec");
    let output = desk
        .command("puppet hand.mp4 --features f.csv")
        .env("POSEWRIGHT_FFMPEG", desk.path("absent"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("needs ffmpeg"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_keeps_its_uneven_frame_times() {
    let desk = Desk::new();
    let boxes = [(20, 60, "red"), (60, 30, "green"), (100, 30, "blue")]
        .map(|(x, y, colour)| format!("drawbox={x}:{y}:10:10:{colour}:fill"));
    let source = format!("color=tan:160x120:rate=25:duration=0.4,{},select='not(between(n,3,5))'", boxes.join(","));
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", &source, "-fps_mode", "vfr", "-c:v", "ffv1"]);
    assert!(ffmpeg.arg(desk.path("take:1.mkv")).status().unwrap().success());

    let (_, said) = desk.run("puppet take:1.mkv --tracks tracks.csv");
    assert!(!said.contains("warning"), "{said}");
    let rows = rows(&desk, "tracks.csv");
    assert_eq!(rows.iter().map(|row| row[0]).collect::<Vec<_>>(), [0.0, 0.04, 0.08, 0.24, 0.28, 0.32, 0.36]);
    assert!(
        rows[6][1..]
            .iter()
            .zip([24.5, 64.5, 64.5, 34.5, 104.5, 34.5])
            .all(|(found, drawn)| (found - drawn).abs() < 0.3)
    );
    assert!(
        desk.refuse("puppet take:1.mkv --tracks t.csv --colours red,green,cyan", 1).contains("middle finger's marker")
    );
    desk.write("words.mp4", "not a video");
    assert!(desk.refuse("puppet words.mp4 --tracks t.csv", 1).contains("ffmpeg finds no video"));
}
