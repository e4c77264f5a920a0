//! The spellings of a heading: a point's name, with a part of it before, after or within.

use std::collections::HashMap;
use std::ops::Range;

/// A spreadsheet shows a cell that starts with this as text, whatever follows.
pub(super) const TEXT_MARK: char = '\'';
/// The words for a sensor's confidence. Where a point has several, the earliest is used.
const CONFIDENCES: [&str; 17] = [
    "conf",
    "confidence",
    "visibility",
    "vis",
    "score",
    "likelihood",
    "probability",
    "prob",
    "trackingstate",
    "state",
    "status",
    "tracked",
    "c",
    "v",
    "visible",
    "presence",
    "s",
];
/// Units of length, in metres.
const LENGTHS: [(&str, f32); 9] = [
    ("m", 1.0),
    ("meters", 1.0),
    ("metres", 1.0),
    ("cm", 0.01),
    ("centimeters", 0.01),
    ("mm", 0.001),
    ("millimeters", 0.001),
    ("millimetres", 0.001),
    ("inches", 0.0254),
];
/// A part is looked for among this many words at the end of a heading, and in its first.
const WORDS_SEARCHED: usize = 4;

/// What a column says about its point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Axis(usize),
    /// The fourth number of a quaternion.
    W,
    /// An image coordinate, beside which `v` is no visibility.
    U,
    /// With its place in the order of preference.
    Confidence(usize),
}

impl Field {
    pub fn named(word: &str) -> Option<Self> {
        let place = |words: &[&str]| words.iter().position(|known| word.eq_ignore_ascii_case(known));
        match place(&["x", "y", "z", "w", "u"]) {
            Some(3) => Some(Self::W),
            Some(4) => Some(Self::U),
            Some(axis) => Some(Self::Axis(axis)),
            None => place(&CONFIDENCES).map(Self::Confidence),
        }
    }
}

/// One way to read a heading.
#[derive(Debug, Clone)]
pub(super) struct ParsedHeading {
    pub name: String,
    pub part: Field,
    pub metres_per_unit: Option<f32>,
}

/// The words of a name, which end at punctuation, between letters and digits, and before a capital.
pub(super) fn words(name: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut before = ' ';
    for (at, char) in name.char_indices() {
        let end = at + char.len_utf8();
        let goes_on = before.is_alphanumeric()
            && before.is_numeric() == char.is_numeric()
            && (before.is_uppercase() || !char.is_uppercase());
        match words.last_mut() {
            _ if !char.is_alphanumeric() => {}
            Some(word) if goes_on => word.end = end,
            _ => words.push(at..end),
        }
        before = char;
    }
    words
}

/// A heading's letters and digits, in lower case.
pub(super) fn key(heading: &str) -> String {
    heading.chars().filter(|char| char.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn length_unit(word: &str) -> Option<f32> {
    let word = key(word);
    LENGTHS.iter().find(|(name, _)| word == *name).map(|&(_, metres)| metres)
}

/// `name` without the text in `cut` and the punctuation around it.
pub(super) fn without(name: &str, cut: Range<usize>) -> String {
    let is_joiner = |char: char| " ._-:/()[]{}<>".contains(char);
    let (before, after) = (&name[..cut.start], name[cut.end..].trim_matches(is_joiner));
    // Our own spelling gives the name back exactly.
    let before = before.strip_suffix('.').filter(|_| after.is_empty()).unwrap_or(before.trim_end_matches(is_joiner));
    if before.is_empty() || after.is_empty() { format!("{before}{after}") } else { format!("{before}_{after}") }
}

/// Every way to read a heading, the likeliest first.
fn readings(heading: &str) -> Vec<ParsedHeading> {
    let mut heading = heading.strip_prefix(TEXT_MARK).unwrap_or(heading);
    let mut words = words(heading);
    let metres_per_unit = words.last().filter(|_| words.len() > 1).and_then(|last| length_unit(&heading[last.clone()]));
    if metres_per_unit.is_some() {
        words.pop();
        heading = &heading[..words.last().map_or(0, |last| last.end)];
    }
    let mut cuts: Vec<Range<usize>> = words.iter().rev().take(WORDS_SEARCHED).chain(words.first()).cloned().collect();
    if let (Some(first), Some(last)) = (words.first(), words.last()) {
        // Nothing need stand between a name and its part, as in `hipcenterx` and `XHEAD`.
        let lengths = CONFIDENCES.iter().map(|word| word.len()).filter(|&length| length > 3).chain([1]);
        cuts.extend(lengths.filter(|&length| length < last.len()).map(|length| last.end - length..last.end));
        cuts.push(first.start..first.start + 1);
    }
    let reading = |cut: Range<usize>| {
        let word = heading.get(cut.clone())?;
        let is_glued_letter = word.len() == 1 && !words.contains(&cut);
        let part = Field::named(word).filter(|part| !is_glued_letter || matches!(part, Field::Axis(_) | Field::W))?;
        Some(ParsedHeading { name: without(heading, cut), part, metres_per_unit })
    };
    cuts.into_iter().filter_map(reading).collect()
}

/// For each heading, the reading whose name has the most axes in this header. An axis with no fellow is only the end
/// of a word, such as `index` or `quality`.
pub(super) fn read_all(headings: &[String]) -> Vec<Option<ParsedHeading>> {
    // `LASI[0]` is an axis, unless the indices go on, as those of a flat list do.
    let is_flat = headings.iter().any(|heading| heading.ends_with("[4]"));
    let spelled = |heading: &String| {
        let mut indices = [("[0]", 'x'), ("[1]", 'y'), ("[2]", 'z')].into_iter().filter(|_| !is_flat);
        indices.find_map(|(index, axis)| Some(format!("{}.{axis}", heading.strip_suffix(index)?)))
    };
    let all: Vec<Vec<ParsedHeading>> = headings.iter().map(|it| readings(spelled(it).as_ref().unwrap_or(it))).collect();
    let mut axes = HashMap::<&str, u8>::new();
    for reading in all.iter().flatten() {
        if let Field::Axis(axis) = reading.part {
            *axes.entry(&reading.name).or_default() |= 1 << axis;
        }
    }
    let count = |reading: &&ParsedHeading| axes.get(reading.name.as_str()).map_or(0, |axes| axes.count_ones());
    let best = |readings: &Vec<ParsedHeading>| {
        let usable = |reading: &&ParsedHeading| count(reading) > 1 || !matches!(reading.part, Field::Axis(_));
        readings.iter().filter(usable).rev().max_by_key(count).cloned()
    };
    all.iter().map(best).collect()
}
