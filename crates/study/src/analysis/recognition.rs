//! Which action a participant's words name.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::sheet::Sheet;
use crate::{Answer, Results, StudyError};

/// Words that name nothing.
const FILLERS: [&str; 15] =
    ["a", "an", "and", "as", "can", "do", "in", "like", "of", "on", "the", "to", "with", "you", "your"];
/// Words of manner. They tell two actions apart, but name none alone.
const QUALIFIERS: [&str; 12] =
    ["back", "down", "far", "fast", "forward", "hard", "high", "left", "low", "right", "slow", "up"];
/// How many qualifiers count as much as one other word.
const WORD_WEIGHT: usize = 10;
/// In letters. An ending is not taken off if it leaves less, so "swing" stays whole.
const SHORTEST_STEM: usize = 3;

/// The researcher's ruling on one typed answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Synonym {
    /// Case, spaces and punctuation do not matter.
    pub typed: String,
    /// An action of the design, or empty for none of them.
    pub action: String,
}

/// Reads a CSV file with the columns `typed` and `taken_as`, such as a corrected `actions.csv`.
pub fn read_synonyms(path: impl AsRef<Path>) -> Result<Vec<Synonym>, StudyError> {
    let sheet = Sheet::read(path.as_ref(), &["typed", "taken_as"])?;
    let synonym = |row| Synonym { typed: sheet.cell(row, "typed").into(), action: sheet.cell(row, "taken_as").into() };
    Ok(sheet.rows().map(synonym).collect())
}

/// The action that each distinct answer is taken to name.
#[derive(Debug)]
pub struct Readings<'a>(HashMap<&'a str, Option<&'a str>>);

impl<'a> Readings<'a> {
    pub fn new(results: &'a Results, synonyms: &[Synonym]) -> Result<Self, StudyError> {
        let actions = results.design.actions();
        let named = |text: &str| {
            let exact = actions.iter().find(|&&action| action == text);
            let letters = letters(text);
            exact.or_else(|| actions.iter().find(|action| !letters.is_empty() && self::letters(action) == letters))
        };
        let mut rulings = HashMap::new();
        for Synonym { typed, action } in synonyms {
            let meant = named(action).copied();
            if meant.is_none() && !action.is_empty() {
                let known = actions.join(", ");
                return Err(StudyError::Option(format!("--synonyms names the action {action:?}; use one of {known}")));
            }
            if rulings.insert(letters(typed), meant).is_some_and(|earlier| earlier != meant) {
                return Err(StudyError::Option(format!("--synonyms gives {typed:?} two meanings; keep one")));
            }
        }
        let names: Vec<_> = actions.iter().map(|&action| (action, stems(action))).collect();
        let mut readings = HashMap::new();
        for typed in results.answers.iter().map(|answer| answer.said_action.as_str()) {
            readings.entry(typed).or_insert_with(|| match rulings.get(&letters(typed)) {
                Some(&ruling) => ruling,
                None => named(typed).copied().or_else(|| best_match(&stems(typed), &names)),
            });
        }
        Ok(Self(readings))
    }

    pub fn taken_as(&self, typed: &str) -> Option<&'a str> {
        self.0.get(typed).copied().flatten()
    }

    pub fn is_recognised(&self, answer: &Answer) -> bool {
        self.taken_as(&answer.said_action) == Some(&answer.action)
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The action with the largest share of its name among `typed`, and then the most words. None on a tie.
fn best_match<'a>(typed: &BTreeSet<String>, names: &[(&'a str, BTreeSet<String>)]) -> Option<&'a str> {
    let weight = |word: &String| if QUALIFIERS.contains(&word.as_str()) { 1 } else { WORD_WEIGHT };
    let mut matches = Vec::new();
    for (action, words) in names {
        let found: usize = words.intersection(typed).map(weight).sum();
        if found >= WORD_WEIGHT {
            matches.push(((found as f64 / words.iter().map(weight).sum::<usize>() as f64, found), *action));
        }
    }
    matches.sort_by(|(a, _), (b, _)| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    match matches[..] {
        [(best, _), (next, _), ..] if best == next => None,
        _ => matches.first().map(|&(_, action)| action),
    }
}

/// Words end at punctuation and before a capital, so "RunFast" and "run_fast" are the same.
fn stems(text: &str) -> BTreeSet<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in text.chars() {
        if after_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        after_lower = letter.is_lowercase();
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty() && !FILLERS.contains(word)).map(stem).collect()
}

/// The same for "wave", "waves" and "waving", and for "run" and "running".
fn stem(word: &str) -> String {
    let without = |word: &str, (ending, replacement): (&str, &str)| {
        let stem = format!("{}{replacement}", word.strip_suffix(ending)?);
        (stem.chars().count() >= SHORTEST_STEM).then_some(stem)
    };
    let endings = [("ies", "y"), ("ing", ""), ("ed", ""), ("ly", ""), ("s", "")];
    let word = endings.into_iter().find_map(|ending| without(word, ending)).unwrap_or_else(|| word.to_owned());
    let mut letters: Vec<char> = without(&word, ("e", "")).unwrap_or(word).chars().collect();
    if matches!(letters[..], [.., before, last] if before == last && last.is_alphabetic()) {
        letters.pop();
    }
    letters.into_iter().collect()
}
