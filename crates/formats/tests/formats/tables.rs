//! One synthetic take, saved in the ways that scripts and spreadsheets save tables.

use posewright_core::{JointState, Vec3};
use posewright_formats::{Restored, rewrite};

use super::*;

const FRAMES: usize = 12;
const POINTS: usize = 20;
const STEP: f64 = 0.04;

/// Multiples of 1/64, which every spelling keeps exactly.
fn truth(frame: usize, point: usize) -> Vec3 {
    let wobble = |axis: usize| ((frame * 7 + point * 5 + axis * 3) % 11 * 2 + 1) as f32 / 64.0;
    Vec3::new(wobble(0) - 0.5, wobble(1) + 1.0 + point as f32 / 16.0, wobble(2) + 3.0)
}

fn join(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn fill(pattern: &str, frame: usize, point: usize) -> String {
    let Vec3 { x, y, z } = truth(frame, point);
    let ms = frame * 40;
    let fields = [
        ("$n", format!("M{}", char::from(b'a' + point as u8))),
        ("$i", point.to_string()),
        ("$f", frame.to_string()),
        ("$t", format!("{:.2}", frame as f64 * STEP)),
        ("$m", format!("{ms:03}")),
        ("$x", x.to_string()),
        ("$y", y.to_string()),
        ("$z", z.to_string()),
    ];
    fields.iter().fold(pattern.into(), |text: String, (field, value)| text.replace(field, value))
}

/// A line with `lead`, then `each` for every point.
fn line(lead: &str, each: &str, frame: usize) -> String {
    fill(lead, frame, 0) + &join(POINTS, "", |point| fill(each, frame, point)) + "\n"
}

fn rows(lead: &str, each: &str) -> String {
    join(FRAMES, "", |frame| line(lead, each, frame))
}

fn wide(header: (&str, &str), row: (&str, &str)) -> String {
    line(header.0, header.1, 0) + &rows(row.0, row.1)
}

fn plain() -> String {
    wide(("time", ",$n.x,$n.y,$n.z"), ("$t", ",$x,$y,$z"))
}

fn long(header: &str, row: &str) -> String {
    format!("{header}{}", join(FRAMES * POINTS, "", |at| fill(row, at / POINTS, at % POINTS) + "\n"))
}

/// Keeps the file's own names, and gives the rate to files that have none.
fn options() -> ReadOptions {
    let mut options = raw();
    options.layout = Some("posewright".into());
    options
}

#[track_caller]
fn table(text: impl AsRef<[u8]>) -> Take {
    let start = String::from_utf8_lossy(&text.as_ref()[..150]).into_owned();
    let loaded = read_bytes(text.as_ref(), Format::Csv, &options()).unwrap_or_else(|error| panic!("{error}\n{start}"));
    let Motion::Take(take) = loaded.motion else { panic!() };
    take
}

fn positions(take: &Take) -> Vec<Vec3> {
    (0..take.frame_count()).flat_map(|frame| take.positions(frame)).copied().collect()
}

fn all_truth() -> Vec<Vec3> {
    (0..FRAMES * POINTS).map(|at| truth(at / POINTS, at % POINTS)).collect()
}

/// Moves every point of `take` to the truth plus a quarter, writes that into `text`, and checks that it reads back.
#[track_caller]
fn give_back(text: &[u8], take: &Take) -> Vec<u8> {
    let moved: Vec<Vec3> = all_truth().iter().map(|point| point + 0.25).collect();
    let take = Take::new(take.names().to_vec(), take.times().to_vec(), moved.clone()).unwrap();
    let states = (0..moved.len()).map(|at| JointState::ALL[at % 7 % 3]).collect();
    let mut out = Vec::new();
    rewrite(text, Format::Csv, &options(), &Restored { take: take.clone(), states }, &mut out).unwrap();
    let again = table(&out);
    assert!(positions(&again) == moved && again.times() == take.times(), "{:.900}", String::from_utf8_lossy(&out));
    out
}

#[track_caller]
fn assert_reads(text: impl AsRef<[u8]>, step: f64) {
    let (take, start) = (table(&text), String::from_utf8_lossy(&text.as_ref()[..150]));
    assert!(positions(&take) == all_truth(), "{start}\n{:?}", take.names());
    let is_on_time = |(frame, time): (usize, &f64)| (time - frame as f64 * step).abs() < 1e-5;
    assert!(take.times().iter().enumerate().all(is_on_time), "{start}\n{:?}", take.times());
    give_back(text.as_ref(), &take);
}

#[test]
fn headings_in_any_spelling() {
    for (heading, cells) in [
        (",$n (c),$n (x),$n (y),$n (z)", ",2,$x,$y,$z"),
        (",x_$n,y_$n,z_$n", ",$x,$y,$z"),
        (",$nZ,$nY,$nX,$nTrackingState", ",$z,$y,$x,Tracked"),
        (",$n X [m],$n Y [m],$n Z [m]", ",$x,$y,$z"),
        (",$n_pos_x,$n_pos_y,$n_pos_z,$n_qw,$n_qx,$n_qy,$n_qz", ",$x,$y,$z,1,0,0,0"),
        (",$n_x,$n_y,$n_z,$n_world_x,$n_world_y,$n_world_z", ",0.5,0.5,0.1,$x,$y,$z"),
        (",$n.Position.X,$n.Position.Y,$n.Position.Z,$n.Color.X,$n.Color.Y", ",$x,$y,$z,640,480"),
        (",$n", ",\"($x, $y, $z)\""),
        (",$n", ",[$x, $y, $z, 0.5]"),
        (",$n", ",\"x: $x\ny: $y\nz: $z\nvisibility: 0.5\n\""),
    ] {
        let text = wide(("Time (s)", heading), ("$t", cells));
        assert_reads(&text, STEP);
        assert_eq!(table(text).names()[1], "Mb", "{heading}");
    }
    for heading in [",x$i,y$i,z$i,v$i", ",L$i_x,L$i_y,L$i_z,L$i_visibility", ",x,y,z,score"] {
        let text = wide(("class,ms", heading), ("wave,$m", ",$x,$y,$z,0.5"));
        assert_reads(&text, STEP);
        assert_eq!((&*table(&text).names()[1], table(&text).confidence(0).unwrap()[1]), ("1", 0.5));
    }
}

#[test]
fn names_in_rows_above_the_axes() {
    let deep_lab_cut = [("scorer", ",net,net,net"), ("bodyparts", ",$n,$n,$n"), ("coords", ",x,y,z")];
    let header = |lines: &[(&str, &str)]| join(lines.len(), "", |at| line(lines[at].0, lines[at].1, 0));
    assert_reads(header(&deep_lab_cut) + &rows("$f", ",$x,$y,$z"), 1.0 / 30.0);
    assert_reads(header(&[("", ",$n,,"), ("", ",x,y,z"), ("time", ",,,")]) + &rows("$t", ",$x,$y,$z"), STEP);
    let motive = [
        (",Name", ",$n,$n,$n,$n,$n,$n,$n"),
        (",ID", ",$i,$i,$i,$i,$i,$i,$i"),
        (",", ",Rotation,Rotation,Rotation,Rotation,Position,Position,Position"),
        ("Frame,Time (Seconds)", ",X,Y,Z,W,X,Y,Z"),
    ];
    let text = format!("Format Version,1.23\n\n{}{}", header(&motive), rows("$f,$t", ",0,0,0,1,$x,$y,$z"));
    assert_reads(&text, STEP);
    assert_eq!(table(text).names()[1], "Mb");
}

#[test]
fn dialects_and_clutter() {
    let (text, header) = (plain(), line("time", ",$n.x,$n.y,$n.z", 0));
    for separator in [";", "\t", "|", "   ", ", "] {
        assert_reads(text.replace(',', separator), STEP);
    }
    assert_reads(header.replace(',', ";") + &rows("$t", ";$x;$y;$z").replace('.', ","), STEP);
    assert_reads(header.clone() + &rows("\"$t\"", "|\"$x\"|\"$y\"|\"$z\"").replace(['.', '|'], ","), STEP);
    assert_reads(format!("\u{feff}sep=,\nTake 3, by Ann\n# it's \"good\n\n{}", text.replace('\n', ",\r\n")), STEP);
    assert_reads(format!("# {}", text.replace(',', " ")), STEP);
    assert_reads(text.replace("\n0.20", &format!("\n,,,\n{header}0.20")) + ",,,\n", STEP);
    assert_reads(text.replace('-', "−"), STEP);
    assert_reads(text.replacen('\n', &format!("\n{}", line("-", ",-,-,-", 0)), 1), STEP);
    assert_reads(wide(("", "$n; "), ("", "$x $y $z;")).replace(";\n", ";0\n"), 1.0 / 30.0);
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_reads(&wide, STEP);
    assert!(give_back(&wide, &table(&wide)).starts_with(&wide[..100]));
    assert!(read_bytes(text.as_bytes(), Format::Csv, &options()).unwrap().notes.is_empty());
}

#[test]
fn clocks_of_every_kind() {
    let stamps =
        ["5$m", "5$m000", "63850000000$m0000", "1700000000.$m", "23:59:59.$m", "2024-02-29T10:00:00.$mZ", "$t"];
    for stamp in stamps {
        let text = wide(("timestamp", ",$n.x,$n.y,$n.z"), (stamp, ",$x,$y,$z"));
        // Ticks of .NET's calendar are rounded to 13 microseconds.
        let times = table(text).times().to_vec();
        assert!((times[11] - 0.44).abs() < 1e-4, "{stamp}: {times:?}");
    }
    assert_reads(format!("# fps: 25\n{}", wide(("frame", ",$n.x,$n.y,$n.z"), ("img_$f.png", ",$x,$y,$z"))), STEP);
    assert_reads(plain().replace("\n0.20", "\n"), STEP);
    let skipping = table(wide(("frame", ",$n.x,$n.y,$n.z"), ("$f", ",$x,$y,$z")).replace("\n11,", "\n30,"));
    assert!((skipping.times()[11] - 1.0).abs() < 1e-9);
}

#[test]
fn bare_numbers_show_their_own_columns() {
    assert_reads(rows("", "$x $y $z "), 1.0 / 30.0);
    assert_reads(format!("Take one,,,\n,,,\n{}", rows("", "$x,$y,$z,")), 1.0 / 30.0);
    assert_reads(rows("$f", "  $x  $y  $z"), 1.0 / 30.0);
    assert_reads(rows("$t", ",$x,$y,$z"), STEP);
    assert_reads(rows("898$m0000,", "$x,$y,$z,2,"), STEP);
    assert_reads(rows("$f,$t,7", ",0.75,$x,$y,$z"), STEP);
    assert_reads(rows("$t", ",$x,$y,$z,0.5,0.5,-0.5,0.5,2"), STEP);
    assert_reads(rows("$t", ",$n,$x,$y,$z"), STEP);
    assert_reads(rows("", "$x $y $z;").replace('\n', "0\n"), 1.0 / 30.0);
    assert_reads(long("", "$f,$i,$x,$y,$z,0.5"), 1.0 / 30.0);
}

#[test]
fn long_tables() {
    assert_reads(long("frame,landmark,x,y,z,visibility\n", "$f,$i,$x,$y,$z,0.5"), 1.0 / 30.0);
    assert_reads(long("Time;BodyId;JointType;PosX;PosY;PosZ\n", "$t;72057594037928000;$n;$x;$y;$z"), STEP);
    let by_joint = join(FRAMES * POINTS, "", |at| fill("$n,$t,$x,$y,$z\n", at % FRAMES, at / FRAMES));
    assert_reads(format!("name,time,x,y,z\n{by_joint}"), STEP);
}

#[test]
fn a_joint_spelled_two_ways_is_reported() {
    let text = long("frame,joint,x,y,z\n", "$f,$n,$x,$y,$z");
    let warns = |text: &str| {
        let notes = read_bytes(text.as_bytes(), Format::Csv, &options()).unwrap().notes;
        notes.iter().any(|note| note.text.contains("read as two joints"))
    };
    assert!(!warns(&text));
    assert!(warns(&text.replace("\n3,Ma,", "\n3,MA.,")));
}

#[test]
fn missing_points_are_filled_in_place() {
    let text = long("frame,id,joint,x,y,z,note\n", "$f,$i,$n,$x,$y,$z,ok");
    let lacking = text.replace(&fill("\n3,$i,$n,$x,$y,$z,ok", 3, 4), "");
    assert!(table(&lacking).positions(3)[4].is_nan());
    let out = String::from_utf8(give_back(lacking.as_bytes(), &table(&lacking))).unwrap();
    assert!(out.starts_with("frame,id,joint,x,y,z,note,repair\n0,0,Ma,-0.234375,1.359375,3.453125,ok,trusted\n"));
    assert_eq!(out.lines().count(), text.lines().count());

    for (each, empty) in [(",$x,$y,$z", ",,NaN,#N/A"), (",$x,$y,$z", ""), (",\"($x, $y, $z)\"", ",")] {
        let heading = if each.contains('(') { ",$n" } else { ",$n.x,$n.y,$n.z" };
        let text = wide(("time", heading), ("$t", each)).replace(&line("$t", each, 2), &line("$t", empty, 2));
        assert!(table(&text).positions(2).iter().all(|point| point.is_nan()));
        let once = give_back(text.as_bytes(), &table(&text));
        assert_eq!(give_back(&once, &table(&once)), once);
    }
}

#[test]
fn rows_are_sorted_only_where_that_is_plainly_right() {
    let header = line("time", ",$n.x,$n.y,$n.z", 0);
    let ordered =
        |frame: fn(usize) -> usize| header.clone() + &join(FRAMES, "", |at| line("$t", ",$x,$y,$z", frame(at)));
    assert_reads(ordered(|at| FRAMES - 1 - at), STEP);
    assert_reads(ordered(|at| at * 5 % FRAMES), STEP);
    assert_refused(Format::Csv, &ordered(|at| at % 6), 8, "backwards");
}

#[test]
fn each_person_keeps_their_own_rows() {
    let still = |frame| line("$t,4", ",9,9,9", frame);
    let both = join(FRAMES, "", |frame| still(frame) + &line("$t,7", ",$x,$y,$z", frame));
    let text = line("time,body_id", ",$n.x,$n.y,$n.z", 0) + &both;
    assert_reads(&text, STEP);
    assert!(String::from_utf8(give_back(text.as_bytes(), &table(&text))).unwrap().contains(still(5).trim_end()));
}

#[test]
fn no_damage_makes_a_panic() {
    let samples = [
        plain(),
        rows("$f", " $x $y $z 2"),
        long("frame,body,joint,x,y,z\n", "$f,1,$n,$x,$y,$z"),
        wide(("t", ",$n"), ("0:00:00.$m", ",\"($x, $y, $z)\"")),
        line("", ",$n,,", 0) + &wide(("", ",x,y,z"), ("$f", ",$x,$y,$z")),
    ];
    let mut seed = 1_usize;
    let mut below = |limit: usize| {
        seed = (seed * 1_103_515_245 + 12_345) % (1 << 31);
        (seed >> 8) % limit
    };
    let mut read_back = 0;
    for round in 0..300 {
        let mut bytes = samples[round % samples.len()].clone().into_bytes();
        for _ in 0..=below(3) {
            let reach = if below(2) == 0 { bytes.len().min(400) } else { bytes.len() };
            let at = below(reach);
            match below(6) {
                0 => bytes.truncate(at + 1),
                _ => bytes[at] = b",;\"\n\t (#:-.x\xC3"[below(13)],
            }
        }
        if let Ok(Motion::Take(take)) = read_bytes(&bytes, Format::Csv, &options()).map(|loaded| loaded.motion) {
            let states = vec![JointState::Trusted; positions(&take).len()];
            rewrite(&bytes, Format::Csv, &options(), &Restored { take, states }, &mut Vec::new()).unwrap();
            read_back += 1;
        }
    }
    assert!(read_back > 25);
}

#[test]
fn what_cannot_be_known_is_refused() {
    let flat = long("frame,joint,x,y\n", "$f,$i,$x,-5$i");
    assert!(read_bytes(flat.as_bytes(), Format::Csv, &raw()).unwrap_err().cause().contains("depth"));
    assert_refused(Format::Csv, &plain().replace("\n0.20", "\n\"1,234\""), 7, "`1,234` in column `time` may have");
    let commas = line("time", ";$n.x;$n.y;$n.z", 0) + &rows("$t", ";$x;$y;$z").replace('.', ",");
    assert_refused(Format::Csv, &commas.replace("\n0,20", "\n1.234"), 7, "thousands");
    assert_refused(Format::Csv, &plain().replacen("time,", "", 1), 2, "61 cells");
}
