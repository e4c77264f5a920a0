//! Uploads and recordings.

use std::fs;

use posewright::{Format, Motion};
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

#[test]
fn files_that_belong_together_are_read_together() {
    let bench = Bench::new();
    let (gltf, buffer) = split_gltf("data/my%20walk.bin");
    let files =
        [("walk.gltf", &gltf[..]), ("my walk.bin", &buffer), ("02.asf", ASF.as_bytes()), ("02_01.amc", AMC.as_bytes())];
    let uploaded = bench.upload(&files, json!({})).json();
    assert_eq!(uploaded["problems"], json!([]));
    let names: Value = uploaded["documents"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect();
    assert_eq!((names, &uploaded["characters"][0]["name"]), (json!(["walk.gltf", "02_01.amc"]), &json!("walk.gltf")));
    let tail = bench.evaluate(uploaded["documents"][1]["id"].as_str().unwrap(), &json!({}));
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
    bench.upload(&[(&path("walk.gltf"), &relative)], json!({})).refused(422, "not given with it");
    bench.upload(&[("walk.gltf", &split_gltf(&path("walk.bin")).0)], json!({})).refused(422, "outside its folder");
    bench.upload(&[(&path("02.amc"), AMC.as_bytes())], json!({})).refused(422, "needs its skeleton");
    let amc = [("02.amc", AMC.as_bytes())];
    bench.upload(&amc, json!({ "skeleton": path("02.asf") })).refused(400, "unknown field");
    bench.upload(&amc, json!({ "layout": path("layout.toml") })).refused(422, "must be one of");
}

#[test]
fn a_bad_file_gets_a_plain_message_and_spoils_no_other() {
    let bench = Bench::new();
    let walk = written(&Action::Walk.clip(0.5, 30.0), Format::Bvh);
    bench.upload(&[("notes.pdf", b"%PDF")], json!({})).refused(422, "notes.pdf: `.pdf` files cannot be read");
    bench.upload(&[("dance.mp4", b"")], json!({})).refused(422, "Capture");
    bench.upload(&[], json!({})).refused(400, "from 1 to");
    bench.send("POST", "/api/v1/files", &[255, 255, 255, 255, 0]).refused(400, "cut short");
    let lying = br#"{"files":[{"name":"a.bvh","size":9}]}"#;
    let body = [&(lying.len() as u32).to_le_bytes()[..], lying].concat();
    bench.send("POST", "/api/v1/files", &body).refused(400, "not as long");

    let uploaded = bench.upload(&[("cut.bvh", &walk[..200]), ("../<img src=x>\n.bvh", &walk)], json!({})).json();
    assert!(uploaded["problems"][0].as_str().unwrap().starts_with("cut.bvh: "));
    assert_eq!(uploaded["documents"][0]["name"], "<img src=x>_.bvh");
    let source = bench.get(&format!("/api/v1/documents/{}/source", uploaded["documents"][0]["id"].as_str().unwrap()));
    assert!(source.head.contains("content-disposition: attachment"));
    assert_eq!(source.bytes(), walk);
}

#[test]
fn recordings_reach_the_disk_and_replace_nothing() {
    let bench = Bench::new();
    let take = Motion::Take(Action::Wave.clip(1.0, 30.0).to_take());
    let [first, second] = [(); 2].map(|()| bench.studio.add_recording("../my take", &take).unwrap());
    assert_eq!((&first["name"], &second["name"]), (&json!("my-take.csv"), &json!("my-take-2.csv")));
    assert_eq!(fs::read_dir(bench.studio.recordings_folder()).unwrap().count(), 2);
    assert_eq!(bench.session()["current"], second["id"]);
    let id = second["id"].as_str().unwrap();
    assert_eq!(bench.evaluate(id, &second["recipe"]).header["frames"], second["frames"]);

    bench.send("DELETE", &format!("/api/v1/documents/{id}"), b"").bytes();
    assert!(posewright::load(second["path"].as_str().unwrap(), &Default::default()).is_ok());
}

#[test]
fn a_recording_that_cannot_be_saved_still_opens() {
    let bench = Bench::new();
    fs::write(bench.studio.recordings_folder(), "a file is in the way").unwrap();
    let document = bench.studio.add_recording("take", &Motion::Clip(Action::Wave.clip(1.0, 30.0))).unwrap();
    assert!(document["notes"][0]["text"].as_str().unwrap().contains("could not be saved"));
    assert!(bench.post(document["id"].as_str().unwrap(), "export/bvh", &json!({})).bytes().starts_with(b"HIERARCHY"));
}
