//! The offline driver: each stage runs over the whole recording, looking both ways.

use posewright_core::stats::runs;
use posewright_core::{Clip, Frame, Landmark, Note, Skeleton, Transform, Vec3, Viewpoint};
use posewright_lift::{LiftOptions, Lifted, LiftedTake, lift};
use posewright_motion::contact::FootContacts;

use crate::aim::Aimer;
use crate::body::{BodyEstimator, Proportions};
use crate::confidence::{self, breaks, torso};
use crate::even::EvenFrames;
use crate::fill::{self, motion, nearest};
use crate::marks::{Marks, Sensed};
use crate::sides::{self, Exchange};
use crate::solve::{self, JointSet, Solver};
use crate::stage::Stage;
use crate::table::{Draft, blank_report, body_frame, judged_fingers, judged_joints, record};
use crate::world::{Placement, SensorSpace, Stance, ground};
use crate::{
    Method, Progress, RepairError, RepairOptions, Repaired, SolveOptions, constrain, feet, lifting, smooth, views,
};

/// The space of a recording, which all its people share.
pub(crate) enum SharedSpace {
    /// A sensor's, and whether several people are in it.
    Sensed(SensorSpace, bool),
    /// A camera's, and where the first person was seen from.
    Pictured(LiftOptions, Vec<Viewpoint>),
}

impl SharedSpace {
    pub fn of(people: &[EvenFrames], options: &SolveOptions) -> Self {
        if let Some(lifting) = options.lifting() {
            return Self::Pictured(lifting, Vec::new());
        }
        let takes: Vec<&[Frame]> = people.iter().map(|person| &person.frames[..]).collect();
        let dt = people.first().map_or(1.0, |person| person.frame_time as f32);
        Self::Sensed(SensorSpace::of_takes(&takes, dt, options), people.len() > 1)
    }
}

