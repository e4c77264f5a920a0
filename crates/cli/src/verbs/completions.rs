//! `posewright completions`.

use clap_complete::Shell;
use posewright::Error;

use crate::terminal::Terminal;

/// Print the script that completes verbs and flags in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  posewright completions bash > ~/.local/share/bash-completion/completions/posewright
  posewright completions fish > ~/.config/fish/completions/posewright.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(&self, mut command: clap::Command, terminal: &Terminal) -> Result<(), Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "posewright", &mut script);
        terminal.answer(String::from_utf8_lossy(&script).replace('\t', "    ").trim_end());
        Ok(())
    }
}
