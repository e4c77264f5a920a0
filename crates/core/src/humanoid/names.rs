//! What a joint's name hints at.

use crate::{Joint, Side};

/// The part of the body that a name speaks of. `Shoulder`, `Arm`, `Hip` and `Leg` mean other joints in other rigs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Clavicle,
    Shoulder,
    UpperArm,
    Arm,
    Forearm,
    Wrist,
    Hand,
    /// From 0 for the thumb to 4 for the little finger.
    Finger(u8),
    /// A finger that goes by a number, which starts at 0 in some rigs and at 1 in others.
    NumberedFinger,
    Hip,
    Thigh,
    Leg,
    Shin,
    Ankle,
    Foot,
    Toe,
    Spine,
    Neck,
    Head,
    Eye,
    Jaw,
    /// A twist, IK or other joint that is no part of the body's own chain.
    Helper,
    Unknown,
}

/// A name takes the first row with a word that occurs in it.
const WORDS: &[(Part, &[&str])] = &[
    (Part::Helper, &["twist", "roll", "target", "control", "effector", "helper", "dummy", "heel", "slot", "weapon"]),
    (Part::Helper, &["corrective", "skirt", "sleeve", "armor", "armour"]),
    (Part::Toe, &["toe"]),
    (Part::Finger(0), &["thumb"]),
    (Part::Finger(1), &["index"]),
    (Part::Finger(2), &["middle", "handmid"]),
    (Part::Finger(3), &["ring"]),
    (Part::Finger(4), &["pinky", "pinkie", "little"]),
    (Part::NumberedFinger, &["finger"]),
    (Part::Clavicle, &["clav", "collar", "scapula"]),
    (Part::Forearm, &["forearm", "lowerarm", "lowarm", "loarm", "armlower", "elbow", "radius"]),
    (Part::UpperArm, &["upperarm", "uparm", "armupper", "humerus"]),
    (Part::Shoulder, &["shoulder", "shldr"]),
    (Part::Wrist, &["wrist"]),
    (Part::Hand, &["hand"]),
    (Part::Arm, &["arm"]),
    (Part::Thigh, &["thigh", "upperleg", "upleg", "legupper", "femur"]),
    (Part::Shin, &["shin", "calf", "knee", "lowerleg", "lowleg", "loleg", "leglower", "foreleg", "tibia"]),
    (Part::Ankle, &["ankle"]),
    (Part::Foot, &["foot"]),
    (Part::Leg, &["leg"]),
    (Part::Hip, &["hip", "pelvis"]),
    (Part::Neck, &["neck"]),
    (Part::Head, &["head"]),
    (Part::Spine, &["spine"]),
];
/// Words too short to be looked for within others.
const WHOLE_WORDS: &[(Part, &[&str])] = &[
    (Part::Helper, &["ik", "mch", "pole", "ctrl", "share", "socket", "aim", "tweak", "inner", "outer", "fwd", "bck"]),
    (Part::Toe, &["ball"]),
    (Part::Jaw, &["jaw"]),
    (Part::Eye, &["eye"]),
];
/// MikuMikuDance's words, each before any that is part of it. Its "foot" is the thigh, and its "foot's neck" the ankle.
#[rustfmt::skip]
const JAPANESE: &[(&str, &str)] = &[
    ("左", "left"), ("右", "right"), ("ＩＫ", "ik"), ("捩", "twist"), ("ダミー", "dummy"), ("キャンセル", "helper"),
    ("肩P", "helper"), ("肩C", "helper"), ("つま先", "toe"), ("足先", "toe"), ("先", "end"), ("足首", "ankle"),
    ("手首", "wrist"), ("ひざ", "knee"), ("膝", "knee"), ("ひじ", "elbow"), ("肘", "elbow"), ("足", "thigh"),
    ("腕", "upperarm"), ("肩", "clavicle"), ("首", "neck"), ("頭", "head"), ("目", "eye"), ("上半身", "spine"),
    ("腰", "hips"), ("親指", "thumb"), ("人差指", "index"), ("人指", "index"), ("中指", "middle"), ("薬指", "ring"),
    ("小指", "little"), ("親", "parent"), ("０", "0"), ("１", "1"), ("２", "2"), ("３", "3"),
];
const END_WORDS: [&str; 6] = ["end", "tip", "nub", "leaf", "top", "site"];
const PALM_WORDS: [&str; 4] = ["inhand", "carpal", "palm", "meta"];

