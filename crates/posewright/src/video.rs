//! Video frames with their true times, from the user's ffmpeg through a pipe.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use posewright_core::Note;
use posewright_puppet::Picture;

use crate::{Error, ErrorKind};

/// Names the program to run in place of `ffmpeg`.
const FFMPEG_VARIABLE: &str = "POSEWRIGHT_FFMPEG";
/// Makes pixels square, and logs each frame's time in microseconds.
const FILTERS: &str = "scale=round(iw*sar):ih,format=rgb24,settb=1/1000000,showinfo=checksum=0";
/// 8K by 8K.
const MOST_PIXELS: usize = 1 << 26;
/// A frame's time is logged before the frame is sent, so it is late only if this is no ffmpeg that we know.
const PATIENCE: Duration = Duration::from_secs(20);
/// The time given to a frame that has none after the one before, in seconds.
const USUAL_FRAME_SECONDS: f64 = 1.0 / 30.0;

/// A frame's time and the video's length, in seconds, as far as the file gives them.
type Timing = (Option<f64>, Option<f64>);

/// Calls `each` with every frame's time, its picture, and the share of the video that is done.
pub fn read_frames(
    path: &Path,
    notes: &mut Vec<Note>,
    mut each: impl FnMut(f64, &Picture, f32) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut ffmpeg, mut pictures, timings) = Ffmpeg::start(path)?;
    let (mut bytes, mut first, mut last) = (Vec::new(), None, None::<f64>);
    let broken = |cause: &dyn std::fmt::Display| Error::input(format!("ffmpeg's frames cannot be read: {cause}"));
    while let Some((width, height)) = read_picture(&mut pictures, &mut bytes).map_err(|error| broken(&error))? {
        let (time, length) = timings.recv_timeout(PATIENCE).map_err(|_| broken(&"it gave no time for one"))?;
        let time =
            time.map(|time| time - *first.get_or_insert(time)).filter(|&time| last.is_none_or(|last| time > last));
        let time = time.unwrap_or(last.map_or(0.0, |last| last + USUAL_FRAME_SECONDS));
        last = Some(time);
        each(
            time,
            &Picture::new(&bytes, width, height)?,
            length.map_or(0.0, |length| (time / length).min(1.0) as f32),
        )?;
    }
    let complaint = ffmpeg.finish();
    if last.is_some() {
        notes.extend(
            complaint.map(|text| Note::warning(format!("the video is damaged, and frames may be missing ({text})"))),
        );
        return Ok(());
    }
    let cause = complaint.unwrap_or_else(|| "it has no frames".into());
    Err(Error::input(format!(
        "ffmpeg finds no video in it ({cause}); give a video, with ffmpeg 5.1 or later, or tracks as .csv or .json"
    )))
}

/// A running ffmpeg, which is ended when this is dropped.
struct Ffmpeg {
    child: Child,
    log: Option<JoinHandle<Option<String>>>,
}

impl Ffmpeg {
    fn start(path: &Path) -> Result<(Self, BufReader<ChildStdout>, Receiver<Timing>), Error> {
        let program = std::env::var_os(FFMPEG_VARIABLE).unwrap_or_else(|| "ffmpeg".into());
        // With the prefix and the list, neither the name nor a playlist inside the file can lead to the network.
        let mut input = OsString::from("file:");
        input.push(path);
        let mut command = Command::new(&program);
        command.args([
            "-nostdin",
            "-hide_banner",
            "-nostats",
            "-loglevel",
            "level+info",
            "-protocol_whitelist",
            "file",
            "-i",
        ]);
        command.arg(input).args(["-map", "0:v:0", "-vf", FILTERS, "-fps_mode", "passthrough"]);
        command.args(["-enc_time_base", "1/1000000", "-c:v", "ppm", "-f", "image2pipe", "pipe:1"]);
        command.env("AV_LOG_FORCE_NOCOLOR", "1").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| {
            Error::new(ErrorKind::MissingProgram, format!(
                "video needs ffmpeg, and `{}` cannot be run ({error}); install it from ffmpeg.org or with your package \
                 manager, or set {FFMPEG_VARIABLE} to its path",
                program.display()
            ))
        })?;
        let (sender, timings) = mpsc::channel();
        let log = child.stderr.take().map(|log| std::thread::spawn(move || read_log(log, &sender)));
        let pictures = child.stdout.take().map(BufReader::new);
        Ok((Self { child, log }, pictures.ok_or_else(|| Error::input("ffmpeg has no output"))?, timings))
    }

    /// Waits for the end, and gives the first error, if there was one.
    fn finish(&mut self) -> Option<String> {
        let failure = self.child.wait().ok().filter(|status| !status.success()).map(|status| status.to_string());
        self.log.take().and_then(|log| log.join().ok()).flatten().or(failure)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Sends on each frame's timing, and gives the first error.
fn read_log(log: ChildStderr, timings: &Sender<Timing>) -> Option<String> {
    let (mut length, mut complaint) = (None, None);
    for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let word_after = |label: &str| {
            line.split_once(label).and_then(|(_, rest)| rest.split([' ', ',']).find(|word| !word.is_empty()))
        };
        if let Some(stamp) = word_after(" pts:").filter(|_| line.starts_with("[Parsed_showinfo")) {
            let _ = timings.send((stamp.parse::<i64>().ok().map(|microseconds| microseconds as f64 / 1e6), length));
        } else if let Some(clock) = word_after("  Duration:").filter(|_| length.is_none()) {
            length = clock
                .split(':')
                .try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?))
                .filter(|&sum| sum > 0.0);
        } else if let Some((_, text)) = line.split_once("[error] ").or_else(|| line.split_once("[fatal] ")) {
            complaint.get_or_insert_with(|| text.trim().trim_end_matches('.').to_owned());
        }
    }
    complaint
}

/// Reads one PPM picture into `bytes`, and gives its size. `None` at the end.
fn read_picture(pipe: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<Option<(usize, usize)>> {
    const LONGEST_LINE: u64 = 32;
    bytes.clear();
    for _ in 0..3 {
        pipe.by_ref().take(LONGEST_LINE).read_until(b'\n', bytes)?;
    }
    if bytes.is_empty() {
        return Ok(None);
    }
    let size = str::from_utf8(bytes).ok().and_then(|heading| {
        let (width, height) = heading.strip_prefix("P6\n")?.strip_suffix("\n255\n")?.split_once(' ')?;
        width.parse::<usize>().ok().zip(height.parse::<usize>().ok())
    });
    let (width, height) = size.ok_or_else(|| io::Error::other("they are not PPM pictures"))?;
    if width.saturating_mul(height) > MOST_PIXELS {
        return Err(io::Error::other(format!("{width} by {height} pixels is too large; scale the video down")));
    }
    bytes.clear();
    let wanted = 3 * width * height;
    bytes.reserve(wanted);
    Ok((pipe.take(wanted as u64).read_to_end(bytes)? == wanted).then_some((width, height)))
}
