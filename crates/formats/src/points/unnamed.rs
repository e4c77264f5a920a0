//! The columns of a table that does not name its axes, worked out from its numbers.

use std::collections::HashSet;

use posewright_core::{Note, Setting, stats};

use super::clock::{self, TimeUnit};
use super::roles::{Columns, PointColumns};
use super::survey::{Column, FEWEST_POINTS, Survey};
use crate::layout::is_known_count;
use crate::text::quoted;
use crate::{FormatError, FormatErrorKind, Result};

/// The most columns before the first point, and after the last.
const MOST_EXTRAS: usize = 8;
/// The most columns to a point: NTU's position, four image coordinates, quaternion and state, and an index.
const LONGEST_STRIDE: usize = 13;
/// A counter with a usual step up to this counts frames. Milliseconds step further, below 200 frames a second.
const LONGEST_FRAME_STEP: f32 = 4.0;

/// One way to divide a row into points.
struct Division {
    lead: usize,
    stride: usize,
    count: usize,
    /// Places among a point's columns.
    x: usize,
    confidence: Option<usize>,
    /// The columns that do not look like what this takes them for.
    misfits: usize,
    /// The columns that it leaves unexplained.
    extras: usize,
}

/// What a column looks like.
struct ColumnProfile {
    is_text: bool,
    is_empty: bool,
    is_whole: bool,
    is_state: bool,
    is_share: bool,
    is_zero: bool,
    rises: bool,
    middle: f64,
}

impl ColumnProfile {
    fn of(column: &Column) -> Self {
        Self {
            is_text: column.is_text(),
            is_empty: column.is_empty(),
            is_whole: column.is_whole(),
            is_state: column.is_state(),
            is_share: column.is_within(0.0, 1.0),
            is_zero: column.is_within(0.0, 0.0),
            rises: column.rises() && (column.is_whole() || column.is_steady()),
            middle: stats::median_of(column.numbers().map(|value| value as f32)).map_or(0.0, f64::from),
        }
    }
}

pub(super) fn find(columns: &mut Columns, survey: &Survey, notes: &mut Vec<Note>) -> Result<()> {
    let width = survey.columns.iter().rposition(|column| !column.is_empty()).map_or(0, |last| last + 1);
    let profiles: Vec<ColumnProfile> = survey.columns.iter().map(ColumnProfile::of).collect();
    let labels: Vec<usize> = if let Some((joint, point)) = long_form(survey, &profiles[..width]) {
        let labels = (0..point.position[0]).filter(|&column| column != joint).collect();
        (columns.joint, columns.points) = (vec![joint], vec![point]);
        notes.push(Note::guess(
            format!("no heading names an axis, so each row is read as the joint in column {}", joint + 1),
            Setting::Layout,
        ));
        labels
    } else {
        let division =
            divide(survey, &profiles, width, !columns.headings.is_empty())?.ok_or_else(|| unknown(columns, width))?;
        let Division { lead, stride, count, x, confidence, .. } = division;
        let names = names(&columns.headings, &division);
        let point = |(index, name): (usize, String)| {
            let start = lead + index * stride;
            let position = [start + x, start + x + 1, start + x + 2];
            PointColumns { name, person: None, position, confidence: confidence.map(|place| start + place) }
        };
        columns.points = names.into_iter().enumerate().map(point).collect();
        let (with, first) = (if confidence.is_some() { " with a confidence" } else { "" }, lead + x + 1);
        let text = format!("no heading names an axis, so a row is read as {count} points{with}, from column {first}");
        notes.push(Note::guess(text, Setting::Layout));
        (0..lead).chain(lead + count * stride..width).collect()
    };

    for &column in labels.iter().filter(|&&column| profiles[column].rises && !profiles[column].is_state) {
        let seen = &survey.columns[column];
        let step = stats::median_of(seen.steps().filter(|&step| step > 0.0).map(|step| step as f32));
        if seen.stamps == 0 && profiles[column].is_whole && step.is_some_and(|step| step <= LONGEST_FRAME_STEP) {
            columns.frame = columns.frame.or(Some(column));
        } else {
            columns.time = columns.time.or(Some((column, TimeUnit::Unstated)));
        }
    }
    if let Some(instant) = columns.time.map(|(column, _)| column).or(columns.frame) {
        let is_person = |&column: &usize| {
            Some(column) != columns.frame && tells_apart(&survey.columns[column], &survey.columns[instant])
        };
        columns.person = labels.iter().copied().find(is_person);
    }
    Ok(())
}

/// Whether `id` holds a few whole numbers that recur, and that differ among the rows of one instant.
pub(super) fn tells_apart(id: &Column, instant: &Column) -> bool {
    let distinct = id.numbers().map(f64::to_bits).collect::<HashSet<_>>().len();
    let differs = |(id, instant): (&[f64], &[f64])| instant[0] == instant[1] && id[0] != id[1];
    let splits = id.values.windows(2).zip(instant.values.windows(2)).filter(|&pair| differs(pair)).count();
    id.is_whole() && splits > 0 && (2..=6).contains(&distinct) && id.steps().any(|step| step < 0.0)
}

