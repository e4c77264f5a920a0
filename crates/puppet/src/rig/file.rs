//! The rig file, and the checks that need no character.

use std::ops::RangeInclusive;

use posewright_core::saved::line_at;
use serde::Deserialize;
use toml::Spanned;

use super::error::{RigError, unknown};
use crate::Control;

const VERSION: i64 = 1;
/// No angle in degrees, length in metres or factor is larger, which keeps every sum finite.
const LARGEST: f32 = 1e5;

pub(super) type Name = Spanned<String>;

/// Which features of a hand drive which parts of a character.
#[derive(Debug, Clone)]
pub struct Rig {
    text: String,
    character: Option<String>,
    unit: Option<f32>,
    clips: Vec<ClipEntry>,
    pub(super) feet: Vec<Name>,
    pub(super) bindings: Vec<Binding>,
}

/// A clip that a rig plays under its bindings.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ClipEntry {
    /// Its name in its file. With none, it is the file's first.
    pub name: Option<String>,
    /// Its file, from the rig's folder. With none, it is the character's.
    pub file: Option<String>,
    /// Its own rate of play, which a `speed` binding multiplies.
    pub speed: f32,
    /// Whether it starts again at its end, or else holds its last pose.
    #[serde(rename = "loop")]
    pub looped: bool,
    /// Whether it keeps in step with the other looped clips that do, cycle for cycle.
    pub sync: bool,
    /// The line of the rig where it starts.
    #[serde(skip)]
    pub line: usize,
}

impl Default for ClipEntry {
    fn default() -> Self {
        Self { name: None, file: None, speed: 1.0, looped: true, sync: true, line: 0 }
    }
}

/// What a binding sets. Turns are listed from the outermost to the innermost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Drive {
    Yaw,
    Pitch,
    Tilt,
    Longitude,
    Latitude,
    Twist,
    X,
    Y,
    Z,
    Scale,
    Stretch,
    Morph,
    Speed,
    Blend,
}

