//! The study's file.

use std::path::Path;
use std::time::Duration;

use posewright::Error;
use posewright_core::paths::folder_of;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, TransactionBehavior, params};

use crate::cookies::Token;
use crate::{ActorType, Age, Cell, Design, Look};

/// "PWST", in the header of the SQLite file.
const APPLICATION_ID: i32 = 0x5057_5354;
/// Version 1 held participants' tokens as they are, and could hold absolute paths. Its results read alike.
const VERSION: i32 = 2;
/// How long to wait for another program that is using the file.
const PATIENCE: Duration = Duration::from_secs(10);
/// On macOS, only `fullfsync` gets past the drive's own cache.
const DURABLE: &str = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON";

/// What a new study holds.
pub struct StudyContents<'a> {
    pub design: &'a Design,
    pub introduction: &'a str,
    /// In body heights.
    pub view: f32,
    /// For each cell, where it came from and what the page draws.
    pub stimuli: Vec<(String, Vec<u8>)>,
}

/// Opens for writing where it can: after a kill, even a reader has to roll an unfinished transaction back.
pub fn open(path: &Path) -> Result<Connection, Error> {
    if !path.is_file() {
        return Err(Error::input("there is no such file; make one with `posewright study new`").in_file(path));
    }
    let connect = || {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.busy_timeout(PATIENCE)?;
        // With a rollback journal and no write-ahead log, the one file holds every acknowledged answer.
        connection.execute_batch(DURABLE)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        let header = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        Ok((header("application_id")?, header("user_version")?, connection))
    };
    match connect().map_err(|error| unusable(path, &error))? {
        (APPLICATION_ID, 1..=VERSION, connection) => Ok(connection),
        (APPLICATION_ID, version, _) if version > VERSION => {
            let problem = format!("this study is of version {version}, and this release reads {VERSION}; upgrade");
            Err(Error::input(problem).in_file(path))
        }
        _ => Err(not_a_study(path)),
    }
}

/// Brings an earlier version up to date, in one transaction. Participants' cookies go on working.
pub fn migrate(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "secure_delete", true)?;
    let study = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if study.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))? == VERSION {
        return Ok(());
    }
    for (id, token) in rows(&study, "SELECT id, token FROM participants", |row| <(i64, String)>::try_from(row))? {
        study.execute("UPDATE participants SET token = ? WHERE id = ?", params![Token(token).hash(), id])?;
    }
    for (id, source) in rows(&study, "SELECT id, source FROM stimuli", |row| <(i64, String)>::try_from(row))? {
        study.execute(
            "UPDATE stimuli SET source = ?1 WHERE id = ?2 AND source != ?1",
            params![without_folders(&source), id],
        )?;
    }
    study.execute_batch("ALTER TABLE participants RENAME token TO token_hash")?;
    study.pragma_update(None, "user_version", VERSION)?;
    study.commit()?;
    // Old copies of rows linger in the unused parts of pages.
    connection.execute_batch("VACUUM")
}

/// A clip outside the study's own folder keeps only its file's name, whichever system wrote the path.
fn without_folders(source: &str) -> &str {
    let is_outside = source.split(['/', '\\']).any(|part| part.is_empty() || part == ".." || part.ends_with(':'));
    if is_outside { source.rsplit(['/', '\\']).next().unwrap_or(source) } else { source }
}

fn not_a_study(path: &Path) -> Error {
    Error::input("this is not a study; give a file that `posewright study new` made").in_file(path)
}

pub fn unusable(path: &Path, error: &rusqlite::Error) -> Error {
    let remedy = match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => return not_a_study(path),
        Some(ErrorCode::DatabaseBusy) => "close the program that holds it",
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
            "check that it is in place, and it and its folder writable"
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "check the disk",
        _ => "if it is damaged, go back to a copy",
    };
    Error::input(format!("the study cannot be used: {error}; {remedy}")).in_file(path)
}

pub fn rows<T>(
    connection: &Connection,
    query: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(query)?.query_map([], read)?.collect()
}

pub fn design(connection: &Connection) -> rusqlite::Result<Design> {
    let (look, lists_actions): (String, bool) =
        connection.query_row("SELECT look, lists_actions FROM study", [], |row| row.try_into())?;
    let look =
        Look::from_name(&look).ok_or(rusqlite::Error::InvalidColumnType(0, look, rusqlite::types::Type::Text))?;
    let actor_types = rows(connection, "SELECT name, truth = 'child' FROM actor_types ORDER BY name", |row| {
        let truth = row.get::<_, Option<bool>>(1)?.map(|is_child| if is_child { Age::Child } else { Age::Adult });
        Ok(ActorType { name: row.get(0)?, truth })
    })?;
    let cells = rows(connection, "SELECT actor_type, actor, action FROM stimuli ORDER BY 1, 2, 3", |row| {
        Ok(Cell { actor_type: row.get(0)?, actor: row.get(1)?, action: row.get(2)? })
    })?;
    Ok(Design { actor_types, cells, look, lists_actions })
}

/// Answers cannot be made again, so only a study that is known to have none is replaced.
pub fn check_replaceable(path: &Path) -> Result<(), Error> {
    if !path.exists() {
        return Ok(());
    }
    let count =
        |study: Connection| study.query_row("SELECT count(*) FROM answers", [], |row| row.get::<_, u32>(0)).ok();
    let reason = match open(path).ok().and_then(count) {
        Some(0) => return Ok(()),
        Some(count) => format!("this study holds answers ({count})"),
        None => "this exists and is not an empty study".into(),
    };
    Err(Error::input(format!("{reason}, so it is not replaced; choose another name, or move it away")).in_file(path))
}

/// Writes beside `path` and then renames.
pub fn create(path: &Path, contents: &StudyContents) -> Result<(), Error> {
    let folder = folder_of(path);
    let draft = tempfile::Builder::new()
        .prefix(".posewright-")
        .tempfile_in(folder)
        .map_err(|error| Error::unwritable(path, error))?;
    fill(draft.path(), contents).map_err(|error| Error::unwritable(path, error))?;
    check_replaceable(path)?;
    draft.persist(path).map(drop).map_err(|error| Error::unwritable(path, error.error))
}

fn fill(path: &Path, contents: &StudyContents) -> rusqlite::Result<()> {
    let (mut connection, design) = (Connection::open(path)?, contents.design);
    connection.execute_batch(DURABLE)?;
    let study = connection.transaction()?;
    study.pragma_update(None, "application_id", APPLICATION_ID)?;
    study.pragma_update(None, "user_version", VERSION)?;
    study.execute_batch(include_str!("schema.sql"))?;
    let settings = params![design.look.name(), design.lists_actions, contents.introduction, contents.view];
    study.execute("INSERT INTO study VALUES (?, ?, ?, ?)", settings)?;
    for ActorType { name, truth } in &design.actor_types {
        let truth = truth.map(|age| if age == Age::Child { "child" } else { "adult" });
        study.execute("INSERT INTO actor_types VALUES (?, ?)", params![name, truth])?;
    }
    for (cell, (source, drawing)) in design.cells.iter().zip(&contents.stimuli) {
        let stimulus = params![cell.actor_type, cell.actor, cell.action, without_folders(source), drawing];
        study.execute("INSERT INTO stimuli VALUES (NULL, ?, ?, ?, ?, ?)", stimulus)?;
    }
    study.commit()
}
