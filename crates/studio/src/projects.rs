//! Going from one project to another. The page may name only those that lie beside this one, or were open lately.

use std::fs;
use std::path::{Path, PathBuf};

use posewright::internal::{read_settings, write_whole};
use posewright::project::Project;
use serde::Deserialize;

use crate::api::ProjectInfo;
use crate::problem::{Answer, Problem};
use crate::studio::{Studio, file_name};

const MOST_RECENT: usize = 12;
/// In bytes, which leaves room for the names of its folder and its lock.
const LONGEST_NAME: usize = 120;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// By its name.
    New(String),
    Rename(String),
    /// By its path.
    Open(PathBuf),
}

/// The projects that were open lately, as a file with a path on each line, the latest first.
#[derive(Debug, Clone, Default)]
pub struct Recent(pub Option<PathBuf>);

impl Recent {
    fn paths(&self) -> Vec<PathBuf> {
        let text = self.0.as_ref().and_then(|list| read_settings(list).ok()).unwrap_or_default();
        text.lines().map(PathBuf::from).collect()
    }

    /// A list that cannot be written costs nothing but itself.
    pub(crate) fn add(&self, project: &Path) {
        let Some(list) = &self.0 else { return };
        let others = self.paths().into_iter().filter(|path| path != project && path.is_file()).take(MOST_RECENT - 1);
        let lines: Vec<String> =
            std::iter::once(project.into()).chain(others).map(|path: PathBuf| path.display().to_string()).collect();
        _ = list.parent().map(fs::create_dir_all);
        _ = write_whole(list, |out| out.write_all(lines.join("\n").as_bytes()));
    }
}

/// The other projects: the recent ones, and then those in the same folder.
pub fn list(studio: &Studio, recent: &Recent) -> Vec<ProjectInfo> {
    let mut beside: Vec<PathBuf> =
        fs::read_dir(studio.store.folder()).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    beside.retain(|path| path.extension().is_some_and(|ending| ending == "toml"));
    beside.retain(|path| read_settings(path).is_ok_and(|text| Project::from_toml(&text).is_ok()));
    beside.sort();
    let mut paths = recent.paths();
    beside.retain(|path| !paths.contains(path));
    paths.extend(beside);
    let describe = |path: PathBuf| ProjectInfo {
        name: path.file_stem().unwrap_or_default().display().to_string(),
        folder: path.parent().unwrap_or(&path).display().to_string(),
        path: path.display().to_string(),
    };
    paths.into_iter().filter(|path| path != studio.store.path() && path.is_file()).map(describe).collect()
}

/// The studio that is to take this one's place.
pub fn switch(studio: &Studio, recent: &Recent, request: &Request) -> Answer<Studio> {
    let free_path = |name: &str| {
        let name = name.trim().trim_end_matches(".toml");
        if name.is_empty() || name.starts_with('.') || name.len() > LONGEST_NAME || file_name(name) != name {
            return Err(Problem::unusable("give a short name that a file can have, with none of / \\ < > : \" | ? *"));
        }
        let path = studio.store.folder().join(format!("{name}.toml"));
        if path.exists() {
            Err(Problem::unusable(format!("there is a file called {name}.toml already; give another name")))
        } else {
            Ok(path)
        }
    };
    let path = match request {
        Request::New(name) => free_path(name)?,
        Request::Open(path) if list(studio, recent).iter().any(|known| Path::new(&known.path) == path) => path.clone(),
        Request::Open(_) => return Err(Problem::missing("that project is no longer there")),
        Request::Rename(name) => {
            let (path, mut kept) =
                (free_path(name)?, fs::read_dir(studio.files_folder()).into_iter().flatten().flatten());
            if kept.any(|entry| entry.path().extension().is_some_and(|ending| ending == "spool")) {
                return Err(Problem::unusable("a recording is not finished; stop it first"));
            }
            studio.store.change(|_| Ok(()))?;
            fs::rename(studio.store.path(), &path)
                .map_err(|error| Problem::unusable(format!("it cannot be renamed: {error}")))?;
            path
        }
    };
    let next = Studio::open(&path, studio.given_recordings.as_deref())?;
    next.store.change(|_| Ok(()))?;
    next.store.forget_history();
    crate::live::recover(&next);
    recent.add(&path);
    Ok(next)
}
