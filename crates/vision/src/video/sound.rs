//! How loud a video is over time, through the user's ffmpeg.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use super::ffmpeg;

/// The seconds from one value to the next.
pub const LOUDNESS_STEP: f32 = 0.005;
const RATE: usize = 8000;
/// Only this many seconds are listened to.
const LONGEST: &str = "1800";

/// The root mean square of each step's samples. It is empty if there is no sound, or no ffmpeg to read it.
pub fn loudness(video: &Path) -> Vec<f32> {
    let mut command = Command::new(ffmpeg::program());
    command.args(["-nostdin", "-v", "quiet"]).args(ffmpeg::file_input(video));
    command.args(format!("-map 0:a:0 -t {LONGEST} -af aresample=async=1:first_pts=0 -ac 1 -ar {RATE}").split(' '));
    command.args(["-f", "f32le", "pipe:1"]);
    let Ok(mut child) = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn() else {
        return Vec::new();
    };
    let (mut step, mut values) = (vec![0; 4 * (LOUDNESS_STEP * RATE as f32).round() as usize], Vec::new());
    while child.stdout.as_mut().is_some_and(|out| out.read_exact(&mut step).is_ok()) {
        let squares = step.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).powi(2));
        values.push((squares.sum::<f32>() * 4.0 / step.len() as f32).sqrt());
    }
    _ = child.wait();
    values
}
