//! Making a project's clips.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use posewright_core::suggest;
use posewright_formats::Character;

use super::graph::{Chain, Project, Source};
use super::inputs::version_of;
use super::output::{Output, Written};
use crate::step::{Assets, FloorPath, KeysFile, Made, Memo, Need, Origin, Outcome, Step, Target};
use crate::{Error, track};

/// How many characters, libraries and facts about files are kept. All but a few of them are small.
const ASSETS: usize = 256;
/// For how many videos what was seen is kept in memory.
const VIDEOS: usize = 2;

/// One result for each person of a recording who was read. Most often there is one.
pub type People = Vec<Arc<Outcome>>;

/// What runs keep for later ones, so that only what has changed is made again.
pub struct Cache {
    pub(super) assets: Memo,
    pub(super) tracks: Memo,
    pub(super) stores_tracks: bool,
    results: Memo,
}

impl Default for Cache {
    fn default() -> Self {
        Self::keeping(0)
    }
}

impl Cache {
    /// One that keeps the results of this many steps, and the characters and libraries that they named.
    pub fn keeping(results: usize) -> Self {
        Self { assets: Memo::new(ASSETS), tracks: Memo::new(VIDEOS), stores_tracks: false, results: Memo::new(results) }
    }

    /// The same, but what is seen in each video is also stored in the project's folder, for later programs.
    pub fn storing_tracks(self) -> Self {
        Self { stores_tracks: true, ..self }
    }
}

/// Hears of a run's work as it is done. `()` hears nothing.
pub trait Watcher {
    /// What is being done, and the share of it that is done.
    fn progress(&self, _doing: &'static str, _share: f32) {}

    /// Whether the tracking of a video is to be given up.
    fn is_stopped(&self) -> bool {
        false
    }

    /// A file has been read, or a step applied. Of several people, this is the first.
    fn made(&self, _outcome: &Outcome) {}

    /// `output` has been written for one person.
    fn wrote(&self, _output: &Output, _outcome: &Outcome, _written: &Written) {}
}

impl Watcher for () {}

/// One pass over a project, in which nothing is made twice.
pub struct Run<'a> {
    pub(super) project: &'a Project,
    pub(super) folder: &'a Path,
    pub(super) cache: &'a Cache,
    pub(super) watcher: &'a dyn Watcher,
    made: RefCell<HashMap<PathBuf, People>>,
}

impl<'a> Run<'a> {
    /// The paths in `project`, which must have passed [`Project::check`], start from `folder`.
    pub fn new(project: &'a Project, folder: &'a Path, cache: &'a Cache, watcher: &'a dyn Watcher) -> Self {
        Self { project, folder, cache, watcher, made: RefCell::default() }
    }

    /// The clip, the source or the file that is called `name`.
    pub fn people(&self, name: &Path) -> Result<People, Error> {
        if let Some(people) = self.made.borrow().get(name) {
            return Ok(people.clone());
        }
        let people = match self.project.chain(name) {
            Some(chain) => chain.steps.iter().enumerate().try_fold(self.start(chain)?, |people, (index, step)| {
                self.apply(step, people).map_err(|error| error.in_step(&chain.name, index))
            })?,
            None => self.read(&self.source(name)?, &self.cache.results, self.watcher)?,
        };
        self.made.borrow_mut().insert(name.into(), people.clone());
        Ok(people)
    }

    /// As [`Self::people`], where there must be one.
    pub fn person(&self, name: &Path) -> Result<Arc<Outcome>, Error> {
        only(self.people(name)?, name)
    }

    /// The input of a clip's first step.
    pub fn start(&self, chain: &Chain) -> Result<People, Error> {
        if !matches!(chain.steps.first(), Some(Step::Hand(_))) || self.project.chain(&chain.from).is_some() {
            return self.people(&chain.from);
        }
        let file = self.source(&chain.from)?.file;
        let key = format!("unread {}", version_of(&file));
        let origin = Origin { file: Some(file), ..Origin::default() };
        Ok(vec![self.cache.results.get_or_make(key, || Ok(Outcome::new(Made::Unread, origin)))?])
    }

    /// What `step` makes of `people`. Points are solved first, if it needs a clip.
    pub fn apply(&self, step: &Step, people: People) -> Result<People, Error> {
        let people = if step.needs_clip() { self.solved(people)? } else { people };
        let progress = |doing, share| self.watcher.progress(doing, share);
        let mut assets = Assets::new(&self.cache.results, &progress);
        let mut key = format!("{step:?} {:?}", people.iter().map(|person| person.id()).collect::<Vec<_>>());
        for need in step.needs() {
            let (version, value) = self.asset(need)?;
            key += &version;
            assets.insert(need.name(), value);
        }
        let make = || {
            let made = step.apply(&people, &assets)?;
            if made.iter().zip(&people).any(|(made, given)| !Arc::ptr_eq(made, given)) {
                tell(self.watcher, &made);
            }
            Ok(made)
        };
        Ok(self.cache.results.get_or_make(key, make)?.to_vec())
    }

    /// `people` on a skeleton: as they are, or solved if they are points.
    pub fn solved(&self, people: People) -> Result<People, Error> {
        let are_points = people.iter().any(|person| person.take().is_some());
        if are_points { self.apply(&Step::Solve(Default::default()), people) } else { Ok(people) }
    }

