//! The newest frame of a camera, through ffmpeg.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::ffmpeg::{self, Ffmpeg, Process};
use super::{Decoded, FrameTimer};
use crate::{Frame, VisionError};

/// Larger frames are scaled down to this many pixels on their longer side, to keep the delay short.
const LONGEST_SIDE: usize = 1280;

#[derive(Default)]
struct NewestFrame {
    frame: Frame,
    is_unread: bool,
    end: Option<Result<(), VisionError>>,
}

/// A camera that is filming. Frames that are not taken in time are dropped, so delay does not build up.
pub struct Camera {
    newest: Arc<(Mutex<NewestFrame>, Condvar)>,
    process: Process,
}

/// DirectShow knows cameras by name alone, so a number is looked up in its list.
fn direct_show_name(program: &Path, number: usize) -> Option<String> {
    let list =
        Command::new(program).args(["-hide_banner", "-list_devices", "true", "-f", "dshow", "-i", "list"]).output();
    let list = String::from_utf8_lossy(&list.ok()?.stderr).into_owned();
    list.lines().filter(|line| line.contains("(video")).nth(number)?.split('"').nth(1).map(String::from)
}

fn device_input(program: &Path, name: &str) -> Vec<OsString> {
    let number = name.parse::<usize>().ok();
    let (driver, device) = if cfg!(windows) {
        let listed = number.and_then(|number| direct_show_name(program, number));
        (&["dshow"][..], format!("video={}", listed.as_deref().unwrap_or(name)))
    } else if cfg!(target_os = "macos") {
        // Its default rate, 29.97, is one that most cameras refuse.
        (&["avfoundation", "-framerate", "30"][..], format!("{name}:none"))
    } else {
        (&["v4l2"][..], number.map_or(name.into(), |number| format!("/dev/video{number}")))
    };
    let words = ["-fflags", "nobuffer", "-f"].iter().chain(driver).copied().chain(["-i", &device]);
    words.map(OsString::from).collect()
}

impl Camera {
    /// Starts the camera with this number, from 0, or this name. A video file plays at its own pace, as if live.
    pub fn open(name: &str) -> Result<Self, VisionError> {
        let (program, is_file) = (ffmpeg::program(), Path::new(name).is_file());
        let paced = || [vec!["-re".into()], ffmpeg::file_input(name.as_ref())].concat();
        let input = if is_file { paced() } else { device_input(&program, name) };
        let mut ffmpeg = Ffmpeg::start(&program, &input, Some(LONGEST_SIDE))
            .map_err(|failure| VisionError::NoFfmpeg { need: "a camera".into(), failure })?;
        let camera = Self { newest: Arc::default(), process: ffmpeg.process.clone() };
        let (shared, name) = (Arc::clone(&camera.newest), name.to_owned());
        std::thread::spawn(move || {
            let (mut frame, mut clock, mut is_over) = (Frame::default(), FrameTimer::default(), false);
            while !is_over {
                let read = ffmpeg.read(&mut frame);
                let mut newest = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                match read {
                    Ok(Decoded::Frame(stamp)) => {
                        frame.time = clock.time(stamp);
                        std::mem::swap(&mut newest.frame, &mut frame);
                        newest.is_unread = true;
                    }
                    Ok(Decoded::End(_)) if is_file && clock.last.is_some() => newest.end = Some(Ok(())),
                    Ok(Decoded::End(cause)) => {
                        let cause = cause.unwrap_or_else(|| "it stopped".into());
                        newest.end = Some(Err(VisionError::Camera { name: name.clone(), cause }));
                    }
                    Err(error) => newest.end = Some(Err(error)),
                }
                is_over = newest.end.is_some();
                shared.1.notify_all();
            }
        });
        Ok(camera)
    }

    /// Puts the newest frame in `frame`, and gives true; false if none comes within `patience`; `None` at the end.
    pub fn read(&self, frame: &mut Frame, patience: Duration) -> Result<Option<bool>, VisionError> {
        let newest = self.newest.0.lock().unwrap_or_else(PoisonError::into_inner);
        let waited =
            self.newest.1.wait_timeout_while(newest, patience, |newest| !newest.is_unread && newest.end.is_none());
        let (mut newest, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if std::mem::take(&mut newest.is_unread) {
            std::mem::swap(&mut newest.frame, frame);
            return Ok(Some(true));
        }
        newest.end.as_mut().map_or(Ok(Some(false)), |end| std::mem::replace(end, Ok(())).map(|()| None))
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        self.process.end();
    }
}
