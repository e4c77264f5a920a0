//! `posewright studio`, and the project that it keeps.

#[allow(dead_code)] // The studio's own tests use the rest.
#[path = "../../../studio/tests/studio/client.rs"]
mod client;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use posewright_sample::{Action, bent_walk};
use serde_json::json;

use crate::Desk;
use client::Client;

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

#[test]
fn a_character_alone_is_worn_by_the_first_take() {
    let desk = Desk::new();
    let wave = Action::Wave.clip(1.0, 30.0);
    desk.save("avatar.glb", &wave.with_poses(wave.skeleton().rest_local()).unwrap());
    let (_running, studio) = start(&desk, "avatar.glb");
    studio.send("POST", "/api/v1/example", b"").json();
    let session = studio.get("/api/v1/session").json();
    assert_eq!(session["documents"][0]["origin"], "example");
    assert_eq!(session["documents"][0]["steps"][1]["to"], session["characters"][0]["id"]);
    assert!(!desk.path("recordings").exists());

    let absent = desk.command("studio absent.bvh --no-open").env("POSEWRIGHT_PAGE_DIR", "page").output().unwrap();
    assert_eq!(absent.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&absent.stderr).contains("absent.bvh"));
}

#[test]
fn all_is_there_after_a_kill_and_a_run_gives_the_same_bytes() {
    let desk = Desk::new();
    desk.save("left.bvh", &bent_walk(2.0, 1.0, 0.3));
    desk.save("right.bvh", &bent_walk(2.0, 0.8, -0.3));
    desk.save("avatar.glb", &Action::Wave.clip(1.0, 30.0));
    let (running, studio) = start(&desk, "work/shot.toml take.csv right.bvh");
    studio.add("left.bvh", &desk.bytes("left.bvh"));
    studio.add("avatar.glb", &desk.bytes("avatar.glb"));
    let keys = json!({
        "do": "adjust",
        "reach": [{ "joint": "LeftHand", "time": 1.5, "until": 1.6, "offset": [-0.1, 0.05, 0.1] }],
        "retime": [{ "from": 1.0, "to": 1.2 }],
    });
    let repair = json!({ "do": "repair", "strength": 1.2, "force": [{ "joints": ["Head"], "start": 1, "end": 1.4 }] });
    let edits = [
        ("take", json!([repair, { "do": "trim", "start": 0.5 }, { "do": "retarget", "to": "avatar.glb" }, keys])),
        ("right", json!([{ "do": "filter", "gains": [1, 1, 1.2, 1, 0.5, 0] }])),
        (
            "left",
            json!([{ "do": "blend", "with": ["right"], "weights": [0.7, 0.3] }, { "do": "scale", "age": 5 }, keys]),
        ),
    ];
    for (clip, steps) in &edits {
        studio.save(clip, steps).bytes();
        studio.post(clip, "output", &json!(["glb", true])).bytes();
    }
    let (before, exports) = (studio.session(), edits.each_ref().map(|(clip, _)| studio.export(clip, "glb").bytes()));
    drop(running);

    let (_running, studio) = start(&desk, "work/shot.toml right.bvh");
    let after = studio.session();
    assert_eq!((&after["documents"], &after["characters"]), (&before["documents"], &before["characters"]));
    let text = String::from_utf8(desk.bytes("work/shot.toml")).unwrap();
    assert!(text.contains("\"../right.bvh\"") && text.contains("\"shot-files/left/left.bvh\""), "{text}");
    assert!(desk.command("run work/shot.toml -q").status().unwrap().success());
    assert!(edits.map(|(clip, _)| desk.bytes(&format!("work/exports/{clip}.glb"))) == exports);
}

#[test]
fn the_working_folders_project_is_opened_again_and_no_other_file_is_taken_for_one() {
    let desk = Desk::new();
    drop(start(&desk, "take.csv"));
    for files in ["./take.csv", ""] {
        let (_running, studio) = start(&desk, files);
        assert_eq!(studio.session()["documents"].as_array().unwrap().len(), 1);
        assert_eq!(studio.take("take")["origin"], "file");
    }
    desk.write("keys.toml", "falloff = 2");
    let refused = desk.command("studio keys.toml --no-open").env("POSEWRIGHT_PAGE_DIR", "page").output().unwrap();
    assert_eq!((refused.status.code(), desk.bytes("keys.toml")), (Some(1), b"falloff = 2".to_vec()));
}
