//! TRC, the marker layouts, and what the tests of marker files share.

use std::path::Path;

use glam::Vec3;
use posewright_core::JointState;
use posewright_core::Landmark::*;
use posewright_formats::{Restored, rewrite, trc};

use super::*;

const TRC: &str = "PathFileType\t4\t(X/Y/Z)\twalk
DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits
120\t120\t3\t2\tmm
Frame#\tTime\tAl:A\t\t\tAl:B\t\t
\t\tX1\tY1\tZ1\tX2\tY2\tZ2

1\t0.00\t10.5\t20.5\t30.5\t40.5\t50.5\t60.5
2\t0.01\t\t\t\t41.5\t51.5\t61.5
3\t0.02\t12.5\t22.5\t32.5\t42.5\t52.5\t62.5
";

/// The take, and its notes.
pub fn points(bytes: &[u8], format: Format) -> (Take, String) {
    let loaded = read_bytes(bytes, format, &ReadOptions::default()).unwrap();
    let Motion::Take(take) = loaded.motion else { panic!() };
    (take, format!("{:?}", loaded.notes))
}

fn rows(take: &Take) -> Vec<String> {
    (0..take.frame_count()).map(|frame| format!("{:.5?}", take.positions(frame))).collect()
}

/// Cut anywhere, a file is refused or gives its first frames unchanged, with a warning.
pub fn assert_survives_cuts(bytes: &[u8], format: Format) {
    let (whole, mut shortened) = (rows(&points(bytes, format).0), 0);
    for cut in (0..bytes.len()).map(|length| &bytes[..length]) {
        if read_bytes(cut, format, &ReadOptions::default()).is_ok() {
            let (take, notes) = points(cut, format);
            let is_whole = rows(&take) == whole;
            assert!(is_whole || notes.contains("cut short"), "{}: {notes}", cut.len());
            assert!(whole.starts_with(&rows(&take)) || notes.contains("the last number"), "{}", cut.len());
            shortened += usize::from(!is_whole);
        }
    }
    assert!(shortened > 0);
}

/// The file rewritten with one sample, given as frame and point, at a new position.
pub fn restored(bytes: &[u8], format: Format, sample: (usize, usize), position: Vec3) -> Vec<u8> {
    let (take, _) = points(bytes, format);
    let mut positions: Vec<Vec3> = (0..take.frame_count()).flat_map(|frame| take.positions(frame).to_vec()).collect();
    positions[sample.0 * take.names().len() + sample.1] = position;
    let (states, mut out) = (vec![JointState::Trusted; positions.len()], Vec::new());
    let take = Take::new(take.names().into(), take.times().into(), positions).unwrap().with_measure(take.measure());
    rewrite(bytes, format, &ReadOptions::default(), &Restored { take, states }, &mut out).unwrap();
    out
}

#[test]
fn a_trc_is_read_however_it_was_saved() {
    let spaced = TRC.replace("\t\t\t\t4", " NaN NaN NaN 4");
    for text in [
        TRC.into(),
        TRC.replace('\t', ",").replace('\n', ",,,\r\n"),
        TRC.replace('.', ","),
        TRC.replace('.', ",").replace('\t', ";"),
        TRC.replace("5\t", "5  ").replace("1.5  ", "1.5 \t"),
        TRC.replace("\t3\t2\t", "\t900\t7\t"),
        spaced.replace('\t', "  "),
        spaced.replace("5\t", "5\t\t"),
    ] {
        let (take, _) = points(text.as_bytes(), Format::Trc);
        assert_eq!(take.names(), ["A", "B"], "{text}");
        assert_eq!(take.times(), [0.0, 1.0 / 120.0, 2.0 / 120.0], "{text}");
        assert!(take.positions(1)[0].is_nan(), "{text}");
        assert!(take.positions(1)[1].abs_diff_eq(Vec3::new(0.0415, 0.0515, 0.0615), 1e-7), "{text}");
    }
    assert_survives_cuts(TRC.as_bytes(), Format::Trc);
}

