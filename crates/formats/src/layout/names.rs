//! The many spellings of one point's name.

use std::collections::{HashMap, HashSet};

/// Words that say nothing about which point is meant.
const FILLERS: [&str; 10] =
    ["landmark", "landmarks", "lm", "keypoint", "keypoints", "kp", "world", "joint", "joints", "mixamorig"];
/// A first word that this many names share is a prefix. No part of the body starts so many.
const SHARING_A_PREFIX: usize = 8;

/// A name without its letter case and punctuation.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|char| char.is_alphanumeric()).map(|char| char.to_ascii_lowercase())
}

/// Whether two names differ only in letter case and punctuation.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// The words of a name after any namespace, in lower case, with no zeros in front of numbers.
fn words(name: &str) -> Vec<String> {
    let chars: Vec<char> = name.rsplit([':', '|']).next().unwrap_or(name).chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (at, &char) in chars.iter().enumerate().filter(|(_, char)| char.is_alphanumeric()) {
        let before = at.checked_sub(1).map_or(' ', |at| chars[at]);
        let opens_word = before.is_lowercase() || chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        let continues = before.is_alphanumeric()
            && before.is_numeric() == char.is_numeric()
            && !(char.is_uppercase() && opens_word);
        match words.last_mut().filter(|_| continues) {
            Some(word) if word == "0" => *word = char.into(),
            Some(word) => word.extend(char.to_lowercase()),
            None => words.push(char.to_lowercase().collect()),
        }
    }
    words.retain(|word| !FILLERS.contains(&word.as_str()));
    words
}

fn side(word: &str) -> Option<&'static str> {
    match word {
        "l" | "left" => Some("l"),
        "r" | "right" => Some("r"),
        _ => None,
    }
}

fn key_of(words: &[String]) -> String {
    if let Some((at, side)) = words.iter().enumerate().find_map(|(at, word)| Some((at, side(word)?))) {
        return format!("{side}{}{}", words[..at].concat(), words[at + 1..].concat());
    }
    let whole = words.concat();
    let sided = |word: &str| Some(format!("{}{}", side(word)?, whole.strip_prefix(word).or(whole.strip_suffix(word))?));
    sided("left").or_else(|| sided("right")).unwrap_or(whole)
}

/// What all spellings of a name share: `left_wrist`, `LWrist` and `WRIST_LEFT` give `lwrist`.
pub(super) fn key(name: &str) -> String {
    key_of(&words(name))
}

/// For each name, its key and then its keys without the prefixes that it shares with many others.
pub(super) fn keys(names: &[String]) -> Vec<Vec<String>> {
    /// As in `Skeleton_001_body_nose`.
    const LONGEST_PREFIX: usize = 4;
    let names: Vec<Vec<String>> = names.iter().map(|name| words(name)).collect();
    let lengths = |words: &[String]| {
        let unsided = words.iter().take_while(|word| side(word).is_none()).count();
        1..=unsided.min(LONGEST_PREFIX).min(words.len().saturating_sub(1))
    };
    let mut sharing: HashMap<&[String], usize> = HashMap::new();
    for words in &names {
        lengths(words).for_each(|length| *sharing.entry(&words[..length]).or_default() += 1);
    }
    let keys_of = |words: &Vec<String>| {
        let shared = lengths(words).filter(|&length| sharing[&words[..length]] >= SHARING_A_PREFIX);
        std::iter::once(0).chain(shared).map(|length| key_of(&words[length..])).collect()
    };
    names.iter().map(keys_of).collect()
}

/// The number in each name, if the names differ in nothing else, as `L0` and `L1` do. A full count starts at zero.
pub(super) fn numbers(names: &[String]) -> Option<Vec<usize>> {
    fn split(name: &str) -> Option<(&str, usize)> {
        let name = name.trim_end_matches(|char: char| !char.is_alphanumeric());
        let stem = name.trim_end_matches(|char: char| char.is_ascii_digit());
        Some((stem, name[stem.len()..].parse().ok()?))
    }
    let (stem, _) = split(names.first()?)?;
    let number = |name: &String| split(name).filter(|(own, _)| *own == stem).map(|(_, number)| number);
    let mut numbers: Vec<usize> = names.iter().map(number).collect::<Option<_>>()?;
    if numbers.iter().all(|number| (1..=names.len()).contains(number)) {
        numbers.iter_mut().for_each(|number| *number -= 1);
    }
    (numbers.iter().collect::<HashSet<_>>().len() == names.len()).then_some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_share_a_key() {
        for name in ["left_wrist", "LWrist", "Wrist_L", "WRIST_LEFT", "wristleft", "LWRIST", "Ann:l.wrist"] {
            assert_eq!(key(name), "lwrist", "{name}");
        }
        assert_eq!(key("right_hand_landmark_0010"), "rhand10");
    }
}
