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

/// A heading, and a value for each frame.
type Column = (String, Vec<f32>);

fn opensim_columns(all: &Angles) -> Vec<Column> {
    let turns: Vec<_> = all.pelvis.iter().map(|pelvis| cardan(pelvis.rotation).map(f32::to_degrees)).collect();
    let places: Vec<_> = all.pelvis.iter().map(|pelvis| pelvis.apply(PELVIS_ORIGIN)).collect();
    let mut columns = Vec::new();
    for (axis, (turn, shift)) in [("tilt", "tx"), ("list", "ty"), ("rotation", "tz")].into_iter().enumerate() {
        columns.push((format!("pelvis_{turn}"), turns.iter().map(|turn| turn[axis]).collect()));
        columns.push((format!("pelvis_{shift}"), places.iter().map(|place| place[axis]).collect()));
    }
    for angle in &all.angles {
        let name = angle.name();
        let Some((coordinate, ours, sign)) = COORDINATES.iter().find(|it| name.ends_with(it.1)) else { continue };
        let side =
            name.strip_suffix(ours).and_then(|side| side.get(..1)).map(|side| format!("_{}", side.to_lowercase()));
        let degrees = angle.degrees.iter().map(|it| it * sign).collect();
        columns.push((format!("{coordinate}{}", side.unwrap_or_default()), degrees));
    }
    columns
}

/// Writes them to a `.csv` or a `.mot`, in degrees, with whether each joint was measured in each frame.
pub fn save_angles(all: &Angles, path: &Path) -> Result<(), Error> {
    let (is_table, frames) = (OutputKind::Angles.extension_of(path)? == "csv", all.pelvis.len());
    let (mark, state, words) =
        if is_table { (",", "state", ["measured", "invented"]) } else { ("\t", "invented", ["0", "1"]) };
    let joints: Vec<&Angle> = all.angles.chunk_by(|a, b| a.joint == b.joint).map(|angles| &angles[0]).collect();
    let opensim = if is_table { Vec::new() } else { opensim_columns(all) };
    let mut headings = vec!["time".to_owned()];
    headings.extend(all.angles.iter().map(Angle::name));
    headings.extend(joints.iter().map(|joint| format!("{}.{state}", joint.joint)));
    headings.extend(opensim.iter().map(|column| column.0.clone()));
    write_whole(path, |out| {
        if !is_table {
            let columns = headings.len();
            writeln!(out, "Coordinates\nversion=1\nnRows={frames}\nnColumns={columns}\ninDegrees=yes\nendheader")?;
        }
        writeln!(out, "{}", headings.join(mark))?;
        (0..frames).try_for_each(|frame| {
            write!(out, "{:.6}", frame as f64 * all.frame_time)?;
            all.angles.iter().try_for_each(|angle| write!(out, "{mark}{:.4}", angle.degrees[frame]))?;
            joints.iter().try_for_each(|joint| write!(out, "{mark}{}", words[usize::from(joint.invented[frame])]))?;
            opensim.iter().try_for_each(|column| write!(out, "{mark}{:.4}", column.1[frame]))?;
            writeln!(out)
        })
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
