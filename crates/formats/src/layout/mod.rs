//! Which layout a file's points follow, and their names as landmarks.

use posewright_core::{Landmark, Note};

mod layouts;
use layouts::{Layout, SENSORS};
use crate::text::quoted;
use crate::{FormatError, FormatErrorKind, joints};

/// The layout in which every point keeps its name.
pub(crate) const OWN: &str = "posewright";

/// The names that [`crate::ReadOptions::layout`] takes.
pub fn layout_names() -> Vec<&'static str> {
    std::iter::once(OWN).chain(SENSORS.iter().map(|layout| layout.name)).collect()
}

/// Whether two names differ only in letter case and punctuation.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|char| char.is_alphanumeric()).map(|char| char.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

impl Layout {
    fn landmark(&self, name: &str) -> Option<Landmark> {
        self.points.iter().find(|(own, _)| same_name(own, name)).map(|&(_, landmark)| landmark)
    }

    fn known(&self, names: &[String]) -> usize {
        names.iter().filter(|name| self.landmark(name).is_some()).count()
    }
}

/// Renames a sensor's points after landmarks, and returns the layout's name. Other points keep their names.
pub(crate) fn apply(
    names: &mut [String],
    wanted: Option<&str>,
    notes: &mut Vec<Note>,
) -> Result<&'static str, FormatError> {
    let layout = match wanted {
        Some(wanted) => named(wanted, names)?,
        None => recognise(names).inspect(|layout| {
            notes.push(Note::guess(format!("the columns are read as {} joints", layout.title), "--layout"));
        }),
    };
    let Some(layout) = layout else { return Ok(OWN) };
    let landmarks: Vec<Option<Landmark>> = names.iter().map(|name| layout.landmark(name)).collect();
    for (name, landmark) in names.iter_mut().zip(&landmarks) {
        if let Some(landmark) = landmark {
            *name = landmark.to_string();
        }
    }
    joints::make_unique(names, |point| landmarks[point].is_none());
    Ok(layout.name)
}

fn named(wanted: &str, names: &[String]) -> Result<Option<&'static Layout>, FormatError> {
    if same_name(wanted, OWN) {
        return Ok(None);
    }
    let cause = match SENSORS.iter().find(|layout| same_name(wanted, layout.name) || same_name(wanted, layout.title)) {
        None => format!("there is no layout named {}", quoted(wanted)),
        Some(layout) if fits(layout, names) => return Ok(Some(layout)),
        Some(layout) => format!("the columns do not have {} names, such as `{}`", layout.title, layout.points[0].0),
    };
    let remedy = format!("leave --layout out, or give one of {}", layout_names().join(", "));
    Err(FormatError::new(FormatErrorKind::Options, cause, remedy))
}

/// Whether the layout knows a point that is not known without it. Every rig has a `Head`.
fn fits(layout: &Layout, names: &[String]) -> bool {
    names.iter().any(|name| layout.landmark(name).is_some() && Landmark::from_name(name).is_none())
}

/// The sensor that knows the most names. It must know the root or else all of them, as rigs borrow its limbs' names.
fn recognise(names: &[String]) -> Option<&'static Layout> {
    let ours = names.iter().filter(|name| Landmark::from_name(name).is_some()).count();
    let likely = |layout: &&Layout| {
        let (known, has_root) = (layout.known(names), names.iter().any(|name| same_name(name, layout.points[0].0)));
        known > ours && (has_root || known == names.len())
    };
    SENSORS.iter().filter(likely).max_by_key(|layout| layout.known(names))
}