/// A joint's name, taken apart.
#[derive(Debug, Clone, Copy)]
pub(super) struct Name {
    pub side: Option<Side>,
    pub part: Part,
    /// Whether it marks the end of a bone.
    pub is_end: bool,
    /// Whether it is a bone within the palm.
    pub in_palm: bool,
    /// Whether it is marked as one that the skin follows, as by Rigify's `DEF-`.
    pub deforms: bool,
    /// The first digit in it, and the number that this starts.
    pub number: Option<(u8, u32)>,
}

/// Reads every joint's name, less the prefix that most of them share.
pub(super) fn read(joints: &[Joint]) -> Vec<Name> {
    let mut names: Vec<Vec<String>> = joints.iter().map(|joint| words(&joint.name)).collect();
    while let Some(prefix) = shared_first_word(&names) {
        for name in names.iter_mut().filter(|name| name.first() == Some(&prefix)) {
            name.remove(0);
        }
    }
    let mut read: Vec<Name> = joints.iter().zip(names).map(|(joint, words)| interpret(joint, words)).collect();
    // MikuMikuDance's skin follows a second pair of legs, `左足D` and so on, where a model has one.
    let has_second_legs = joints.iter().any(|joint| joint.name.contains("足D"));
    for (joint, name) in joints.iter().zip(&mut read).filter(|_| has_second_legs) {
        if matches!(name.part, Part::Thigh | Part::Shin | Part::Ankle) && !joint.name.contains('D') {
            name.part = Part::Helper;
        }
    }
    read
}

fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

fn shared_first_word(names: &[Vec<String>]) -> Option<String> {
    let word = names[names.len() / 2].first().filter(|word| side_of(word).is_none())?;
    let sharing = names.iter().filter(|name| name.len() > 1 && name[0] == *word).count();
    (3 * sharing > 2 * names.len()).then(|| word.clone())
}

/// The lower-case words and numbers after any namespace: `rig:LHipJoint2` gives `l`, `hip`, `joint`, `2`.
fn words(name: &str) -> Vec<String> {
    const LONGEST_NAME: usize = 128;
    let mut name: String = without_namespace(name).chars().take(LONGEST_NAME).collect();
    if !name.is_ascii() {
        name = JAPANESE.iter().fold(name, |name, (word, english)| name.replace(word, &format!(" {english} ")));
    }
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, &letter) in letters.iter().enumerate() {
        let before = letters[at.saturating_sub(1)];
        let starts_word = letter.is_uppercase()
            && (before.is_lowercase() || letters.get(at + 1).is_some_and(|next| next.is_lowercase()));
        if starts_word || !letter.is_alphanumeric() || letter.is_ascii_digit() != before.is_ascii_digit() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.push(letter.to_ascii_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

fn side_of(word: &str) -> Option<Side> {
    let says = |side: &str| word == &side[..1] || word.starts_with(side) || word.ends_with(side);
    // ASF names run a letter into the part: `lfemur`.
    let before_part = |letter: char| {
        let starts_part = |rest: &str| WORDS.iter().flat_map(|row| row.1).any(|part| rest.starts_with(part));
        word.strip_prefix(letter).is_some_and(starts_part)
    };
    [(Side::Left, "left", 'l'), (Side::Right, "right", 'r')]
        .into_iter()
        .find_map(|(side, name, letter)| (says(name) || before_part(letter)).then_some(side))
}

fn interpret(joint: &Joint, mut words: Vec<String>) -> Name {
    let side = words.iter().find_map(|word| side_of(word));
    let number = words.iter().find_map(|word| Some((word.bytes().next()?.checked_sub(b'0')?, word.parse().ok()?)));
    words.retain(|word| !matches!(word.as_str(), "l" | "r" | "left" | "right") && word.parse::<u32>().is_err());
    let text = words.concat();
    let has = |wanted: &&str| words.iter().any(|word| word == wanted);
    let whole = WHOLE_WORDS.iter().find(|row| row.1.iter().any(has));
    let within = WORDS.iter().find(|row| row.1.iter().any(|word| text.contains(word)));
    let part = match (whole, within) {
        // MakeHuman's exporter bridges gaps between bones with joints named so.
        _ if joint.name.starts_with("__") => Part::Helper,
        (_, Some((Part::Helper, _))) => Part::Helper,
        (Some(row), _) | (None, Some(row)) => row.0,
        (None, None) if side.is_some() && has(&"mid") => Part::Finger(2),
        (None, None) => Part::Unknown,
    };
    let is_end = joint.is_end || END_WORDS.iter().any(has) || text.ends_with("tip");
    let deforms = ["DEF-", "DEF_"].iter().any(|mark| without_namespace(&joint.name).starts_with(mark));
    Name { side, part, is_end, deforms, in_palm: PALM_WORDS.iter().any(|word| text.contains(word)), number }
}
