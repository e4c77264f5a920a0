//! A video's pictures, for a preview to draw its result over.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use posewright_render::Footage;
use posewright_vision::{Frame, Video, VisionError};

/// No preview is larger than this many pixels, so the decoder need give no more.
const LONGEST_SIDE: usize = 2560;

pub(crate) struct VideoFootage {
    path: PathBuf,
    aspect: f32,
    /// When its first frame was taken, on the preview's clock.
    start: f64,
    /// Open from the first picture that is asked for.
    playing: Mutex<Option<Playing>>,
}

struct Playing {
    video: Video,
    frame: Frame,
    /// None at the end.
    next: Option<Frame>,
    asked: f64,
}

impl Playing {
    fn open(path: &Path) -> Result<Self, VisionError> {
        let (mut video, mut frame, mut next) =
            (Video::open(path, Some(LONGEST_SIDE))?, Frame::default(), Frame::default());
        let next = (video.read(&mut frame)? && video.read(&mut next)?).then_some(next);
        Ok(Self { video, frame, next, asked: f64::NEG_INFINITY })
    }

    /// Goes on to the frame that is nearest to `time`.
    fn seek(&mut self, time: f64) -> Result<(), VisionError> {
        self.asked = time;
        while let Some(mut next) = self.next.take_if(|next| next.time.midpoint(self.frame.time) <= time) {
            std::mem::swap(&mut self.frame, &mut next);
            self.next = self.video.read(&mut next)?.then_some(next);
        }
        Ok(())
    }
}

impl VideoFootage {
    pub fn new(path: &Path, aspect: f32) -> Self {
        Self { path: path.into(), aspect, start: 0.0, playing: Mutex::default() }
    }

    pub fn starting_at(self, start: f64) -> Self {
        Self { start, ..self }
    }
}

impl Footage for VideoFootage {
    fn aspect(&self) -> f32 {
        self.aspect
    }

    fn picture(&self, time: f64, size: (usize, usize)) -> Result<Vec<[u8; 3]>, String> {
        let failed = |error: VisionError| format!("{}: {error}", self.path.display());
        let time = time - self.start;
        let mut slot = self.playing.lock().unwrap_or_else(PoisonError::into_inner);
        let playing = slot.take().filter(|playing| playing.asked <= time);
        let playing = slot.insert(playing.map_or_else(|| Playing::open(&self.path), Ok).map_err(failed)?);
        playing.seek(time).map_err(failed)?;
        Ok(playing.frame.resized(size))
    }
}

impl fmt::Debug for VideoFootage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(formatter)
    }
}
