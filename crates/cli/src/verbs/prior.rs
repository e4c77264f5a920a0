//! `posewright prior`.

use std::path::PathBuf;

use posewright::Error;
use posewright::internal::OutputKind;
use posewright::step::{Fit, Read};
use posewright_prior::Prior;

use crate::terminal::Terminal;

/// Teach repair your own kind of motion
#[derive(Debug, clap::Subcommand)]
pub enum Verb {
    /// Learn from clean humanoid clips how to find and fill faults. It takes minutes
    #[command(after_help = "Example:\n  posewright prior fit dances/ --from-built-in --effort 0.1 -o dance.pwp")]
    // Its own group of flags would have the name of the step's.
    #[group(skip)]
    Fit {
        /// Clean clips, or folders of them
        #[arg(required = true)]
        inputs: Vec<PathBuf>,
        /// The prior, for `repair --prior`
        #[arg(short, long, value_name = "P.pwp")]
        output: PathBuf,
        /// Go on from the built-in prior, which suits less than half an hour of clips
        #[arg(long)]
        from_built_in: bool,
        #[command(flatten)]
        fit: Fit,
        #[command(flatten)]
        read: Read,
    },
}

impl Verb {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let Self::Fit { inputs, output, from_built_in, fit, read } = self;
        posewright::internal::check_output(output, OutputKind::Prior)?;
        let options = fit.options(from_built_in.then(Prior::built_in))?;
        let fitted =
            posewright::internal::fit_prior(inputs, &read.options()?, &options, &terminal.progress("learning"))?;
        fitted.notes.iter().for_each(|note| terminal.remark(format_args!("warning: {note}")));
        posewright::internal::save_prior(&fitted.prior, output)?;
        terminal.remark(format_args!("{}: fitted on {:.1} minutes of motion", output.display(), fitted.seconds / 60.0));
        Ok(())
    }
}
