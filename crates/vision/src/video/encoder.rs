//! Frames into an MP4, through the user's ffmpeg.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::ffmpeg;
use crate::VisionError;

/// Writes H.264 that any player takes to `file`. `draw` is given where to write each frame's rows of sRGB. With `sound`,
/// the video has that file's, from that many seconds on, if it has any.
pub fn encode_video(
    file: &Path,
    ((width, height), fps, frames): ((usize, usize), f64, usize),
    sound: Option<(&Path, f64)>,
    draw: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), VisionError> {
    let program = ffmpeg::program();
    let mut command = Command::new(&program);
    command.args(format!("-v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i pipe:0").split(' '));
    if let Some((source, start)) = sound {
        command.args(["-ss", &start.to_string()]).args(ffmpeg::file_input(source));
        command.args("-map 0:v -map 1:a:0? -c:a aac".split(' '));
    }
    command.args(["-t", &format!("{:.6}", frames as f64 / fps)]);
    // The source's place and date are not passed on.
    command.args("-map_metadata -1 -map_chapters -1 -movflags +faststart".split(' '));
    command.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709,format=yuv420p"]);
    command.args("-colorspace bt709 -color_primaries bt709 -color_trc bt709".split(' '));
    command.args("-c:v libx264 -preset superfast -crf 20 -threads 2 -f mp4".split(' ')).arg(ffmpeg::file_url(file));
    let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|cause| VisionError::NoFfmpeg {
        need: "a preview as MP4".into(),
        failure: ffmpeg::cannot_run(&program, cause),
    })?;
    let pipe = child.stdin.take();
    // Its log is read meanwhile, or a long one would stop it.
    let (drawn, done) = std::thread::scope(|scope| {
        let done = scope.spawn(|| child.wait_with_output());
        let drawn = pipe.map_or(Ok(()), |mut pipe| draw(&mut pipe));
        (drawn, done.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into())))
    });
    let done = done?;
    if !done.status.success() {
        let log = String::from_utf8_lossy(&done.stderr);
        let cause = log.lines().next().unwrap_or("it gave no cause");
        return Err(VisionError::Video(format!("ffmpeg could not write the video ({cause})")));
    }
    Ok(drawn?)
}
