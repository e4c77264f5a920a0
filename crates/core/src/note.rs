//! Guesses and warnings, and what a user can do about them or about an error.
//!
//! Their text names no flag, keyword or button: each front end has its own words for a [`Setting`].

use std::fmt;

macro_rules! settings {
    ($($variant:ident: $name:literal,)*) => {
        /// An option that a note or an error points to.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum Setting {
            $($variant,)*
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name among the options of its step.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

settings! {
    Actions: "actions",
    Actors: "actors",
    AddOffsets: "add_offsets",
    AdultType: "adult_type",
    AllowUnbalanced: "allow_unbalanced",
    Alpha: "alpha",
    Aspect: "aspect",
    Azimuth: "azimuth",
    Beta: "beta",
    ChildType: "child_type",
    Clip: "clip",
    Colours: "colours",
    Edges: "edges",
    Effort: "effort",
    Elevation: "elevation",
    End: "end",
    Enter: "enter",
    Exclude: "exclude",
    Factor: "factor",
    Fade: "fade",
    Fov: "fov",
    Fps: "fps",
    Frames: "frames",
    FromAvatar: "from_avatar",
    Handedness: "handedness",
    Height: "height",
    InPlace: "in_place",
    InputFps: "input_fps",
    KeepAtChance: "keep_at_chance",
    KeepClips: "keep_clips",
    KeepSpace: "keep_space",
    KeepUnfinished: "keep_unfinished",
    Layout: "layout",
    Leave: "leave",
    Length: "length",
    Map: "map",
    Model: "model",
    Overwrite: "overwrite",
    OwnForm: "own_form",
    Palm: "palm",
    PerformerHeight: "performer_height",
    Person: "person",
    Pick: "pick",
    Reach: "reach",
    Recover: "recover",
    Seconds: "seconds",
    Size: "size",
    Skeleton: "skeleton",
    SlopeLimit: "slope_limit",
    Sources: "sources",
    Speed: "speed",
    Start: "start",
    Strength: "strength",
    Synonyms: "synonyms",
    To: "to",
    ToMap: "to_map",
    Travel: "travel",
    Turn: "turn",
    Unit: "unit",
    Up: "up",
    Whole: "whole",
    Within: "within",
}

impl Setting {
    /// Its name as the command line spells it, which a report's file keeps too.
    pub fn flag(self) -> String {
        format!("--{}", self.name().replace('_', "-"))
    }
}

/// One thing that the user can do.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Give this setting.
    Give(Setting),
    /// Give it one of these values.
    Choose(Setting, Vec<String>),
    /// Check what it was given.
    Check(Setting),
    /// Give it a greater value.
    Raise(Setting),
    /// Do not give it.
    LeaveOut(Setting),
}

impl Remedy {
    /// The setting that it is about.
    pub fn setting(&self) -> Setting {
        let (Self::Give(setting)
        | Self::Choose(setting, _)
        | Self::Check(setting)
        | Self::Raise(setting)
        | Self::LeaveOut(setting)) = self;
        *setting
    }

    /// `cause`, and then `remedies` as alternatives, with each setting called as `name` calls it.
    pub fn after(cause: impl fmt::Display, remedies: &[Self], name: &dyn Fn(Setting) -> String) -> String {
        let clause = |remedy: &Self| {
            let name = name(remedy.setting());
            match remedy {
                Self::Give(_) => format!("give {name}"),
                Self::Choose(_, values) if values.len() > 2 => format!("give {name} one of {}", values.join(", ")),
                Self::Choose(_, values) => format!("give {name} {}", values.join(" or ")),
                Self::Check(_) => format!("check {name}"),
                Self::Raise(_) => format!("raise {name}"),
                Self::LeaveOut(_) => format!("leave out {name}"),
            }
        };
        let (cause, clauses) = (cause.to_string(), remedies.iter().map(clause).collect::<Vec<_>>());
        match clauses.join(", or ") {
            advice if advice.is_empty() => cause,
            // What follows a semicolon is advice already.
            advice if cause.contains("; ") => format!("{cause}, or {advice}"),
            advice => format!("{cause}; {advice}"),
        }
    }
}

/// Something that the user should know about work that succeeded.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// One clause in lower case, with no full stop.
    pub text: String,
    /// Whether it is a guess, which any of its remedies overrides. Otherwise it is a warning.
    pub is_guess: bool,
    /// What can be done about it, as alternatives.
    pub remedies: Vec<Remedy>,
}

impl Note {
    /// Something that the input did not state and we worked out. `setting` overrides it.
    pub fn guess(text: impl Into<String>, setting: Setting) -> Self {
        Self { text: text.into(), is_guess: true, remedies: vec![Remedy::Give(setting)] }
    }

    /// Something odd about the input that did not stop the work.
    pub fn warning(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_guess: false, remedies: Vec::new() }
    }

    /// The same, with one more remedy.
    pub fn with(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// Whether it is a guess that `setting` overrides.
    pub fn guesses(&self, setting: Setting) -> bool {
        self.is_guess && self.remedies.iter().any(|remedy| remedy.setting() == setting)
    }

    /// Its text and its remedies, with each setting called as `name` calls it.
    pub fn worded(&self, name: &dyn Fn(Setting) -> String) -> String {
        if !self.is_guess {
            return Remedy::after(&self.text, &self.remedies, name);
        }
        let names: Vec<String> = self.remedies.iter().map(|remedy| name(remedy.setting())).collect();
        format!("{} (override with {})", self.text, names.join(" or "))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
