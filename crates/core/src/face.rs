//! The names of expressions and morph targets, which differ from one character to the next.

use std::collections::BTreeMap;

use glam::{Quat, Vec2};

/// One of VRM 1.0's preset expressions, its name in VRM 0.x, the other names that it goes by, and the ARKit shapes that
/// together make it. The last two are as [`plain`] gives them.
type Preset = (&'static str, &'static str, &'static [&'static str], &'static [&'static str]);

const PRESETS: &[Preset] = &[
    ("happy", "Joy", &["smile", "mouthsmile", "fclalljoy"], &["mouthsmileleft", "mouthsmileright"]),
    ("angry", "Angry", &["fclallangry"], &["browdownleft", "browdownright"]),
    ("sad", "Sorrow", &["fclallsorrow"], &["mouthfrownleft", "mouthfrownright"]),
    ("relaxed", "Fun", &["fclallfun"], &[]),
    ("surprised", "Surprised", &["surprise", "fclallsurprised"], &["eyewideleft", "eyewideright", "browinnerup"]),
    ("neutral", "Neutral", &[], &[]),
    ("aa", "A", &["visemeaa", "fclmtha", "vrcvaa", "mouthopen", "あ"], &["jawopen"]),
    ("ih", "I", &["visemei", "fclmthi", "vrcvih", "い"], &["mouthstretchleft", "mouthstretchright"]),
    ("ou", "U", &["visemeu", "fclmthu", "vrcvou", "う"], &["mouthpucker"]),
    ("ee", "E", &["visemee", "fclmthe", "vrcve", "え"], &["mouthlowerdownleft", "mouthlowerdownright"]),
    ("oh", "O", &["visemeo", "fclmtho", "vrcvoh", "お"], &["mouthfunnel"]),
    ("blink", "Blink", &["eyesclosed", "fcleyeclose", "まばたき"], &["eyeblinkleft", "eyeblinkright"]),
    ("blinkLeft", "Blink_L", &["eyeblinkleft", "fcleyecloseleft"], &[]),
    ("blinkRight", "Blink_R", &["eyeblinkright", "fcleyecloseright"], &[]),
    ("lookUp", "LookUp", &["eyeslookup"], &["eyelookupleft", "eyelookupright"]),
    ("lookDown", "LookDown", &["eyeslookdown"], &["eyelookdownleft", "eyelookdownright"]),
    ("lookLeft", "LookLeft", &[], &["eyelookoutleft", "eyelookinright"]),
    ("lookRight", "LookRight", &[], &["eyelookinleft", "eyelookoutright"]),
];
/// How far an eye is turned at a weight of 1, in radians, as in ARKit.
pub const FULL_GAZE: f32 = 0.55;
/// The presets that turn the eyes.
pub const LOOKS: [&str; 4] = ["lookLeft", "lookRight", "lookUp", "lookDown"];

const SIDES: [[&str; 2]; 5] = [["Left", "Right"], ["left", "right"], ["LEFT", "RIGHT"], ["L", "R"], ["l", "r"]];

/// The letters and digits of a name in lower case, with `_L` and `_R` spelled out and without a deformer's prefix.
fn plain(name: &str) -> String {
    let name =
        name.split_once('.').filter(|(prefix, _)| prefix.starts_with("blendShape")).map_or(name, |parts| parts.1);
    let side =
        [("_L", "left"), ("_R", "right")].into_iter().find_map(|(end, word)| Some((name.strip_suffix(end)?, word)));
    let (name, side) = side.unwrap_or((name, ""));
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).chain(side.chars()).collect()
}

fn row(letters: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|(new, old, others, _)| {
        [new, old].iter().any(|it| it.eq_ignore_ascii_case(letters)) || others.contains(&letters)
    })
}

/// The name of the VRM 1.0 preset that `name` means, if it means one.
pub fn preset(name: &str) -> Option<&'static str> {
    row(&plain(name)).map(|row| row.0)
}

/// What VRM 0.x, and so VMC, calls the preset that `name` means.
pub fn old_name(name: &str) -> Option<&'static str> {
    row(&plain(name)).map(|row| row.1)
}

/// Whether `name` is a preset's own, in VRM 0.x or 1.0, and does not only mean one.
pub fn is_preset(name: &str) -> bool {
    preset(name).into_iter().chain(old_name(name)).any(|own| own.eq_ignore_ascii_case(name))
}

/// The names of VRM 1.0's presets, which are all that an unknown avatar can be counted on to have.
pub fn presets() -> Vec<String> {
    PRESETS.iter().map(|row| row.0.into()).collect()
}

/// The places among a character's `morph_names` of those that show a curve called `name`, each with its share of it.
///
/// That is the morph of this name in any spelling, or else one that means the same, or else the parts of it, or else
/// what it is a part of.
pub fn counterparts(name: &str, morph_names: &[String]) -> Vec<(usize, f32)> {
    let (letters, own) = (plain(name), morph_names.iter().map(|own| plain(own)).collect::<Vec<_>>());
    let spelled = |letters: &str| own.iter().position(|own| own == letters);
    let meaning = |wanted: &Preset| own.iter().position(|own| row(own).is_some_and(|row| row.0 == wanted.0));
    let whole = morph_names.iter().position(|own| own == name).or_else(|| spelled(&letters));
    if let Some(whole) = whole.or_else(|| meaning(row(&letters)?)) {
        return vec![(whole, 1.0)];
    }
    let parts = row(&letters).into_iter().flat_map(|row| row.3).filter_map(|part| Some((spelled(part)?, 1.0)));
    let wholes = PRESETS.iter().filter(|row| row.3.contains(&&*letters));
    parts.chain(wholes.filter_map(|row| Some((meaning(row)?, 1.0 / row.3.len() as f32)))).collect()
}

/// Adds up `curves` by what each one `drives`, and in what share.
pub fn summed<'a, K: Ord>(
    curves: impl IntoIterator<Item = (&'a str, &'a [f32])>,
    mut drives: impl FnMut(&str) -> Vec<(K, f32)>,
) -> BTreeMap<K, Vec<f32>> {
    let mut sums = BTreeMap::new();
    for (name, weights) in curves {
        for (key, share) in drives(name) {
            let sums = sums.entry(key).or_insert_with(|| vec![0.0; weights.len()]);
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * share);
        }
    }
    sums
}

/// How far a curve of this name turns the gaze, leftwards and upwards, in shares of [`FULL_GAZE`]; zero for any other.
pub fn gaze(name: &str) -> Vec2 {
    let looks = LOOKS.map(String::from);
    let ways = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];
    counterparts(name, &looks).into_iter().map(|(look, share)| ways[look] * share).sum()
}

/// The turn of an eye that faces +Z, for a gaze in radians.
pub fn gaze_rotation(gaze: Vec2) -> Quat {
    Quat::from_rotation_y(gaze.x) * Quat::from_rotation_x(-gaze.y)
}

/// The weight of the look called `name` for an eye with this rotation, from 0 to 1.
pub fn look_weight(name: &str, rotation: Quat) -> f32 {
    let ahead = rotation * glam::Vec3::Z;
    let angles = Vec2::new(ahead.x.atan2(ahead.z), ahead.y.clamp(-1.0, 1.0).asin());
    (angles.dot(gaze(name)) / FULL_GAZE).clamp(0.0, 1.0)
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
