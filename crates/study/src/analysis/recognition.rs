//! Which action a participant's words name.

use std::collections::HashMap;

use posewright::{Error, Note, Remedy, Setting};

use super::matching::Matcher;
use super::options::Synonym;
use super::table::{counted, tally};
use crate::design::distinct;
use crate::{Answer, Results};

/// The most answers that a note quotes. `actions.csv` has them all.
const MOST_QUOTED: usize = 12;

/// The action that each distinct answer is taken to name: `None` if the researcher has ruled that it is none of them.
/// An answer that is in doubt has no entry.
#[derive(Debug)]
pub struct ActionCoding<'a>(HashMap<&'a str, Option<&'a str>>);

impl<'a> ActionCoding<'a> {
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
        let mut coding = HashMap::new();
        for typed in distinct(results.answers.iter().map(|answer| &answer.said_action)) {
            if let Some(&ruling) = rulings.get(&letters(typed)) {
                coding.insert(typed, ruling);
            } else if let Some(action) = named(typed).copied().or_else(|| matcher.action_named(typed)) {
                coding.insert(typed, Some(action));
            }
        }
        Ok(Self(coding))
    }

    pub fn taken_as(&self, typed: &str) -> Option<&'a str> {
        *self.0.get(typed)?
    }

    /// Lists those of `answers` that could not be read, the commonest first.
    pub fn doubts(&self, answers: &[&Answer]) -> Option<Note> {
        let said = answers.iter().map(|answer| answer.said_action.as_str());
        let doubtful: Vec<&str> = said.filter(|typed| !self.0.contains_key(typed)).collect();
        let total = doubtful.len();
        let counts = tally(doubtful);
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
