//! The input of a verb that works on one file, or on each of many.

use std::path::{Path, PathBuf};

use posewright_formats::Format;

const MANY: &str = "Many files";

/// What to work on.
#[derive(Debug, Clone, clap::Args)]
pub struct Input {
    /// A motion file or a video; or several files or folders, each worked on alone
    #[arg(value_name = "INPUT", required = true)]
    pub(super) paths: Vec<PathBuf>,
    /// The results' extension, when -o names a folder. -o may also be a pattern, such as out/{}.glb
    #[arg(long, value_name = "EXTENSION", help_heading = MANY)]
    pub(super) format: Option<String>,
    /// Pass over each file whose results were made from the same contents, with the same flags
    #[arg(long, help_heading = MANY)]
    pub(super) resume: bool,
    /// How many files to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", help_heading = MANY, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) jobs: Option<u16>,
    /// Also write the table of what became of each file
    #[arg(long, value_name = "FILE.csv", help_heading = MANY)]
    pub(super) summary: Option<PathBuf>,
}

impl Input {
    pub fn is_many(&self) -> bool {
        self.paths.len() > 1 || self.paths.iter().any(|path| super::is_collection(path))
    }

    /// Every file that is named, or lies in a folder that is.
    pub fn files(&self) -> Vec<PathBuf> {
        let under = self.paths.iter().flat_map(|path| posewright::internal::files_under(path).unwrap_or_default());
        under.chain(self.paths.iter().cloned()).collect()
    }

    /// The format of the results that go to `output`. Those in a folder have the `usual` one unless another is given.
    pub fn format_of(&self, output: &Path, usual: Format) -> Option<Format> {
        match &self.format {
            Some(extension) => Format::of_path(Path::new(&format!("result.{}", extension.trim_start_matches('.')))),
            None => Format::of_path(output).or(Some(usual)),
        }
    }
}
