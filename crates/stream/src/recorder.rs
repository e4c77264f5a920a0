//! A recording that is on disk as it goes.

use std::borrow::Cow;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use posewright::internal::{OutputKind, write_clip, write_take};
use posewright::project::SaveOptions;
use posewright::{Character, Error, Frame, Motion, Note, Remedy, Setting, Skeleton, Transform};
use posewright_core::Measure;
use posewright_formats::Format;

use crate::bones::{about_face, in_axes};
use crate::{Given, Output, renaming_note, save_recording, spool};

/// A recording that is safely on the disk.
#[derive(Debug)]
pub struct Recorded {
    /// The name that was asked for, or the next free one.
    pub path: PathBuf,
    /// Says so, if it is another.
    pub note: Option<Note>,
    /// What the file holds.
    pub motion: Motion,
}

/// Appends each frame to `NAME.spool`, and turns that into the file `NAME` at the end, or into the next free name.
///
/// A recorder that is dropped, or whose process is killed, leaves its spool for [`Recorder::recover`]. Its memory does
/// not grow until it is finished.
#[derive(Debug)]
pub struct Recorder {
    path: PathBuf,
    spool_path: PathBuf,
    spool: File,
    fps: Option<f64>,
    /// The id of the skeleton, or the measure of the points, that the spool last stated.
    skeleton_id: Option<u64>,
    measure: Option<Measure>,
    picture_size: Option<[u32; 2]>,
    rest: Vec<Transform>,
    line: String,
    frames: u64,
}

