use std::io::{Cursor, Write};

use posewright_sample::Action;
use zip::write::SimpleFileOptions;

use super::*;
use crate::FormatErrorKind;
use crate::layout::tests::{take_of, unnamed};

fn header(descr: &str, fortran: &str, shape: &str) -> Vec<u8> {
    let text = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
}

/// 61 frames of 17 points.
fn walk() -> Vec<Vec3> {
    unnamed("h36m17", 0, Action::Walk).people.remove(0).positions
}

fn plain(shape: &str) -> Vec<u8> {
    let data = walk().into_iter().flat_map(|point| point.to_array()).flat_map(f32::to_le_bytes);
    header("<f4", "False", shape).into_iter().chain(data).collect()
}

fn zipped(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (key, bytes) in entries {
        zip.start_file(format!("{key}.npy"), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn load(bytes: &[u8]) -> Result<Loaded> {
    read(bytes, Format::Npy, &ReadOptions::default())
}

#[test]
fn every_arrangement_gives_the_same_take() {
    let (walk, mut reversed) = (walk(), Vec::new());
    for (part, point) in (0..3).flat_map(|part| (0..17).map(move |point| (part, point))) {
        reversed.extend((0..61).flat_map(|frame| f64::from(walk[frame * 17 + point][part]).to_be_bytes()));
    }
    let files = [
        plain("(61, 17, 3)"),
        plain("(1, 61, 17, 3)"),
        plain("(61, 51)"),
        [header(">f8", "True", "(61, 17, 3)"), reversed.clone()].concat(),
        [header(">f8", "False", "(3, 17, 61)"), reversed].concat(),
        zipped(&[("keypoints_2d", header("<f4", "False", "(61, 17, 3)")), ("keypoints", plain("(61, 17, 3)"))]),
    ];
    for file in files {
        let loaded = load(&file).unwrap();
        assert_eq!((take_of(&loaded).frame_count(), take_of(&loaded).positions(9)), (61, &walk[9 * 17..][..17]));
    }
}

#[test]
fn what_is_not_points_is_refused_with_its_cause() {
    let refusal = |file: &[u8]| load(file).unwrap_err();
    assert!(refusal(&zipped(&[("positions_3d", header("|O", "False", "()"))])).cause().contains("pickled"));
    let model = zipped(&[("poses", plain("(61, 51)")), ("betas", header("<f4", "False", "(10,)"))]);
    assert!(refusal(&model).cause().contains("no array holds"));
    for shape in ["(99999999999, 99999999999, 3)", "(2000000, 17, 3)"] {
        assert_eq!(refusal(&header("<f2", "False", shape)).kind(), FormatErrorKind::TooLarge);
        assert_eq!(refusal(&zipped(&[("joints", header("<f2", "False", shape))])).kind(), FormatErrorKind::TooLarge);
    }
}

#[test]
fn a_cut_array_gives_its_whole_frames() {
    let (file, frame) = (plain("(61, 17, 3)"), 17 * 12);
    let start = file.len() - 61 * frame;
    assert!((0..start + frame).all(|length| load(&file[..length]).is_err()));
    let loaded = load(&file[..start + 41 * frame - 1]).unwrap();
    assert_eq!(take_of(&loaded).frame_count(), 40);
    assert!(loaded.notes[0].text.contains("40 of its 61"));
}

#[test]
fn an_archive_comes_back_with_new_positions_and_states() {
    let rate = [header("<i4", "False", "()"), 50_i32.to_le_bytes().to_vec()].concat();
    let file = zipped(&[("joints", plain("(61, 17, 3)")), ("fps", rate)]);
    let options = ReadOptions { unit: Some(0.5), ..ReadOptions::default() };
    let names = take_of(&load(&file).unwrap()).names().to_vec();
    let take = posewright_core::Take::new(names, vec![0.0; 61], walk()).unwrap();
    let out = rewrite(&file, &options, &Restored { take, states: vec![JointState::Replaced; 61 * 17] }).unwrap();
    let again = load(&out).unwrap();
    assert_eq!((take_of(&again).positions(0)[5], take_of(&again).times()[1]), (walk()[5] * 2.0, 0.02));
    let states = Archive::open(&out).unwrap().unpack(2, usize::MAX).unwrap();
    assert_eq!(states, [array::byte_table_header(61, 17), vec![1; 61 * 17]].concat());
}
