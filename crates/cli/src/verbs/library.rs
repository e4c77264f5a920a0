//! `posewright library`.

use std::path::PathBuf;

use posewright::Error;
use posewright::internal::OutputKind;
use posewright::step::Read;

use crate::terminal::Terminal;

/// Make a motion library for repair to fill from
#[derive(Debug, clap::Subcommand)]
pub enum Verb {
    /// Gather humanoid clips of any skeleton, size, heading and frame rate, with their mirror images
    #[command(after_help = "Example:\n  posewright library build clips/ dance.bvh -o mine.pwl")]
    Build {
        /// Clips, or folders of them
        #[arg(required = true)]
        inputs: Vec<PathBuf>,
        /// The library
        #[arg(short, long, value_name = "L.pwl")]
        output: PathBuf,
        #[command(flatten)]
        read: Read,
    },
}

impl Verb {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let Self::Build { inputs, output, read } = self;
        posewright::internal::check_output(output, OutputKind::Library)?;
        let built = posewright::internal::build_library(inputs, &read.options()?, &terminal.progress("reading clips"))?;
        built.notes.iter().for_each(|note| terminal.remark(format_args!("warning: {note}")));
        posewright::internal::save_library(&built.library, output)?;
        let (files, poses) = (built.files, built.library.pose_count());
        let files = if files == 1 { "one file".into() } else { format!("{files} files") };
        terminal.remark(format_args!("{}: {poses} poses from {files}, mirror images included", output.display()));
        Ok(())
    }
}
