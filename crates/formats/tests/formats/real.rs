//! Other people's files, from the folder that `POSEWRIGHT_DATA` names.

use std::path::{Path, PathBuf};

use super::*;

pub fn files(folder: &str) -> Vec<PathBuf> {
    let mut pending = vec![Path::new(&std::env::var_os("POSEWRIGHT_DATA").expect("set POSEWRIGHT_DATA")).join(folder)];
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        match path.read_dir() {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => found.extend(Format::of_path(&path).map(|_| path)),
        }
    }
    assert!(!found.is_empty(), "{folder}");
    found
}

#[test]
#[ignore = "needs the shared data"]
fn every_exporters_bvh_comes_back_and_is_refused_when_cut() {
    for path in files("bvh") {
        let text = std::fs::read(&path).unwrap();
        let original = clip(&text, &ReadOptions::default());
        assert!(furthest(&original, &round_trip(&original)) < 5e-5, "{path:?}");
        for part in 0..20 {
            let cut = &text[..text.len() * part * part / 400];
            assert!(read_bytes(cut, Format::Bvh, &raw()).unwrap_err().line().is_some(), "{path:?}");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn every_kinect_take_is_a_body_and_keeps_its_rows_when_cut() {
    for path in [files("kinder-gator"), files("paired")].concat() {
        let text = std::fs::read_to_string(&path).unwrap();
        let whole = take(&text);
        assert_eq!(whole.frame_count(), text.lines().count() - 1, "{path:?}");
        assert!(whole.landmarks().iter().all(Option::is_some), "{path:?}");
        assert!((0.01..0.11).contains(&whole.usual_frame_time()), "{path:?}");
        for part in 2..5 {
            let cut = &text[..text.len() * part / 5];
            assert!((1..=2).contains(&(cut.lines().count() - take(cut).frame_count())), "{path:?}");
        }
    }
}
