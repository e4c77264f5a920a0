//! A take as TRC.

use std::io::{self, Write};

use posewright_core::Take;

use super::DECIMALS;
use crate::joints;
use crate::text::{self, number::push_fixed};

/// Writes a take whose points are in metres, in the form that OpenSim reads.
///
/// A missing point is `NaN`. OpenSim needs rising times, so of frames that share a time only the first is written.
pub fn write(take: &Take, out: &mut dyn Write) -> io::Result<()> {
    let mut names: Vec<String> = take.names().iter().map(|name| label(name)).collect();
    joints::make_unique(&mut names, &|_| false);
    let tick = |frame: usize| (take.times()[frame] * 10_f64.powi(DECIMALS as i32)).round();
    let frames: Vec<usize> = (0..take.frame_count()).filter(|&at| at == 0 || tick(at) > tick(at - 1)).collect();
    let (rate, count) = (take.usual_frame_time().recip(), frames.len());

    let mut text = b"PathFileType\t4\t(X/Y/Z)\tmarkers.trc\n".to_vec();
    text.extend(b"DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\t");
    text.extend(b"OrigDataRate\tOrigDataStartFrame\tOrigNumFrames\n");
    write!(text, "{rate:.6}\t{rate:.6}\t{count}\t{}\tm\t{rate:.6}\t1\t{count}\nFrame#\tTime", names.len())?;
    names.iter().try_for_each(|name| write!(text, "\t{name}\t\t"))?;
    // Pose2Sim expects three tabs after the last name.
    text.extend(b"\t\n\t");
    (1..=names.len()).try_for_each(|number| write!(text, "\tX{number}\tY{number}\tZ{number}"))?;
    text.extend(b"\n\n");

    for (row, &frame) in frames.iter().enumerate() {
        write!(text, "{}\t", row + 1)?;
        push_fixed(&mut text, take.times()[frame], DECIMALS, b'\t');
        for value in take.positions(frame).iter().flat_map(|position| position.to_array()) {
            if value.is_finite() { push_fixed(&mut text, value.into(), DECIMALS, b'\t') } else { text.extend(b"NaN\t") }
        }
        text::end_row(&mut text, out)?;
    }
    out.write_all(&text)
}

/// A name that no reader splits, and that no spreadsheet runs as a formula.
fn label(name: &str) -> String {
    let label = name.replace(|char: char| char.is_whitespace() || char.is_control() || ",;\"".contains(char), "_");
    if label.starts_with(char::is_alphanumeric) || label.starts_with(['_', '*']) { label } else { format!("_{label}") }
}
