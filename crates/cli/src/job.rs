//! A verb's flags as a project: one input, its steps and its outputs.

use std::path::{Path, PathBuf};

use posewright::Error;
use posewright::project::{Cache, Chain, Content, Freshness, Output, Project, Run, SaveOptions, Source};
use posewright::step::{Read, Step};
use posewright_formats::Format;
use posewright_vision::has_video_name;

use crate::batch::FileWork;
use crate::summary::Narrator;
use crate::terminal::Terminal;

/// The names of the job's entries, which no file is likely to have.
pub const INPUT: &str = "<input>";
pub const RESULT: &str = "<result>";

/// Where a clip goes.
#[derive(Debug, Clone, clap::Args)]
pub struct OutputFlags {
    /// The result: .glb, .gltf, .fbx, .vrma, .bvh, .csv or .trc, or .vrm for a VRM avatar
    #[arg(short, long)]
    pub output: PathBuf,
    #[command(flatten)]
    pub write: SaveOptions,
}

pub struct Job {
    pub project: Project,
    /// Whether what the last step says is printed as JSON.
    pub json: bool,
    /// Each output's extension, where the user names a folder for it.
    extensions: Vec<&'static str>,
    cache: Cache,
}

impl Job {
    /// `steps` make [`RESULT`] of [`INPUT`], which is read with `read`.
    pub fn new(read: Read, steps: Vec<Step>) -> Self {
        let project = Project {
            sources: vec![Source { name: INPUT.into(), file: PathBuf::new(), read }],
            clips: vec![Chain { name: RESULT.into(), from: INPUT.into(), steps }],
            outputs: Vec::new(),
        };
        Self { project, json: false, extensions: Vec::new(), cache: Cache::default() }
    }

    /// One that writes the clip which `steps` make.
    pub fn of_clip(read: Read, steps: Vec<Step>, flags: OutputFlags) -> Self {
        let mut job = Self::new(read, steps).writing(RESULT, Content::Result, Some(flags.output), "bvh");
        job.project.outputs[0].write = flags.write;
        job
    }

    /// Makes its main result the input again, in that file's own format.
    pub fn give_own_form(&mut self) {
        (self.project.outputs[0].what, self.extensions[0]) = (Content::OwnForm, "");
    }

    /// The same, with one more output if the user named a `file` for it.
    pub fn writing(mut self, from: &str, what: Content, file: Option<PathBuf>, extension: &'static str) -> Self {
        self.extensions.extend(file.as_ref().map(|_| extension));
        self.project.outputs.extend(file.map(|file| Output {
            from: from.into(),
            file,
            what,
            write: SaveOptions::default(),
        }));
        self
    }

    /// Adds a further input, and gives the name by which a step refers to it.
    pub fn add_source(&mut self, file: PathBuf, read: Read) -> PathBuf {
        let name = format!("<input {}>", self.project.sources.len() + 1);
        self.project.sources.push(Source { name: name.clone(), file, read });
        name.into()
    }

    pub fn push(&mut self, step: Step) {
        self.project.clips[0].steps.push(step);
    }

    /// Works on `file` alone, with the outputs as they were named.
    pub fn run(&self, file: &Path, overwrite: bool, terminal: &Terminal) -> Result<(), Error> {
        let outputs: Vec<PathBuf> = self.project.outputs.iter().map(|output| output.file.clone()).collect();
        self.work(file, &outputs, Freshness::Untracked, overwrite, terminal).map(drop)
    }
}

impl FileWork for Job {
    fn outputs(&self) -> Vec<(&Path, &'static str)> {
        self.project.outputs.iter().map(|output| output.file.as_path()).zip(self.extensions.iter().copied()).collect()
    }

    fn can_read(&self, path: &Path) -> bool {
        if self.project.clips.iter().any(|chain| matches!(chain.steps.first(), Some(Step::Hand(_)))) {
            has_video_name(path) || matches!(Format::of_path(path), Some(Format::Csv | Format::Json))
        } else if self.project.outputs.iter().all(|output| output.what == Content::Tracks) {
            has_video_name(path)
        } else {
            // A video with a take beside it has been tracked already.
            let has_take = || ["json", "csv", "bvh"].iter().any(|ending| path.with_extension(ending).is_file());
            crate::batch::is_motion_name(path) || has_video_name(path) && !has_take()
        }
    }

    fn prepare(&self) -> Result<Vec<PathBuf>, Error> {
        let run = Run::new(&self.project, Path::new(""), &self.cache, &());
        run.prepare().map(|()| run.inputs())
    }

    fn work(
        &self,
        file: &Path,
        outputs: &[PathBuf],
        freshness: Freshness,
        overwrite: bool,
        terminal: &Terminal,
    ) -> Result<bool, Error> {
        let mut project = self.project.clone();
        project.sources[0].file = file.into();
        for (output, file) in project.outputs.iter_mut().zip(outputs) {
            output.file.clone_from(file);
            output.write.overwrite = overwrite;
        }
        let narrator = Narrator::new(terminal, self.json);
        Ok(Run::new(&project, Path::new(""), &self.cache, &narrator).build(freshness)? > 0)
    }
}
