//! Values that people type as text, such as `cm`, `16:9` or `235,270`.

use std::fmt::Display;
use std::str::FromStr;

use posewright_puppet::MarkerColours;
use serde::{Deserialize, Serialize};

/// A value that may be given as a number or in words.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a number or text")]
enum Typed {
    Number(f64),
    Text(String),
}

impl Typed {
    fn parse<T: FromStr>(self) -> Result<T, T::Err> {
        match self {
            Self::Number(number) => number.to_string().parse(),
            Self::Text(text) => text.parse(),
        }
    }
}

/// A unit of length, in metres. It is typed as `m`, `cm`, `mm`, `in`, `ft` or a number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(try_from = "Typed")]
pub struct Unit(f64);

impl Unit {
    /// Its length.
    pub fn metres(self) -> f32 {
        self.0 as f32
    }
}

impl FromStr for Unit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let names = [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];
        let named = names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, metres)| metres);
        let metres = named.or(text.trim().parse().ok()).filter(|metres| (1e-9..=1e6).contains(metres));
        metres.map(Self).ok_or("a unit is m, cm, mm, in, ft or its length in metres")
    }
}

impl TryFrom<Typed> for Unit {
    type Error = &'static str;

    fn try_from(typed: Typed) -> Result<Self, Self::Error> {
        typed.parse()
    }
}

/// A picture's width over its height. It is typed as `16:9`, `1080x1920` or a number, with commas for several views.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[cfg_attr(feature = "ts", ts(type = "number | string"))]
#[serde(try_from = "Typed", into = "Typed")]
pub struct Aspect(pub(super) Vec<f64>);

impl From<Aspect> for Typed {
    fn from(Aspect(ratios): Aspect) -> Self {
        if let [ratio] = ratios[..] {
            Self::Number(ratio)
        } else {
            Self::Text(ratios.iter().map(f64::to_string).collect::<Vec<_>>().join(","))
        }
    }
}

impl FromStr for Aspect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse::<f64>().ok().filter(|side| *side > 0.0);
        let ratio = |text: &str| {
            let (width, height) = text.split_once([':', 'x']).unwrap_or((text, "1"));
            Some(side(width)? / side(height)?).filter(|ratio| (0.1..=10.0).contains(ratio))
        };
        text.split(',').map(ratio).collect::<Option<_>>().map(Self).ok_or("a picture's shape is as 16:9 or 1080x1920")
    }
}

impl TryFrom<Typed> for Aspect {
    type Error = &'static str;

    fn try_from(typed: Typed) -> Result<Self, Self::Error> {
        typed.parse()
    }
}

/// A list of numbers. It is typed with commas between them, or as `1280x720`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Numbers(pub Vec<f64>);

impl Numbers {
    pub(super) fn floats(&self) -> Vec<f32> {
        self.0.iter().map(|&number| number as f32).collect()
    }

    /// Exactly `N` finite numbers. `what` names them in the error.
    pub(super) fn exactly<const N: usize>(&self, what: &str) -> Result<[f32; N], crate::Error> {
        let numbers = <[f32; N]>::try_from(self.floats()).ok().filter(|all| all.iter().all(|one| one.is_finite()));
        numbers.ok_or_else(|| crate::Error::usage(format!("give {N} numbers for {what}")))
    }
}

impl FromStr for Numbers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |(index, entry): (usize, &str)| {
            let number = entry.trim().parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| format!("entry {}, `{entry}`, is not a number", index + 1))
        };
        text.split(if text.contains(',') { &[','][..] } else { &['x', 'X'] })
            .enumerate()
            .map(number)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// The thumb's, the index finger's and the middle finger's markers. They are typed as names or RRGGBB, with commas.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "ts", ts(type = "string"))]
pub struct Colours(pub [[u8; 3]; 3]);

impl FromStr for Colours {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let colour = |word: &str| {
            let word = word.trim().trim_start_matches('#');
            let named = MarkerColours::NAMED.iter().find(|(name, _)| word.eq_ignore_ascii_case(name));
            let hex = u32::from_str_radix(word, 16).ok().filter(|_| word.len() == 6).map(u32::to_be_bytes);
            named.map(|&(_, rgb)| rgb).or(hex.map(|[_, red, green, blue]| [red, green, blue])).ok_or_else(|| {
                let names: Vec<&str> = MarkerColours::NAMED.iter().map(|&(name, _)| name).collect();
                format!("`{word}` is no colour; give RRGGBB, or one of {}", names.join(", "))
            })
        };
        let colours = text.split(',').map(colour).collect::<Result<Vec<_>, _>>()?;
        colours.try_into().map(Self).map_err(|_| "give three colours with commas between".into())
    }
}

impl TryFrom<String> for Colours {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Colours> for String {
    fn from(Colours(colours): Colours) -> Self {
        colours.map(|[red, green, blue]| format!("{red:02x}{green:02x}{blue:02x}")).join(",")
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Stores an optional value, such as an axis, as the text by which it is typed.
pub(super) mod as_text {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Display, FromStr};

    pub fn serialize<T: Display, S: Serializer>(value: &Option<T>, out: S) -> Result<S::Ok, S::Error> {
        value.as_ref().map(T::to_string).serialize(out)
    }

    pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(input: D) -> Result<Option<T>, D::Error> {
        Option::<String>::deserialize(input)?.map(|text| text.parse().map_err(D::Error::custom)).transpose()
    }
}
