//! A project's entries, and which of them each one needs.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::output::Output;
use crate::step::{Need, Read, Step};
use crate::{Error, ErrorKind};

/// The most entries of one kind, and the most steps of one clip.
const MOST_ENTRIES: usize = 1000;
/// The most clips that are made one from another.
const DEEPEST: usize = 64;

/// Sources, the steps that make clips of them, and the files to write.
///
/// Wherever motion or a character is named, the name is a source's, a clip's, or else the path of a file. Paths start
/// from the project's folder.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Project {
    /// The files that have a name, or that need options to be read.
    pub sources: Vec<Source>,
    /// What is made of them.
    pub clips: Vec<Chain>,
    /// What is written.
    pub outputs: Vec<Output>,
}

/// A file, and how it is read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// What the other entries call it.
    pub name: String,
    /// Its path.
    pub file: PathBuf,
    /// What it does not say about itself.
    #[serde(flatten)]
    pub read: Read,
}

/// A clip, as the steps that make it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    /// What the other entries call it.
    pub name: String,
    /// The first step's input.
    pub from: PathBuf,
    /// Each works on the result of the one before.
    #[serde(default, rename = "step")]
    pub steps: Vec<Step>,
}

impl Chain {
    /// The names of the motion and the characters that it is made from.
    fn uses(&self) -> impl Iterator<Item = &Path> {
        let needs = self.steps.iter().flat_map(Step::needs);
        let named =
            needs.filter(|need| matches!(need, Need::Clip(_) | Need::Motion(_) | Need::Character(..))).map(Need::name);
        std::iter::once(self.from.as_path()).chain(named)
    }
}

impl Project {
    /// The clip that is called `name`.
    pub fn chain(&self, name: &Path) -> Option<&Chain> {
        self.clips.iter().find(|chain| Path::new(&chain.name) == name)
    }

    /// The source that is called `name`, or else the file of that path, to be read as it is.
    pub fn source(&self, name: &Path) -> Source {
        let named = self.sources.iter().find(|source| Path::new(&source.name) == name);
        named.cloned().unwrap_or_else(|| Source { name: String::new(), file: name.into(), read: Read::default() })
    }

    /// `name` and the names of all that it is made from, each once.
    pub fn behind<'a>(&'a self, name: &'a Path) -> Vec<&'a Path> {
        let (mut names, mut seen, mut next) = (vec![name], HashSet::from([name]), 0);
        while let Some(&name) = names.get(next) {
            names.extend(self.chain(name).into_iter().flat_map(Chain::uses).filter(|used| seen.insert(used)));
            next += 1;
        }
        names
    }

    /// Refuses a project whose entries do not fit together. Each step's own options are checked when it is run.
    pub fn check(&self) -> Result<(), Error> {
        let counts = [self.sources.len(), self.clips.len(), self.outputs.len()];
        if counts.into_iter().chain(self.clips.iter().map(|chain| chain.steps.len())).any(|count| count > MOST_ENTRIES)
        {
            return Err(unsound(format!("a project is limited to {MOST_ENTRIES} entries of each kind; split it")));
        }
        let names = self.sources.iter().map(|source| &source.name).chain(self.clips.iter().map(|chain| &chain.name));
        let mut seen = HashSet::new();
        if let Some(name) = names.into_iter().find(|name| !seen.insert(Path::new(name.as_str()))) {
            return Err(unsound(format!("two entries are called `{name}`; rename one")));
        }
        let mut depths = HashMap::new();
        self.clips.iter().try_for_each(|chain| self.depth(chain, &mut Vec::new(), &mut depths).map(drop))
    }

    /// How many clips lie behind `chain`, one from another. `within` holds those that are waiting for it.
    fn depth<'a>(
        &'a self,
        chain: &'a Chain,
        within: &mut Vec<&'a str>,
        depths: &mut HashMap<&'a str, usize>,
    ) -> Result<usize, Error> {
        let (name, known) = (chain.name.as_str(), depths.get(chain.name.as_str()).copied());
        if within.contains(&name) {
            return Err(unsound(format!("the clip `{name}` is made from itself: {}, {name}", within.join(", "))));
        }
        if within.len() + known.unwrap_or(0) > DEEPEST {
            return Err(unsound(format!("the clip `{name}` is in a row of over {DEEPEST} clips; join their steps")));
        }
        if let Some(depth) = known {
            return Ok(depth);
        }
        within.push(name);
        let mut depth = 0;
        for used in chain.uses().filter_map(|used| self.chain(used)) {
            depth = depth.max(1 + self.depth(used, within, depths)?);
        }
        within.pop();
        depths.insert(name, depth);
        Ok(depth)
    }
}

fn unsound(problem: String) -> Error {
    Error::new(ErrorKind::Input, problem)
}
