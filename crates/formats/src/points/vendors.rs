//! What the text exports of Vicon Nexus, Qualisys Track Manager and OptiTrack Motive put above their numbers.

use super::heading::key;
use super::rows::{Row, Sheet};

/// What may come before `Trajectories` in Nexus's export.
const OTHER_SECTIONS: [&str; 5] = ["events", "devices", "joints", "modeloutputs", "segments"];
/// Motive's types of point, the best first. A file may have the same name under several.
const TYPES: [&str; 5] = ["bone", "marker", "bonemarker", "rigidbodymarker", "rigidbody"];

fn title(sheet: &Sheet, row: &Row) -> Option<String> {
    (sheet.filled_width(row) == 1).then(|| key(&sheet.word(row, 0)))
}

/// The byte at which the table of points starts.
pub(super) fn start(sheet: &Sheet) -> usize {
    let mut row = Row::default();
    let mut next = || sheet.advance(&mut row).unwrap_or(false).then(|| (row.span.start, title(sheet, &row)));
    if !next().and_then(|it| it.1).is_some_and(|title| OTHER_SECTIONS.contains(&title.as_str())) {
        return 0;
    }
    std::iter::from_fn(next).find(|it| it.1.as_deref() == Some("trajectories")).map_or(0, |it| it.0)
}

/// The rate under Nexus's title, or after Qualisys's label.
pub(super) fn rate(sheet: &Sheet, top: &[Row]) -> Option<f64> {
    let cell = top.windows(2).find_map(|pair| match key(&sheet.word(&pair[0], 0)).as_str() {
        "trajectories" => Some(sheet.word(&pair[1], 0)),
        "frequency" => Some(sheet.word(&pair[0], 1)),
        _ => None,
    });
    cell?.replace(',', ".").parse().ok()
}

/// Headings for the rows of `width` cells under Qualisys's list of markers, which may start with a frame and a time.
pub(super) fn listed_headings(sheet: &Sheet, top: &[Row], width: usize) -> Option<Vec<String>> {
    let row = top.iter().find(|row| key(&sheet.word(row, 0)) == "markernames")?;
    let count = sheet.filled_width(row) - 1;
    // A table that we gave back has a state for each marker at its end.
    let lead = ["Frame", "Time"].get(..width.checked_sub(3 * count)?.checked_rem(count)?)?;
    let axes = (1..=count).flat_map(|column| ["x", "y", "z"].map(|axis| format!("{}.{axis}", sheet.word(row, column))));
    Some(lead.iter().map(|word| word.to_string()).chain(axes).collect())
}

/// Empties the `headings` of all but the best type of point, if one of the rows `above` gives Motive's types.
pub(super) fn keep_one_type(sheet: &Sheet, above: &[Row], headings: &mut [String]) {
    let rank = |row: &Row, column: usize| TYPES.iter().position(|known| key(&sheet.word(row, column)) == *known);
    let xs: Vec<usize> = (0..headings.len()).filter(|&column| headings[column] == "X").collect();
    let Some(row) = above.iter().find(|row| xs.iter().all(|&x| rank(row, x).is_some())) else { return };
    let best = xs.iter().filter_map(|&x| rank(row, x)).min();
    for (column, heading) in headings.iter_mut().enumerate() {
        if best.is_some() && rank(row, column) > best {
            *heading = "-".into();
        }
    }
}
