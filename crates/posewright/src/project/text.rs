//! A project as TOML.

use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::graph::{Chain, Project, Source};
use super::output::Output;
use crate::Error;
use crate::input::read_settings;

const VERSION: i64 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: i64,
    #[serde(default)]
    source: Vec<Source>,
    #[serde(default)]
    clip: Vec<Chain>,
    #[serde(default)]
    output: Vec<Output>,
    /// What only the studio's page needs.
    #[serde(default, rename = "studio", skip_serializing)]
    _studio: IgnoredAny,
}

impl Project {
    /// Reads a project's file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_toml(&read_settings(path.as_ref())?).map_err(|error| error.in_file(path))
    }

    /// Reads a project from its text.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let locate = |error: toml::de::Error| {
            let line = posewright_core::saved::line_from(text, error.span().map_or(0, |span| span.start));
            Error::input(format!("line {line}: {}", error.message().trim_end())).at_line(line)
        };
        // A later version is refused as such, not for the first field that it has added.
        match toml::from_str::<Versioned>(text).map_err(locate)?.version {
            Some(VERSION) => {}
            Some(later) if later > VERSION => {
                let problem = format!("this project is version {later}, and this release reads {VERSION}");
                return Err(Error::input(format!("{problem}; update Posewright")));
            }
            _ => return Err(Error::input(format!("a project begins with `version = {VERSION}`, and this does not"))),
        }
        let file: File = toml::from_str(text).map_err(locate)?;
        let project = Self { sources: file.source, clips: file.clip, outputs: file.output };
        project.check().map(|()| project)
    }

    /// The project as text, without the options that are at their defaults.
    pub fn to_toml(&self) -> Result<String, Error> {
        toml::to_string(&self.to_table()?).map_err(Error::output)
    }

    /// What that text says, in its order.
    #[doc(hidden)]
    pub fn to_table(&self) -> Result<Value, Error> {
        let Self { sources, clips, outputs } = self.clone();
        let file = File { version: VERSION, source: sources, clip: clips, output: outputs, _studio: IgnoredAny };
        // By way of text, in which a single-precision number keeps its few digits.
        let text = serde_json::to_string(&file).map_err(Error::output)?;
        let mut value: Value = serde_json::from_str(&text).map_err(Error::output)?;
        drop_unset(&mut value, true);
        Ok(value)
    }
}

/// An option is off by default, except for fingers and among a warp's keys.
fn drop_unset(value: &mut Value, off_is_default: bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_unset(item, off_is_default)),
        Value::Object(table) => table.retain(|key, value| {
            let off_is_default = off_is_default && !["fingers", "keys"].contains(&key.as_str());
            drop_unset(value, off_is_default);
            !(value.is_null() || value.as_array().is_some_and(Vec::is_empty) || (off_is_default && *value == false))
        }),
        _ => {}
    }
}