#[test]
fn a_row_that_cannot_be_placed_is_refused() {
    assert_refused(Format::Trc, &TRC.replace("51.5", "five"), 8, "`five` is not a number");
    assert_refused(Format::Trc, &TRC.replace("\t51.5", ""), 8, "7 cells");
    assert_refused(Format::Trc, &TRC.replace('\t', " "), 8, "5 cells");
}

#[test]
fn a_trc_is_written_and_rewritten() {
    let ((take, _), mut written) = (points(TRC.as_bytes(), Format::Trc), Vec::new());
    trc::write(&take, &mut written).unwrap();
    assert_eq!(rows(&points(&written, Format::Trc).0), rows(&take));
    let header =
        "\t3\t2\tm\t120.000000\t1\t3\nFrame#\tTime\tA\t\t\tB\t\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n1\t0.000000\t";
    assert!(str::from_utf8(&written).unwrap().contains(header));

    let text = TRC.replace('.', ",");
    let after = String::from_utf8(restored(text.as_bytes(), Format::Trc, (1, 0), Vec3::splat(0.001))).unwrap();
    assert_eq!(after, text.replace("\t\t\t\t4", "\t1,000000\t1,000000\t1,000000\t4"));
}

#[test]
fn joint_centres_lie_inside_the_markers() {
    let left = [
        ("ASI", [0.12, 1.0, 0.09]),
        ("PSI", [0.05, 1.0, -0.09]),
        ("KNE", [0.15, 0.5, 0.0]),
        ("ANK", [0.13, 0.08, 0.0]),
        ("HEE", [0.09, 0.04, -0.06]),
        ("TOE", [0.09, 0.04, 0.14]),
    ];
    let sided = |side, sign| left.map(|(name, [x, y, z])| (format!("{side}{name}"), Vec3::new(sign * x, y, z)));
    let (names, positions) = [sided("L", 1.0), sided("R", -1.0)].concat().into_iter().unzip();
    let mut text = Vec::new();
    trc::write(&Take::new(names, vec![0.0], positions).unwrap(), &mut text).unwrap();
    let body = points(&text, Format::Trc).0.frames().next().unwrap().points;
    let hip = Vec3::new(0.36 * 0.24, 1.0 - 0.3 * 0.24, 0.09 - 0.19 * 0.24);
    let (knee, ankle) = (Vec3::new(0.09, 0.5, 0.0), Vec3::new(0.09, 0.08, 0.0));
    for (joint, wanted, within) in [(LeftUpperLeg, hip, 0.001), (LeftLowerLeg, knee, 0.01), (LeftFoot, ankle, 0.01)] {
        assert!(body[joint].distance(wanted) < within, "{joint}: {}", body[joint]);
        assert!(body[joint.mirrored()].distance(wanted.with_x(-wanted.x)) < within, "{joint}");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_markers_give_steady_human_bones() {
    let folder = Path::new(&std::env::var_os("POSEWRIGHT_DATA").expect("set POSEWRIGHT_DATA")).join("sensors");
    for (file, layout) in
        [("markers-cmu.c3d", "plug-in-gait"), ("markers-gaps.c3d", "plug-in-gait"), ("opencap.trc", "opencap")]
    {
        let loaded = read(&folder.join(file), &ReadOptions::default()).unwrap();
        assert_eq!(loaded.layout.as_deref(), Some(layout));
        let Motion::Take(take) = loaded.motion else { panic!() };
        for limb in posewright_core::Limb::ALL {
            for bone in limb.joints()[..3].windows(2) {
                let lengths = take.frames().map(|frame| frame.points[bone[0]].distance(frame.points[bone[1]]));
                let mut lengths: Vec<f32> = lengths.filter(|length| length.is_finite()).collect();
                lengths.sort_by(f32::total_cmp);
                let [low, usual, high] = [1, 2, 3].map(|quarter| lengths[lengths.len() * quarter / 4]);
                let human = if limb.is_leg() { 0.33..0.52 } else { 0.2..0.36 };
                assert!(human.contains(&usual) && high - low < 0.15 * usual, "{file} {bone:?}: {low} {usual} {high}");
            }
        }
    }
}
