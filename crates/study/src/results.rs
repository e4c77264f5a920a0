//! What the participants said.

use std::path::Path;

use posewright::Error;
use rusqlite::Connection;

use crate::{Design, store};

/// What one participant said of one stimulus.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Answer {
    /// The [`Participant::number`].
    pub participant: u32,
    /// Its place in that participant's order, from 1.
    pub position: u32,
    /// The stimulus's actor type.
    pub actor_type: String,
    /// The stimulus's actor.
    pub actor: String,
    /// The stimulus's action.
    pub action: String,
    /// "Child", as against "adult".
    pub said_child: bool,
    /// As typed or picked. It may be any text.
    pub said_action: String,
    /// From 1 to 7.
    pub confidence: u8,
    /// From the stimulus's appearing to the answer, by the browser's clock.
    pub seconds: f64,
    /// When it was stored, in ISO 8601 and UTC.
    pub answered: String,
    /// No person gave it.
    pub simulated: bool,
}

/// Someone who started the study. They may not have answered anything.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Participant {
    /// From 1, in order of joining.
    pub number: u32,
    /// What their link carried as `?participant=`, which may be any text; else empty.
    pub label: String,
    /// The completion code, which they see at the end.
    pub code: String,
    /// When they started, in ISO 8601 and UTC.
    pub joined: String,
    /// They joined a server that marks all its participants so.
    pub simulated: bool,
}

/// A study as it stood at one moment.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Results {
    /// What was shown.
    pub design: Design,
    /// In order of number.
    pub participants: Vec<Participant>,
    /// In order of participant and position. A participant answers each cell at most once.
    pub answers: Vec<Answer>,
}

/// Reads a study, which may be running.
pub fn read_results(path: impl AsRef<Path>) -> Result<Results, Error> {
    let path = path.as_ref();
    read(&mut store::open(path)?).map_err(|error| store::unusable(path, &error))
}

fn read(connection: &mut Connection) -> rusqlite::Result<Results> {
    let study = connection.transaction()?;
    let participants = store::rows(&study, "SELECT * FROM participants ORDER BY id", |row| {
        Ok(Participant {
            number: row.get("id")?,
            label: row.get("label")?,
            code: row.get("code")?,
            joined: row.get("joined")?,
            simulated: row.get("simulated")?,
        })
    })?;
    let answers = store::rows(&study, "SELECT * FROM results ORDER BY participant, position", |row| {
        Ok(Answer {
            participant: row.get("participant")?,
            position: row.get("position")?,
            actor_type: row.get("actor_type")?,
            actor: row.get("actor")?,
            action: row.get("action")?,
            said_child: row.get("said_child")?,
            said_action: row.get("said_action")?,
            confidence: row.get("confidence")?,
            seconds: row.get("seconds")?,
            answered: row.get("answered")?,
            simulated: row.get("simulated")?,
        })
    })?;
    Ok(Results { design: store::design(&study)?, participants, answers })
}
