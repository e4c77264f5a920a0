//! `posewright stream`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::Desk;

/// A stream that has recorded the example take, and is waiting for more.
fn recording(desk: &Desk) -> (Child, usize) {
    let (lines, _) = desk.run("stream take.csv --fast");
    let mut command = desk.command("stream --json - --every-frame -o take.bvh");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap());
    for line in lines.lines() {
        writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
        assert!(answers.read_line(&mut String::new()).unwrap() > 0);
    }
    (child, lines.lines().count())
}

#[test]
fn a_file_goes_to_several_outputs_at_once() {
    let desk = Desk::new();
    desk.save("hero.bvh", &posewright_sample::Action::Stand.clip(0.1, 30.0));
    let (_, said) =
        desk.run("stream take.csv --fast --to hero.bvh --json out.jsonl -o out.bvh -o out.glb --raw raw.csv");
    let frames = desk.text("take.csv").lines().count() - 1;
    assert!(said.contains(&format!("{frames} frames")), "{said}");
    assert_eq!([desk.text("out.jsonl").lines().count(), desk.text("raw.csv").lines().count() - 1], [frames; 2]);
    assert_eq!([desk.clip("out.bvh").frame_count(), desk.clip("out.glb").frame_count()], [frames; 2]);
    assert_eq!(desk.clip("out.bvh").skeleton().joint_count(), desk.clip("hero.bvh").skeleton().joint_count());
}

#[cfg(unix)]
#[test]
fn a_recording_survives_ctrl_c() {
    let desk = Desk::new();
    let (mut child, frames) = recording(&desk);
    let _open = child.stdin.take();
    let signal = std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
    assert!(signal.unwrap().success() && child.wait().unwrap().success());
    assert_eq!(desk.clip("take.bvh").frame_count(), frames);
    assert!(!desk.path("take.bvh.spool").exists());
}

#[test]
fn a_recording_survives_a_kill() {
    let desk = Desk::new();
    let (mut child, frames) = recording(&desk);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(desk.refuse("stream take.csv --fast -o take.bvh", 1).contains("--recover take.bvh.spool"));
    desk.write("take.bvh", "an earlier recording");
    assert!(desk.run("stream --recover take.bvh.spool").1.contains("saved take-2.bvh"));
    assert!(desk.clip("take-2.bvh").frame_count() >= frames - 1);
    assert_eq!(desk.text("take.bvh"), "an earlier recording");
}

#[test]
fn a_second_recording_takes_the_next_free_name() {
    let (desk, outputs) = (Desk::new(), "--fast -o out.v1.bvh --raw raw.csv --json out.jsonl");
    desk.save("wave.bvh", &posewright_sample::Action::Wave.clip(0.5, 30.0));
    desk.run(&format!("stream take.csv {outputs}"));
    let first = ["out.v1.bvh", "raw.csv", "out.jsonl"].map(|name| (name, desk.bytes(name)));
    for number in [2, 3] {
        let (_, said) = desk.run(&format!("stream wave.bvh {outputs}"));
        for name in [format!("out.v1-{number}.bvh"), format!("raw-{number}.csv"), format!("out-{number}.jsonl")] {
            assert!(said.contains(&format!("goes to {name}")) && !desk.bytes(&name).is_empty(), "{said}");
        }
    }
    assert!(first.iter().all(|(name, bytes)| desk.bytes(name) == *bytes));
    assert_eq!(desk.clip("out.v1-3.bvh").frame_count(), 16);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace"]
fn a_recording_is_on_the_disk_before_its_spool_goes() {
    let desk = Desk::new();
    let mut trace = std::process::Command::new("strace");
    trace.args(["-fyo", "calls", "-e", "trace=fsync,%file", env!("CARGO_BIN_EXE_posewright")]);
    trace.args(["stream", "take.csv", "--fast", "-q", "-o", "out.bvh"]).current_dir(desk.path(""));
    assert!(trace.status().unwrap().success());
    let calls = desk.text("calls");
    let last = |call: &str, of: &str| {
        let lines = calls.lines().enumerate().filter(|(_, line)| line.contains(call) && line.contains(of));
        lines.last().unwrap_or_else(|| panic!("no {call} of {of} in {calls}")).0
    };
    let folder = format!("{}>", desk.path("").canonicalize().unwrap().display());
    let order = [
        last("fsync", ".posewright-"),
        last(".posewright-", "out.bvh"),
        last("fsync", &folder),
        last("unlink", ".spool"),
    ];
    assert!(order.is_sorted(), "{calls}");
}

#[test]
fn a_closed_pipe_ends_an_endless_stream_with_success() {
    let desk = Desk::new();
    let mut child = desk.command("stream take.csv --loop -q").stdout(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().contains("\"rotations\""));
    assert!(child.wait().unwrap().success());
}

#[test]
fn mistakes_are_named_and_leave_no_spool() {
    let desk = Desk::new();
    desk.write("bad.jsonl", "time,x,y\n");
    assert!(desk.refuse("stream bad.jsonl -o out.bvh", 1).contains("line 1: the text is not JSON"));
    assert!(desk.refuse("stream take.csv -o out.bvh -o out.txt", 2).contains(".bvh"));
    assert!(desk.refuse("stream take.csv --fast --raw out.bvh", 2).contains(".csv"));
    assert!(desk.refuse("stream take.csv --json take.csv", 2).contains("the input too"));
    assert!(desk.refuse("stream --listen 99999", 2).contains("give a port"));
    assert!(!desk.path("out.bvh.spool").exists());
}
