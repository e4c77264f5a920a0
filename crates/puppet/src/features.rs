//! What the hands did in one frame.

use std::fmt;

/// One quantity that a hand controls. Markers give the first six; a bare hand gives all ten.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// The palm's place across the picture. Raw: pixels. Normalised: -1 to 1, positive to the right.
    X,
    /// The palm's place up the picture. Raw: pixels, down. Normalised: -1 to 1, positive **up**.
    Y,
    /// The turn since calibration, clockwise in the picture. Raw: radians. Normalised: -1 to 1.
    Roll,
    /// The thumb's length. Raw, as for every finger: pixels. Normalised: 0 when bent, 1 when stretched.
    Thumb,
    /// The index finger's length.
    Index,
    /// The middle finger's length.
    Middle,
    /// The ring finger's length.
    Ring,
    /// The little finger's length.
    Little,
    /// The angle between the index and little fingers. Raw: radians. Normalised: 0 when closed, 1 when wide.
    Spread,
    /// Nearness to the camera. Raw: the palm's size over its size at calibration. Normalised: -1 to 1, positive near.
    Depth,
}

impl Feature {
    /// Every feature, in the order of a features file's columns.
    pub const ALL: &'static [Self] = &[
        Self::X,
        Self::Y,
        Self::Roll,
        Self::Thumb,
        Self::Index,
        Self::Middle,
        Self::Ring,
        Self::Little,
        Self::Spread,
        Self::Depth,
    ];
    /// The six that three markers give.
    pub const OF_MARKERS: &'static [Self] = Self::ALL.split_at(6).0;

    /// Its name in rigs and features files.
    pub fn name(self) -> &'static str {
        ["x", "y", "roll", "thumb", "index", "middle", "ring", "little", "spread", "depth"][self as usize]
    }

    /// Whether its normalised value runs from -1 to 1, and not from 0 to 1.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::X | Self::Y | Self::Roll | Self::Depth)
    }

    /// Its normalised value for a relaxed hand that has not moved: the middle of its range.
    pub fn neutral(self) -> f32 {
        if self.is_signed() { 0.0 } else { 0.5 }
    }
}

const FEATURE_COUNT: usize = Feature::ALL.len();

/// Which hand. The order follows where the hands first appeared, never a detector's Left or Right label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub enum Hand {
    /// The only hand, or the first of two.
    #[default]
    First,
    /// The other one.
    Second,
}

impl Hand {
    /// Both, in order.
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];
}

/// One feature of one hand. It is written `index` for the first hand and `second.index` for the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Control {
    /// Whose feature it is.
    pub hand: Hand,
    /// Which feature.
    pub feature: Feature,
}

impl Control {
    /// Every feature of the first hand, then of the second.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Hand::BOTH.into_iter().flat_map(|hand| Feature::ALL.iter().map(move |&feature| Self { hand, feature }))
    }

    /// The control called `name`, in any case. `first.index` is the same as `index`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase();
        let (hand, name) = match name.strip_prefix("second.") {
            Some(rest) => (Hand::Second, rest),
            None => (Hand::First, name.strip_prefix("first.").unwrap_or(&name)),
        };
        Feature::ALL.iter().find(|feature| feature.name() == name).map(|&feature| Self { hand, feature })
    }
}

impl From<Feature> for Control {
    fn from(feature: Feature) -> Self {
        Self { hand: Hand::First, feature }
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.hand == Hand::Second { "second." } else { "" }, self.feature.name())
    }
}

/// One hand's features. A hand that goes out of sight keeps its last values.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct HandFeatures {
    /// Raw and normalised.
    values: [Option<(f32, f32)>; FEATURE_COUNT],
    /// Whether any of the hand was seen in this frame.
    pub seen: bool,
}

/// What one or two hands did in one frame.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Features {
    /// Seconds, on the source's clock. Frames need not be evenly spaced.
    pub time: f64,
    /// The first hand and the second.
    pub hands: [HandFeatures; 2],
}

impl Features {
    /// A frame with no feature set.
    pub fn at(time: f64) -> Self {
        Self { time, ..Self::default() }
    }

    /// The value as measured. `None` if the source has no such feature, or the hand has not appeared yet.
    pub fn raw(&self, control: impl Into<Control>) -> Option<f32> {
        self.both(control.into()).map(|(raw, _)| raw)
    }

    /// The value that a rig binds: see each [`Feature`] for its range. `None` as for [`raw`](Self::raw).
    pub fn normalised(&self, control: impl Into<Control>) -> Option<f32> {
        self.both(control.into()).map(|(_, normalised)| normalised)
    }

    /// Sets a feature. `normalised` is clamped to its range, and a value that is not finite is ignored.
    pub fn set(&mut self, control: impl Into<Control>, raw: f32, normalised: f32) {
        let Control { hand, feature } = control.into();
        if raw.is_finite() && normalised.is_finite() {
            let least = if feature.is_signed() { -1.0 } else { 0.0 };
            self.hands[hand as usize].values[feature as usize] = Some((raw, normalised.clamp(least, 1.0)));
        }
    }

    fn both(&self, control: Control) -> Option<(f32, f32)> {
        self.hands[control.hand as usize].values[control.feature as usize]
    }
}
