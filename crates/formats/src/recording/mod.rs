//! What every container of points parses into, and how that becomes a take.

mod restore;
mod zeros;

use glam::Vec3;
use posewright_core::{Note, Take};

pub use restore::Restored;
pub(crate) use restore::Replacement;

use crate::{Format, FormatError, Loaded, Motion, ReadOptions, layout};

/// Points as a file holds them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recording {
    /// As the file spells them. An unnamed point is named by its index: `0`, `1` and so on.
    pub names: Vec<String>,
    /// Seconds, one for each frame, never falling.
    pub times: Vec<f64>,
    /// At least one, in order of first appearance.
    pub people: Vec<Person>,
    /// Where the file states it.
    pub metres_per_unit: Option<f32>,
    /// The layout's name, where the container settles it.
    pub layout_hint: Option<&'static str>,
    pub notes: Vec<Note>,
}

/// One tracked body.
#[derive(Debug, Clone, Default)]
pub(crate) struct Person {
    pub id: String,
    /// One for each name, frame after frame, in the file's own numbers. NaN where missing or the person is absent.
    pub positions: Vec<Vec3>,
    /// Laid out as the positions are, in the file's own numbers: shares, tracking states or percent. NaN if unstated.
    pub confidence: Option<Vec<f32>>,
}

/// Makes a take with the recording's frames and times. Its points are the recording's, then any derived landmarks.
pub(crate) fn interpret(recording: Recording, format: Format, options: &ReadOptions) -> Result<Loaded, FormatError> {
    let Recording { mut names, times, mut people, mut notes, metres_per_unit, .. } = recording;
    let layout = layout::apply(&mut names, options.layout.as_deref(), &mut notes)?;
    let Person { mut positions, confidence, .. } = people.swap_remove(0);
    zeros::mark_lost(&names, &mut positions);
    positions.iter_mut().for_each(|point| *point *= options.unit.or(metres_per_unit).unwrap_or(1.0));
    let mut take = Take::new(names, times, positions).map_err(FormatError::invalid)?;
    if let Some(confidence) = confidence {
        take = take.with_confidence(confidence).map_err(FormatError::invalid)?;
    }
    Ok(Loaded { layout: Some(layout.into()), ..Loaded::new(Motion::Take(take), notes, format) })
}
