use posewright_core::Vec3;

use super::*;

const KINECT: &str =
    "Timestamp,HipCenterX,HipCenterY,HipCenterZ,WristLeftX,WristLeftY,WristLeftZ,BallX,BallY,BallZ,Action,
5000,0.1,0.2,3.0,0.4,0.5,3.1,1,1,1,Wave,
5033,0.1,0.2,3.0,0,0,0,1,1,1,Wave,
5066,0,0,0,0.4,0.5,3.1,,,,Wave,
";

fn seen(take: &Take) -> Vec<bool> {
    (0..take.frame_count()).flat_map(|frame| take.positions(frame)).map(|point| point.is_finite()).collect()
}

#[test]
fn kinect_points_become_landmarks() {
    let first = take(KINECT);
    assert_eq!(first.names(), ["Hips", "LeftHand", "Ball"]);
    assert!((first.times()[2] - 0.066).abs() < 1e-9);
    assert_eq!(first.positions(0)[1], Vec3::new(0.4, 0.5, 3.1));
    assert_eq!(seen(&first), [true, true, true, true, false, true, false, true, false]);
    assert_eq!(take(KINECT.replace("HipCenter", "SpineBase").replace("Ball", "ThumbLeft")).names()[2], "LeftThumbTip");
    assert!(notes(Format::Csv, &KINECT.replace("Timestamp", "Row")).contains("no frame rate"));
}

#[test]
fn a_root_at_the_origin_is_not_lost() {
    let header = "time,Hips.x,Hips.y,Hips.z,Head.x,Head.y,Head.z,LeftFoot.x,LeftFoot.y,LeftFoot.z";
    for rows in ["0,0,0,0,0,1,0,0,0,0\n1,0,0,0,0,1,0,0,0,0", "0,0,0,0,0,1,0,0,0,0\n1,2,0,0,2,1,0,0,0,0"] {
        assert_eq!(seen(&take(format!("{header}\n{rows}\n"))), [true, true, false, true, true, false]);
    }
}

#[test]
fn damage_is_refused_with_its_line() {
    for ending in ["\n", "\r\n"] {
        let text = KINECT.replace('\n', ending);
        assert_refused(Format::Csv, &text.replace("3.0,0,0", "3.0,oops,0"), 3, "`oops` in column `WristLeftX`");
        assert_refused(Format::Csv, &text.replace("0,0,0,1,1,1,Wave,", "0"), 3, "has 5 cells");
        assert_refused(Format::Csv, &text.replace("5066", "4000"), 4, "backwards");
        assert_refused(Format::Csv, &text.replacen("Wave", "\"Wave", 1), 2, "quotation");
    }
    assert_refused(Format::Csv, "", 1, "empty");
    assert_refused(Format::Csv, KINECT.lines().next().unwrap(), 1, "no rows");
    assert_refused(Format::Csv, "a,b\n1,2\n", 1, "layout is unknown");
}

#[test]
fn a_cut_file_gives_its_whole_rows() {
    for length in 0..KINECT.len() {
        let cut = &KINECT[..length];
        match cut.matches(",1,1,1,").count() + cut.matches(",,,,").count() {
            0 => assert!(read_bytes(cut.as_bytes(), Format::Csv, &raw()).unwrap_err().line().is_some()),
            rows => assert_eq!(take(cut).frame_count(), rows),
        }
    }
    assert!(notes(Format::Csv, &KINECT[..KINECT.len() - 15]).contains("line 4: the last row is cut short"));
}

#[test]
fn names_stay_text_and_read_back() {
    let names = ["=1+1", "-a", "@b", "'c", " d", "e,\"f\"", "g;=h", "腰", "i.x"].map(String::from).to_vec();
    let positions = (1..10).map(|at| Vec3::new(at as f32, -0.25, 1e-3)).collect();
    let original = Take::new(names, vec![0.5], positions).unwrap().with_confidence(vec![0.75; 9]).unwrap();
    let mut text = Vec::new();
    posewright_formats::points::write(&original, &mut text).unwrap();
    assert!(text.starts_with(b"time,'=1+1.x,'=1+1.y,'=1+1.z,'=1+1.conf,'-a.x"));
    assert_eq!(take(text), original.with_measure(posewright_core::Measure::Metres));
}
