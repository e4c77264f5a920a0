//! Which action a participant's words name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use posewright::{Error, Note, Remedy, Setting};

use super::matching::Matcher;
use super::options::Synonym;
use super::table::counted;
use crate::{Answer, Results};

/// The most answers that a note quotes. `actions.csv` has them all.
const MOST_QUOTED: usize = 12;

/// The action that each distinct answer is taken to name.
#[derive(Debug)]
pub struct Readings<'a>(HashMap<&'a str, Reading<'a>>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reading<'a> {
    Action(&'a str),
    /// The researcher has ruled that it is none of them.
    NoAction,
    Doubtful,
}

impl<'a> Readings<'a> {
    pub fn new(results: &'a Results, synonyms: &[Synonym]) -> Result<Self, Error> {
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
                return Err(Error::usage(format!("the synonyms name the action {action:?}; use one of {known}")));
            }
            if rulings.insert(letters(typed), meant).is_some_and(|earlier| earlier != meant) {
                return Err(Error::usage(format!("the synonyms give {typed:?} two meanings; keep one")));
            }
        }
        let matcher = Matcher::new(&actions);
        let mut readings = HashMap::new();
        for typed in results.answers.iter().map(|answer| answer.said_action.as_str()) {
            readings.entry(typed).or_insert_with(|| match rulings.get(&letters(typed)) {
                Some(ruling) => ruling.map_or(Reading::NoAction, Reading::Action),
                None => named(typed)
                    .copied()
                    .or_else(|| matcher.action_named(typed))
                    .map_or(Reading::Doubtful, Reading::Action),
            });
        }
        Ok(Self(readings))
    }

    pub fn taken_as(&self, typed: &str) -> Option<&'a str> {
        if let Some(&Reading::Action(action)) = self.0.get(typed) { Some(action) } else { None }
    }

    /// Lists those of `answers` that could not be read, the commonest first.
    pub fn doubts(&self, answers: &[&Answer]) -> Option<Note> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for typed in answers.iter().map(|answer| answer.said_action.as_str()) {
            if self.0.get(typed) == Some(&Reading::Doubtful) {
                *counts.entry(typed).or_default() += 1;
            }
        }
        let total: usize = counts.values().sum();
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let quoted =
            Vec::from_iter(counts.iter().take(MOST_QUOTED).map(|(typed, count)| format!("\"{typed}\" ({count})")));
        let more = if counts.len() > MOST_QUOTED { ", and more in the table of actions" } else { "" };
        (total > 0).then(|| {
            let (answers, quoted) = (counted(total, "answer"), quoted.join(", "));
            let text = format!("{answers} named no one action for certain (counted as not recognised): {quoted}{more}");
            Note::warning(text).with(Remedy::Give(Setting::Synonyms))
        })
    }

    pub fn is_recognised(&self, answer: &Answer) -> bool {
        self.taken_as(&answer.said_action) == Some(&answer.action)
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
