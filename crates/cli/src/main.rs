//! The `posewright` command. Each verb turns its flags into steps, and shows what they made.

mod batch;
mod flags;
mod job;
mod summary;
mod terminal;
mod verbs;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use posewright::ErrorKind;

/// With the system's allocator, a short run spends half of its time on page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns cheap motion capture into finished character animation.
///
/// Formats follow each file's extension. Exits with 0 on success, 1 on bad input and 2 on bad usage. With no
/// arguments, as after a double click, it opens the studio.
#[derive(Debug, Parser)]
#[command(name = "posewright", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    verb: Option<verbs::Verb>,
    /// Print no guesses, warnings, summaries or progress
    #[arg(long, short, global = true, display_order = 100)]
    quiet: bool,
    /// Let an output replace a file that it is made from
    #[arg(long, global = true, display_order = 100)]
    overwrite: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let terminal = terminal::Terminal::new(cli.quiet);
    let done = match cli.verb {
        Some(verb) => verb.run(cli.overwrite, &terminal, Cli::command),
        None => verbs::studio::open_usual(&terminal),
    };
    match done.and_then(|()| terminal.finish()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal.error(terminal.worded(&error));
            ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
        }
    }
}
