//! What a viewer would see is wrong with a clip.

use std::fmt;

/// A kind of flaw.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FaultKind {
    /// A joint turns, or the body moves, at once.
    Pop,
    /// A foot that bears the body moves along the floor.
    Slide,
    /// A part is under the floor.
    Floor,
    /// A limb is inside the trunk, the head or the other limb.
    Through,
    /// A joint is further than a body's can go.
    Range,
    /// A joint shakes.
    Jitter,
    /// The capture showed no body to believe, so all of the motion is made up or is junk.
    Unusable,
}

impl FaultKind {
    /// Every kind.
    pub const ALL: [Self; 7] =
        [Self::Pop, Self::Slide, Self::Floor, Self::Through, Self::Range, Self::Jitter, Self::Unusable];

    /// Its name in reports.
    pub const fn name(self) -> &'static str {
        ["pop", "slide", "floor", "through", "range", "jitter", "unusable"][self as usize]
    }
}

/// One flaw of one joint, over some time.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// The joint's humanoid name, or else its own.
    pub joint: String,
    /// Its first and its last moment, in seconds.
    pub seconds: [f64; 2],
    /// How many times the least that counts it is, at its worst.
    pub severity: f32,
    /// What a viewer sees, as a clause about the joint.
    pub text: String,
}

impl Fault {
    /// A flaw with these fields.
    pub fn new(kind: FaultKind, joint: String, seconds: [f64; 2], severity: f32, text: String) -> Self {
        Self { kind, joint, seconds, severity, text }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ([start, end], kind) = (self.seconds, self.kind.name());
        write!(out, "{start:.2} to {end:.2} s, {kind}: {} {}", self.joint, self.text)
    }
}

/// All the flaws of a clip.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Findings {
    /// In the order in which they start.
    pub faults: Vec<Fault>,
    /// The clip's length, in seconds.
    pub seconds: f64,
}

impl Findings {
    /// The number of faults of a kind.
    pub fn count(&self, kind: FaultKind) -> usize {
        self.faults.iter().filter(|fault| fault.kind == kind).count()
    }

    /// The seconds that are unusable.
    pub fn unusable(&self) -> f64 {
        let stretches = self.faults.iter().filter(|fault| fault.kind == FaultKind::Unusable);
        stretches.fold(0.0, |sum, fault| sum + fault.seconds[1] - fault.seconds[0])
    }

    /// `sound` with no faults, `unusable` if over half of the clip is, and otherwise `flawed`.
    pub fn verdict(&self) -> &'static str {
        match () {
            () if self.faults.is_empty() => "sound",
            () if self.unusable() > self.seconds / 2.0 => "unusable",
            () => "flawed",
        }
    }

    /// A rank among clips, in which 0 is sound: each fault's severity, and as much again for each second that it lasts.
    pub fn score(&self) -> f32 {
        self.faults.iter().fold(0.0, |sum, it| sum + it.severity * (1.0 + (it.seconds[1] - it.seconds[0]) as f32))
    }
}

/// The verdict, and the number of faults of each kind.
impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let words = |kind: FaultKind| match (kind, self.count(kind)) {
            (_, 0) => None,
            (FaultKind::Unusable, _) => Some(format!("{:.1} s unusable", self.unusable())),
            (_, count) => Some(format!("{count} {}", kind.name())),
        };
        let counts: Vec<String> = FaultKind::ALL.into_iter().filter_map(words).collect();
        out.write_str(self.verdict())?;
        if counts.is_empty() { Ok(()) } else { write!(out, " ({})", counts.join(", ")) }
    }
}
