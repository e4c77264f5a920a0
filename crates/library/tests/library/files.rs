use posewright_core::{Posture, Segment, Vec3};
use posewright_library::{FRAME_TIME, Library, LibraryError, Query};

use crate::{LEG_LENGTH, library_of, motion, raised};

/// Ten frames of `body`, as version 1 wrote them. Never write it again: it stands for the files that people have.
const VERSION_1: &[u8] = include_bytes!("data/version-1.pwl");

fn open(bytes: &[u8]) -> Result<Library, LibraryError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    std::io::Write::write_all(&mut file, bytes).unwrap();
    Library::open(file.path())
}

fn bytes_of(library: &Library) -> Vec<u8> {
    let mut bytes = Vec::new();
    library.write(&mut bytes).unwrap();
    bytes
}

fn finds_itself(library: &Library, frame: usize) -> bool {
    let found = library.nearest(&Query { target: library.posture(frame), weights: [1.0; _] }, None);
    found.is_some_and(|found| found.cost == 0.0 && found.frame <= frame)
}

#[test]
fn a_written_library_opens_as_it_was() {
    let built = library_of(&motion(200, FRAME_TIME), FRAME_TIME);
    let opened = open(&bytes_of(&built)).unwrap();
    assert!(opened.clips().eq(built.clips()));
    for frame in 0..400 {
        assert_eq!((opened.posture(frame), opened.root(frame)), (built.posture(frame), built.root(frame)));
        assert!(finds_itself(&opened, frame));
    }
}

#[test]
fn a_version_1_file_opens_whole() {
    let library = open(VERSION_1).unwrap();
    library.verify().unwrap();
    let clips: Vec<_> =
        library.clips().map(|clip| (clip.source, clip.start_time, clip.mirrored, clip.frames)).collect();
    assert_eq!(clips, [("wave.csv", 0.0, false, 0..10), ("wave.csv", 0.0, true, 10..20)]);
    assert!((library.clip_of(0).leg_length - LEG_LENGTH).abs() < 1e-6);
    for frame in 0..20 {
        let seconds = (frame % 10) as f32 / 30.0;
        let (arm, side) = if frame < 10 { (Segment::LeftForearm, 1.0) } else { (Segment::RightForearm, -1.0) };
        assert!(library.posture(frame)[arm].abs_diff_eq(raised(seconds), 1e-4));
        assert!(library.root(frame).position.abs_diff_eq(Vec3::new(side * seconds / LEG_LENGTH, 1.0, 0.0), 1e-4));
        assert!(finds_itself(&library, frame));
    }
}

#[test]
fn saving_takes_the_absolute_paths_out_and_changes_nothing_else() {
    let (folder, mut builder) = (tempfile::tempdir().unwrap(), posewright_library::LibraryBuilder::new());
    for name in [folder.path().join("clips/wave.csv").to_str().unwrap(), "a name"] {
        builder.add_points(name, &motion(10, FRAME_TIME), FRAME_TIME).unwrap();
    }
    let old = open(&bytes_of(&builder.build().unwrap())).unwrap();
    let new = old.relative_to(folder.path()).unwrap();
    assert!(new.clips().map(|clip| clip.source).eq(["clips/wave.csv", "clips/wave.csv", "a name", "a name"]));
    assert!((0..40).all(|frame| new.posture(frame) == old.posture(frame) && finds_itself(&new, frame)));
    assert!(bytes_of(&open(VERSION_1).unwrap().relative_to(folder.path()).unwrap()) == VERSION_1);
}

#[test]
fn a_section_of_an_unknown_kind_is_passed_over() {
    // The table of seven rows ends at byte 184, and the first section starts at 192.
    let mut bytes = [&VERSION_1[..184], b"NEXT", &[0; 60], &VERSION_1[184..]].concat();
    bytes[12] += 1;
    for offset in bytes[16..184].chunks_mut(24).map(|row| &mut row[8..16]) {
        let moved = u64::from_le_bytes((&*offset).try_into().unwrap()) + 64;
        offset.copy_from_slice(&moved.to_le_bytes());
    }
    open(&bytes).unwrap().verify().unwrap();
}

#[test]
fn newer_foreign_and_absent_files_are_refused_with_a_remedy() {
    let mut newer = VERSION_1.to_vec();
    newer[8] = 2;
    let message = open(&newer).unwrap_err().to_string();
    assert!(message.contains("version 2") && message.contains("update Posewright"), "{message}");
    for foreign in [&b""[..], b"HIERARCHY\nROOT Hips\n{\n"] {
        assert!(matches!(open(foreign), Err(LibraryError::Foreign { .. })));
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Library::open(folder.path()), Err(LibraryError::Foreign { .. })));
    assert!(Library::open(&folder.path().join("absent.pwl")).unwrap_err().to_string().contains("absent.pwl"));
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for length in (1..256).chain((256..VERSION_1.len()).rev().step_by(13)) {
        assert!(matches!(open(&VERSION_1[..length]), Err(LibraryError::Cut { .. })), "{length}");
    }
}

#[test]
fn damage_anywhere_is_reported_or_harmless() {
    let (mut matches, sound) = (Vec::new(), open(VERSION_1).unwrap());
    let query = Query { target: Posture::STANDING, weights: [1.0; _] };
    for at in (0..320).chain((320..VERSION_1.len() - 4).step_by(7)) {
        let mut bytes = VERSION_1.to_vec();
        bytes[at..at + if at % 2 == 0 { 4 } else { 1 }].fill(0xff);
        let Ok(library) = open(&bytes) else { continue };
        library.nearest_k(&query, 100, Some(3), &mut matches);
        assert!(matches.iter().all(|found| found.frame < 20 && found.cost.is_finite()), "{at}");
        assert!(library.clips().eq(sound.clips()), "{at}");
        assert!((0..20).all(|frame| library.root(frame).position.is_finite()), "{at}");
        let same = |frame| library.posture(frame) == sound.posture(frame) && library.root(frame) == sound.root(frame);
        let unharmed = matches.len() == 20 && (0..20).all(|frame| same(frame) && finds_itself(&library, frame));
        assert!(unharmed || library.verify().is_err(), "{at}");
    }
}
