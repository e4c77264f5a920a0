//! Which of a study's actions a typed answer names, if that is beyond doubt.
//!
//! Names and answers are reduced to word stems. An answer names an action if they share a verb or a synonym of it, and
//! the other words choose between actions with the same verb.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// Words that name nothing.
const STOP_WORDS: &str = "a an and are as at be being can do does doing he her his i in is it its like looks me my of on \
                          one or person she some someone sort kind the their them they think to while with you your";
/// Words of manner, place and number. They tell two actions apart, but name none alone.
const MODIFIERS: &str = "fast/quick/rapid slow high/big low far/long hard back/backward forward/ahead side/sideways \
                         left right up/ups down place/spot/stationary two/2/twice three/3 hand arm leg foot/feet hip head";
/// What follows one of these, to the end of its clause, is what the action is not.
const NEGATIONS: &str = "no not never neither nor isnt arent wasnt doesnt dont cant cannot without than instead except";
const CLAUSE_STARTS: &str = "but maybe perhaps probably more just";
/// It is the action only where no other is named: "standing and waving" is a wave.
const POSTURE: &str = "stand";
const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
/// In letters. An ending is not taken off if it leaves less, so "swing" stays whole.
const SHORTEST_STEM: usize = 3;
/// In letters. Nearly every shorter word is one slip from another, and a longer one is no word.
const CORRECTED_LENGTHS: std::ops::RangeInclusive<usize> = 4..=30;

/// What a name or an answer says.
#[derive(Debug)]
struct Meaning {
    /// The lines of `actions.txt` that it names.
    verbs: HashSet<usize>,
    stems: HashSet<String>,
}

#[derive(Debug)]
pub struct Matcher<'a> {
    /// Each stem that is spelt rightly, and the stem that it is a form of.
    vocabulary: HashMap<String, String>,
    /// The names in `actions.txt` with their lines.
    phrases: Vec<(Vec<String>, usize)>,
    modifiers: HashSet<String>,
    actions: Vec<(&'a str, Meaning)>,
}

impl<'a> Matcher<'a> {
    pub fn new(actions: &[&'a str]) -> Self {
        let mut vocabulary = HashMap::new();
        let mut learn = |forms: &str| {
            let first = stem(forms.split('/').next().unwrap_or(forms));
            vocabulary.extend(forms.split('/').map(|form| (stem(form), first.clone())));
            first
        };
        let mut phrases: Vec<(Vec<String>, usize)> = Vec::new();
        for (verb, line) in include_str!("actions.txt").lines().filter(|line| !line.starts_with('#')).enumerate() {
            phrases.extend(line.split(", ").map(|name| (name.split(' ').map(&mut learn).collect(), verb)));
        }
        let modifiers = MODIFIERS.split(' ').map(&mut learn).collect();
        for word in actions.iter().flat_map(|action| words(action)).filter(|word| !is_among(STOP_WORDS, word)) {
            vocabulary.entry(stem(&word)).or_insert_with(|| stem(&word));
        }
        let mut matcher = Self { vocabulary, phrases, modifiers, actions: Vec::new() };
        matcher.actions = actions.iter().map(|&action| (action, matcher.meaning(words(action)))).collect();
        matcher
    }

    /// `None` if the answer names no action of the study, or could mean several.
    pub fn action_named(&self, typed: &str) -> Option<&'a str> {
        let said = self.meaning(affirmed_words(typed));
        let fitting = self.actions.iter().filter(|(_, name)| self.fits(name, &said));
        let rank = |name: &Meaning| {
            let verbs_left_out = name.verbs.difference(&said.verbs).count();
            (Reverse(verbs_left_out), name.stems.intersection(&said.stems).count(), self.is_plain(name, &said))
        };
        let best = fitting.clone().map(|(_, name)| rank(name)).max()?;
        match Vec::from_iter(fitting.filter(|(_, name)| rank(name) == best))[..] {
            [&(action, _)] => Some(action),
            _ => None,
        }
    }

    fn fits(&self, name: &Meaning, said: &Meaning) -> bool {
        if !name.verbs.is_empty() {
            return !said.verbs.is_empty() && said.verbs.is_subset(&name.verbs);
        }
        // With no verb that we know, "playing tennis" must not pass for "play guitar".
        let [named, typed] = [name, said].map(|meaning| &meaning.stems - &self.modifiers);
        let is_all_said = !named.is_empty() && named.is_subset(&typed) && said.verbs.is_empty();
        is_all_said || (!typed.is_empty() && typed.is_subset(&named))
    }

    /// Whether the name adds no more than a take's number to the answer, so that "walking" is Walk and not Walk Backwards.
    fn is_plain(&self, name: &Meaning, said: &Meaning) -> bool {
        let is_verb = |stem: &String| self.phrases.iter().any(|(phrase, _)| phrase[..] == [stem.clone()]);
        name.stems.difference(&said.stems).all(|stem| is_verb(stem) || stem.chars().all(char::is_numeric))
    }

