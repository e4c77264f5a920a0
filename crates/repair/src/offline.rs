//! Repair of a whole recording, looking both ways.

use posewright_core::{Clip, Frame, Landmark, Note, Report, Skeleton, Transform, Vec3};

use crate::aim::Aimer;
use crate::body::{Gauge, Proportions};
use crate::confidence::{self, torso};
use crate::fill::{motion, nearest};
use crate::solve::{self, Rig, Solver};
use crate::table::{ByLandmark, Draft, blank_report, record, runs_where};
use crate::world::{Placement, Space, Stance, ground};
use crate::{
    Even, Method, Progress, RepairError, RepairOptions, Repaired, SolveOptions, body_frames, constrain, feet, sides,
    smooth,
};

/// The space of a recording.
pub(crate) struct Setting {
    space: Space,
    has_several_people: bool,
}

impl Setting {
    pub fn of(people: &[Even], options: &SolveOptions) -> Self {
        let takes: Vec<&[Frame]> = people.iter().map(|person| &person.frames[..]).collect();
        let dt = people.first().map_or(1.0, |person| person.frame_time as f32);
        Self { space: Space::of_takes(&takes, dt, options), has_several_people: people.len() > 1 }
    }
}

/// One person's frames in the level world, and how they got there.
struct Placed<'a> {
    person: &'a Even,
    setting: &'a Setting,
    options: &'a SolveOptions,
    frames: Vec<Frame>,
    placements: Vec<Placement>,
    notes: Vec<Note>,
}

impl<'a> Placed<'a> {
    fn new(person: &'a Even, setting: &'a Setting, options: &'a SolveOptions) -> Self {
        let placements = setting.space.placements(&person.frames, person.frame_time as f32);
        let frames = person.frames.iter().zip(&placements).map(|(frame, placement)| placement.apply(frame)).collect();
        Self { person, setting, options, frames, placements, notes: setting.space.notes(options) }
    }

    /// Moves one frame's placement and what the sensor saw, along with the `root` of its pose.
    fn carry(&mut self, frame: usize, root: &mut Transform, by: Transform) {
        *root = by * *root;
        self.placements[frame] = self.placements[frame].then(by);
        // Only the report reads them from here on, and it has only the body's joints.
        let points = &mut self.frames[frame].points;
        for &joint in Landmark::BODY {
            points[joint] = points.get(joint).map_or(Vec3::NAN, |point| by.apply(point));
        }
    }

    /// Stands the solved `poses` on the floor, unless the sensor's space is to be kept.
    fn ground(&mut self, skeleton: &Skeleton, poses: &mut [Transform], drafts: &[Draft], body: &Proportions) {
        if self.options.keep_space {
            return;
        }
        let mut world = skeleton.rest_local();
        let stance = |(local, draft)| {
            skeleton.to_world(local, &mut world);
            Stance::new(&skeleton.points(&world), draft, body)
        };
        let stances: Vec<Stance> = poses.chunks_exact(skeleton.joint_count()).zip(drafts).map(stance).collect();
        let (Setting { space, has_several_people }, dt) = (self.setting, self.person.frame_time as f32);
        let (shifts, notes) =
            ground::shifts(&stances, &self.person.frames, space, body, dt, *has_several_people, self.options);
        for (frame, (root, shift)) in poses.iter_mut().step_by(skeleton.joint_count()).zip(shifts).enumerate() {
            self.carry(frame, root, Transform::from_translation(shift));
        }
        self.notes.extend(notes);
    }

    /// Makes the clip in the space that was asked for, and writes up how it relates to the sensor's frames.
    fn finish(
        mut self,
        skeleton: Skeleton,
        mut poses: Vec<Transform>,
        drafts: &[Draft],
    ) -> Result<Repaired, RepairError> {
        if self.options.keep_space {
            for (frame, root) in poses.iter_mut().step_by(skeleton.joint_count()).enumerate() {
                self.carry(frame, root, self.setting.space.to_sensor_axes());
            }
        }
        let clip = Clip::new(skeleton, self.person.frame_time, poses)?;
        let mut report = report(&self.frames, drafts, &clip);
        report.notes = self.notes;
        Ok(Repaired { clip, report, streamed: None, placements: self.placements })
    }
}

/// Mends the torso of each draft, and measures the body that they show.
fn mend_torso(drafts: &mut [Draft], dt: f32) -> Result<Proportions, RepairError> {
    if torso::mend(drafts, dt) { Ok(Gauge::measure(drafts)) } else { Err(RepairError::NoBody) }
}

/// Judges every joint and replaces the doubtful ones.
fn mend(
    frames: &[Frame],
    may_be_mirrored: bool,
    frame_time: f64,
    options: &RepairOptions,
    progress: Progress,
) -> Result<(Vec<Draft>, Proportions), RepairError> {
    let (marks, dt) = (options.marks(), frame_time as f32);
    let exchanged = frames.iter().zip(sides::find(frames, may_be_mirrored, dt)).enumerate();
    let mut drafts: Vec<Draft> =
        exchanged.map(|(index, (frame, exchange))| marks.draft(frame, exchange, index as f64 * frame_time)).collect();
    let body = mend_torso(&mut drafts, dt)?;
    progress(0.1);
    confidence::judge(&mut drafts, &body, options, dt);
    progress(0.3);
    let body = Gauge::measure(&drafts);
    match options.method {
        Method::Motion => motion::fill(&mut drafts, &body, options, dt, &mut |share| progress(0.3 + 0.6 * share)),
        Method::Nearest => nearest::fill(&mut drafts, &body, &options.nearest, options.library.as_ref(), dt),
    }
    Ok((drafts, body))
}

