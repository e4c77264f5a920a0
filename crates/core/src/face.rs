//! The names of expressions and morph targets, which differ from one character to the next.

/// Each of VRM 1.0's preset expressions, the other names that it goes by, and the ARKit shapes that together make it.
/// All but the first are as [`plain`] gives them.
const PRESETS: &[(&str, &[&str], &[&str])] = &[
    ("happy", &["joy", "smile", "mouthsmile"], &["mouthsmileleft", "mouthsmileright"]),
    ("angry", &[], &["browdownleft", "browdownright"]),
    ("sad", &["sorrow"], &["mouthfrownleft", "mouthfrownright"]),
    ("relaxed", &["fun"], &[]),
    ("surprised", &["surprise"], &["eyewideleft", "eyewideright", "browinnerup"]),
    ("neutral", &[], &[]),
    ("aa", &["a", "visemeaa"], &["jawopen"]),
    ("ih", &["i", "visemei"], &[]),
    ("ou", &["u", "visemeu"], &["mouthpucker"]),
    ("ee", &["e", "visemee"], &[]),
    ("oh", &["o", "visemeo"], &["mouthfunnel"]),
    ("blink", &["eyesclosed"], &["eyeblinkleft", "eyeblinkright"]),
    ("blinkLeft", &["blinkl", "eyeblinkleft"], &[]),
    ("blinkRight", &["blinkr", "eyeblinkright"], &[]),
    ("lookUp", &["eyeslookup"], &["eyelookupleft", "eyelookupright"]),
    ("lookDown", &["eyeslookdown"], &["eyelookdownleft", "eyelookdownright"]),
    ("lookLeft", &[], &["eyelookoutleft", "eyelookinright"]),
    ("lookRight", &[], &["eyelookinleft", "eyelookoutright"]),
];
const SIDES: [[&str; 2]; 5] = [["Left", "Right"], ["left", "right"], ["LEFT", "RIGHT"], ["L", "R"], ["l", "r"]];

/// The letters and digits of a name, in lower case.
fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The name of the VRM 1.0 preset that `name` means, if it means one.
pub fn preset(name: &str) -> Option<&'static str> {
    let name = plain(name);
    let row = PRESETS.iter().find(|(preset, others, _)| preset.eq_ignore_ascii_case(&name) || others.contains(&&*name));
    row.map(|&(preset, ..)| preset)
}

/// The places among a character's `morph_names` of those that show a curve called `name`.
///
/// That is the morph of this name in any spelling, or else one that means the same, or else the parts of it.
pub fn counterparts(name: &str, morph_names: &[String]) -> Vec<usize> {
    let find = |fits: &dyn Fn(&str) -> bool| morph_names.iter().position(|own| fits(own));
    let (letters, meaning) = (plain(name), preset(name));
    let whole = find(&|own| own == name)
        .or_else(|| find(&|own| plain(own) == letters))
        .or_else(|| find(&|own| meaning.is_some() && preset(own) == meaning));
    let parts = PRESETS.iter().filter(|row| Some(row.0) == meaning).flat_map(|row| row.2);
    whole.map_or_else(|| parts.filter_map(|part| find(&|own| plain(own) == *part)).collect(), |whole| vec![whole])
}

/// `name` with each word for a side exchanged, as in `eyeBlinkLeft`, `Blink_L` and `left_wink`.
pub fn mirrored(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let is_one_word =
        |a: &char, b: &char| a.is_alphabetic() && b.is_alphabetic() && (a.is_uppercase() || !b.is_uppercase());
    let exchanged = |word: &[char]| {
        let word: String = word.iter().collect();
        let other = SIDES.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|side| *side == word)?]));
        other.map_or(word, String::from)
    };
    letters.chunk_by(is_one_word).map(exchanged).collect()
}