fn unknown(columns: &Columns, width: usize) -> FormatError {
    let cause = match columns.headings.iter().find(|heading| !heading.is_empty()) {
        Some(first) => format!("the layout is unknown: no column names a joint, and the first is {}", quoted(first)),
        None => format!("the layout is unknown: there is no header, and {width} columns do not divide into joints"),
    };
    let remedy = "start the file with a header such as `time,Hips.x,Hips.y,Hips.z,...` or `frame,joint,x,y,z`";
    FormatError::new(FormatErrorKind::Unrecognised, cause, remedy)
}

/// The joint's column and the point's, if each row is one joint.
fn long_form(survey: &Survey, profiles: &[ColumnProfile]) -> Option<(usize, PointColumns)> {
    if profiles.len() >= 3 * FEWEST_POINTS || survey.rows.len() < FEWEST_POINTS {
        return None;
    }
    let is_coordinate = |it: &ColumnProfile| !it.is_text && !it.is_whole && !it.rises;
    let x = profiles.windows(3).position(|three| three.iter().all(is_coordinate))?;
    let counts_joints = |&column: &usize| {
        let seen = &survey.columns[column];
        let ones = seen.steps().filter(|&step| step == 1.0).count();
        profiles[column].is_whole && 4 * ones > 3 * survey.rows.len() && seen.steps().any(|step| step < 0.0)
    };
    let is_names = |&column: &usize| {
        survey.columns[column].distinct_words >= FEWEST_POINTS
            && 2 * survey.columns[column].distinct_words <= survey.rows.len()
    };
    let joint = (0..x).rfind(is_names).or((0..x).rfind(counts_joints))?;
    let is_confidence = |&column: &usize| profiles.get(column).is_some_and(|it| it.is_state || it.is_share);
    let confidence = [x + 3, x - 1].into_iter().filter(|&column| column > joint).find(is_confidence);
    Some((joint, PointColumns { name: String::new(), person: None, position: [x, x + 1, x + 2], confidence }))
}

fn divide(survey: &Survey, profiles: &[ColumnProfile], width: usize, has_header: bool) -> Result<Option<Division>> {
    let mut divisions = Vec::new();
    for (stride, lead) in (3..=LONGEST_STRIDE).flat_map(|stride| (0..=MOST_EXTRAS).map(move |lead| (stride, lead))) {
        let (room, most) = (width.saturating_sub(lead), profiles.len().saturating_sub(lead) / stride);
        // A table that we gave back has a state for each point at its end.
        let with_states = (room.saturating_sub(MOST_EXTRAS) / (stride + 1)..=room / (stride + 1))
            .filter(|&count| profiles[width - count..width].iter().all(|it| it.is_state && !it.is_empty));
        let plain = (room.saturating_sub(MOST_EXTRAS).div_ceil(stride)..=most).map(|count| (count, width));
        for (count, end) in plain.chain(with_states.map(|count| (count, width - count))) {
            divisions.extend(try_division(survey, profiles, lead, stride, count, end));
        }
    }
    let is_usual = |division: &Division| is_known_count(division.count);
    let rank = |division: &Division| (division.misfits, !is_usual(division), division.extras);
    let unlike = |division: &Division| {
        unlikeness(&profiles[division.lead..][..division.count * division.stride], division.stride)
    };
    let best = divisions.into_iter().min_by(|a, b| rank(a).cmp(&rank(b)).then(unlike(a).total_cmp(&unlike(b))));

    // In a row of pairs, columns two apart are alike and those three apart are not.
    let inner = profiles.get(MOST_EXTRAS / 2..width).unwrap_or_default();
    let is_pairs = inner.len() >= 2 * FEWEST_POINTS && 2.0 * unlikeness(inner, 2) < unlikeness(inner, 3);
    if is_pairs && best.as_ref().is_none_or(|best| best.stride == 3) && !has_header {
        let cause = "the numbers come in pairs of x and y, with no depth and no names";
        return Err(FormatError::malformed(cause, "add a header that names each column, as in nose_x, nose_y"));
    }
    Ok(best.filter(|best| best.misfits == 0 && (is_usual(best) || !has_header)))
}

/// The usual difference between columns `lag` apart.
fn unlikeness(profiles: &[ColumnProfile], lag: usize) -> f32 {
    let differences = profiles.iter().zip(profiles.iter().skip(lag)).map(|(a, b)| (a.middle - b.middle).abs() as f32);
    stats::median_of(differences).unwrap_or(0.0)
}

