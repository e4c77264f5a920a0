//! Putting one humanoid's motion on another.
//!
//! Both rigs are stood in a T-pose and measured (`body`, `skin`). The target's moving joints are gathered into a plain
//! skeleton with no rest rotations (`control_rig`), on which each frame is solved: turns are copied (`turns`), the hips and
//! feet are placed (`legs`), arms are fitted to the body (`arms`, `colliders`), the skin is lifted out of
//! the floor, and twist is shared out (`twist`).

mod actor;
mod arms;
mod body;
mod colliders;
mod control_rig;
mod helpers;
mod legs;
mod measurements;
mod skin;
mod turns;
mod twist;

use posewright_core::{Clip, Landmark, Limb, Mesh, Note, Skeleton, Transform};

use posewright_motion::hull::{Clearance, Hull, REGIONS};

use self::actor::Actor;
use self::arms::Arms;
use self::body::MeasuredRig;
use self::control_rig::ControlRig;
use self::legs::Locomotion;
pub(crate) use self::measurements::Measurements;
use self::skin::Skin;
use self::turns::Turns;
use self::twist::Twists;
use crate::EditError;
use crate::root_motion::{carried, ground_track, turned};

/// How motion is put on a character.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct RetargetOptions {
    /// Keeps the hips over the origin, for a game that moves the character itself. Height and turns stay.
    pub in_place: bool,
    /// Accepts rigs that lack parts of a human body, and moves what both have. For maps that the user gave.
    pub partial_maps: bool,
}

/// Motion on its new skeleton.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Retargeted {
    /// The target's skeleton, with one frame for each of the source's.
    pub clip: Clip,
    /// What could not be carried over.
    pub notes: Vec<Note>,
}

/// Puts `clip` on `target`. Its `skin`, which may be empty, says where the soles are and how wide the body is.
///
/// This is a [`Retargeter`] run over every frame, once the clip has shown where its floor is and how its feet stand.
pub fn retarget(
    clip: &Clip,
    target: &Skeleton,
    skin: &[Mesh],
    options: &RetargetOptions,
) -> Result<Retargeted, EditError> {
    let mut retargeter = Retargeter::for_clip(clip, target, skin, options)?;
    let mut poses = Vec::with_capacity(clip.frame_count() * target.joint_count());
    // A foot's place depends on its last step, so a loop is played once beforehand, from where it would have come.
    if clip.is_loop() {
        let (places, headings) = ground_track(clip);
        let [first, last] = [0, places.len() - 1].map(|frame| turned(headings[frame], places[frame]));
        let before = carried(clip, &|_| first * last.inverse());
        for pose in before.chunks_exact(clip.skeleton().joint_count()).take(places.len() - 1) {
            retargeter.step(pose, clip.frame_time() as f32);
        }
    }
    for pose in clip.poses() {
        poses.extend_from_slice(retargeter.step(pose, clip.frame_time() as f32));
    }
    // A target with the same joints may still be another character.
    Ok(Retargeted { clip: clip.on_skeleton(target.clone(), poses)?.with_character(None)?, notes: retargeter.notes })
}

/// A skeleton with this one's build, in one tree with no rest rotations.
pub(crate) fn plain_rig(skeleton: &Skeleton) -> Result<Skeleton, EditError> {
    let body = MeasuredRig::new(skeleton);
    Ok(ControlRig::new(&body, &Skin::new(&body, &[]), &body)?.skeleton)
}

/// Retargets a stream of poses with no delay. It allocates only when it is made.
#[derive(Debug, Clone)]
pub struct Retargeter {
    actor: Actor,
    control: ControlRig,
    turns: Turns,
    legs: Locomotion,
    arms: Arms,
    /// For a target with a skin.
    clearance: Option<Clearance>,
    twists: Twists,
    in_place: bool,
    notes: Vec<Note>,
}

impl Retargeter {
    /// Prepares to put poses of `source` on `target`. The `skin` may be empty.
    ///
    /// The floor is at height zero, unless the body is seen to stand well above that.
    pub fn new(
        source: &Skeleton,
        target: &Skeleton,
        skin: &[Mesh],
        options: &RetargetOptions,
    ) -> Result<Self, EditError> {
        Self::of_actor(Actor::new(source), target, skin, options)
    }

