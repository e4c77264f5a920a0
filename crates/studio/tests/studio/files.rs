//! Uploads.

use std::fs;

use posewright_formats::Format;
use posewright_sample::Action;
use serde_json::{Value, json};

use crate::{Bench, written};

const ASF: &str = ":units\n length 1\n angle deg\n:root\n order TX TY TZ RX RY RZ\n axis XYZ\n position 0 0 0\n \
                   orientation 0 0 0\n:bonedata\n begin\n id 1\n name tail\n direction 0 1 0\n length 10\n \
                   axis 0 0 0 XYZ\n dof rx\n end\n:hierarchy\n begin\n root tail\n end\n";
const AMC: &str = ":FULLY-SPECIFIED\n:DEGREES\n1\nroot 0 0 0 0 0 0\ntail 0\n2\nroot 0 0 0 0 0 0\ntail 20\n";

/// A glTF whose buffer is at `uri`, and that buffer.
fn split_gltf(uri: &str) -> (Vec<u8>, Vec<u8>) {
    let glb = written(&Action::Walk.clip(0.5, 30.0), Format::Glb);
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    json["buffers"][0]["uri"] = json!(uri);
    (json.to_string().into_bytes(), glb[end + 8..].to_vec())
}

#[track_caller]
fn assert_unread(bench: &Bench, name: &str, bytes: &[u8], words: &str) {
    let problem = bench.upload(&[(name, bytes)], json!({})).json()["problems"][0].take();
    assert!(problem["text"].as_str().unwrap().contains(words), "{problem}");
}

#[test]
fn files_that_belong_together_are_read_together() {
    let bench = Bench::new();
    let (gltf, buffer) = split_gltf("data/my%20walk.bin");
    let files =
        [("walk.gltf", &gltf[..]), ("my walk.bin", &buffer), ("02.asf", ASF.as_bytes()), ("02_01.amc", AMC.as_bytes())];
    let uploaded = bench.upload(&files, json!({})).json();
    assert_eq!(uploaded["problems"], json!([]));
    assert_eq!((&uploaded["clips"], &uploaded["characters"]), (&json!(["walk", "02_01"]), &json!(["walk.gltf"])));
    let bench = bench.restarted();
    assert_eq!(bench.evaluate("walk", &json!([])).header["frames"], 16);
    let tail = bench.evaluate("02_01", &json!([]));
    assert_eq!(tail.header["frames"], 2);
    assert!(!tail.header["handles"].as_array().unwrap().is_empty());
}

#[test]
fn an_upload_cannot_reach_the_disk() {
    let bench = Bench::new();
    let path = |name: &str| bench.folder.path().join(name).display().to_string();
    let (relative, buffer) = split_gltf("walk.bin");
    fs::write(path("walk.bin"), buffer).unwrap();
    fs::write(path("02.asf"), ASF).unwrap();
    assert_unread(&bench, &path("walk.gltf"), &relative, "no such file");
    assert_unread(&bench, "walk.gltf", &split_gltf("../../walk.bin").0, "outside its folder");
    assert_unread(&bench, &path("02.amc"), AMC.as_bytes(), "needs its skeleton");
    let amc = [("02.amc", AMC.as_bytes())];
    bench.upload(&amc, json!({ "skeleton": path("02.asf") })).refused(422, "not in the project");
    bench.upload(&amc, json!({ "layout": path("layout.toml") })).refused(422, "must be one of");
}

#[test]
fn a_bad_file_gets_a_plain_message_and_spoils_no_other() {
    let bench = Bench::new();
    let walk = written(&Action::Walk.clip(0.5, 30.0), Format::Bvh);
    assert_unread(&bench, "notes.pdf", b"%PDF", "notes.pdf: `.pdf` files cannot be read");
    assert_unread(&bench, "dance.mp4", b"", "Capture");
    bench.upload(&[], json!({})).refused(400, "from 1 to");
    bench.send("POST", "/api/v1/files", &[255, 255, 255, 255, 0]).refused(400, "cut short");
    let lying = br#"{"files":[["a.bvh",9]],"read":{}}"#;
    let body = [&(lying.len() as u32).to_le_bytes()[..], lying].concat();
    bench.send("POST", "/api/v1/files", &body).refused(400, "not as long");

    let uploaded = bench.upload(&[("cut.bvh", &walk[..200]), ("../<img src=x>\n.bvh", &walk)], json!({})).json();
    assert!(uploaded["problems"][0]["text"].as_str().unwrap().starts_with("cut.bvh: "));
    let take = bench.take(uploaded["clips"][0].as_str().unwrap());
    assert_eq!(take["name"], "<img src=x>_.bvh");
    assert_eq!(fs::read(take["path"].as_str().unwrap()).unwrap(), walk);
    assert_eq!(fs::read_dir(bench.folder.path().join("shot-files")).unwrap().count(), 2, "the example's and this");
}

#[test]
fn a_second_file_of_one_name_replaces_nothing() {
    let bench = Bench::new();
    let files = [0.5, 1.0].map(|seconds| written(&Action::Walk.clip(seconds, 30.0), Format::Bvh));
    let clips = files.each_ref().map(|bytes| bench.add("walk.bvh", bytes));
    assert_eq!(clips.map(|clip| fs::read(bench.take(&clip)["path"].as_str().unwrap()).unwrap()), files);
}
