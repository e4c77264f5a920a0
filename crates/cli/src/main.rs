//! The `posewright` command. Each verb resolves its flags into options and calls the `posewright` crate.

mod batch;
mod clips;
mod flags;
mod people;
mod selection;
mod target;
mod terminal;
mod verbs;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use posewright::ErrorKind;

/// With the system's allocator, a short run spends half of its time on page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns cheap motion capture into finished character animation.
///
/// Formats follow each file's extension. Exits with 0 on success, 1 on bad input and 2 on bad usage.
#[derive(Debug, Parser)]
#[command(name = "posewright", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// Print no guesses, warnings, summaries or progress
    #[arg(long, short, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(Debug, Subcommand)]
enum Verb {
    Repair(verbs::repair::Args),
    Retarget(verbs::retarget::Args),
    Warp(verbs::warp::Args),
    Convert(verbs::convert::Args),
    Info(verbs::info::Args),
    Preview(verbs::preview::Args),
    Filter(verbs::filter::Args),
    Spectrum(verbs::spectrum::Args),
    Scale(verbs::scale::Args),
    Laws(verbs::laws::Args),
    Blend(verbs::blend::Args),
    Transition(verbs::transition::Args),
    Loop(verbs::cycle::Args),
    Find(verbs::find::Args),
    Puppet(verbs::puppet::Args),
    Studio(verbs::studio::Args),
    Stream(verbs::stream::Args),
    Rig(verbs::rig::Args),
    #[command(subcommand)]
    Library(verbs::library::Verb),
    #[command(subcommand)]
    Prior(verbs::prior::Verb),
    #[command(subcommand)]
    Study(verbs::study::Verb),
    Completions(verbs::completions::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let terminal = terminal::Terminal::new(cli.quiet);
    let outcome = match cli.verb {
        Verb::Repair(args) => batch::run(args, &terminal),
        Verb::Retarget(args) => batch::run(args, &terminal),
        Verb::Warp(args) => batch::run(args, &terminal),
        Verb::Convert(args) => batch::run(args, &terminal),
        Verb::Info(args) => batch::run(args, &terminal),
        Verb::Preview(args) => args.run(&terminal),
        Verb::Filter(args) => batch::run(args, &terminal),
        Verb::Spectrum(args) => batch::run(args, &terminal),
        Verb::Scale(args) => batch::run(args, &terminal),
        Verb::Laws(args) => args.run(&terminal),
        Verb::Blend(args) => args.run(&terminal),
        Verb::Transition(args) => args.run(&terminal),
        Verb::Loop(args) => batch::run(args, &terminal),
        Verb::Find(args) => args.run(&terminal),
        Verb::Puppet(args) => batch::run(args, &terminal),
        Verb::Studio(args) => args.run(&terminal),
        Verb::Stream(args) => args.run(&terminal),
        Verb::Rig(args) => args.run(&terminal),
        Verb::Library(verb) => verb.run(&terminal),
        Verb::Prior(verb) => verb.run(&terminal),
        Verb::Study(verb) => verb.run(&terminal),
        Verb::Completions(args) => args.run(Cli::command(), &terminal),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal.error(&error);
            ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
        }
    }
}
