//! Joint angles as a table or as OpenSim's motion, and many takes' ranges as one table.

use std::io::{self, Write};
use std::path::Path;

use posewright_core::{Clip, Take, Vec3, stats};
use posewright_formats::points::text_cell;
use posewright_motion::angles::{Angle, Angles, cardan};
use posewright_repair::RepairError;

use crate::Error;
use crate::output::{OutputKind, write_whole};

/// The coordinates of OpenSim's full-body model (Rajagopal et al. 2016) that are one of our angles, and their signs.
const COORDINATES: [(&str, &str, f32); 10] = [
    ("hip_flexion", "Hip.flexion", 1.0),
    ("hip_adduction", "Hip.adduction", 1.0),
    ("hip_rotation", "Hip.rotation", 1.0),
    ("knee_angle", "Knee.flexion", 1.0),
    ("ankle_angle", "Ankle.dorsiflexion", 1.0),
    ("subtalar_angle", "Ankle.inversion", 1.0),
    ("elbow_flex", "Elbow.flexion", 1.0),
    ("lumbar_extension", "Trunk.flexion", -1.0),
    ("lumbar_bending", "Trunk.bending", 1.0),
    ("lumbar_rotation", "Trunk.rotation", 1.0),
];
/// From between the hip joints to that model's origin of the pelvis, in metres.
const PELVIS_ORIGIN: Vec3 = Vec3::new(0.056, 0.078, 0.0);

/// The anatomical angles of a humanoid's `clip`. `source` is the take that it was made from, if any.
pub fn angles(clip: &Clip, source: Option<&Take>) -> Result<Angles, Error> {
    Angles::of(clip, source).ok_or_else(|| RepairError::NotHumanoid(clip.skeleton().humanoid().missing()).into())
}

type Column = (String, Vec<String>);

fn numbers(name: impl Into<String>, values: impl Iterator<Item = f32>) -> Column {
    (name.into(), values.map(|value| format!("{value:.4}")).collect())
}

fn opensim_columns(all: &Angles) -> Vec<Column> {
    let turns = all.pelvis.iter().map(|pelvis| cardan(pelvis.rotation).map(f32::to_degrees));
    let places = all.pelvis.iter().map(|pelvis| pelvis.apply(PELVIS_ORIGIN));
    let mut columns = Vec::new();
    for (axis, (turn, shift)) in [("tilt", "tx"), ("list", "ty"), ("rotation", "tz")].into_iter().enumerate() {
        columns.push(numbers(format!("pelvis_{turn}"), turns.clone().map(|turn| turn[axis])));
        columns.push(numbers(format!("pelvis_{shift}"), places.clone().map(|place| place[axis])));
    }
    for angle in &all.angles {
        let name = angle.name();
        let Some((coordinate, ours, sign)) = COORDINATES.iter().find(|it| name.ends_with(it.1)) else { continue };
        let side =
            name.strip_suffix(ours).and_then(|side| side.get(..1)).map(|side| format!("_{}", side.to_lowercase()));
        columns.push(numbers(
            format!("{coordinate}{}", side.unwrap_or_default()),
            angle.degrees.iter().map(|it| it * sign),
        ));
    }
    columns
}

/// Writes them to a `.csv` or a `.mot`, in degrees, with whether each joint was measured in each frame.
pub fn save_angles(all: &Angles, path: &Path) -> Result<(), Error> {
    let (is_table, frames) = (OutputKind::Angles.extension_of(path)? == "csv", all.pelvis.len());
    let times = (0..frames).map(|frame| format!("{:.6}", frame as f64 * all.frame_time));
    let mut columns = vec![("time".to_owned(), times.collect())];
    columns.extend(all.angles.iter().map(|angle| numbers(angle.name(), angle.degrees.iter().copied())));
    let (heading, words) = if is_table { ("state", ["measured", "invented"]) } else { ("invented", ["0", "1"]) };
    for joint in all.angles.chunk_by(|a, b| a.joint == b.joint).map(|angles| &angles[0]) {
        let marks = joint.invented.iter().map(|&invented| words[usize::from(invented)].into());
        columns.push((format!("{}.{heading}", joint.joint), marks.collect()));
    }
    columns.extend(if is_table { Vec::new() } else { opensim_columns(all) });
    write_whole(path, |out| {
        if !is_table {
            writeln!(
                out,
                "Coordinates\nversion=1\nnRows={frames}\nnColumns={}\ninDegrees=yes\nendheader",
                columns.len()
            )?;
        }
        let mut row = |cells: Vec<&str>| writeln!(out, "{}", cells.join(if is_table { "," } else { "\t" }));
        row(columns.iter().map(|column| column.0.as_str()).collect())?;
        (0..frames).try_for_each(|frame| row(columns.iter().map(|column| column.1[frame].as_str()).collect()))
    })
}

/// One take's row of a table of ranges: each heading and its cell.
pub fn range_row(file: &Path, all: &Angles) -> Vec<(String, String)> {
    let cell = |value: Option<f32>| value.map(|value| format!("{value:.3}")).unwrap_or_default();
    let invented = all.angles.iter().flat_map(|angle| &angle.invented).map(|&invented| f32::from(invented));
    let mut row: Vec<(String, String)> = [
        ("file", text_cell(&file.to_string_lossy()).to_string()),
        ("seconds", format!("{:.3}", (all.pelvis.len() - 1) as f64 * all.frame_time)),
        ("invented", cell(stats::mean(invented))),
        ("steps", all.gait.map_or(0, |gait| gait.steps).to_string()),
        ("cadence", cell(all.gait.map(|gait| gait.cadence))),
        ("stride", cell(all.gait.map(|gait| gait.stride))),
        ("speed", cell(all.gait.map(|gait| gait.speed))),
    ]
    .map(|(heading, cell)| (heading.to_owned(), cell))
    .into();
    for (angle, range) in all.angles.iter().filter(|angle| angle.has_range()).map(|it: &Angle| (it.name(), it.range()))
    {
        let parts =
            [("min", range.map(|it| it.0)), ("max", range.map(|it| it.1)), ("range", range.map(|it| it.1 - it.0))];
        row.extend(parts.map(|(part, value)| (format!("{angle}.{part}"), cell(value))));
    }
    row
}

/// Writes `rows` under the headings of the first.
pub fn write_ranges(rows: &[Vec<(String, String)>], out: &mut dyn Write) -> io::Result<()> {
    let headings = rows.first().map(|row| row.iter().map(|it| it.0.as_str()).collect::<Vec<_>>());
    let cells = rows.iter().map(|row| row.iter().map(|it| it.1.as_str()).collect());
    headings.into_iter().chain(cells).try_for_each(|row| writeln!(out, "{}", row.join(",")))
}
