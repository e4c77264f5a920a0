//! Frames from the user's ffmpeg through a pipe, and their times from its log.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use super::{Decoded, FFMPEG_VARIABLE};
use crate::colour::{Colour, LumaMatrix, Transfer};
use crate::{Frame, VisionError};

/// A frame's time is logged before the frame is sent, so it is late only if this is no ffmpeg that we know.
const PATIENCE: Duration = Duration::from_secs(20);
/// Longer than any line of a Y4M stream, in bytes.
const LONGEST_LINE: u64 = 512;

pub(super) fn program() -> PathBuf {
    std::env::var_os(FFMPEG_VARIABLE).map_or("ffmpeg".into(), PathBuf::from)
}

pub(super) fn cannot_run(program: &Path, cause: impl std::fmt::Display) -> String {
    format!("`{}` cannot be run ({cause})", program.display())
}

pub(super) fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// With the prefix and the list, neither the name nor a playlist inside the file can lead to the network.
pub(super) fn file_input(path: &Path) -> Vec<OsString> {
    vec!["-protocol_whitelist".into(), "file".into(), "-i".into(), file_url(path)]
}

/// What the log has said when it tells of a frame.
#[derive(Clone, Copy, Default)]
struct LoggedFrame {
    /// In seconds, as is the video's length.
    time: Option<f64>,
    length: Option<f64>,
    colour: Option<Colour>,
}

/// A process that any thread may end.
#[derive(Clone)]
pub(super) struct Process(Arc<Mutex<Child>>);

impl Process {
    pub fn end(&self) {
        if let Ok(mut child) = self.0.lock() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// A running ffmpeg, which is ended when this is dropped.
pub(super) struct Ffmpeg {
    pub process: Process,
    pictures: BufReader<ChildStdout>,
    entries: Receiver<LoggedFrame>,
    log: Option<JoinHandle<Option<String>>>,
    size: Option<(usize, usize)>,
    /// In seconds.
    pub length: Option<f64>,
}

fn unreadable(cause: impl std::fmt::Display) -> VisionError {
    VisionError::Video(format!("ffmpeg's frames cannot be read ({cause}); use ffmpeg 5.1 or later"))
}

impl Ffmpeg {
    /// The error says what could not be run.
    pub fn start(program: &Path, input: &[OsString], longest_side: Option<usize>) -> Result<Self, String> {
        // ffmpeg turns the picture upright by itself. This makes pixels square, and logs times in microseconds.
        let scale = longest_side.map_or("1".into(), |side| format!("min(1,{side}/max(iw*sar,ih))"));
        let filters = format!(
            "scale='round(iw*sar*{scale})':'round(ih*{scale})':flags=bilinear:out_range=tv,format=yuv420p,\
             settb=1/1000000,showinfo=checksum=0"
        );
        let mut command = Command::new(program);
        command.args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info"]).args(input);
        command.args(["-map", "0:V:0", "-vf", &filters, "-fps_mode", "passthrough", "-enc_time_base", "1/1000000"]);
        command.args(["-f", "yuv4mpegpipe", "pipe:1"]).env("AV_LOG_FORCE_NOCOLOR", "1");
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| cannot_run(program, error))?;
        let (pictures, log) =
            child.stdout.take().zip(child.stderr.take()).ok_or_else(|| cannot_run(program, "it has no output"))?;
        let (sender, entries) = mpsc::channel();
        let log = Some(std::thread::spawn(move || read_log(log, &sender)));
        let process = Process(Arc::new(Mutex::new(child)));
        Ok(Self { process, pictures: BufReader::new(pictures), entries, log, size: None, length: None })
    }

    fn line(&mut self) -> Result<String, VisionError> {
        let mut line = String::new();
        self.pictures.by_ref().take(LONGEST_LINE).read_line(&mut line).map_err(unreadable)?;
        Ok(line)
    }

    pub fn read(&mut self, frame: &mut Frame) -> Result<Decoded, VisionError> {
        let mut line = self.line()?;
        if let Some(heading) = line.strip_prefix("YUV4MPEG2") {
            let side = |letter| heading.split(' ').find_map(|word| word.strip_prefix(letter)?.parse().ok());
            self.size = side('W').zip(side('H'));
            line = self.line()?;
        }
        if line.is_empty() {
            return Ok(self.finish());
        }
        let (width, height) =
            self.size.filter(|_| line.starts_with("FRAME")).ok_or_else(|| unreadable("they are not Y4M"))?;
        let entry = self.entries.recv_timeout(PATIENCE).map_err(|_| unreadable("it gave no time for one"))?;
        self.length = entry.length;
        let planes = frame.reshape(width, height, entry.colour.unwrap_or_default())?;
        Ok(if self.pictures.read_exact(planes).is_ok() { Decoded::Frame(entry.time) } else { self.finish() })
    }

    fn finish(&mut self) -> Decoded {
        let complaint = self.log.take().and_then(|log| log.join().ok()).flatten();
        let status = self.process.0.lock().ok().and_then(|mut child| child.wait().ok());
        Decoded::End(complaint.or(status.filter(|status| !status.success()).map(|status| status.to_string())))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.process.end();
    }
}

/// From the description of a stream, such as `hevc (Main 10), yuv420p10le(tv, bt2020nc/bt2020/arib-std-b67), ...`.
fn colour_of(stream: &str) -> Colour {
    let has = |name| stream.split([' ', ',', '(', ')']).any(|word| word.split('/').next() == Some(name));
    let matrix = [("bt709", LumaMatrix::Bt709), ("bt2020nc", LumaMatrix::Bt2020), ("bt2020c", LumaMatrix::Bt2020)];
    let transfer = [("arib-std-b67", Transfer::Hlg), ("smpte2084", Transfer::Pq)];
    Colour {
        matrix: matrix.into_iter().find(|known| has(known.0)).unwrap_or_default().1,
        transfer: transfer.into_iter().find(|known| stream.contains(known.0)).unwrap_or_default().1,
        is_full_range: false,
    }
}

/// Sends on an entry for each frame, and gives the first error.
fn read_log(log: ChildStderr, entries: &Sender<LoggedFrame>) -> Option<String> {
    let (mut entry, mut complaint) = (LoggedFrame::default(), None);
    for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let word_after = |label: &str| {
            line.split_once(label).and_then(|(_, rest)| rest.split([' ', ',']).find(|word| !word.is_empty()))
        };
        if let Some(stamp) = word_after(" pts:").filter(|_| line.starts_with("[Parsed_showinfo")) {
            entry.time = stamp.parse::<i64>().ok().map(|microseconds| microseconds as f64 / 1e6);
            let _ = entries.send(entry);
        } else if let Some(clock) = word_after("  Duration:").filter(|_| entry.length.is_none()) {
            entry.length = clock.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
        } else if let Some((_, stream)) = line.split_once(": Video: ").filter(|_| !line.contains("(attached pic)")) {
            entry.colour.get_or_insert_with(|| colour_of(stream));
        } else if let Some((_, text)) = line.split_once("[error] ").or_else(|| line.split_once("[fatal] ")) {
            let text = if text.contains("matches no streams") { "it has no pictures" } else { text };
            complaint.get_or_insert_with(|| text.trim().trim_end_matches('.').to_owned());
        }
    }
    complaint
}