fn try_division(
    survey: &Survey,
    profiles: &[ColumnProfile],
    lead: usize,
    stride: usize,
    count: usize,
    end: usize,
) -> Option<Division> {
    // Where cells hold whole points, a point starts with the first such cell.
    let packed = survey.sizes.iter().position(|&size| size > 2);
    if count < FEWEST_POINTS || packed.is_some_and(|first| !(lead..lead + stride).contains(&first)) {
        return None;
    }
    let body = &profiles[lead..lead + count * stride];
    let place = |place: usize| body.iter().skip(place).step_by(stride);
    let is_label = |at: usize| {
        let is_index = place(at).zip(place(at).skip(1)).all(|(a, b)| a.is_whole && b.middle == a.middle + 1.0);
        is_index || place(at).all(|it| it.is_text || it.is_empty)
    };
    let is_state = |at: usize| place(at).all(|it| it.is_state) && !place(at).all(|it| it.is_zero);
    let is_share = |at: usize| place(at).all(|it| it.is_share) && !place(at).all(|it| it.is_empty);
    let is_quaternion = |at: usize| {
        let length = |point: usize| {
            let four = &survey.columns[lead + point * stride + at..][..4];
            four.iter().map(|column| column.values[0].powi(2)).sum::<f64>()
        };
        let units = (0..count).filter(|&point| (length(point) - 1.0).abs() < 0.01).count();
        2 * units > count && (0..count).all(|point| !(0.01..0.99).contains(&length(point)))
    };
    let quaternion = (0..=stride.saturating_sub(4)).find(|&at| stride >= 7 && is_quaternion(at));
    let in_quaternion = |at: usize| quaternion.is_some_and(|first| (first..first + 4).contains(&at));
    let free: Vec<usize> = (0..stride).filter(|&at| !in_quaternion(at) && !is_label(at) && !is_state(at)).collect();
    // Shares may be coordinates too, so one counts as a confidence before them only if none can be after.
    let skip = usize::from(free.len() == 4 && is_share(free[0]) && !is_share(free[3]));
    let (&x, rest) = (free.get(skip)?, free.get(skip + 3..)?);
    if free[skip + 2] != x + 2
        || packed.is_some_and(|first| first > lead + x || lead + x + 3 > first + survey.sizes[first])
    {
        return None;
    }
    let state = (0..stride).find(|&at| !in_quaternion(at) && is_state(at));
    let share = free[..skip].iter().chain(rest).copied().find(|&at| is_share(at));
    // Further numbers are angles or pixels only where something else marks out each point.
    let is_marked = quaternion.is_some() || (state.is_some() && rest.len() <= 4 && stride != 8);
    if !is_marked && (rest.len() > 2 || !rest.iter().all(|&at| is_share(at))) {
        return None;
    }
    let coordinates = || (x..x + 3).flat_map(place);
    let flags = coordinates().filter(|it| it.is_state && !it.is_zero).count();
    if coordinates().any(|it| it.is_text) || 4 * flags > count {
        return None;
    }

    let has_fractions = 2 * coordinates().filter(|it| it.is_whole && !it.is_zero).count() < count;
    let is_counter = |it: &ColumnProfile, peer: &ColumnProfile| {
        (has_fractions && it.is_whole && !it.is_zero) || (it.rises && !peer.rises)
    };
    let last = (count - 1) * stride;
    let at_start = (x..x + 3).filter(|&at| is_counter(&body[at], &body[at + stride]));
    let at_end = (last + x..last + x + 3).filter(|&at| is_counter(&body[at], &body[at - stride]));
    let outside = || profiles[..lead].iter().chain(profiles.get(lead + body.len()..end).unwrap_or_default());
    let is_stray = |it: &&ColumnProfile| !(it.is_text || it.rises || it.is_state || (it.is_whole && has_fractions));
    // A point that drifts one way is no fault in a division that is otherwise perfect.
    let counters =
        at_start.chain(at_end).filter(|&at| body[at].is_whole || !is_known_count(count) || outside().count() > 0);
    // A column of zeros at either end is a label, unless its whole point is zero.
    let has_odd_zero = |start: &usize| (1..3).contains(&body[start + x..][..3].iter().filter(|it| it.is_zero).count());
    let odd_zeros = [0, last].into_iter().filter(has_odd_zero).filter(|_| outside().any(|it| !it.is_whole)).count();
    let misfits = odd_zeros + counters.count() + outside().filter(is_stray).count();
    Some(Division { lead, stride, count, x, confidence: state.or(share), misfits, extras: outside().count() })
}

/// The header's names if it has one for each point, or else indices.
fn names(headings: &[String], division: &Division) -> Vec<String> {
    let is_name = |heading: &&String| heading.chars().any(char::is_alphabetic) && clock::of_heading(heading).is_none();
    let mut names: Vec<String> = headings.iter().skip(division.lead).filter(is_name).cloned().collect();
    names.dedup();
    if names.len() == division.count { names } else { (0..division.count).map(|index| index.to_string()).collect() }
}
