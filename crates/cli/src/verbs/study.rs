//! `posewright study`.

mod analyze;

use std::net::IpAddr;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use posewright::Error;
use posewright::step::Read;
use posewright_study::{Design, Look, NewOptions, ServeOptions, StudyServer};

use crate::flags;
use crate::terminal::Terminal;

/// Ask viewers whether motions are a child's or an adult's
#[derive(Debug, clap::Subcommand)]
pub enum Verb {
    New(Box<New>),
    Serve(Serve),
    Analyze(analyze::Analyze),
}

impl Verb {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        match self {
            Self::New(args) => args.run(terminal),
            Self::Serve(args) => args.run(terminal),
            Self::Analyze(args) => args.run(terminal),
        }
    }
}

/// Make a balanced study of actor type × actor × action, with every figure at one height
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright study new stimuli/ --actors 4 -o viewers.db")]
pub struct New {
    /// A folder of TYPE/ACTOR_ACTION.bvh, or a CSV with the columns actor_type, actor, action and file
    #[arg(value_name = "FOLDER|MANIFEST")]
    input: PathBuf,
    /// The study: one SQLite file. One that holds answers is never replaced
    #[arg(short, long, value_name = "STUDY.db")]
    output: PathBuf,
    /// Point lights, or the wooden mannequin
    #[arg(long, default_value = "points", value_parser = PossibleValuesParser::new(["points", "mannequin"]).map(|name| Look::from_name(&name).unwrap_or_default()))]
    look: Look,
    /// Keep this many actors of each type: the first by name who do every action
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    actors: Option<u16>,
    /// Keep only these actions
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    actions: Vec<String>,
    /// Accept a design with missing clips, or with unequal numbers of actors
    #[arg(long)]
    allow_unbalanced: bool,
    /// The type that holds real children [default: child, children, kid or kids]
    #[arg(long, value_name = "TYPE")]
    child_type: Option<String>,
    /// The type that holds real adults [default: adult or adults]
    #[arg(long, value_name = "TYPE")]
    adult_type: Option<String>,
    /// Have participants pick the action from a list, instead of typing it
    #[arg(long)]
    list_actions: bool,
    /// Plain text for the first screen, such as a consent statement
    #[arg(long, value_name = "TEXT")]
    introduction: Option<String>,
    /// Show at most this much of each clip, from its start [default: 10]
    #[arg(long, value_parser = |text: &str| flags::number_in(text, 0.5..=120.0))]
    seconds: Option<f64>,
    /// How far round from each body's front the viewer stands [default: 20]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = |text: &str| flags::number_in(text, -360.0..=360.0))]
    azimuth: Option<f64>,
    #[command(flatten)]
    read: Read,
}

impl New {
    fn options(&self) -> Result<NewOptions, Error> {
        let mut options = NewOptions::default();
        (options.look, options.lists_actions) = (self.look, self.list_actions);
        (options.actors, options.actions) = (self.actors.map(usize::from), self.actions.clone());
        (options.child_type, options.adult_type) = (self.child_type.clone(), self.adult_type.clone());
        options.allow_unbalanced = self.allow_unbalanced;
        options.introduction = self.introduction.clone().unwrap_or_default();
        options.seconds = self.seconds.unwrap_or(options.seconds);
        options.azimuth = self.azimuth.map_or(options.azimuth, |degrees| degrees.to_radians() as f32);
        options.read = self.read.options()?;
        Ok(options)
    }

    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let made = posewright_study::new_study(
            &self.input,
            &self.output,
            &self.options()?,
            &terminal.progress("reading clips"),
        )?;
        terminal.notes(&self.input, &made.notes);
        terminal.remark(format_args!("{}: {}", self.output.display(), summary(&made.design)));
        Ok(())
    }
}

fn summary(design: &Design) -> String {
    let (types, actions, stimuli) = (design.actor_types.len(), design.actions().len(), design.cells.len());
    if design.imbalances().is_empty() {
        format!(
            "actor types × actors × actions = {types} × {} × {actions} = {stimuli} stimuli",
            stimuli / types / actions
        )
    } else {
        format!("{stimuli} stimuli, not balanced")
    }
}

/// Show a study to participants in their browsers, until Ctrl-C. Prints its address on stdout
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright study serve viewers.db")]
pub struct Serve {
    /// What `study new` made. Answers are stored in it
    #[arg(value_name = "STUDY.db")]
    study: PathBuf,
    /// 0 takes any free port
    #[arg(long, value_name = "N", default_value_t = 8642)]
    port: u16,
    /// Where to listen; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// A host name by which participants reach this server. May be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Mark all who join as simulated, for a rehearsal or a script
    #[arg(long)]
    simulated: bool,
}

impl Serve {
    fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let mut options = ServeOptions::default();
        (options.server.address, options.server.port) = (self.host, self.port);
        (options.server.names, options.simulated) = (self.allow_host.clone(), self.simulated);
        let server = StudyServer::bind(&self.study, &options, |error| Terminal::new(false).error(error))?;
        terminal.answer(server.url());
        if !self.host.is_loopback() {
            terminal.remark("warning: anyone who can reach this port can take part, and the traffic is not encrypted");
        }
        terminal.remark(format_args!("answers go to {}; stop with Ctrl-C", self.study.display()));
        server.run()
    }
}
