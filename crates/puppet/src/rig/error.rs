//! What can be wrong with a rig.

use posewright_core::saved::line_at;
use posewright_core::suggest;

/// The most names that a message lists.
const MOST_LISTED: usize = 24;

/// A rig that cannot be read, or does not fit its character.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct RigError {
    /// The line of the rig, counted from one.
    pub line: Option<usize>,
    /// The cause and the remedy.
    pub message: String,
}

impl RigError {
    pub(super) fn new(message: impl ToString) -> Self {
        Self { line: None, message: message.to_string() }
    }

    /// An error at byte `offset` of the rig's `text`.
    pub(super) fn at(text: &str, offset: usize, message: impl ToString) -> Self {
        Self { line: Some(line_at(text.as_bytes(), offset)), ..Self::new(message) }
    }
}

/// Says that there is no `kind` of thing called `name`, and which of the `known` may have been meant.
pub(super) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let listed: Vec<&str> = known.clone().take(MOST_LISTED).collect();
    let remedy = match suggest::nearest(name, known.clone()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if listed.is_empty() => "the character has none".into(),
        None if known.clone().count() > MOST_LISTED => {
            format!("the character has {}, such as {}", known.count(), listed.join(", "))
        }
        None => format!("use one of {}", listed.join(", ")),
    };
    format!("there is no {kind} `{name}`; {remedy}")
}
