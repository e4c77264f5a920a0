//! Gives repaired capture back in the form in which it came.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use posewright_core::paths::has_extension;
use posewright_core::{Remedy, Setting};
use posewright_formats::{Format, Motion, ReadOptions, Restored};
use posewright_repair::Repaired;

use crate::output::write_whole;
use crate::{Error, ErrorKind};

/// Formats with no room for the joints' states.
const STATELESS: [&str; 3] = ["npy", "trc", "c3d"];

/// Writes the file `input` again as `output`, with the points of `repaired` in place of its own.
///
/// Its joints, times, space and other columns stay, and each joint's state is added. Where the format has no room for
/// that, the states go into a table beside it, whose path is returned. `options` must be those that the repaired take
/// was read with.
pub fn save_in_own_form(
    repaired: &Repaired,
    input: impl AsRef<Path>,
    options: &ReadOptions,
    output: impl AsRef<Path>,
) -> Result<Option<PathBuf>, Error> {
    let (input, output) = (input.as_ref(), output.as_ref());
    if crate::track::is_video(input) {
        let message = "a video has no points to write again; save its tracks, and repair those";
        return Err(Error::usage(message).with(Remedy::LeaveOut(Setting::OwnForm)).in_file(input));
    }
    let loaded = crate::load(input, options)?;
    let Motion::Take(take) = &loaded.motion else {
        return Err(Error::usage("a clip keeps its own form anyway")
            .with(Remedy::LeaveOut(Setting::OwnForm))
            .in_file(input));
    };
    if Format::of_path(output) != Some(loaded.format) {
        let message =
            format!("the input's own form is {}; end the name in .{}", loaded.format, loaded.format.extension());
        return Err(Error::new(ErrorKind::Usage, message).in_file(output));
    }
    let (take, states) = repaired.in_form_of(take)?;
    let (restored, mut rewritten) = (Restored { take, states }, Vec::new());
    let bytes = std::fs::read(input).map_err(|error| Error::new(ErrorKind::Input, error).in_file(input))?;
    posewright_formats::rewrite(&bytes, loaded.format, options, &restored, &mut rewritten)
        .map_err(|error| Error::from(error).in_file(input))?;
    let beside = states_beside(output);
    if let Some(path) = &beside {
        write_whole(path, |out| write_states(&restored, out))?;
    }
    write_whole(output, |out| out.write_all(&rewritten))?;
    Ok(beside)
}

/// The table of states that goes with `output`, if its format has no room for them.
pub(crate) fn states_beside(output: &Path) -> Option<PathBuf> {
    has_extension(output, &STATELESS).then(|| output.with_extension("states.csv"))
}

/// A row for each frame. Columns go by the points' places in the file, counted from zero, with the joint's name if any.
fn write_states(restored: &Restored, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "time")?;
    for (point, landmark) in restored.take.landmarks().iter().enumerate() {
        write!(out, ",{point}{}", landmark.map(|landmark| format!(" {landmark}")).unwrap_or_default())?;
    }
    for (time, states) in restored.take.times().iter().zip(restored.states.chunks(restored.take.names().len())) {
        write!(out, "\n{time:.6}")?;
        states.iter().try_for_each(|state| write!(out, ",{}", state.name()))?;
    }
    writeln!(out)
}
