//! C3D files that the tests build, in each kind of number.

use glam::Vec3;

use super::markers::{assert_survives_cuts, points, restored};
use super::*;

const INTEL: u8 = 84;
const DEC: u8 = 85;
const MIPS: u8 = 86;

#[derive(Clone)]
struct File {
    processor: u8,
    /// Negative for floats.
    scale: f32,
    labels: Vec<String>,
    frames: usize,
}

/// In millimetres. The second marker is hidden in the second frame.
fn truth(frame: usize, marker: usize) -> Option<Vec3> {
    ((frame, marker) != (1, 1))
        .then(|| Vec3::new(1.0 + (frame % 999) as f32, -10.5 * marker as f32, 900.0 + marker as f32))
}

impl File {
    fn new(processor: u8, scale: f32, labels: &[&str]) -> Self {
        Self { processor, scale, labels: labels.iter().map(|&label| label.into()).collect(), frames: 4 }
    }

    fn word(&self, word: usize) -> Vec<u8> {
        if self.processor == MIPS { (word as u16).to_be_bytes().into() } else { (word as u16).to_le_bytes().into() }
    }

    fn float(&self, value: f32) -> Vec<u8> {
        match (self.processor, value.to_le_bytes()) {
            (DEC, [a, b, c, d]) if value != 0.0 => vec![c, d + 1, a, b],
            (MIPS, _) => value.to_be_bytes().into(),
            (_, bytes) => bytes.into(),
        }
    }

    fn record(&self, group: i8, name: &str, body: &[&[u8]]) -> Vec<u8> {
        let body = body.concat();
        [&[name.len() as u8, group as u8], name.as_bytes(), &self.word(body.len() + 3), &body, &[0]].concat()
    }

    /// With three analog samples in a frame, groups named after their values, and a wrong count of blocks.
    fn bytes(&self) -> Vec<u8> {
        let mut section = vec![1, 80, 1, self.processor];
        for (labels, name) in self.labels.chunks(255).zip(["LABELS", "LABELS2"]) {
            let text: String = labels.iter().map(|label| format!("{label:12}")).collect();
            section.extend(self.record(1, name, &[&[255, 2, 12, labels.len() as u8], text.as_bytes()]));
        }
        section.extend(self.record(1, "Units", &[&[255, 1, 4], b"mm\0?"]));
        section.extend(self.record(1, "ANGLES", &[&[255, 2, 5, 1], b"Angle"]));
        section.extend(self.record(2, "ACTUAL_START_FIELD", &[&[2, 1, 2], &self.word(1), &self.word(0)]));
        let end = [self.word(self.frames), self.word(self.frames >> 16)].concat();
        section.extend(self.record(2, "ACTUAL_END_FIELD", &[&[2, 1, 2], &end]));
        section.extend([self.record(-1, "POINT", &[]), self.record(-2, "TRIAL", &[])].concat());
        section.resize(section.len().next_multiple_of(512), 0);

        let mut bytes = vec![2, 80];
        bytes.extend([self.labels.len(), 3, 1, self.frames.min(65_535), 0].iter().flat_map(|&word| self.word(word)));
        bytes.extend(
            [self.float(self.scale), self.word(2 + section.len() / 512), self.word(3), self.float(50.0)].concat(),
        );
        bytes.resize(512, 0);
        bytes.extend(section);
        for frame in 0..self.frames {
            let point = |marker| truth(frame, marker).map_or([7.0, 7.0, 7.0, -1.0], |at| at.extend(2.0).to_array());
            for value in (0..self.labels.len()).flat_map(point).chain([5.0; 3]) {
                let steps = (value / self.scale) as i16;
                bytes.extend(if self.scale < 0.0 { self.float(value) } else { self.word(steps as usize) });
            }
        }
        bytes
    }
}