const DRIVES: &[(&str, Drive)] = &[
    ("latitude", Drive::Latitude),
    ("longitude", Drive::Longitude),
    ("twist", Drive::Twist),
    ("yaw", Drive::Yaw),
    ("pitch", Drive::Pitch),
    ("tilt", Drive::Tilt),
    ("x", Drive::X),
    ("y", Drive::Y),
    ("z", Drive::Z),
    ("scale", Drive::Scale),
    ("stretch", Drive::Stretch),
    ("morph", Drive::Morph),
    ("speed", Drive::Speed),
    ("blend", Drive::Blend),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Easing {
    Linear,
    Smooth,
    EaseIn,
    EaseOut,
}

const EASINGS: &[(&str, Easing)] = &[
    ("linear", Easing::Linear),
    ("smooth", Easing::Smooth),
    ("ease-in", Easing::EaseIn),
    ("ease-out", Easing::EaseOut),
];

/// Directions for a character that faces +Z.
const POLES: &[(&str, [f32; 3])] = &[
    ("up", [0.0, 1.0, 0.0]),
    ("down", [0.0, -1.0, 0.0]),
    ("left", [1.0, 0.0, 0.0]),
    ("right", [-1.0, 0.0, 0.0]),
    ("forward", [0.0, 0.0, 1.0]),
    ("back", [0.0, 0.0, -1.0]),
];

/// One `[[bind]]`, checked. docs/reference/puppet.md gives each field's meaning.
#[derive(Debug, Clone)]
pub(super) struct Binding {
    /// Where it starts in the rig's text, in bytes.
    pub offset: usize,
    /// With none, `range` is a constant.
    pub control: Option<Control>,
    pub drive: Drive,
    pub joints: Vec<Name>,
    pub chain: Option<[Name; 2]>,
    pub morph: Option<Name>,
    pub pole: Option<[f32; 3]>,
    pub input: [f32; 2],
    /// At least one value, in the file's units.
    pub range: Vec<f32>,
    pub curve: Easing,
    pub dead_zone: f32,
    pub spring: f32,
    pub bounce: f32,
    pub delay: f32,
    pub taper: f32,
    pub period: Option<f32>,
    pub replace: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RigFile {
    #[serde(rename = "version")]
    _version: Option<i64>,
    character: Option<String>,
    unit: Option<Spanned<f32>>,
    #[serde(default)]
    feet: Vec<Name>,
    #[serde(default)]
    clip: Vec<Spanned<ClipEntry>>,
    #[serde(default)]
    bind: Vec<Spanned<BindEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BindEntry {
    feature: Option<Name>,
    drive: Name,
    joint: Option<Name>,
    joints: Option<Vec<Name>>,
    chain: Option<Vec<Name>>,
    morph: Option<Name>,
    pole: Option<Name>,
    input: Option<Vec<f32>>,
    range: Option<Vec<f32>>,
    value: Option<f32>,
    curve: Option<Name>,
    dead_zone: Option<f32>,
    spring: Option<f32>,
    bounce: Option<f32>,
    delay: Option<f32>,
    taper: Option<f32>,
    period: Option<f32>,
    #[serde(default)]
    replace: bool,
}

impl Rig {
    /// Reads a rig. Its joints, morphs and clips are checked when it meets a character.
    pub fn from_toml(text: &str) -> Result<Self, RigError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<i64>>,
        }
        // A later version is refused as such, not for the first key that it has added.
        let Versioned { version } = toml::from_str(text).map_err(|error| locate(text, &error))?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            let message = format!("this rig is version {version}, and only {VERSION} is known; update Posewright");
            return Err(RigError::at(text, version.span().start, message));
        }
        let file: RigFile = toml::from_str(text).map_err(|error| locate(text, &error))?;
        if file.bind.is_empty() {
            return Err(RigError::new("the rig has no [[bind]]; the robot's rig is an example to start from"));
        }
        let clip = |entry: Spanned<ClipEntry>| {
            let (at, entry) = (EntryChecker { text, offset: entry.span().start }, entry.into_inner());
            at.within("speed", entry.speed, -100.0..=100.0)?;
            at.require(entry.name.is_some() || entry.file.is_some(), "a [[clip]] needs a `name` or a `file`")?;
            Ok(ClipEntry { line: line_at(text.as_bytes(), at.offset), ..entry })
        };
        let unit = |unit: Spanned<f32>| {
            EntryChecker { text, offset: unit.span().start }.within("unit", unit.into_inner(), 1e-6..=1e3)
        };
        let clips = file.clip.into_iter().map(clip).collect::<Result<Vec<_>, RigError>>()?;
        let binding = |entry: Spanned<BindEntry>| {
            EntryChecker { text, offset: entry.span().start }.binding(entry.into_inner(), clips.len())
        };
        let bindings = file.bind.into_iter().map(binding).collect::<Result<_, _>>()?;
        let unit = file.unit.map(unit).transpose()?;
        Ok(Self { text: text.into(), character: file.character, unit, clips, feet: file.feet, bindings })
    }

    /// The TOML that it was read from, comments and all.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The character that it is for: `robot`, `squid`, or a path from the rig's folder.
    pub fn character(&self) -> Option<&str> {
        self.character.as_deref()
    }

    /// The length of the unit of the character's file in metres, if the rig states it.
    pub fn unit(&self) -> Option<f32> {
        self.unit
    }

    /// The clips that it plays, in the order in which a `blend` binding counts them.
    pub fn clips(&self) -> &[ClipEntry] {
        &self.clips
    }
}

/// Names the line of an error, and the key that a mistyped one was meant to be.
fn locate(text: &str, error: &toml::de::Error) -> RigError {
    let message = error.message();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let message = match quoted.next() {
        Some(key) if message.starts_with("unknown field") => unknown("key", key, quoted),
        _ if message.contains("map, expected a sequence") => "this heading has double brackets, as in [[bind]]".into(),
        _ => message.to_owned(),
    };
    RigError::at(text, error.span().map_or(0, |span| span.start), message)
}

/// The entry that is being checked.
#[derive(Clone, Copy)]
struct EntryChecker<'a> {
    text: &'a str,
    offset: usize,
}

