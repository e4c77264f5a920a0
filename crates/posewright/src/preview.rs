//! Pictures of motion.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use posewright_core::{Clip, Take};
use posewright_formats::{Character, Motion};
use posewright_render::{self as render, PreviewOptions};
use posewright_repair::{RepairOptions, Repaired};

use crate::footage::VideoFootage;
use crate::output::{OutputKind, write_whole};
use crate::{Error, ErrorKind};

/// One labelled body in a preview.
#[derive(Debug, Clone)]
pub struct Figure(render::Figure);

impl Figure {
    /// A clip on the wooden mannequin.
    pub fn of_clip(label: &str, clip: &Clip) -> Self {
        Self(render::Figure::skinned(label, clip, render::mannequin_for(clip)))
    }

    /// A clip in the skin of the character whose skeleton it is on. For a character with no skin, the mannequin stands in.
    pub fn of_character(label: &str, clip: &Clip, character: &Character) -> Self {
        match character.meshes() {
            [] => Self::of_clip(label, clip),
            meshes => Self(render::Figure::skinned(label, clip, meshes.to_vec())),
        }
    }

    /// The input of a repair as a stick figure, in the result's space, with each joint coloured by its state. If its
    /// `source` is a video, it is that video with the result's bones drawn over it.
    pub fn before(label: &str, repaired: &Repaired, source: Option<&Path>) -> Result<Self, Error> {
        let report = &repaired.report;
        if let Some((video, view)) = source.filter(|file| crate::track::is_video(file)).zip(repaired.viewpoints.first())
        {
            let footage = Arc::new(VideoFootage::new(video, (view.span.x / view.span.y).abs()));
            let bones = render::Figure::skeleton(label, &repaired.clip).with_report(report);
            return Ok(Self(bones.over(footage, &repaired.viewpoints)));
        }
        let names = report.joints.iter().map(ToString::to_string).collect();
        let times = (0..report.frame_count()).map(|frame| frame as f64 * report.frame_time).collect();
        Ok(Self(render::Figure::sticks(label, &Take::new(names, times, report.before.clone())?).with_report(report)))
    }

    /// The result's bones over each video but the first, if several cameras saw it.
    pub fn over_other_views(repaired: &Repaired) -> Vec<Self> {
        let over = |view: &posewright_core::ViewFit| {
            let footage =
                VideoFootage::new(&view.file, view.size[0] as f32 / view.size[1] as f32).starting_at(view.offset);
            let bones = render::Figure::skeleton(view.name(), &repaired.clip).with_report(&repaired.report);
            Self(bones.over(Arc::new(footage), &[view.viewpoint]))
        };
        repaired.report.views.iter().skip(1).filter(|view| crate::track::is_video(&view.file)).map(over).collect()
    }

    /// The result of a repair on the wooden mannequin, with each joint coloured by its state.
    pub fn after(label: &str, repaired: &Repaired) -> Self {
        Self(Self::of_clip(label, &repaired.clip).0.with_report(&repaired.report))
    }

    /// Motion as it is, with each joint of a human body coloured by what repair would make of it.
    pub fn judged(label: &str, motion: &Motion, options: &RepairOptions, source: Option<&Path>) -> Result<Self, Error> {
        match (motion, crate::repair(motion, options)) {
            (Motion::Take(_), Ok(repaired)) => Self::before(label, &repaired, source),
            (Motion::Clip(clip), Ok(repaired)) => Ok(Self(Self::of_clip(label, clip).0.with_report(&repaired.report))),
            (_, Err(error)) if error.kind() != ErrorKind::NoBody => Err(error),
            (Motion::Take(take), Err(_)) => Ok(Self(render::Figure::sticks(label, take))),
            (Motion::Clip(clip), Err(_)) => Ok(Self::of_clip(label, clip)),
        }
    }
}

/// Figures side by side, and how they are seen.
#[derive(Debug, Clone)]
pub struct Drawing {
    pub(crate) figures: Vec<Figure>,
    /// For a GIF or a contact sheet.
    pub(crate) small: PreviewOptions,
    pub(crate) video: PreviewOptions,
    /// A file with a video's sound, and its seconds at the first frame.
    pub(crate) sound: Option<(PathBuf, f64)>,
}

/// Writes an `.mp4`, an animated `.gif` or a `.png` contact sheet, telling `progress` the share done.
pub(crate) fn save_preview(drawing: &Drawing, path: &Path, progress: &dyn Fn(f32)) -> Result<(), Error> {
    let figures: Vec<_> = drawing.figures.iter().map(|figure| figure.0.clone()).collect();
    let extension = OutputKind::Preview.extension_of(path)?;
    let options = if extension == "mp4" { &drawing.video } else { &drawing.small };
    let sound = drawing.sound.as_ref().map(|(file, start)| (file.as_path(), *start));
    match extension {
        "mp4" => {
            let frames = render::Frames::new(&figures, options).map_err(|error| Error::output(error).in_file(path))?;
            let draft = tempfile::NamedTempFile::new().map_err(Error::output)?;
            let encoded = posewright_vision::encode_video(
                draft.path(),
                (frames.size(), options.fps, frames.count),
                sound,
                |out| {
                    let mut take = |frame: usize, pixels: &[u8]| {
                        out.write_all(pixels).map(|()| progress(frame as f32 / frames.count as f32))
                    };
                    frames.draw(&mut take).map_err(std::io::Error::other)
                },
            );
            encoded.map_err(|error| Error::from(error).in_file(path))?;
            write_whole(path, |out| std::io::copy(&mut draft.reopen()?, out).map(drop))
        }
        "gif" => write_whole(path, |out| {
            render::gif(&figures, options, out, &mut |done, all| progress(done as f32 / all as f32))
        }),
        _ => write_whole(path, |out| render::contact_sheet(&figures, options, out)),
    }
}
