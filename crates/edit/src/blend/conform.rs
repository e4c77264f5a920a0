//! Puts every clip on the first one's skeleton, at its rate.

use posewright_core::{Clip, Note, Skeleton, Transform};

use super::BlendError;
use super::armature::size_of;
use crate::EditError;
use crate::joints::same_bones;

/// Fewer frames than this have no motion to match.
const LEAST_FRAMES: usize = 4;
/// Frame times that differ by less than this share are one rate, rounded in two ways.
const SAME_RATE: f64 = 2e-3;
/// The most frames that resampling may make of each: enough for 5 frames a second beside 1,000.
const MOST_RESAMPLING: f64 = 250.0;

/// `clips` on the first one's skeleton and at its rate. It adds to `notes` which had to be changed.
pub fn conform(clips: &[&Clip], notes: &mut Vec<Note>) -> Result<Vec<Clip>, EditError> {
    let first = *clips.first().ok_or(BlendError::NoClips)?;
    let mut conformed = Vec::with_capacity(clips.len());
    for (index, &clip) in clips.iter().enumerate() {
        let mut clip = clip.clone();
        if (clip.frame_time() / first.frame_time() - 1.0).abs() > SAME_RATE {
            let [from, to] = [clip.frame_time(), first.frame_time()].map(|time| (100.0 / time).round() / 100.0);
            if clip.frame_time() > MOST_RESAMPLING * first.frame_time() {
                return Err(BlendError::OtherRate { clip: index, fps: from, first: to }.into());
            }
            notes.push(Note::warning(format!("clip {} was resampled from {from} to {to} fps", index + 1)));
            clip = clip.resampled(first.frame_time())?;
        }
        if clip.frame_count() < LEAST_FRAMES {
            return Err(BlendError::TooShort { clip: index, frames: clip.frame_count(), least: LEAST_FRAMES }.into());
        }
        if !same_bones(first.skeleton(), clip.skeleton()) {
            notes.push(Note::warning(format!("clip {} was retargeted to the first clip's skeleton", index + 1)));
            clip = moved_to(first.skeleton(), &clip, index)?;
        }
        let poses = clip.all_poses().to_vec();
        conformed.push(first.mixed(poses, &[&clip], |_, frame| (frame as f64 * clip.frame_time(), 1.0))?);
    }
    Ok(conformed)
}

fn moved_to(target: &Skeleton, clip: &Clip, index: usize) -> Result<Clip, EditError> {
    let source = clip.skeleton();
    if target.is_humanoid() && source.is_humanoid() {
        return Ok(crate::retarget(clip, target, &[], &Default::default())?.clip);
    }
    // Any other body is matched by its joints' names, and its movements are scaled by its size.
    let mut matches: Vec<usize> = Vec::with_capacity(target.joint_count());
    for joint in target.joints() {
        let parent = joint.parent.map(|parent| matches[parent]);
        let found = source.joints().iter().position(|other| other.name == joint.name && other.parent == parent);
        matches.push(found.ok_or_else(|| BlendError::OtherSkeleton { clip: index, joint: joint.name.clone() })?);
    }
    let scale = size_of(target) / size_of(source);
    let moved = clip.poses().flat_map(|pose| {
        target.joints().iter().zip(&matches).map(move |(joint, &other)| {
            let (now, rest) = (pose[other], source.joints()[other].rest.translation);
            let translation = match joint.parent {
                Some(_) => joint.rest.translation + (now.translation - rest) * scale,
                None => now.translation * scale,
            };
            Transform::new(now.rotation, translation)
        })
    });
    Ok(clip.on_skeleton(target.clone(), moved.collect())?)
}