/// Where the frames came from, and so what is posed from them.
#[derive(Clone, Copy)]
enum Recorded<'a> {
    Points(&'a EvenFrames, &'a SharedSpace, &'a SolveOptions),
    Clip(&'a Clip),
}

/// A recording on its way through the stages.
#[derive(Default)]
struct OfflineDriver {
    frame_time: f64,
    /// What the sensor saw, in the result's space, and for points how each frame got there.
    frames: Vec<Frame>,
    placements: Vec<Placement>,
    /// For a picture's points: what lifting made of each frame, and where it was seen from.
    lifted: Vec<Option<Lifted>>,
    viewpoints: Vec<Viewpoint>,
    views: Vec<posewright_core::ViewFit>,
    drafts: Vec<Draft>,
    sensed: Sensed,
    body: Proportions,
    /// The skeleton, and its local transforms frame after frame. Points have none before [`Stage::Pose`].
    skeleton: Option<Skeleton>,
    poses: Vec<Transform>,
    contacts: Vec<FootContacts>,
    notes: Vec<Note>,
}

/// Solves one person's points, and repairs them too if there are options for that.
pub(crate) fn points(
    person: &EvenFrames,
    shared: &mut SharedSpace,
    options: &SolveOptions,
    repair: Option<&RepairOptions>,
    progress: Progress,
) -> Result<Repaired, RepairError> {
    let mut driver = OfflineDriver { frame_time: person.frame_time, ..OfflineDriver::default() };
    let skeleton = driver.run(Recorded::Points(person, shared, options), repair, progress)?;
    let last_move = match &*shared {
        SharedSpace::Sensed(space, _) => options.keep_space.then(|| space.to_sensor_axes()),
        SharedSpace::Pictured(..) if options.keep_space => {
            driver.viewpoints.first().map(|first| first.camera.inverse())
        }
        SharedSpace::Pictured(_, first) => Some(lifting::beside(first, &driver.viewpoints)),
    };
    if let Some(by) = last_move {
        driver.carry(std::iter::repeat(by));
        driver.views.iter_mut().for_each(|view| view.viewpoint = view.viewpoint.then(by));
    }
    let clip = Clip::new(skeleton, person.frame_time, std::mem::take(&mut driver.poses))?;
    let repaired = driver.finish(clip, true);
    if let SharedSpace::Pictured(_, first) = shared
        && first.is_empty()
    {
        first.clone_from(&repaired.viewpoints);
    }
    Ok(repaired)
}

/// Repairs a humanoid clip.
pub(crate) fn clip(clip: &Clip, options: &RepairOptions, progress: Progress) -> Result<Repaired, RepairError> {
    let mut driver = OfflineDriver {
        frame_time: clip.frame_time(),
        frames: clip.points().map(|points| body_frame(&points)).collect(),
        skeleton: Some(clip.skeleton().clone()),
        poses: clip.all_poses().to_vec(),
        ..OfflineDriver::default()
    };
    driver.run(Recorded::Clip(clip), Some(options), progress)?;
    let clip = clip.with_poses(std::mem::take(&mut driver.poses))?;
    Ok(driver.finish(clip, false))
}

impl OfflineDriver {
    /// With no options for `repair`, every point is believed, and only what is missing is filled.
    fn run(
        &mut self,
        input: Recorded,
        repair: Option<&RepairOptions>,
        progress: Progress,
    ) -> Result<Skeleton, RepairError> {
        let dt = self.frame_time as f32;
        for stage in Stage::ORDER {
            let (drafts, body) = (&mut self.drafts, &mut self.body);
            match (stage, repair) {
                (Stage::Place, _) => self.place(input)?,
                (Stage::Sides, _) => self.restore_sides(input, repair),
                (Stage::Torso, _) => {
                    torso::mend(drafts, dt).then_some(()).ok_or(RepairError::NoBody)?;
                    if repair.is_some_and(|options| options.strength > 0.0) {
                        breaks::bridge(drafts, dt);
                    }
                    *body = BodyEstimator::measure(drafts);
                    progress(0.1);
                }
                (Stage::Judge, Some(options)) => {
                    confidence::judge(drafts, body, options, dt);
                    *body = BodyEstimator::measure(drafts);
                    progress(0.3);
                }
                (Stage::Fill, Some(options)) => match options.method {
                    Method::Motion => motion::fill(drafts, body, options, dt, &mut |share| progress(0.3 + 0.6 * share)),
                    Method::Nearest => nearest::fill(drafts, body, options, dt),
                },
                (Stage::Fill, None) => fill::bridge(drafts, body, dt),
                (Stage::Smooth, Some(options)) => match input {
                    Recorded::Points(..) => smooth::points(drafts, body, dt, options.strength),
                    Recorded::Clip(clip) => self.smooth_rotations(clip, options.strength),
                },
                (Stage::Constrain, Some(_)) => constrain::all(drafts, body, dt),
                (Stage::Pose, _) => match input {
                    Recorded::Points(_, _, options) => self.solve(options)?,
                    Recorded::Clip(clip) => self.aim(&mut Aimer::new(clip.skeleton())),
                },
                // A clip, lifted points, and points whose space is to be kept, stay where they are.
                (Stage::Ground, _) => {
                    if let Recorded::Points(person, SharedSpace::Sensed(space, is_shared), options) = input
                        && !options.keep_space
                    {
                        self.ground(person, space, *is_shared, options);
                    }
                }
                (Stage::Plant, _) => {
                    let skeleton = self.skeleton.as_ref().ok_or(RepairError::NoBody)?;
                    let strength = repair.map_or(0.0, |options| options.strength);
                    self.contacts = feet::plant(skeleton, &mut self.poses, drafts, body, dt, strength);
                    if let Recorded::Points(_, shared, options) = input
                        && (!options.keep_space || matches!(shared, SharedSpace::Pictured(..)))
                    {
                        let mut floor = feet::FloorClamp::new(skeleton, strength);
                        let poses = self.poses.chunks_exact_mut(skeleton.joint_count());
                        poses.zip(drafts).for_each(|(local, draft)| floor.clear(local, draft));
                    }
                }
                (Stage::Judge | Stage::Smooth | Stage::Constrain, None) => {}
            }
        }
        self.skeleton.take().ok_or(RepairError::NoBody)
    }

    /// Puts points in the world. A clip is there already.
    fn place(&mut self, input: Recorded) -> Result<(), RepairError> {
        match input {
            Recorded::Points(person, _, options) if !options.views.is_empty() => {
                self.take_in(views::lift(person, options)?)
            }
            Recorded::Points(person, SharedSpace::Sensed(space, _), options) => {
                self.frames = person.frames.iter().map(|frame| space.placement().apply(frame)).collect();
                (self.placements, self.notes) = (vec![space.placement(); self.frames.len()], space.notes(options));
            }
            Recorded::Points(person, SharedSpace::Pictured(options, _), _) => {
                self.take_in(lift(&person.frames, self.frame_time as f32, options))
            }
            Recorded::Clip(_) => {}
        }
        Ok(())
    }

    fn take_in(&mut self, take: LiftedTake) {
        self.frames = take.frames.iter().map(|lifted| lifting::frame_of(lifted.as_ref())).collect();
        self.viewpoints = lifting::viewpoints(take.frames.iter().map(|it| it.as_ref().map(|it| it.viewpoint)));
        (self.lifted, self.notes, self.views) = (take.frames, take.notes, take.views);
    }

    /// Makes the drafts.
    fn restore_sides(&mut self, input: Recorded, repair: Option<&RepairOptions>) {
        let may_be_mirrored = match input {
            Recorded::Points(_, _, options) => options.may_stay_mirrored(),
            Recorded::Clip(_) => true,
        };
        let (marks, exchanges) = match repair {
            Some(options) => (options.marks(), sides::find(&self.frames, may_be_mirrored, self.frame_time as f32)),
            None => (Marks { protect_rest: true, ..Marks::default() }, vec![Exchange::default(); self.frames.len()]),
        };
        self.frames.iter().for_each(|frame| self.sensed.add(frame));
        let draft = |(index, (frame, exchange))| marks.draft(frame, exchange, index as f64 * self.frame_time);
        self.drafts = self.frames.iter().zip(exchanges).enumerate().map(draft).collect();
        for ((draft, frame), lifted) in
            self.drafts.iter_mut().zip(&mut self.frames).zip(std::mem::take(&mut self.lifted))
        {
            draft.note_lifting(lifted.as_ref());
            // From here on only the report reads the frames.
            frame.points = lifted.map_or(frame.points, |lifted| lifted.seen);
        }
    }

    /// A clip shakes in its twists too, which points do not show. So it is posed and smoothed, and its points read again.
    fn smooth_rotations(&mut self, clip: &Clip, strength: f32) {
        let (skeleton, mut aimer) = (clip.skeleton(), Aimer::new(clip.skeleton()));
        let (joints, count) = (skeleton.joint_count(), self.drafts.len());
        // For the same reason, a doubted joint first goes straight across its gap.
        let doubted: Vec<Vec<(usize, bool)>> = self.drafts.iter().map(|draft| aimer.doubted(draft).collect()).collect();
        for (slot, &(joint, _)) in doubted[0].iter().enumerate() {
            for run in runs(count, |frame| doubted[frame][slot].1) {
                let edge = |frame: usize| (frame < count).then(|| clip.pose(frame)[joint].rotation);
                let (before, after) = (run.start.checked_sub(1).and_then(edge), edge(run.end));
                let (Some(from), Some(to)) = (before.or(after), after.or(before)) else { continue };
                for (step, frame) in run.clone().enumerate() {
                    let share = (step + 1) as f32 / (run.len() + 1) as f32;
                    self.poses[frame * joints + joint].rotation = from.slerp(to, share);
                }
            }
        }
        self.aim(&mut aimer);
        smooth::rig(skeleton, &mut self.poses, &self.drafts, self.frame_time as f32, strength);
        let mut world = skeleton.rest_local();
        for (draft, local) in self.drafts.iter_mut().zip(self.poses.chunks_exact(joints)) {
            skeleton.to_world(local, &mut world);
            let points = skeleton.points(&world);
            judged_joints().filter(|&joint| points.has(joint)).for_each(|joint| draft.points[joint] = points[joint]);
        }
    }

    fn aim(&mut self, aimer: &mut Aimer) {
        let joints = self.poses.len() / self.drafts.len();
        for (draft, local) in self.drafts.iter().zip(self.poses.chunks_exact_mut(joints)) {
            aimer.aim(local, &draft.points);
        }
    }

    fn solve(&mut self, options: &SolveOptions) -> Result<(), RepairError> {
        let seen = self.drafts.iter().flat_map(|it| Landmark::ALL.iter().copied().filter(|&at| it.seen.points.has(at)));
        let joints = options.fingers.map_or_else(|| JointSet::of(seen), |fingers| JointSet { fingers });
        let mut solver = Solver::new(joints, self.frame_time as f32);
        self.poses = vec![Transform::IDENTITY; self.drafts.len() * joints.joint_count()];
        for (draft, local) in self.drafts.iter_mut().zip(self.poses.chunks_exact_mut(joints.joint_count())) {
            solver.step(draft, &self.body, local);
        }
        self.skeleton = Some(solve::skeleton(joints, &self.body)?);
        Ok(())
    }

    fn ground(&mut self, person: &EvenFrames, space: &SensorSpace, is_shared: bool, options: &SolveOptions) {
        let stance = |(local, draft)| Stance::new(&solve::points(local), draft, &self.body);
        let poses = self.poses.chunks_exact(self.poses.len() / self.drafts.len());
        let (stances, dt) = (poses.zip(&self.drafts).map(stance).collect::<Vec<_>>(), self.frame_time as f32);
        let (shifts, notes) = ground::shifts(&stances, &person.frames, space, &self.body, dt, is_shared, options);
        self.carry(shifts.into_iter().map(Transform::from_translation));
        self.notes.extend(notes);
    }

    /// Moves each frame's solved pose, along with its placement and what the sensor saw.
    fn carry(&mut self, moves: impl Iterator<Item = Transform>) {
        let joints = self.poses.len() / self.drafts.len();
        for (frame, (root, by)) in self.poses.iter_mut().step_by(joints).zip(moves).enumerate() {
            *root = by * *root;
            self.placements.get_mut(frame).into_iter().for_each(|placement| *placement = placement.then(by));
            self.viewpoints.get_mut(frame).into_iter().for_each(|viewpoint| *viewpoint = viewpoint.then(by));
            // Only the report reads them from here on, and it has only these.
            let points = &mut self.frames[frame].points;
            for joint in Landmark::BODY.iter().copied().chain(judged_fingers()) {
                points[joint] = points.get(joint).map_or(Vec3::NAN, |point| by.apply(point));
            }
        }
    }

    fn finish(self, clip: Clip, is_solved: bool) -> Repaired {
        let mut report = blank_report(clip.skeleton(), clip.frame_time(), is_solved);
        for ((frame, draft), after) in self.frames.iter().zip(&self.drafts).zip(clip.points()) {
            record(&mut report, |joint| draft.reported_verdict(joint, &self.sensed), &frame.points, &after);
        }
        (report.notes, report.views) = (self.notes, self.views);
        Repaired { viewpoints: self.viewpoints, ..Repaired::new(clip, &self.contacts, report, self.placements) }
    }
}
