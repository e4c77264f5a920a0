//! Writing tracks and features as CSV. What is not known is an empty cell.

use std::io::{self, Write};

use super::columns::TIPS;
use crate::{Control, Feature, Features, Tips};

/// Writes `time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y`, in seconds and pixels.
pub fn write_tracks(frames: &[Tips], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "time,{}", TIPS.map(|finger| format!("{finger}.x,{finger}.y")).join(","))?;
    frames.iter().try_for_each(|tips| {
        row(tips.time, tips.points.iter().flat_map(|tip| [tip.map(|tip| tip.x), tip.map(|tip| tip.y)]), out)
    })
}

/// Writes `time` and the raw value of every feature that any frame has, with angles in degrees.
pub fn write_features(frames: &[Features], out: &mut dyn Write) -> io::Result<()> {
    let controls: Vec<Control> =
        Control::all().filter(|&control| frames.iter().any(|frame| frame.raw(control).is_some())).collect();
    writeln!(out, "time{}", controls.iter().map(|control| format!(",{control}")).collect::<Vec<_>>().concat())?;
    frames.iter().try_for_each(|frame| {
        let cell = |&control: &Control| match control.feature {
            Feature::Roll | Feature::Spread => frame.raw(control).map(f32::to_degrees),
            _ => frame.raw(control),
        };
        row(frame.time, controls.iter().map(cell), out)
    })
}

fn row(time: f64, cells: impl Iterator<Item = Option<f32>>, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{time:.6}")?;
    for cell in cells {
        match cell {
            Some(value) => write!(out, ",{value:.4}")?,
            None => write!(out, ",")?,
        }
    }
    writeln!(out)
}
