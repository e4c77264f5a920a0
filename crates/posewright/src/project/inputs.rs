//! Every file that a result depends on, found without making it.

use std::path::{Path, PathBuf};

use posewright_core::paths::has_extension;
use posewright_puppet::Rig;

use super::graph::Project;
use crate::input::read_settings;
use crate::step::{Need, Step};

/// A file that a project names, by what it is read as.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Named {
    /// It refers to no other.
    Plain(PathBuf),
    Motion(PathBuf),
    Keys(PathBuf),
    Puppet(PathBuf),
}

impl Named {
    pub fn path(&self) -> &Path {
        let (Self::Plain(path) | Self::Motion(path) | Self::Keys(path) | Self::Puppet(path)) = self;
        path
    }

    /// It, and the files that it refers to. A file that cannot be read refers to none, and fails when it is needed.
    pub fn with_side_files(&self) -> Vec<PathBuf> {
        let path = self.path();
        let names: Vec<String> = match self {
            Self::Keys(_) => {
                let keys = crate::load_warp_keys(path).unwrap_or_default();
                keys.pose.into_iter().filter_map(|key| key.clip).collect()
            }
            Self::Puppet(_) if has_extension(path, &["toml"]) => {
                let rig = read_settings(path).ok().and_then(|text| Rig::from_toml(&text).ok());
                let clips = rig.iter().flat_map(|rig| rig.clips()).filter_map(|entry| entry.file.clone());
                rig.iter().filter_map(|rig| rig.character().map(String::from)).chain(clips).collect()
            }
            Self::Motion(_) | Self::Puppet(_) => {
                return [vec![path.into()], posewright_formats::side_files(path)].concat();
            }
            Self::Plain(_) => Vec::new(),
        };
        let beside = |name: &String| Self::Motion(path.with_file_name(name)).with_side_files();
        std::iter::once(path.into()).chain(names.iter().flat_map(beside)).collect()
    }
}

impl Project {
    /// The files that the entry or file called `name` names itself, with their paths from `folder`.
    pub(super) fn files_of(&self, name: &Path, folder: &Path) -> Vec<Named> {
        let Some(chain) = self.chain(name) else {
            let source = self.source(name);
            let settings = source.read.files().map(|file| Named::Plain(folder.join(file)));
            return settings.chain([Named::Motion(folder.join(&source.file))]).collect();
        };
        let file = |need: Need| match need {
            Need::Clip(_) | Need::Motion(_) => None,
            Need::Character(_, map) => map.map(|map| Named::Plain(folder.join(map))),
            Need::Library(file)
            | Need::Prior(file)
            | Need::Path(file)
            | Need::Face(file)
            | Need::Sound(file)
            | Need::Calibration(file) => Some(Named::Plain(folder.join(file))),
            Need::Keys(file) => Some(Named::Keys(folder.join(file))),
            Need::Puppet(file, _) => file.extension().map(|_| Named::Puppet(folder.join(file))),
        };
        chain.steps.iter().flat_map(Step::needs).filter_map(file).collect()
    }

    /// Each file that any entry names, with its path from `folder`.
    pub(super) fn all_files(&self, folder: &Path) -> Vec<Named> {
        let entries = self.sources.iter().map(|source| &source.name).chain(self.clips.iter().map(|chain| &chain.name));
        let roots = entries.map(Path::new).chain(self.outputs.iter().map(|output| output.from.as_path()));
        let mut names: Vec<&Path> = roots.flat_map(|root| self.behind(root)).collect();
        names.sort();
        names.dedup();
        names.into_iter().flat_map(|name| self.files_of(name, folder)).collect()
    }

    /// Text that changes when any file does that the entry called `name` is made from.
    pub fn file_versions(&self, name: &Path, folder: &Path) -> String {
        let files = self.behind(name).into_iter().flat_map(|name| self.files_of(name, folder));
        files.map(|file| version_of(file.path())).collect()
    }

    /// The path of each file that it reads by name, as the project spells it.
    pub fn named_files(&self) -> Vec<PathBuf> {
        self.all_files(Path::new("")).iter().map(|file| file.path().into()).collect()
    }
}

/// Text that changes when the file does. It serves while the program runs: a stamp goes by the contents.
pub(super) fn version_of(file: &Path) -> String {
    format!("{file:?} {:?}", file.metadata().ok().map(|facts| (facts.len(), facts.modified().ok())))
}
