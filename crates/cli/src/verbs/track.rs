//! `posewright track`.

use std::path::PathBuf;

use posewright::project::Content;
use posewright::step::{Model, Read};

use crate::batch::Input;
use crate::job::{INPUT, Job};

#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |input| input.help("A video; or several, or folders of them")))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The landmarks, which every verb reads as it would the video
    #[arg(short, long, value_name = "TRACKS.json")]
    output: PathBuf,
    /// The tracker's model [default: full]
    #[arg(long, value_enum)]
    model: Option<Model>,
    /// Track only the body, which is faster [default: hands and face too, where they are large enough]
    #[arg(long)]
    body_only: bool,
    /// Who to save: numbers from 1 in the order of coming, or all. Several get a file each [default: the one seen most]
    #[arg(long, value_name = "WHO", value_delimiter = ',')]
    person: Vec<String>,
}

impl Args {
    pub fn job(self) -> (Input, Job) {
        let mut read = Read::default();
        (read.model, read.body_only, read.person) = (self.model, self.body_only, self.person);
        (self.input, Job::new(read, Vec::new()).writing(INPUT, Content::Tracks, Some(self.output), "json"))
    }
}
