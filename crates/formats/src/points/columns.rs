//! What each column of a table holds, going by its heading.

use std::collections::HashMap;

use posewright_core::Note;

use super::clock::{self, Clock};
use crate::text::quoted;
use crate::{FormatError, FormatErrorKind};

/// What may stand between a point's name and its part, as in `Hips.x`. Nothing need, as in `HipCenterX`.
const SEPARATORS: [char; 4] = ['.', '_', ' ', ':'];
/// The endings of a heading, in any letter case, and the place of each among a point's columns.
const PARTS: [(&str, usize); 5] = [("x", 0), ("y", 1), ("z", 2), ("conf", 3), ("confidence", 3)];
/// A spreadsheet shows a cell that starts with this as text, whatever follows.
pub(super) const TEXT_MARK: char = '\'';

/// The columns of one point.
pub(super) struct Point {
    pub name: String,
    pub position: [usize; 3],
    pub confidence: Option<usize>,
}

/// The columns that hold motion. The others are not read.
pub(super) struct Columns {
    pub time: Option<(usize, Clock)>,
    pub points: Vec<Point>,
}

/// A heading as a point's name and the place of its part.
fn split(heading: &str) -> Option<(&str, usize)> {
    let heading = heading.strip_prefix(TEXT_MARK).unwrap_or(heading);
    PARTS.into_iter().find_map(|(ending, part)| {
        let (name, rest) = heading.split_at_checked(heading.len().checked_sub(ending.len())?)?;
        let name = name.strip_suffix(SEPARATORS).unwrap_or(name);
        (rest.eq_ignore_ascii_case(ending) && !name.is_empty()).then_some((name, part))
    })
}

pub(super) fn find(headings: &[String], notes: &mut Vec<Note>) -> Result<Columns, FormatError> {
    let (mut found, mut places) = (Vec::<(&str, [Option<usize>; 4])>::new(), HashMap::new());
    let mut repeated = Vec::new();
    for (column, heading) in headings.iter().enumerate() {
        let Some((name, part)) = split(heading) else { continue };
        let place = *places.entry(name).or_insert(found.len());
        if place == found.len() {
            found.push((name, [None; 4]));
        }
        if found[place].1[part].replace(column).is_some() {
            repeated.push((place, heading));
        }
    }
    let axes = |parts: &[Option<usize>; 4]| parts[..3].iter().flatten().count();
    if let Some((_, heading)) = repeated.into_iter().find(|&(place, _)| axes(&found[place].1) == 3) {
        let cause = format!("two columns are named {}", quoted(heading));
        return Err(FormatError::malformed(cause, "rename or delete one of them"));
    }

    let whole = |&(name, [x, y, z, confidence]): &(&str, [Option<usize>; 4])| {
        Some(Point { name: name.into(), position: [x?, y?, z?], confidence })
    };
    let points: Vec<Point> = found.iter().filter_map(whole).collect();
    // One axis alone is an ordinary word, such as `index` or `quality`.
    let flat = found.iter().find(|(_, parts)| axes(parts) == 2).map(|(name, _)| quoted(name));
    if points.is_empty() {
        let cause = match flat {
            Some(name) => format!("point {name} has only two of x, y and z, and no point has all three"),
            None => {
                format!("the layout is unknown: no column names a joint, and the first is {}", quoted(&headings[0]))
            }
        };
        let remedy = "start the file with a header such as `time,Hips.x,Hips.y,Hips.z,...`, or Kinect's joint names";
        return Err(FormatError::new(FormatErrorKind::NotMotion, cause, remedy));
    }
    if let Some(name) = flat {
        notes.push(Note::warning(format!("points with only two of x, y and z are left out, such as {name}")));
    }
    Ok(Columns { time: clock::find(headings), points })
}