impl Recorder {
    /// Starts a recording that will have `fps` frames a second, or else the usual rate nearest its own.
    ///
    /// It refuses to replace the spool of an unfinished recording.
    pub fn create(path: impl AsRef<Path>, fps: Option<f64>) -> Result<Self, Error> {
        let (path, spool_path) = (path.as_ref().to_owned(), Self::spool_of(&path));
        check_output(&path)?;
        let spool = File::create_new(&spool_path).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                let error = Error::output("this is an unfinished recording; delete it").in_file(&spool_path);
                error.with(Remedy::Choose(Setting::Recover, vec![spool_path.display().to_string()]))
            }
            _ => Error::unwritable(&spool_path, error),
        })?;
        // Not every disk has locks, and a recording does not need one.
        let _ = spool.try_lock();
        let (rest, line) = (Vec::new(), String::new());
        Ok(Self {
            path,
            spool_path,
            spool,
            fps,
            skeleton_id: None,
            measure: None,
            picture_size: None,
            rest,
            line,
            frames: 0,
        })
    }

    /// Where the recording of `path` is spooled.
    pub fn spool_of(path: impl AsRef<Path>) -> PathBuf {
        path.as_ref().with_added_extension("spool")
    }

    /// Adds the avatar's pose, or else the performer's repaired one. The recording starts once a body is seen.
    pub fn push(&mut self, output: &Output) -> Result<(), Error> {
        if !output.repaired.has_body() && self.frames == 0 {
            return Ok(());
        }
        self.follow(output.skeleton, output.skeleton_id)?;
        // A solved body's rotations go on the last skeleton, whose bone lengths have settled.
        let is_solved = output.character.is_none() && matches!(output.given, Given::Points(..));
        self.push_placed(output, output.skeleton, output.local, is_solved)
    }

    /// Adds a pose of `skeleton` with the face of `output`, and where its root puts it.
    fn push_placed(
        &mut self,
        output: &Output,
        skeleton: &Skeleton,
        local: &[Transform],
        is_rigid: bool,
    ) -> Result<(), Error> {
        let mut local = Cow::from(local);
        if output.root != Transform::IDENTITY {
            let (origin, local) = (in_axes(about_face(skeleton), output.root), local.to_mut());
            skeleton.roots().for_each(|root| local[root] = origin * local[root]);
        }
        spool::write_pose(&mut self.line, output.time, &local, &self.rest, is_rigid, output.face);
        self.append_frame()
    }

    /// Adds the frame as it came, for the better repair that a whole take allows. Points need a `.json`, `.csv` or `.trc` name.
    pub fn push_raw(&mut self, output: &Output) -> Result<(), Error> {
        self.picture_size = output.picture_size;
        match output.given {
            Given::Points(frame, measure) => self.push_points(output.time, frame, measure, output.face),
            Given::Pose(local) => {
                self.follow(output.performer, output.performer_id)?;
                self.push_placed(output, output.performer, local, false)
            }
        }
    }

    /// Adds a sensor's landmarks at `time` seconds.
    pub fn push_frame(&mut self, time: f64, frame: &Frame, measure: Measure) -> Result<(), Error> {
        self.push_points(time, frame, measure, &[])
    }

    fn push_points(&mut self, time: f64, frame: &Frame, measure: Measure, face: &[(String, f32)]) -> Result<(), Error> {
        if self.measure.replace(measure) != Some(measure) {
            self.line = spool::measure_line(measure, self.picture_size);
            self.append()?;
        }
        spool::write_points(&mut self.line, time, frame, face);
        self.append_frame()
    }

    /// Names the skeleton of the poses that [`Self::push_pose`] will be given.
    pub fn set_skeleton(&mut self, skeleton: &Skeleton) -> Result<(), Error> {
        (self.rest, self.skeleton_id) = (skeleton.rest_local(), None);
        self.line = spool::skeleton_line(skeleton, self.fps);
        self.append()
    }

    /// Adds a pose, local to each parent, at `time` seconds.
    pub fn push_pose(&mut self, time: f64, local: &[Transform]) -> Result<(), Error> {
        spool::write_pose(&mut self.line, time, local, &self.rest, false, &[]);
        self.append_frame()
    }

    /// How many frames it holds.
    pub fn frame_count(&self) -> u64 {
        self.frames
    }

    /// Writes the file, into `character` if the poses are on one, and removes the spool. After a failure the spool stays.
    ///
    /// With no frames there is no file, and the answer is `None`.
    pub fn finish(self, character: Option<&Character>) -> Result<Option<Recorded>, Error> {
        drop(self.spool);
        if self.frames == 0 {
            return fs::remove_file(&self.spool_path)
                .map(|()| None)
                .map_err(|e| Error::unwritable(&self.spool_path, e));
        }
        Self::save(&self.spool_path, &self.path, character)
            .map(Some)
            .map_err(|error| Error::output(format!("{error}\nThe recording is safe in {}", self.spool_path.display())))
    }

    /// As [`Self::finish`], for a spool that was left behind.
    pub fn recover(spool: &Path, path: &Path, character: Option<&Character>) -> Result<Recorded, Error> {
        check_output(path)?;
        if File::open(spool).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock))) {
            return Err(Error::input("this is still being recorded; stop that stream, which saves it").in_file(spool));
        }
        Self::save(spool, path, character)
    }

    fn save(spool: &Path, path: &Path, character: Option<&Character>) -> Result<Recorded, Error> {
        let mut motion = spool::read_spool(spool)?;
        if let (Motion::Clip(clip), Some(character)) = (&mut motion, character) {
            if !spool::has_same_joints(clip.skeleton(), character.skeleton()) {
                let error = Error::input("this was not recorded on that character").in_file(spool);
                return Err(error.with(Remedy::LeaveOut(Setting::To)));
            }
            let poses = clip.all_poses().to_vec();
            let on_character = posewright::Clip::new(character.skeleton().clone(), clip.frame_time(), poses)?;
            *clip = on_character
                .with_curves(clip.curves().clone())?
                .with_file_space(character.file_space())
                .with_character(Some(character.clone()))?;
        }
        let bytes = encode(&motion, path).map_err(|error| error.in_file(path))?;
        let saved = save_recording(path, &bytes).map_err(|error| Error::unwritable(path, error))?;
        fs::remove_file(spool).map_err(|error| Error::unwritable(spool, error))?;
        Ok(Recorded { note: renaming_note(path, &saved), path: saved, motion })
    }

    fn follow(&mut self, skeleton: &Skeleton, id: u64) -> Result<(), Error> {
        if self.skeleton_id != Some(id) {
            self.set_skeleton(skeleton)?;
            self.skeleton_id = Some(id);
        }
        Ok(())
    }

    fn append_frame(&mut self) -> Result<(), Error> {
        self.append()?;
        self.frames += 1;
        Ok(())
    }

    /// One write for each line, with no buffer, so that a kill loses no more than that line.
    fn append(&mut self) -> Result<(), Error> {
        self.line.push('\n');
        self.spool.write_all(self.line.as_bytes()).map_err(|error| Error::unwritable(&self.spool_path, error))
    }
}

fn check_output(path: &Path) -> Result<(), Error> {
    let kind = if Format::of_path(path) == Some(Format::Json) { OutputKind::Landmarks } else { OutputKind::Motion };
    posewright::internal::check_output(path, kind).map(drop)
}

fn encode(motion: &Motion, path: &Path) -> Result<Vec<u8>, Error> {
    let (format, mut options, mut bytes) =
        (Format::of_path(path).unwrap_or(Format::Bvh), SaveOptions::default(), Vec::new());
    options.clip_name = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
    match motion {
        Motion::Clip(clip) => write_clip(clip, format, &options, &mut bytes)?,
        Motion::Take(take) => write_take(take, format, &mut bytes)?,
    }
    Ok(bytes)
}
