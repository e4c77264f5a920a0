//! `posewright studio`, and the commands that it writes.

#[allow(dead_code)] // The studio's own tests use the rest.
#[path = "../../../studio/tests/studio/client.rs"]
mod client;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use posewright::{Axis, FileSpace, Size};
use posewright_sample::{Action, bent_walk};
use serde_json::{Value, json};

use crate::Desk;
use client::Client;

/// In metres. The files between the commands round their numbers.
const SAME: f32 = 2e-3;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn start(desk: &Desk, files: &str) -> (Running, Client) {
    let mut command = desk.command(&format!("studio {files} --port 0 --no-open -q"));
    let mut running =
        Running(command.env("POSEWRIGHT_PAGE_DIR", desk.path("page")).stdout(Stdio::piped()).spawn().unwrap());
    let mut url = String::new();
    BufReader::new(running.0.stdout.take().unwrap()).read_line(&mut url).unwrap();
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    (running, Client::at(&url))
}

/// Runs the recipe's script, and compares what it writes with the studio's export.
#[cfg(unix)]
fn check_script(desk: &Desk, studio: &Client, id: &str, recipe: &Value, stem: &str) {
    let script = studio.post(id, "script/glb", recipe).json();
    for input in script["inputs"].as_array().unwrap() {
        desk.write(input["name"].as_str().unwrap(), studio.get(input["url"].as_str().unwrap()).bytes());
    }
    let (shell, programs) = (script["shell"].as_str().unwrap(), Path::new(env!("CARGO_BIN_EXE_posewright")).parent());
    let ran =
        Command::new("/bin/sh").args(["-c", shell]).env("PATH", programs.unwrap()).current_dir(desk.path("")).output();
    let ran = ran.unwrap();
    assert!(ran.status.success(), "{shell}{}", String::from_utf8_lossy(&ran.stderr));

    desk.write("exported.glb", studio.post(id, "export/glb", recipe).bytes());
    let (exported, repeated) = (desk.clip("exported.glb"), desk.clip(&format!("{stem}-edited.glb")));
    assert_eq!(exported.frame_count(), repeated.frame_count(), "{shell}");
    for (one, other) in exported.points().zip(repeated.points()) {
        for (joint, _) in exported.skeleton().humanoid().iter() {
            let apart = one[joint].distance(other[joint]);
            assert!(apart < SAME, "{joint} is {apart} m off after\n{shell}");
        }
    }
}

#[test]
fn a_character_alone_plays_the_example() {
    let desk = Desk::new();
    let wave = Action::Wave.clip(1.0, 30.0);
    desk.save("avatar.glb", &wave.with_poses(wave.skeleton().rest_local()).unwrap());
    let (_running, studio) = start(&desk, "avatar.glb");
    let session = studio.get("/api/v1/session").json();
    assert_eq!(session["documents"][0]["origin"], "example");
    assert_eq!(session["documents"][0]["recipe"]["character"], session["characters"][0]["id"]);
    assert!(!desk.path("recordings").exists());

    let absent = desk.command("studio absent.bvh --no-open").env("POSEWRIGHT_PAGE_DIR", "page").output().unwrap();
    assert_eq!(absent.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&absent.stderr).contains("absent.bvh"));
}

#[cfg(unix)]
#[test]
fn the_commands_repeat_an_edit() {
    let desk = Desk::new();
    desk.save("left.bvh", &bent_walk(4.0, 1.0, 0.3).with_file_space(FileSpace::new(0.0254, Axis::Z)));
    desk.save("right.bvh", &bent_walk(4.0, 0.8, -0.3));
    let wave = Action::Wave.clip(1.0, 30.0);
    desk.save("avatar.glb", &posewright::scale(&wave, Size::Age(12.0), &Default::default()).unwrap().clip);
    let (_running, studio) = start(&desk, "take.csv right.bvh");
    let awkward = studio.add("-it's $HOME.bvh", &desk.bytes("left.bvh"), "documents");
    let avatar = studio.add("avatar.glb", &desk.bytes("avatar.glb"), "characters");

    let warp = json!({
        "reach": [{ "joint": "LeftHand", "time": 2.0, "until": 2.1, "offset": [-0.1, 0.05, 0.1] }],
        "retime": [{ "from": 1.5, "to": 1.7 }],
    });
    let marks = json!([{ "good": false, "joints": ["Head"], "start": 1, "end": 1.4 }, { "good": true, "start": 3, "end": 3.2 }]);
    let take = json!({
        "repair": { "on": true, "strength": 1.2, "marks": marks },
        "trim": { "start": 0.5, "end": 3.5 },
        "gains": [1, 1, 1.2, 1, 0.5, 0],
        "character": avatar,
        "warp": warp,
    });
    check_script(&desk, &studio, "d1", &take, "take");
    check_script(&desk, &studio, "d1", &json!({ "character": avatar, "age": 8, "warp": warp }), "take");
    let walk = json!({ "blend": { "document": "d2", "weight": 0.3 }, "age": 5, "warp": warp });
    check_script(&desk, &studio, &awkward, &walk, "-it's $HOME");
    check_script(&desk, &studio, "d2", &json!({ "childlike": 0.6 }), "right");
}
