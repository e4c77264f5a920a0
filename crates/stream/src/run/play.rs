//! Frames from a recording.

use std::thread;
use std::time::{Duration, Instant};

use posewright::{Error, Landmark, Motion};
use serde_json::Map;

use super::job::Job;
use super::queue::POLL;
use crate::PipelineOptions;

/// A frame that is more than this many seconds overdue is skipped.
const OVERDUE: f64 = 0.25;

/// Tells the pipeline what a file states and a stream would have to show.
pub(super) fn describe(motion: &Motion, options: &mut PipelineOptions) {
    options.read.layout = None;
    options.read.fps = Some(frame_time(motion).recip());
    if let Motion::Take(take) = motion {
        let solve = &mut options.repair.solve;
        *solve = solve.for_take(take);
        let is_finger = |landmark| matches!(landmark, &Some(Landmark::LeftIndexDistal | Landmark::RightIndexDistal));
        solve.fingers.get_or_insert(take.landmarks().iter().any(is_finger));
    }
}

pub(super) fn play(job: &mut Job, motion: &Motion, in_real_time: bool, looping: bool) -> Result<(), Error> {
    let (start, step) = (in_real_time.then(Instant::now), frame_time(motion));
    if let Motion::Clip(clip) = motion {
        job.pipeline.expect(clip);
    }
    let mut offset = 0.0;
    loop {
        match motion {
            Motion::Clip(clip) => {
                for (frame, local) in clip.poses().enumerate() {
                    let (time, is_last) = (offset + frame as f64 * step, frame + 1 == clip.frame_count());
                    if is_due(job, start, time, is_last) {
                        job.pipeline.set_face(clip.weights().map(|(name, weights)| (name, weights[frame])));
                        let is_taken = job.pipeline.step_pose(time, clip.skeleton(), local)?.is_some();
                        job.deliver(is_taken, &Map::new());
                    }
                }
                offset += clip.duration() + step;
            }
            Motion::Take(take) => {
                for (index, (frame, own)) in
                    take.view().as_deref().unwrap_or(take).frames().zip(take.times()).enumerate()
                {
                    let time = offset + (own - take.times()[0]);
                    if is_due(job, start, time, index + 1 == take.frame_count()) {
                        job.pipeline.see_face(time, take.face().iter().map(|(name, own)| (&**name, own[index])));
                        let is_taken = job.pipeline.step_frame(time, &frame)?.is_some();
                        job.deliver(is_taken, &Map::new());
                    }
                }
                offset += take.duration() + step;
            }
        }
        if job.is_over() {
            return Ok(());
        }
        if job.body_since.is_none() {
            return Err(posewright_repair::RepairError::NoBody.into());
        }
        if !looping {
            return Ok(());
        }
    }
}

/// Waits until `time` seconds after `start`, and says whether the frame is still to be played.
fn is_due(job: &mut Job, start: Option<Instant>, time: f64, is_last: bool) -> bool {
    while !job.is_over() {
        let early = start.map_or(0.0, |start| time - start.elapsed().as_secs_f64());
        if early > 0.0 {
            thread::sleep(Duration::from_secs_f64(early.min(POLL.as_secs_f64())));
        } else if early < -OVERDUE && !is_last {
            job.summary.skipped += 1;
            break;
        } else {
            return true;
        }
    }
    false
}

fn frame_time(motion: &Motion) -> f64 {
    match motion {
        Motion::Clip(clip) => clip.frame_time(),
        Motion::Take(take) => take.usual_frame_time(),
    }
}
