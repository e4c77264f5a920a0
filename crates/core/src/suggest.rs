//! What a mistyped name was meant to be.

/// Names less alike than this, from 0 to 1, are not worth suggesting.
const LEAST_LIKENESS: f64 = 0.5;
/// Only this many characters of a name are compared, as the cost is the product of the lengths.
const LONGEST_NAME: usize = 128;

/// The first of the `candidates` that is most like `name`, if any is much like it.
///
/// Letter case and punctuation are ignored, and a name may leave out a prefix such as `mixamorig:`.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = plain(name);
    let rated = candidates.into_iter().map(|candidate| (likeness(&name, candidate), candidate));
    let alike = rated.filter(|&(likeness, _)| likeness >= LEAST_LIKENESS);
    alike.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, candidate)| candidate)
}

fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).take(LONGEST_NAME).collect()
}

fn likeness(name: &str, candidate: &str) -> f64 {
    let (whole, last) = (plain(candidate), plain(candidate.rsplit([':', '|']).next().unwrap_or(candidate)));
    let spelling = |other: &str| strsim::normalized_damerau_levenshtein(name, other);
    let is_part = name.len() >= 3 && whole.contains(name);
    let as_part = if is_part { 0.5 + 0.5 * name.len() as f64 / whole.len() as f64 } else { 0.0 };
    spelling(&whole).max(spelling(&last)).max(as_part)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_case_and_prefixes_are_forgiven_and_strangers_are_not() {
        let names = ["mixamorig:LeftHand", "mixamorig:RightHand", "wrist.l", "wrist.r", "Armature|Walking"];
        assert_eq!(nearest("right_hnad", names), Some("mixamorig:RightHand"));
        assert_eq!(nearest("Wrist_R", names), Some("wrist.r"));
        assert_eq!(nearest("walk", names), Some("Armature|Walking"));
        assert_eq!(nearest("tail", names), None);
    }
}
