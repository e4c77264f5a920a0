//! `posewright stream`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::path::{Path, PathBuf};

use posewright::internal::spare;
use posewright::project::{Cache, Run};
use posewright::step::{Read, Repair, Retarget, Solve, Step};
use posewright::{Error, ReadOptions};
use posewright_core::paths::has_extension;
use posewright_stream::{
    BoneSpace, Filming, Outputs, PipelineOptions, Recorder, Source, Summary, create_recording, renaming_note,
};

use crate::flags;
use crate::terminal::Terminal;

/// The name that stands for stdin or stdout.
const STANDARD: &str = "-";
const EXAMPLES: &str = "Examples:
  posewright stream --camera --to avatar.vrm --send 39539
  posewright stream --listen 39540 --send 39539
  python track.py | posewright stream --layout mediapipe --to avatar.vrm --send 39539 -o take.glb
  posewright stream take.bvh --loop --send 39539";

/// Repair and retarget live motion, between a camera or a tracker and a VTuber application, a script or a recording
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A motion file to play in real time, or - or a .jsonl file for JSON lines [default: JSON lines on stdin]
    input: Option<PathBuf>,
    /// Track a performer through this camera: its number from 0, or its name. Needs ffmpeg [default: 0]
    #[arg(long, value_name = "CAMERA", num_args = 0..=1, default_missing_value = "0")]
    #[arg(conflicts_with_all = ["input", "listen", "recover"])]
    camera: Option<String>,
    /// Receive VMC on this port, from this machine alone unless a host such as 0.0.0.0 is given
    #[arg(long, value_name = "[HOST:]PORT", value_parser = address, conflicts_with = "input")]
    listen: Option<SocketAddr>,
    /// The VMC sender's own avatar, for a VRM 1 avatar whose bones are sent raw
    #[arg(long, value_name = "CHARACTER", requires = "listen")]
    from_avatar: Option<PathBuf>,
    /// Play the file again and again
    #[arg(long = "loop", requires = "input", conflicts_with = "fast")]
    looping: bool,
    /// Play the file as fast as the outputs take it, dropping nothing
    #[arg(long, requires = "input")]
    fast: bool,
    /// Send VMC to this port; VTuber applications listen on 39539. May be repeated
    #[arg(long, value_name = "[HOST:]PORT", value_parser = address)]
    send: Vec<SocketAddr>,
    /// What VMC rotations are measured from [default: raw for a VRM avatar or unretargeted VMC, or else normalised]
    #[arg(long, value_enum, requires = "send")]
    bones: Option<Space>,
    /// Write JSON lines to this file, or - for stdout [default: stdout, if there is no other output]
    #[arg(long, value_name = "FILE")]
    json: Vec<PathBuf>,
    /// Wait for a slow reader of JSON lines, instead of giving it the newest frame
    #[arg(long)]
    every_frame: bool,
    /// Record to this file, in any format that `convert` writes; a name that is taken gets a number. May be repeated
    #[arg(long, short, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Also record the input unrepaired, for the better `repair` of a whole take
    #[arg(long, value_name = "FILE")]
    raw: Option<PathBuf>,
    /// Frames a second of a recording [default: the stream's own]
    #[arg(long, value_name = "N", value_parser = flags::rate)]
    fps: Option<f64>,
    /// Save the .spool file that a killed recording left, and do nothing else
    #[arg(long, value_name = "SPOOL", conflicts_with_all = ["input", "listen", "send", "json", "raw", "fps"])]
    recover: Option<PathBuf>,
    /// Motion to fill from, made by `library build`
    #[arg(long, value_name = "L.pwl")]
    library: Option<PathBuf>,
    /// A prior made by `prior fit`, instead of the built-in one
    #[arg(long, value_name = "P.pwp")]
    prior: Option<PathBuf>,
    /// How readily joints are doubted, smoothed and planted: 0 only fills what is missing, 2 is heavy [default: 1]
    #[arg(long, value_name = "0..2")]
    strength: Option<f64>,
    #[command(flatten)]
    target: Retarget,
    #[command(flatten)]
    solve: Solve,
    #[command(flatten)]
    read: Read,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Space {
    /// From a T-pose in which no bone is rotated
    #[value(alias = "normalized")]
    Normalised,
    /// As in the avatar's own file
    Raw,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let mut options = PipelineOptions::default();
        for output in self.output.iter().chain(&self.raw).chain(&self.json) {
            spare(output, false, || self.input.iter().cloned().chain(self.camera.iter().map(PathBuf::from)).collect())
                .map_err(|_| Error::usage("this is the input too; write to another name").in_file(output))?;
        }
        let (project, cache) = (Default::default(), Cache::default());
        let files = Run::new(&project, Path::new(""), &cache, &());
        let assets = files.assets(&Step::Retarget(self.target.clone()))?;
        let (target, retarget) = self.target.target(&self.read, &assets)?;
        options.character = target.map(|target| target.character.clone());
        options.retarget = retarget;
        if let Some(spool) = &self.recover {
            let path = match self.output.as_slice() {
                [] => spool.with_extension(""),
                [path] => path.clone(),
                _ => return Err(Error::usage("--recover writes one file; give one -o, and `convert` it afterwards")),
            };
            let recorded = Recorder::recover(spool, &path, options.character.as_ref())?;
            terminal.notes(spool, recorded.note.as_slice());
            terminal.remark(format_args!("saved {}", recorded.path.display()));
            return Ok(());
        }
        let mut repair = Repair::default();
        repair.library.clone_from(&self.library);
        repair.prior.clone_from(&self.prior);
        repair.strength = self.strength;
        repair.solve = self.solve.clone();
        let step = Step::Repair(Box::new(repair.clone()));
        options.read = self.read.options()?;
        options.repair = repair.options(&self.read, &files.assets(&step)?)?;
        let stop =
            posewright_web::stop_flag().map_err(|error| Error::input(format!("Ctrl-C cannot be caught: {error}")))?;
        let source = self.source(&options, terminal)?;
        let name = self.input.as_deref().filter(|path| *path != Path::new(STANDARD));
        let live = self.camera.as_ref().map(|_| "camera").or(self.listen.map(|_| "VMC"));
        let label = name.unwrap_or(Path::new(live.unwrap_or("stdin")));
        let tell = &mut |note| terminal.notes(label, &[note]);
        let summary = posewright_stream::run(source, &options, self.outputs(label, terminal)?, &stop, tell)?;
        self.report(&summary, terminal);
        Ok(())
    }

    fn source(&self, options: &PipelineOptions, terminal: &Terminal) -> Result<Source, Error> {
        if let Some(camera) = &self.camera {
            return Ok(Source::Camera(Box::new(Filming::new(camera, options)?)));
        }
        if let Some(address) = self.listen {
            let load = |path| posewright::load_character(path, &ReadOptions::default());
            let avatar = self.from_avatar.as_ref().map(load).transpose()?.map(|avatar| avatar.skeleton().clone());
            let socket = UdpSocket::bind(address).map_err(|error| {
                Error::input(format!("cannot listen on {address}: {error}; close what uses the port, or give another"))
            })?;
            terminal.remark(format_args!("listening for VMC on {}", socket.local_addr().unwrap_or(address)));
            return Ok(Source::Vmc { socket, avatar });
        }
        let path = self.input.as_deref().filter(|path| *path != Path::new(STANDARD));

        match path {
            None if self.input.is_none() && io::stdin().is_terminal() => {
                Err(Error::usage("there is no input; give --camera, --listen PORT or a file, or pipe JSON lines in"))
            }
            Some(path) if !has_extension(path, &["jsonl", "ndjson"]) => {
                let person = flags::load(path, &self.read, terminal)?;
                Ok(Source::Motion { motion: person.motion, in_real_time: !self.fast, looping: self.looping })
            }
            _ if self.looping => Err(Error::usage("JSON lines cannot be looped; record them with -o, and loop that")),
            None => Ok(Source::Lines(Box::new(io::stdin()))),
            Some(path) => {
                Ok(Source::Lines(Box::new(File::open(path).map_err(|error| Error::unreadable(path, error))?)))
            }
        }
    }

    fn outputs(&self, label: &Path, terminal: &Terminal) -> Result<Outputs, Error> {
        let mut outputs = Outputs::default();
        (outputs.vmc, outputs.recordings) = (self.send.clone(), self.output.clone());
        (outputs.raw, outputs.fps) = (self.raw.iter().cloned().collect(), self.fps);
        outputs.every_frame = self.every_frame || self.fast;
        outputs.bone_space = self.bones.map(|space| match space {
            Space::Normalised => BoneSpace::Normalised,
            Space::Raw => BoneSpace::Raw,
        });
        let has_other = !(self.send.is_empty() && self.output.is_empty() && self.json.is_empty()) || self.raw.is_some();
        let input = self.input.as_ref().and_then(|path| path.canonicalize().ok());
        for path in self.json.iter().map(PathBuf::as_path).chain((!has_other).then_some(Path::new(STANDARD))) {
            if input.is_some() && path.canonicalize().ok() == input {
                return Err(Error::usage("this is the input too; give --json another name").in_file(path));
            }
            let opened = match path == Path::new(STANDARD) {
                true => stdout().map(|file| (file, path.to_owned())),
                false => create_recording(path),
            };
            let (file, name) = opened.map_err(|error| Error::unwritable(path, error))?;
            terminal.notes(label, renaming_note(path, &name).as_slice());
            outputs.lines.push(file);
        }
        Ok(outputs)
    }

    fn report(&self, summary: &Summary, terminal: &Terminal) {
        let faults = [
            (summary.late, "late or repeated"),
            (summary.malformed, "malformed"),
            (summary.skipped, "skipped for a newer one"),
            (summary.unsent, "packets not sent"),
        ];
        let faults = faults.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        terminal.remark(format_args!("{} frames{}", summary.frames, faults.collect::<String>()));
        for (path, seconds) in &summary.recordings {
            terminal.remark(format_args!("saved {seconds:.1} s in {}", path.display()));
        }
    }
}

/// Stdout as a file, with no buffer in front of it.
fn stdout() -> io::Result<File> {
    #[cfg(unix)]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    owned.map(File::from)
}

/// A port alone is on loopback. VMC applications listen on IPv4, so a name's IPv4 address is preferred.
fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give a port such as 39539, or a host and a port such as 192.168.1.20:39539".into())
}
