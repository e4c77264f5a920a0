//! The studio's state, which every route shares.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use posewright::Error;
use posewright::project::{Cache, Project, Run, Watcher};
use posewright::step::{Memo, Outcome};

use crate::store::Store;

/// Results of steps: enough for the takes of a shot, each before and after an undo.
const KEPT_RESULTS: usize = 64;
/// Skins and spectra. The page fetches a skin as soon as it hears of it, so these only have to outlast a slider's drag.
const KEPT_VIEWS: usize = 24;
/// Facts about sources, which are small: as many as a project can have.
const KEPT_FACTS: usize = 2000;

/// An open project, and cached work on it. A clone shares them.
#[derive(Clone)]
pub struct Studio(Arc<Shared>);

/// What the clones of a [`Studio`] share.
pub struct Shared {
    pub(crate) store: Store,
    pub(crate) views: Memo,
    pub(crate) facts: Memo,
    /// The clip that the command line named last.
    pub(crate) current: OnceLock<String>,
    cache: Cache,
    recordings: PathBuf,
    /// Where the user said that recordings go.
    pub(crate) given_recordings: Option<PathBuf>,
}

impl Deref for Studio {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Studio {
    /// Opens the project at `path`, which need not exist yet. By default `recordings` is a folder beside it.
    pub fn open(path: &Path, recordings: Option<&Path>) -> Result<Self, Error> {
        let absolute = |path: &Path| path::absolute(path).map_err(|error| Error::input(error).in_file(path));
        let store = Store::open(absolute(path)?)?;
        Ok(Self(Arc::new(Shared {
            recordings: recordings.map_or(Ok(store.folder().join("recordings")), absolute)?,
            given_recordings: recordings.map(Into::into),
            store,
            views: Memo::new(KEPT_VIEWS),
            facts: Memo::new(KEPT_FACTS),
            current: OnceLock::new(),
            cache: Cache::keeping(KEPT_RESULTS).storing_tracks(),
        })))
    }

    /// Where recordings are written. It is made when the first one comes.
    pub fn recordings_folder(&self) -> &Path {
        &self.recordings
    }

    /// Where dropped files and spools are kept: `shot-files` for `shot.toml`.
    pub(crate) fn files_folder(&self) -> PathBuf {
        self.store.folder().join(format!("{}-files", self.store.path().file_stem().unwrap_or_default().display()))
    }

    pub(crate) fn run<'a>(&'a self, project: &'a Project) -> Run<'a> {
        self.watched_run(project, &())
    }

    pub(crate) fn watched_run<'a>(&'a self, project: &'a Project, watcher: &'a dyn Watcher) -> Run<'a> {
        Run::new(project, self.store.folder(), &self.cache, watcher)
    }

    /// Refuses a name from the page that could lead to a file which is not in the project.
    pub(crate) fn check_known(&self, name: &Path) -> Result<(), Error> {
        let unknown = || Error::usage(format!("`{}` is not in the project; drop its file on the page", name.display()));
        self.store.knows(name).then_some(()).ok_or_else(unknown)
    }

    /// What is read for the character that the page calls `name`.
    pub(crate) fn character(&self, name: &str) -> Result<Arc<Outcome>, Error> {
        self.check_known(name.as_ref())?;
        first(&self.run(&self.store.work().project).people(name.as_ref())?).cloned()
    }

    /// The way to `file` from the project's folder.
    pub(crate) fn relative(&self, file: &Path) -> PathBuf {
        posewright_core::paths::relative(self.store.folder(), file)
    }
}

/// The page shows one person of a take.
pub fn first(people: &[Arc<Outcome>]) -> Result<&Arc<Outcome>, Error> {
    people.first().ok_or_else(|| Error::input("nobody was read from the file"))
}

/// Short text that stands for `value`, in this release.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The last part of a name from outside. A long one loses its start.
pub fn plain_name(name: &str) -> &str {
    /// In bytes. File systems allow 255, and a number may be added.
    const LONGEST: usize = 200;
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    &last[last.ceil_char_boundary(last.len().saturating_sub(LONGEST))..]
}

/// As [`plain_name`], and fit for every file system.
pub fn file_name(name: &str) -> String {
    plain_name(name).replace(|letter: char| letter.is_control() || "<>:\"|?*".contains(letter), "_")
}