    fn meaning(&self, words: Vec<String>) -> Meaning {
        let words = words.iter().filter(|word| !is_among(STOP_WORDS, word));
        let stems: Vec<String> = words.flat_map(|word| self.corrected(word)).collect();
        let (mut verbs, mut rest) = (HashSet::new(), &stems[..]);
        while !rest.is_empty() {
            let fitting = self.phrases.iter().filter(|(phrase, _)| rest.starts_with(phrase));
            let found = fitting.min_by_key(|(phrase, _)| Reverse(phrase.len()));
            verbs.extend(found.map(|&(_, verb)| verb));
            rest = &rest[found.map_or(1, |(phrase, _)| phrase.len())..];
        }
        let posture = self.phrases.iter().find(|(phrase, _)| phrase[..] == [POSTURE]);
        if let Some((_, posture)) = posture.filter(|_| verbs.len() > 1) {
            verbs.remove(posture);
        }
        Meaning { verbs, stems: stems.into_iter().collect() }
    }

    /// The stem of a word, or of the one known word that is a slip of the fingers away, or of two that lack their space.
    fn corrected(&self, word: &str) -> Vec<String> {
        let known = |word: &str| self.vocabulary.get(&stem(word)).cloned();
        if let Some(stem) = known(word) {
            return vec![stem];
        }
        let mut readings = Vec::new();
        if word.is_ascii() && CORRECTED_LENGTHS.contains(&word.len()) {
            readings.extend(slips(word).iter().filter_map(|slip| Some(vec![known(slip)?])));
            let halves = (SHORTEST_STEM..word.len() - 1).map(|at| word.split_at(at));
            readings.extend(halves.filter_map(|(first, second)| Some(vec![known(first)?, known(second)?])));
        }
        readings.dedup();
        // Of several readings, one that the study shows is by far the likeliest.
        if readings.len() > 1 {
            readings.retain(|stems| {
                self.actions.iter().any(|(_, name)| stems.iter().all(|stem| name.stems.contains(stem)))
            });
            readings.dedup();
        }
        readings.pop().filter(|_| readings.is_empty()).unwrap_or_else(|| vec![stem(word)])
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// What was meant, if one letter was left out, added, exchanged with the next, or struck on a neighbouring key.
/// First letters are seldom wrong, and are all that parts "talking" from "walking".
fn slips(word: &str) -> Vec<String> {
    let key = |letter: char| (0..).zip(KEYBOARD).find_map(|(row, keys)| Some((2 * keys.find(letter)? + row, row)));
    let are_neighbours = |a, b| {
        key(a).zip(key(b)).is_some_and(|(a, b)| a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 2 && a.1.abs_diff(b.1) < 2)
    };
    let mut slips = Vec::new();
    for at in 1..=word.len() {
        let (head, tail) = word.split_at(at);
        slips.extend(('a'..='z').map(|letter| format!("{head}{letter}{tail}")));
        if let Some(typed) = tail.chars().next() {
            let (rest, (start, before)) = (&tail[1..], head.split_at(at - 1));
            slips.extend([format!("{head}{rest}"), format!("{start}{typed}{before}{rest}")]);
            let neighbours = ('a'..='z').filter(|&letter| are_neighbours(letter, typed));
            slips.extend(neighbours.map(|letter| format!("{head}{letter}{rest}")));
        }
    }
    slips
}

/// The words that are not under a negation.
fn affirmed_words(text: &str) -> Vec<String> {
    let mut affirmed = Vec::new();
    for clause in text.split([',', ';', '.', '!', '?', '(', ')']) {
        let (mut is_negated, mut before) = (false, String::new());
        for word in words(clause) {
            if is_among(NEGATIONS, &word) || (word == "but" && before == "anything") {
                is_negated = true;
            } else if is_among(CLAUSE_STARTS, &word) {
                is_negated = false;
            } else if !is_negated {
                affirmed.push(word.clone());
            }
            before = word;
        }
    }
    affirmed
}

/// In lower case. Words end at punctuation, at a digit and before a capital, so "RunFast" and "run_fast" are the same.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in text.chars().filter(|letter| !['\'', '’'].contains(letter)) {
        if (before.is_lowercase() && letter.is_uppercase()) || before.is_numeric() != letter.is_numeric() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        before = letter;
    }
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// The same for "wave", "waves" and "waving", and for "run" and "running".
fn stem(word: &str) -> String {
    let without = |word: &str, (ending, replacement): (&str, &str)| {
        let stem = format!("{}{replacement}", word.strip_suffix(ending)?);
        (stem.chars().count() >= SHORTEST_STEM).then_some(stem)
    };
    let endings = [("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ly", ""), ("ss", "ss"), ("s", "")];
    let word = endings.into_iter().find_map(|ending| without(word, ending)).unwrap_or_else(|| word.to_owned());
    let mut letters: Vec<char> = without(&word, ("e", "")).unwrap_or(word).chars().collect();
    if matches!(letters[..], [.., before, last] if before == last && last.is_alphabetic()) {
        letters.pop();
    }
    letters.into_iter().collect()
}
