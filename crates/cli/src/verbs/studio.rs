//! `posewright studio`.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use posewright::Error;
use posewright::step::Read;
use posewright_studio::{Page, Studio, StudioServer};

use crate::terminal::Terminal;

/// Capture, repair, edit and export in your browser, until Ctrl-C. Prints its address on stdout
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  posewright studio\n  posewright studio take.csv avatar.vrm")]
pub struct Args {
    /// Motion and characters to open [default: the example take]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// 0 takes any free port [default: 8643, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// Where recordings are saved. It is made when the first one comes
    #[arg(long, value_name = "FOLDER", default_value = "recordings")]
    recordings: PathBuf,
    #[command(flatten)]
    read: Read,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let (page, studio) = (Page::find()?, Studio::new(&self.recordings));
        for file in &self.files {
            terminal.notes(file, &studio.open(file, &self.read.options()?)?);
        }
        studio.furnish()?;
        let server = StudioServer::bind(studio.clone(), page, self.port)?;
        terminal.answer(server.url());
        terminal.remark(format_args!("recordings go to {}; stop with Ctrl-C", studio.recordings_folder().display()));
        if !self.no_open && open_browser(&server.url()).is_err() {
            terminal.remark("no browser could be started; open the address above");
        }
        server.run()
    }
}

fn open_browser(url: &str) -> std::io::Result<()> {
    let program = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut command = Command::new(program);
    // In a group of its own, the browser outlives the Ctrl-C that stops the studio.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::spawn(move || child.wait());
    Ok(())
}