impl EntryChecker<'_> {
    fn require(self, holds: bool, message: &str) -> Result<(), RigError> {
        if holds { Ok(()) } else { Err(RigError::at(self.text, self.offset, message)) }
    }

    fn within(self, key: &str, value: f32, allowed: RangeInclusive<f32>) -> Result<f32, RigError> {
        let message = format!("`{key}` has {value}; give from {} to {}", allowed.start(), allowed.end());
        self.require(allowed.contains(&value), &message).map(|()| value)
    }

    fn choose<T: Copy>(self, kind: &str, name: &Name, table: &[(impl AsRef<str>, T)]) -> Result<T, RigError> {
        let found = table.iter().find(|(known, _)| known.as_ref().eq_ignore_ascii_case(name.get_ref()));
        let message = || unknown(kind, name.get_ref(), table.iter().map(|(known, _)| known.as_ref()));
        found.map(|&(_, value)| value).ok_or_else(|| RigError::at(self.text, name.span().start, message()))
    }

    fn control(self, name: &Name) -> Result<Control, RigError> {
        let table: Vec<_> = Control::all().map(|control| (control.to_string(), control)).collect();
        Control::named(name.get_ref()).map_or_else(|| self.choose("feature", name, &table), Ok)
    }

    /// Refuses keys that say nothing for this drive, as they hide a mistake.
    fn check_target(self, entry: &BindEntry, drive: Drive, clips: usize) -> Result<(), RigError> {
        let ways = [entry.joint.is_some(), entry.joints.is_some(), entry.chain.is_some()];
        let ways = ways.into_iter().filter(|&given| given).count();
        self.require(ways <= 1, "give only one of `joint`, `joints` and `chain`")?;
        self.require(ways == 0 || drive < Drive::Morph, "a morph, speed or blend has no joint; take it out")?;
        let needs_bone = matches!(drive, Drive::Latitude | Drive::Longitude | Drive::Twist | Drive::Stretch);
        self.require(ways == 1 || !needs_bone, "this drive needs a `joint`, `joints` or a `chain`")?;
        self.require(entry.joints.as_ref().is_none_or(|joints| !joints.is_empty()), "`joints` is empty; name some")?;
        self.require(entry.chain.as_ref().is_none_or(|ends| ends.len() == 2), "`chain` is its first and last joint")?;
        self.require(entry.morph.is_some() == (drive == Drive::Morph), "`morph` and drive = \"morph\" go together")?;
        let swings = matches!(drive, Drive::Latitude | Drive::Longitude);
        self.require(entry.pole.is_none() || swings, "only latitude and longitude have a `pole`; take it out")?;
        self.require(drive != Drive::Speed || clips >= 1, "there is no clip whose speed to set; add a [[clip]]")?;
        self.require(drive != Drive::Blend || clips >= 2, "a blend needs two clips or more; add a [[clip]]")
    }

    fn range(self, entry: &BindEntry, drive: Drive, clips: usize) -> Result<Vec<f32>, RigError> {
        let range = match (&entry.feature, &entry.range, entry.value, drive) {
            (Some(_), Some(range), None, _) if range.len() >= 2 => range.clone(),
            (Some(_), None, None, Drive::Morph) => vec![0.0, 1.0],
            (Some(_), None, None, Drive::Blend) => vec![1.0, clips as f32],
            (None, None, Some(value), _) => vec![value],
            _ => Vec::new(),
        };
        self.require(!range.is_empty(), "give a `feature` and a `range` of two numbers or more, or a `value` alone")?;
        let allowed = match drive {
            Drive::Scale | Drive::Stretch => 0.01..=100.0,
            Drive::Speed | Drive::Morph => -100.0..=100.0,
            Drive::Blend => 1.0..=clips as f32,
            _ => -LARGEST..=LARGEST,
        };
        let key = if entry.value.is_some() { "value" } else { "range" };
        range.into_iter().map(|value| self.within(key, value, allowed.clone())).collect()
    }

    fn binding(self, entry: BindEntry, clips: usize) -> Result<Binding, RigError> {
        let control = entry.feature.as_ref().map(|name| self.control(name)).transpose()?;
        let drive = self.choose("drive", &entry.drive, DRIVES)?;
        self.check_target(&entry, drive, clips)?;
        let range = self.range(&entry, drive, clips)?;
        let least = if control.is_some_and(|control| control.feature.is_signed()) { -1.0 } else { 0.0 };
        let input = match entry.input.as_deref() {
            None => [least, 1.0],
            Some(&[from, to]) => [self.within("input", from, least..=1.0)?, self.within("input", to, least..=1.0)?],
            Some(_) => [0.0; 2],
        };
        self.require((input[1] - input[0]).abs() >= 1e-3, "`input` is two different numbers")?;
        Ok(Binding {
            offset: self.offset,
            control,
            drive,
            joints: entry.joint.into_iter().chain(entry.joints.into_iter().flatten()).collect(),
            chain: entry.chain.and_then(|ends| ends.try_into().ok()),
            morph: entry.morph,
            pole: entry.pole.map(|name| self.choose("pole", &name, POLES)).transpose()?,
            input,
            range,
            curve: entry.curve.map_or(Ok(Easing::Linear), |name| self.choose("curve", &name, EASINGS))?,
            dead_zone: self.within("dead_zone", entry.dead_zone.unwrap_or(0.0), 0.0..=0.95)?,
            spring: self.within("spring", entry.spring.unwrap_or(0.0), 0.0..=10.0)?,
            bounce: self.within("bounce", entry.bounce.unwrap_or(0.0), 0.0..=0.95)?,
            delay: self.within("delay", entry.delay.unwrap_or(0.0), 0.0..=2.0)?,
            taper: self.within("taper", entry.taper.unwrap_or(1.0), -10.0..=10.0)?,
            period: entry.period.map(|period| self.within("period", period, 0.05..=600.0)).transpose()?,
            replace: entry.replace,
        })
    }
}
