//! Changes of length, rate, side and notation, which leave the movement itself alone.

use std::ops::Range;

use posewright_core::{Clip, RotationOrder, Skeleton};
use posewright_formats::Motion;

use crate::{Error, ErrorKind};

/// A frame this close to a cut, in seconds, is on it. Files round their frame times.
const ON_THE_CUT: f64 = 5e-4;

/// The same motion at `fps` frames a second.
pub fn resample(motion: &Motion, fps: f64) -> Result<Motion, Error> {
    Ok(match motion {
        Motion::Clip(clip) => Motion::Clip(clip.resampled(fps.recip())?),
        Motion::Take(take) => Motion::Take(take.resampled(fps.recip())?),
    })
}

/// The frames from `start` to `end`, both included, in seconds from the first frame. `end` may lie past the last.
pub fn trim(motion: &Motion, start: f64, end: f64) -> Result<Motion, Error> {
    match motion {
        Motion::Clip(clip) => trim_clip(clip, start, end).map(Motion::Clip),
        Motion::Take(take) => {
            let frames = frames_between(take.times().iter().map(|time| time - take.times()[0]), start, end)?;
            Ok(Motion::Take(take.part(frames)?))
        }
    }
}

pub(crate) fn trim_clip(clip: &Clip, start: f64, end: f64) -> Result<Clip, Error> {
    let frames = frames_between((0..clip.frame_count()).map(|frame| frame as f64 * clip.frame_time()), start, end)?;
    Ok(clip.part(frames)?)
}

fn frames_between(times: impl Iterator<Item = f64>, start: f64, end: f64) -> Result<Range<usize>, Error> {
    let times: Vec<f64> = times.collect();
    let frames = times.partition_point(|&time| time < start - ON_THE_CUT)
        ..times.partition_point(|&time| time <= end + ON_THE_CUT);
    let duration = times.last().copied().unwrap_or_default();
    let (kind, problem) = match () {
        () if start.is_nan() || end.is_nan() || end < start => {
            (ErrorKind::Usage, format!("the end, {end} s, is not after the start, {start} s"))
        }
        () if frames.start == times.len() => {
            (ErrorKind::Motion, format!("the start, {start} s, is past the last frame, at {duration:.3} s"))
        }
        () if frames.is_empty() => (ErrorKind::Motion, format!("no frame lies from {start} s to {end} s")),
        () => return Ok(frames),
    };
    Err(Error::new(kind, problem))
}

/// The same motion, to be written to BVH with every joint's rotations in this order.
pub fn with_rotation_order(clip: &Clip, order: RotationOrder) -> Result<Clip, Error> {
    let mut joints = clip.skeleton().joints().to_vec();
    for joint in &mut joints {
        // A root with no channels of its own gets a zero offset and position curves; with an order it must ask for them.
        joint.channels.position |= joint.parent.is_none();
        if joint.parent.is_none() && joint.channels.order.is_none() {
            joint.rest.translation = Default::default();
        }
        joint.channels.order = Some(order);
    }
    let skeleton = Skeleton::new(joints)?.with_humanoid(clip.skeleton().humanoid());
    Ok(clip.on_skeleton(skeleton, clip.all_poses().to_vec())?)
}
