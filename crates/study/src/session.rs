//! One participant's way through the study. All state is in the file, so a restart changes nothing.

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::{Deserialize, Serialize};

use crate::cookies::Token;

/// All that a browser is told of its participant.
#[derive(Debug, Serialize)]
pub struct SessionProgress {
    label: String,
    answered: u32,
    /// The trial that is due.
    ticket: Option<String>,
    /// Given once every trial is answered.
    code: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Reply {
    pub ticket: String,
    pub child: bool,
    pub action: String,
    pub confidence: u8,
    pub seconds: f64,
}

const DUE_TICKET: &str =
    "SELECT ticket FROM trials JOIN participants ON id = participant LEFT JOIN answers USING (ticket)
                          WHERE token_hash = ? AND answered IS NULL ORDER BY position LIMIT 1";

fn due(study: &Connection, token: &Token) -> rusqlite::Result<Option<String>> {
    study.prepare_cached(DUE_TICKET)?.query_row([token.hash()], |row| row.get(0)).optional()
}

/// None until the holder of `token` has joined.
pub fn progress(study: &Connection, token: &Token) -> rusqlite::Result<Option<SessionProgress>> {
    let query = "SELECT label, code, (SELECT count(*) FROM trials JOIN answers USING (ticket) WHERE participant = id)
                 FROM participants WHERE token_hash = ?";
    let ticket = due(study, token)?;
    let found = study.prepare_cached(query)?.query_row([token.hash()], |row| row.try_into()).optional()?;
    Ok(found.map(|(label, code, answered)| SessionProgress {
        label,
        answered,
        code: ticket.is_none().then_some(code),
        ticket,
    }))
}

/// None until the holder of `token` has joined.
pub fn label(study: &Connection, token: &Token) -> rusqlite::Result<Option<String>> {
    let query = "SELECT label FROM participants WHERE token_hash = ?";
    study.prepare_cached(query)?.query_row([token.hash()], |row| row.get(0)).optional()
}

/// Deals the participant an order of their own. Joining again changes nothing.
pub fn join(study: &mut Connection, token: &Token, label: &str, simulated: bool) -> rusqlite::Result<()> {
    let study = study.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let person = "INSERT INTO participants (token_hash, code, label, simulated) VALUES (?, hex(randomblob(4)), ?, ?)
                  ON CONFLICT (token_hash) DO NOTHING";
    if study.execute(person, params![token.hash(), label, simulated])? == 1 {
        // SQLite's generator is ChaCha20, seeded by the system.
        let order = "INSERT INTO trials
                     SELECT hex(randomblob(16)), ?, row_number() OVER (ORDER BY random()), id FROM stimuli";
        study.execute(order, [study.last_insert_rowid()])?;
    }
    study.commit()
}

/// The drawing of the trial that is due, if `ticket` is that trial.
pub fn drawing(study: &Connection, token: &Token, ticket: &str) -> rusqlite::Result<Option<Vec<u8>>> {
    if due(study, token)?.as_deref() != Some(ticket) {
        return Ok(None);
    }
    let query = "SELECT drawing FROM trials JOIN stimuli ON id = stimulus WHERE ticket = ?";
    study.prepare_cached(query)?.query_row([ticket], |row| row.get(0)).optional()
}

/// Whether the trial now has an answer on the disk. One that is sent twice is stored once, and the first stands.
pub fn answer(study: &mut Connection, token: &Token, reply: &Reply) -> rusqlite::Result<bool> {
    let study = study.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if due(&study, token)?.as_ref() != Some(&reply.ticket) {
        let earlier = "SELECT 1 FROM answers JOIN trials USING (ticket) JOIN participants ON id = participant
                       WHERE token_hash = ? AND ticket = ?";
        return study.prepare_cached(earlier)?.exists([&token.hash(), &reply.ticket]);
    }
    study.execute(
        "INSERT INTO answers (ticket, said_child, said_action, confidence, seconds) VALUES (?, ?, ?, ?, ?)",
        params![reply.ticket, reply.child, reply.action.trim(), reply.confidence, reply.seconds],
    )?;
    study.commit().map(|()| true)
}
