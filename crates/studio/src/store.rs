//! The project's file. Other studios and editors may change it too, so each change starts from what it holds then.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use posewright::Error;
use posewright::internal::{read_settings, write_durably};
use posewright::project::{Chain, Project};
use posewright::step::{Need, Step};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::history::History;
use crate::problem::{Answer, Problem};
use crate::rewrite::rewrite;

/// The `[studio]` table: what only the page needs. It changes no result.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    /// The clip that the studio began with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    /// The clips that are not listed among the takes.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub closed: BTreeSet<String>,
    /// The characters that are listed even while no take is on them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub characters: Vec<String>,
    /// By the page's token for each.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub recordings: BTreeMap<String, Recorded>,
    /// The text of each edited rig, by its puppet.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rigs: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    pub clip: String,
    /// While it may still go on: the length of its spool, and a digest of the file that was made of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<(u64, String)>,
}

/// What the file says.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Work {
    pub project: Project,
    pub extras: Extras,
}

impl Work {
    fn parse(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Whole {
            #[serde(default)]
            studio: Extras,
        }
        let project = Project::from_toml(text)?;
        let whole: Whole =
            toml::from_str(text).map_err(|error| Error::input(format!("[studio]: {}", error.message())))?;
        Ok(Self { project, extras: whole.studio })
    }

    fn table(&self) -> Result<Value, Error> {
        let mut table = self.project.to_table()?;
        if self.extras != Extras::default() {
            table["studio"] = serde_json::to_value(&self.extras).map_err(Error::output)?;
        }
        Ok(table)
    }

    /// Every entry's name, and every name or path that an entry refers to.
    pub fn names(&self) -> BTreeSet<PathBuf> {
        let Project { sources, clips, outputs } = &self.project;
        let entries = sources.iter().map(|source| &source.name).chain(clips.iter().map(|chain| &chain.name));
        let needs = clips.iter().flat_map(|chain| &chain.steps).flat_map(Step::needs).map(Need::name);
        let named = entries.chain(&self.extras.characters).map(Path::new).chain(needs);
        let named = named.chain(outputs.iter().map(|output| output.from.as_path()));
        named.map(PathBuf::from).chain(self.project.named_files()).collect()
    }
}

#[derive(Default)]
struct Latest {
    text: String,
    work: Arc<Work>,
    /// All that the project has named since it was opened, so that an undo may name it again.
    names: BTreeSet<PathBuf>,
}

pub struct Store {
    path: PathBuf,
    /// Held while the file is read or written. Looking at the latest work waits for neither.
    turn: Mutex<History>,
    latest: Mutex<Latest>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Store {
    /// `path` is absolute. The file is made by the first change.
    pub fn open(path: PathBuf) -> Result<Self, Error> {
        let store = Self { path, turn: Mutex::default(), latest: Mutex::default() };
        // A path that leads out of the folder, such as `../take.csv`, leads nowhere until the folder exists.
        fs::create_dir_all(store.folder()).map_err(|error| Error::output(error).in_file(store.folder()))?;
        let is_empty = store.path.metadata().is_ok_and(|file| file.len() == 0);
        if is_empty { Ok(store) } else { store.refresh().map(|_| store) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the project's paths start.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// What the file held when it was last sound.
    pub fn work(&self) -> Arc<Work> {
        locked(&self.latest).work.clone()
    }

    /// Whether the project has, or has had, anything of this name.
    pub fn knows(&self, name: &Path) -> bool {
        locked(&self.latest).names.contains(name)
    }

    /// What the file holds now.
    pub fn refresh(&self) -> Result<Arc<Work>, Error> {
        self.read(&mut locked(&self.turn))
    }

    /// Whether there is anything to undo, and to redo.
    pub fn can_travel(&self) -> (bool, bool) {
        let history = locked(&self.turn);
        (!history.past.is_empty(), !history.future.is_empty())
    }

    pub fn forget_history(&self) {
        *locked(&self.turn) = History::default();
    }

    /// Undoes the last change, whoever made it, or redoes one. Gives the name of an open clip that this has changed.
    pub fn travel(&self, is_back: bool) -> Answer<Option<String>> {
        let (mut history, _lock) = (locked(&self.turn), self.lock_out_others());
        let (old, present) = (self.read(&mut history).map_err(Problem::unsaved)?, locked(&self.latest).text.clone());
        history.travel(is_back, present, |text| self.write(text.into()))?;
        let new = self.work();
        let is_changed = |chain: &&Chain| !old.project.clips.contains(chain) || old.extras.closed.contains(&chain.name);
        let mut open = new.project.clips.iter().filter(|chain| !new.extras.closed.contains(&chain.name));
        Ok(open.find(is_changed).map(|chain| chain.name.clone()))
    }

    /// Applies `edit` to what the file holds now. The change is on the disk when this returns.
    pub fn change<T>(&self, edit: impl FnOnce(&mut Work) -> Answer<T>) -> Answer<T> {
        self.change_in(None, edit)
    }

    /// The same, as a part of any `gesture`.
    pub fn change_in<T>(&self, gesture: Option<&str>, edit: impl FnOnce(&mut Work) -> Answer<T>) -> Answer<T> {
        let (mut history, _lock) = (locked(&self.turn), self.lock_out_others());
        let old = self.read(&mut history).map_err(Problem::unsaved)?;
        let mut new = Work::clone(&old);
        let answer = edit(&mut new)?;
        if new != *old || !self.path.exists() {
            new.project.check()?;
            let text = locked(&self.latest).text.clone();
            let before = if text.is_empty() { Value::Null } else { old.table()? };
            self.write(rewrite(&text, &before, &new.table()?).map_err(Problem::unusable)?)?;
            let empty = || rewrite("", &Value::Null, &old.table()?).map_err(Problem::unusable);
            history.record(if text.is_empty() { empty()? } else { text }, gesture);
        }
        Ok(answer)
    }

    fn write(&self, text: String) -> Answer<()> {
        let work = Work::parse(&text)?;
        write_durably(&self.path, |out| out.write_all(text.as_bytes())).map_err(Problem::unsaved)?;
        self.remember(text, work);
        Ok(())
    }

    /// A file that has been deleted is written again by the next change.
    fn read(&self, history: &mut History) -> Result<Arc<Work>, Error> {
        if self.path.exists() {
            let text = read_settings(&self.path)?;
            let old = locked(&self.latest).text.clone();
            if text != old {
                let work = Work::parse(&text).map_err(|error| error.in_file(&self.path))?;
                if !old.is_empty() {
                    history.record(old, None);
                }
                self.remember(text, work);
            }
        }
        Ok(self.work())
    }

    fn remember(&self, text: String, work: Work) {
        let mut latest = locked(&self.latest);
        latest.names.extend(work.names());
        (latest.text, latest.work) = (text, Arc::new(work));
    }

    /// The project itself is replaced by each save, so the lock is on a file beside it. Not every disk has locks.
    fn lock_out_others(&self) -> Option<File> {
        fs::create_dir_all(self.folder()).ok()?;
        let path = self.folder().join(format!(".{}.lock", self.path.file_name()?.display()));
        File::options().append(true).read(true).create(true).open(path).ok().filter(|file| file.lock().is_ok())
    }
}
