//! `posewright studio`.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use posewright::Error;
use posewright::step::Read;
use posewright_core::paths::has_extension;
use posewright_studio::{Page, Recent, Studio, StudioServer, live};

use crate::terminal::Terminal;

/// The project in the working folder, when none is named.
const USUAL_PROJECT: &str = "posewright.toml";

/// Capture, repair, edit and export in your browser, until Ctrl-C. Prints its address on stdout
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  posewright studio\n  posewright studio take.csv avatar.vrm\n  posewright studio shot.toml"
)]
pub struct Args {
    /// A .toml project to open or make [default: posewright.toml], and motion and characters to add to it
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// 0 takes any free port [default: 8643, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// Where recordings are saved. It is made when the first one comes [default: recordings, beside the project]
    #[arg(long, value_name = "FOLDER")]
    recordings: Option<PathBuf>,
    #[command(flatten)]
    read: Read,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let is_project = |file: &PathBuf| has_extension(file, &["toml"]);
        let (mut projects, files): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(is_project);
        let project = projects.pop().unwrap_or_else(|| USUAL_PROJECT.into());
        if !projects.is_empty() {
            return Err(Error::usage("a studio works on one project; name one .toml file"));
        }
        let (page, studio) = (Page::find()?, Studio::open(&project, self.recordings.as_deref())?);
        let recent = Recent(dirs::data_local_dir().map(|folder| folder.join("posewright").join("recent-projects.txt")));
        let server = StudioServer::bind(studio.clone(), page, self.port, recent)?;
        for (file, notes) in files.iter().zip(studio.furnish(&files, &self.read)?) {
            terminal.notes(file, &notes);
        }
        live::recover(&studio).iter().for_each(|error| terminal.remark(error));
        terminal.answer(server.url());
        let (project, recordings) = (project.display(), studio.recordings_folder().display());
        terminal.remark(format_args!("work is saved in {project}, and recordings in {recordings}; stop with Ctrl-C"));
        if !self.no_open && open_browser(&server.url()).is_err() {
            terminal.remark("no browser could be started; open the address above");
        }
        server.run()
    }
}

/// The studio on a project among the user's documents, since a double click gives no working folder worth writing in.
pub fn open_usual(terminal: &Terminal) -> Result<(), Error> {
    let folder = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default().join("Posewright");
    std::fs::create_dir_all(&folder)
        .map_err(|error| Error::output(format!("cannot be made: {error}")).in_file(&folder))?;
    terminal.remark("opening the studio; `posewright --help` lists the other commands");
    Args { files: vec![folder.join(USUAL_PROJECT)], ..Args::default() }.run(terminal)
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