    /// What `step` names, for a caller that applies its options in a way of its own.
    pub fn assets(&self, step: &Step) -> Result<Assets<'a>, Error> {
        let mut assets = Assets::new(&self.cache.results, &|_, _| {});
        for need in step.needs() {
            assets.insert(need.name(), self.asset(need)?.1);
        }
        Ok(assets)
    }

    /// Refuses, before any long work, what would fail for any motion: options, and the files that steps name.
    pub fn prepare(&self) -> Result<(), Error> {
        self.project.check()?;
        self.project.sources.iter().try_for_each(|source| source.read.check())?;
        let is_file =
            |need: &Need| !matches!(need, Need::Clip(_) | Need::Motion(_)) && self.project.chain(need.name()).is_none();
        for chain in &self.project.clips {
            for (index, step) in chain.steps.iter().enumerate() {
                let open =
                    |()| step.needs().into_iter().filter(is_file).try_for_each(|need| self.asset(need).map(drop));
                step.check().and_then(open).map_err(|error| error.in_step(&chain.name, index))?;
            }
        }
        Ok(())
    }

    /// The source or file that is called `name`, with its paths from the working folder.
    fn source(&self, name: &Path) -> Result<Source, Error> {
        let Source { name, file, read } = self.project.source(name);
        if name.is_empty() && file.extension().is_none() && !self.folder.join(&file).exists() {
            let names = self.project.sources.iter().map(|source| source.name.as_str());
            let names = names.chain(self.project.clips.iter().map(|chain| chain.name.as_str()));
            let nearest = suggest::nearest(&file.to_string_lossy(), names);
            let advice = nearest.map_or("check the name".into(), |nearest| format!("did you mean `{nearest}`?"));
            return Err(Error::input(format!("no source, clip or file is called `{}`; {advice}", file.display())));
        }
        Ok(Source { name, file: self.folder.join(file), read: read.in_folder(self.folder) })
    }

    fn read(&self, Source { file, read, .. }: &Source, memo: &Memo, watcher: &dyn Watcher) -> Result<People, Error> {
        let versions: Vec<String> = read.files().chain([file.as_path()]).map(version_of).collect();
        let load = || {
            let options = read.options_for(None)?;
            let tracks = track::is_video(file).then(|| self.tracks(file, &options, watcher)).transpose()?;
            let loaded = match &tracks {
                Some(tracks) => {
                    track::takes_of(tracks, &options, read.people()).map_err(|error| error.in_file(file))?
                }
                None => read.load(file)?,
            };
            let outcome = |loaded| Arc::new(Outcome::of_source(loaded, file.clone(), read.clone(), tracks.clone()));
            let people: People = loaded.into_iter().map(outcome).collect();
            tell(watcher, &people);
            Ok(people)
        };
        Ok(memo.get_or_make(format!("read {read:?} {versions:?}"), load)?.to_vec())
    }

    /// What stands for `need`, and text that changes whenever that does.
    fn asset(&self, need: Need) -> Result<(String, Arc<dyn Any + Send + Sync>), Error> {
        let file = self.folder.join(need.name());
        let key = format!("{need:?} {}", version_of(&file));
        let memo = &self.cache.assets;
        let value: Arc<dyn Any + Send + Sync> = match need {
            Need::Clip(name) => {
                let clip = only(self.solved(self.people(name)?)?, name)?;
                return Ok((format!(" {}", clip.id()), clip));
            }
            Need::Motion(name) => return self.person(name).map(|motion| (format!(" {}", motion.id()), motion as _)),
            Need::Character(name, map) => return self.target(name, map).map(|(key, target)| (key, target as _)),
            Need::Library(_) => memo.get_or_make(key.clone(), || crate::open_library(&file))?,
            Need::Prior(_) => memo.get_or_make(key.clone(), || crate::prior::open_prior(&file))?,
            Need::Keys(_) => memo.get_or_make(key.clone(), || KeysFile::open(&file))?,
            Need::Path(_) => memo.get_or_make(key.clone(), || FloorPath::open(&file))?,
            Need::Calibration(_) => memo.get_or_make(key.clone(), || crate::step::Calibration::open(&file))?,
            Need::Face(_) => memo.get_or_make(key.clone(), || crate::step::FaceFile::open(&file))?,
            Need::Sound(_) => Arc::new(file),
            Need::Puppet(name, unit) => memo.get_or_make(key.clone(), || {
                let mut read = crate::ReadOptions::default();
                read.unit = unit.map(|unit| unit.metres());
                crate::load_puppet(if name.extension().is_some() { &file } else { name }, &read)
            })?,
        };
        Ok((key, value))
    }

    fn target(&self, name: &Path, map: Option<&Path>) -> Result<(String, Arc<Target>), Error> {
        // A character's file need not hold any motion, so what is odd about that is not told.
        let people = match self.project.chain(name) {
            Some(_) => self.people(name)?,
            None => self.read(&self.source(name)?, &self.cache.assets, &())?,
        };
        let (figure, map) = (only(people, name)?, map.map(|map| self.folder.join(map)));
        let key = format!("character {} {:?}", figure.id(), map.as_deref().map(version_of));
        let target = self.cache.assets.get_or_make(key.clone(), || {
            let mut character = match (figure.character(), figure.clip()) {
                (Some(character), _) => character.clone(),
                (None, Ok(clip)) => Character::of_clip(clip),
                (None, Err(_)) => return Err(figure.blame(crate::character::no_skeleton())),
            };
            if let Some(map) = &map {
                let map = crate::load_humanoid_map(map, character.skeleton())?;
                character = character.with_humanoid(&map);
            }
            let is_mapped = map.is_some() || figure.origin.read.map.is_some();
            Ok(Target { character, is_mapped, file: figure.origin.file.clone() })
        })?;
        Ok((key, target))
    }
}

fn tell(watcher: &dyn Watcher, people: &People) {
    people.iter().take(1).for_each(|first| watcher.made(first));
}

fn only(mut people: People, name: &Path) -> Result<Arc<Outcome>, Error> {
    let several = || Error::usage(format!("`{}` is several people, where one is needed; name one", name.display()));
    people.pop().filter(|_| people.is_empty()).ok_or_else(several)
}