/// The solved skeleton, and its local transforms frame after frame.
fn solve_drafts(
    drafts: &[Draft],
    body: &Proportions,
    options: &SolveOptions,
    dt: f32,
) -> Result<(Skeleton, Vec<Transform>), RepairError> {
    let seen = drafts.iter().flat_map(|draft| Landmark::ALL.iter().copied().filter(|&at| draft.seen.points.has(at)));
    let rig = options.fingers.map_or_else(|| Rig::of(seen), |fingers| Rig { fingers });
    let mut solver = Solver::new(rig, dt);
    let mut poses = vec![Transform::IDENTITY; drafts.len() * rig.joint_count()];
    for (draft, local) in drafts.iter().zip(poses.chunks_exact_mut(rig.joint_count())) {
        solver.step(&draft.points, body, local);
    }
    Ok((solve::skeleton(rig, body)?, poses))
}

fn report(frames: &[Frame], drafts: &[Draft], clip: &Clip) -> Report {
    let mut report = blank_report(clip.skeleton(), clip.frame_time());
    for ((frame, draft), after) in frames.iter().zip(drafts).zip(clip.points()) {
        record(&mut report, &draft.reported_verdicts(), &frame.points, &after);
    }
    report
}

/// Solves evenly timed points as they are. Only what is missing is filled, or there would be no rotation to give.
pub(crate) fn solve_points(person: &Even, setting: &Setting, options: &SolveOptions) -> Result<Repaired, RepairError> {
    let (mut placed, dt) = (Placed::new(person, setting, options), person.frame_time as f32);
    let mut drafts: Vec<Draft> = placed.frames.iter().map(|frame| Draft::new(*frame)).collect();
    drafts.iter_mut().for_each(|draft| draft.protected = ByLandmark::all(true));
    let body = mend_torso(&mut drafts, dt)?;
    crate::fill::bridge(&mut drafts, &body, dt);
    let (skeleton, mut poses) = solve_drafts(&drafts, &body, options, dt)?;
    placed.ground(&skeleton, &mut poses, &drafts, &body);
    placed.finish(skeleton, poses, &drafts)
}

pub(crate) fn repair_points(
    person: &Even,
    setting: &Setting,
    options: &RepairOptions,
    progress: Progress,
) -> Result<Repaired, RepairError> {
    let (mut placed, dt) = (Placed::new(person, setting, &options.solve), person.frame_time as f32);
    let (mut drafts, body) =
        mend(&placed.frames, options.solve.may_stay_mirrored(), person.frame_time, options, progress)?;
    smooth::points(&mut drafts, &body, dt, options.strength);
    constrain::all(&mut drafts, &body, dt);
    let (skeleton, mut poses) = solve_drafts(&drafts, &body, &options.solve, dt)?;
    placed.ground(&skeleton, &mut poses, &drafts, &body);
    feet::plant(&skeleton, &mut poses, &drafts, &body, dt, options.strength);
    placed.finish(skeleton, poses, &drafts)
}

pub(crate) fn repair_clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    let (frames, dt) = (body_frames(clip).collect::<Vec<_>>(), clip.frame_time() as f32);
    let (mut drafts, body) = mend(&frames, true, clip.frame_time(), options, progress)?;
    constrain::all(&mut drafts, &body, dt);
    let (mut aimer, joints) = (Aimer::new(clip.skeleton()), clip.skeleton().joint_count());
    let mut poses: Vec<Transform> = clip.poses().flatten().copied().collect();

    // Points say nothing of a bone's twist, so a doubted joint first goes straight across its gap.
    let doubted: Vec<Vec<(usize, bool)>> = drafts.iter().map(|draft| aimer.doubted(draft).collect()).collect();
    for (slot, &(joint, _)) in doubted[0].iter().enumerate() {
        for run in runs_where(drafts.len(), |frame| doubted[frame][slot].1) {
            let edge = |frame: usize| (frame < drafts.len()).then(|| clip.pose(frame)[joint].rotation);
            let (before, after) = (run.start.checked_sub(1).and_then(edge), edge(run.end));
            let (Some(from), Some(to)) = (before.or(after), after.or(before)) else { continue };
            for (step, frame) in run.clone().enumerate() {
                poses[frame * joints + joint].rotation = from.slerp(to, (step + 1) as f32 / (run.len() + 1) as f32);
            }
        }
    }
    for (draft, local) in drafts.iter().zip(poses.chunks_exact_mut(joints)) {
        aimer.aim(local, &draft.points);
    }
    smooth::rig(clip.skeleton(), &mut poses, &drafts, dt, options.strength);
    feet::plant(clip.skeleton(), &mut poses, &drafts, &body, dt, options.strength);
    let clip = clip.with_poses(poses)?;
    Ok(Repaired { report: report(&frames, &drafts, &clip), clip, streamed: None, placements: Vec::new() })
}