fn kinds() -> impl Iterator<Item = File> {
    [INTEL, DEC, MIPS].into_iter().flat_map(|kind| [0.5, -0.5].map(|scale| File::new(kind, scale, &["A", "B", "C"])))
}

#[track_caller]
fn assert_true(take: &Take, frames: usize, first_marker: usize) {
    assert_eq!(take.frame_count(), frames);
    for frame in 0..frames {
        assert!((take.times()[frame] - frame as f64 / 50.0).abs() < 1e-9);
        for (marker, got) in take.positions(frame).iter().enumerate() {
            let wanted = truth(frame, first_marker + marker);
            assert!(wanted.map_or(got.is_nan(), |wanted| got.abs_diff_eq(wanted / 1e3, 1e-6)), "{frame}: {got}");
        }
    }
}

#[test]
fn every_kind_of_number_gives_the_same_markers_and_gaps() {
    for file in kinds() {
        let (take, _) = points(&file.bytes(), Format::C3d);
        assert_eq!(take.names(), ["A", "B", "C"]);
        assert_true(&take, 4, 0);
        assert_survives_cuts(&file.bytes(), Format::C3d);
    }
}

#[test]
fn counts_may_pass_those_of_the_header_and_of_one_parameter() {
    let long = File { frames: 70_000, ..File::new(INTEL, 0.5, &["A", "B"]) };
    assert_true(&points(&long.bytes(), Format::C3d).0, 70_000, 0);
    let wide = File { labels: (0..300).map(|marker| format!("M{marker}")).collect(), ..File::new(MIPS, -1.0, &[]) };
    let (take, _) = points(&wide.bytes(), Format::C3d);
    assert_eq!(take.names(), wide.labels);
    assert_true(&take, 4, 0);
}

#[test]
fn subjects_are_people_but_props_and_angles_are_not() {
    let mut options = ReadOptions::default();
    options.person = Some("Bo".into());
    let labels = ["Al:A", "Al:B", "Al:C", "Bo:A", "Bo:B", "Bo:C", "Box:Lid", "Angle"];
    let loaded = read_bytes(&File::new(INTEL, -1.0, &labels).bytes(), Format::C3d, &options).unwrap();
    assert_eq!(loaded.people, ["Al", "Bo"]);
    let Motion::Take(take) = loaded.motion else { panic!() };
    assert_eq!(take.names(), ["A", "B", "C", "Box:Lid"]);
    assert_true(&take, 4, 3);
}

#[test]
fn rewriting_changes_only_the_repaired_point() {
    for file in kinds() {
        let (before, filled) = (file.bytes(), Vec3::new(0.25, -0.5, 1.0));
        let after = restored(&before, Format::C3d, (1, 1), filled);
        assert!(points(&after, Format::C3d).0.positions(1)[1].abs_diff_eq(filled, 1e-6));
        let changed: Vec<usize> = (0..before.len()).filter(|&at| before[at] != after[at]).collect();
        assert!(after.len() == before.len() && changed[changed.len() - 1] - changed[0] < 16);
    }
}

#[test]
fn no_damaged_byte_causes_a_panic_or_more_frames_than_fit() {
    for file in kinds() {
        let whole = file.bytes();
        for (at, byte) in (0..24).chain(512..700).flat_map(|at| [0, 1, 127, 128, 255].map(|byte| (at, byte))) {
            let mut bytes = whole.clone();
            bytes[at] = byte;
            match read_bytes(&bytes, Format::C3d, &ReadOptions::default()).map(|loaded| loaded.motion) {
                Ok(motion) => assert!(matches!(motion, Motion::Take(take) if take.frame_count() < 32)),
                Err(error) => assert!(!error.advice().is_empty()),
            }
        }
    }
    let mut bytes = File::new(INTEL, 1.0, &["A"]).bytes();
    bytes[3] = 200;
    assert_eq!(read_bytes(&bytes, Format::C3d, &raw()).unwrap_err().kind(), FormatErrorKind::TooLarge);
}
