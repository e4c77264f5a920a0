//! Keys as TOML text.

use serde::Deserialize;

use super::WarpKeys;
use super::version::Version;
use crate::EditError;

impl WarpKeys {
    /// Reads keys from TOML. Their times and joints are checked when they meet a clip.
    pub fn from_toml(text: &str) -> Result<Self, EditError> {
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(default, rename = "version")]
            _version: Version,
        }
        // A later version is refused as such, not for the first field that it has added.
        toml::from_str::<Versioned>(text).and_then(|_| toml::from_str(text)).map_err(|error| locate(text, &error))
    }

    /// The keys as TOML, which [`Self::from_toml`] reads back alike.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("keys hold only numbers, text and lists, all of which TOML has")
    }
}

/// Names the line of an error, and the entry that the line is in.
fn locate(text: &str, error: &toml::de::Error) -> EditError {
    let start = error.span().map_or(0, |span| span.start);
    let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
    let headers: Vec<&str> =
        text.lines().take(line).filter_map(|line| Some(line.trim().strip_prefix("[[")?.split_once("]]")?.0)).collect();
    let entry = |kind: &&str| format!("[[{kind}]] {}: ", headers.iter().filter(|other| *other == kind).count());
    let entry = headers.last().map(entry).unwrap_or_default();
    let remedy = if error.message().contains("invalid type: map, expected a sequence") {
        "; a key's heading has double brackets, as in [[reach]]"
    } else {
        ""
    };
    EditError::KeysText { line, problem: format!("{entry}{}{remedy}", error.message().trim_end()) }
}