    /// Prepares to put the poses of `clip` on `target` as [`retarget`] does, with the floor and the feet that it shows.
    pub fn for_clip(
        clip: &Clip,
        target: &Skeleton,
        skin: &[Mesh],
        options: &RetargetOptions,
    ) -> Result<Self, EditError> {
        Self::of_actor(Actor::of_clip(clip), target, skin, options)
    }

    fn of_actor(
        actor: Actor,
        target: &Skeleton,
        meshes: &[Mesh],
        options: &RetargetOptions,
    ) -> Result<Self, EditError> {
        let mut notes = check(&actor.body.skeleton, target, options)?;
        if actor.is_raised() {
            let text = format!("the motion stands {:.2} m above zero, and is brought down to the floor", actor.floor);
            notes.push(Note::warning(text));
        }
        let mut body = MeasuredRig::new(target);
        let skin = Skin::new(&body, meshes);
        skin.measure(&mut body);
        let control = ControlRig::new(&body, &skin, &actor.body)?;
        let on_control = |joint: usize| {
            let carrier =
                std::iter::once(joint).chain(target.ancestors(joint)).find(|&it| control.node_of(it).is_some())?;
            Some((control.node_of(carrier)?, Transform::from_translation(-body.at(carrier)) * body.t_pose[joint]))
        };
        let hull = (!meshes.is_empty()).then(|| Hull::new(target, meshes).moved(on_control));
        Ok(Self {
            clearance: hull.and_then(|hull| Clearance::new(&control.skeleton, hull)),
            turns: Turns::new(&actor.body, &body, &control),
            legs: Locomotion::new(&actor.body, &body, &control),
            arms: Arms::new(&actor.body, &body, &skin, &control),
            twists: Twists::new(&control, !skin.is_empty()),
            in_place: options.in_place,
            actor,
            control,
            notes,
        })
    }

    /// What cannot be carried over between these two rigs.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The target's local pose for the source's next `local` pose, which comes `dt` seconds after the last.
    ///
    /// A pose of the wrong length, or with a value that is not finite, is skipped: the last result is given again.
    pub fn step(&mut self, local: &[Transform], dt: f32) -> &[Transform] {
        if self.actor.take(local) {
            self.turns.copy(&self.actor, &mut self.control);
            self.legs.place(&self.actor, &mut self.control, dt, self.in_place);
            self.arms.fit(&self.actor, &mut self.control, dt);
            self.clearance.iter_mut().for_each(|it| it.lift(&mut self.control.local, [0.0; REGIONS]));
            self.twists.share(&mut self.control);
            self.control.pose_target();
            self.actor.follow_floor(dt);
        }
        self.control.target_pose()
    }
}

/// Refuses what is not a humanoid, and remarks on what one lacks. A figure with four stiff limbs is a humanoid.
fn check(source: &Skeleton, target: &Skeleton, options: &RetargetOptions) -> Result<Vec<Note>, EditError> {
    let (from, to) = (source.humanoid(), target.humanoid());
    let in_common = from.iter().any(|(landmark, _)| landmark.is_joint() && to.get(landmark).is_some());
    let is_refused = |missing: &[Landmark]| {
        let is_vital = |&part: &Landmark| part == Landmark::Hips || Limb::ALL.iter().any(|l| l.joints()[0] == part);
        missing.iter().any(is_vital) && !(options.partial_maps && in_common)
    };
    let (source_lacks, target_lacks) = (from.missing(), to.missing());
    if is_refused(&source_lacks) {
        return Err(EditError::SourceNotHumanoid(source_lacks));
    }
    if is_refused(&target_lacks) {
        return Err(EditError::TargetNotHumanoid(target_lacks));
    }
    let remark = |(whose, missing): (&str, Vec<Landmark>)| {
        let text = format!("the {whose} has no {}, so nothing bends there", Landmark::listed(&missing));
        (!missing.is_empty()).then(|| Note::warning(text))
    };
    Ok([("motion", source_lacks), ("character", target_lacks)].into_iter().filter_map(remark).collect())
}
