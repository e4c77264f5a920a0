//! The smoothest change of the joints that brings them to all their goals.
//!
//! The unknowns are each joint's offsets in the frames that have a goal. The cost is the offsets' acceleration, and a
//! little of their size. Gauss-Newton steps solve for all frames at once, and splines fill in the frames between.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DVec3, Vec3};
use posewright_core::{Transform, rotation, sort};
use posewright_motion::banded::Banded;

use super::chain::{BENDS, IkChain, IkLink, JointType};
use super::curve::{KeySpan, Spline, Support, groups};
use super::poses::Poses;
use super::swing::nearest_equivalent;

/// Changes faster than this, in seconds, cost by their acceleration, and slower ones by their size.
const SMOOTHNESS: f64 = 0.25;
/// The seconds in which a joint comes into step with a held interval, or out of it.
const MOMENTUM: f64 = 0.3;
/// The steps that lower the cost. Later ones only close what is left of the misses, as smoothly as they can.
const SMOOTHING_STEPS: usize = 4;
const MOST_STEPS: usize = 40;
/// The largest turn in one step, in radians.
const LARGEST_STEP: f64 = 0.5;
/// A miss of this many metres is none. Single precision gives no better on a large stage.
const EXACT: f32 = 3e-5;
/// A goal pulls with the inverse of this share of its squared miss, so a far one cannot fling a straight chain about.
const DAMPING: f64 = 0.05;
const LEAST_DAMPING: f64 = 1e-10;
/// The first bend given to each joint of a straight chain that must shorten, in radians.
const CURL: f32 = 0.15;

/// A chain, and a place in the world for its end in each frame of `span`.
pub(super) struct IkTask {
    pub chain: IkChain,
    pub span: KeySpan,
    pub goals: Vec<Vec3>,
}

/// A joint's offset over one stretch of time.
struct OffsetCurve {
    link: IkLink,
    support: Support,
    /// Its unknowns, in the order of time.
    knots: Vec<usize>,
}

/// A joint's offset in one frame.
struct Knot {
    link: IkLink,
    frame: usize,
    /// Where its numbers are among the unknowns.
    columns: Range<usize>,
    hinge: (Vec3, f32),
}

/// One goal in one frame, and the knots that move its joint, from the top down.
struct Constraint<'a> {
    chain: &'a IkChain,
    frame: usize,
    place: Vec3,
    knots: Vec<usize>,
}

/// A squared term of the cost: its weight, and its factors on up to three unknowns.
type CostTerm = (f64, [(usize, f64); 3]);

struct Spacetime<'a> {
    curves: Vec<OffsetCurve>,
    knots: Vec<Knot>,
    goals: Vec<Constraint<'a>>,
    values: Vec<f64>,
}

/// Meets the tasks as nearly as their chains allow.
pub(super) fn solve(poses: &mut Poses, tasks: &[&IkTask]) {
    let mut problem = Spacetime::new(poses, tasks);
    problem.guess(poses);
    problem.refine(poses);
    problem.apply(poses);
}

impl<'a> Spacetime<'a> {
    fn new(poses: &Poses, tasks: &[&'a IkTask]) -> Self {
        let mut uses: BTreeMap<(usize, bool), Vec<(KeySpan, IkLink)>> = BTreeMap::new();
        for task in tasks {
            for &link in &task.chain.links {
                uses.entry((link.joint, link.joint_type == JointType::Slide)).or_default().push((task.span, link));
            }
        }
        let curve = |(support, uses): (Support, Vec<(KeySpan, IkLink)>)| OffsetCurve {
            link: uses[0].1,
            support,
            knots: Vec::new(),
        };
        let mut curves: Vec<OffsetCurve> = uses.values().flat_map(|uses| groups(uses)).map(curve).collect();
        let mut goals = Vec::new();
        for task in tasks {
            let goal = |(frame, &place)| Constraint { chain: &task.chain, frame, place, knots: Vec::new() };
            goals.extend((task.span.first..).zip(&task.goals).map(goal));
        }
        sort::by_key(&mut goals, |goal| goal.frame);

        // Unknowns are numbered in the order of time, which keeps the matrix narrow.
        let (mut knots, mut count) = (Vec::<Knot>::new(), 0);
        for goal in &mut goals {
            let frame = goal.frame;
            for OffsetCurve { link, knots: own, .. } in curves.iter_mut().filter(|curve| curve.support.contains(frame))
            {
                if !goal.chain.path.contains(&link.joint)
                    || (link.joint == goal.chain.end && link.joint_type != JointType::Slide)
                {
                    continue;
                }
                if own.last().is_none_or(|&last| knots[last].frame != frame) {
                    own.push(knots.len());
                    let hinge = link.hinge(poses.skeleton, poses.frame(frame));
                    knots.push(Knot { link: *link, frame, columns: count..count + link.width(), hinge });
                    count += link.width();
                }
                goal.knots.extend(own.last());
            }
        }
        Self { curves, knots, goals, values: vec![0.0; count] }
    }

    fn value(&self, knot: &Knot) -> Vec3 {
        let values = &self.values[knot.columns.clone()];
        Vec3::from_array(std::array::from_fn(|axis| values.get(axis).map_or(0.0, |&value| value as f32)))
    }

    /// Starts limbs at their closed-form answer, and bends straight chains, at which the steps would stall.
    fn guess(&mut self, poses: &Poses) {
        let (mut bent, mut latest) = (Vec::new(), vec![Vec3::ZERO; poses.skeleton.joint_count()]);
        for goal in &self.goals {
            let (local, end) = (poses.frame(goal.frame), poses.world(goal.frame, goal.chain.end).translation);
            let owns = |knot: &&Knot| goal.chain.links.iter().any(|link| link.joint == knot.link.joint);
            let knots = || goal.knots.iter().map(|&knot| &self.knots[knot]).filter(owns);
            let top = poses.world(goal.frame, goal.chain.links[0].joint).translation;
            local.clone_into(&mut bent);
            if let Some(limb) = &goal.chain.limb {
                let [root, _, wrist] = limb.places(poses.skeleton, local);
                let place = goal.place + wrist - end;
                limb.clone().place(poses.skeleton, &mut bent, place, root.distance(place));
            } else if top.distance(goal.place) < top.distance(end) - EXACT {
                let (along, mut length, mut from) = ((end - top).normalize_or(Vec3::Y), 0.0, end);
                for link in goal.chain.links.iter().rev() {
                    let place = poses.world(goal.frame, link.joint).translation;
                    (length, from) = (length + place.distance(from), place);
                }
                let is_straight = top.distance(end) > length * (0.5 * BENDS.0).cos();
                let axis = along.cross(goal.place - top).normalize_or(along.any_orthonormal_vector());
                for knot in knots().filter(|knot| is_straight && knot.link.joint_type == JointType::Turn).skip(1) {
                    let turn = poses.parent(goal.frame, knot.link.joint).rotation.conjugate() * axis * CURL;
                    bent[knot.link.joint].rotation = rotation::exp(turn) * local[knot.link.joint].rotation;
                }
            }
            for knot in knots().filter(|knot| knot.link.joint_type != JointType::Slide) {
                let joint = knot.link.joint;
                if goal.chain.limb.as_ref().is_some_and(|limb| !limb.joints()[..2].contains(&joint)) {
                    continue;
                }
                let near = &mut latest[joint];
                *near =
                    nearest_equivalent(rotation::log(bent[joint].rotation * local[joint].rotation.conjugate()), *near);
                let value = if knot.link.width() == 1 { Vec3::X * near.dot(knot.hinge.0) } else { *near };
                knot.columns.clone().zip(value.to_array()).for_each(|(at, value)| self.values[at] = value.into());
            }
        }
        self.limit_hinges();
    }

    fn limit_hinges(&mut self) {
        for knot in self.knots.iter().filter(|knot| knot.link.width() == 1) {
            let (value, bend) = (&mut self.values[knot.columns.start], knot.hinge.1);
            *value = value.max((BENDS.0 - bend).min(0.0).into()).min((BENDS.1 - bend).max(0.0).into());
        }
    }

    fn cost(&self, frame_time: f64) -> Vec<CostTerm> {
        let mut terms = Vec::new();
        for curve in &self.curves {
            // The support's ends are knots fixed at zero, where the offset must also be at rest.
            let mut times = vec![curve.support.start];
            times.extend(curve.knots.iter().map(|&knot| self.knots[knot].frame as f64));
            times.push(curve.support.end);
            let gaps: Vec<f64> = times.windows(2).map(|pair| (pair[1] - pair[0]) * frame_time / SMOOTHNESS).collect();
            let last = curve.knots.len() - 1;
            for axis in 0..curve.link.width() {
                let column = |at: usize| self.knots[curve.knots[at]].columns.start + axis;
                for (at, gap) in gaps.windows(2).enumerate() {
                    let (here, width) = (column(at), gap[0].midpoint(gap[1]));
                    let before = if at == 0 { (here, 0.0) } else { (column(at - 1), gap[0].recip()) };
                    let after = if at == last { (here, 0.0) } else { (column(at + 1), gap[1].recip()) };
                    let bending = [before, (here, -gap[0].recip() - gap[1].recip()), after];
                    terms.push((curve.link.stiffness / width, bending));
                    let at_end = |is_end: bool, gap: f64| if is_end { 2.0 / gap.powi(3) } else { 0.0 };
                    let size = width.min(1.0) + at_end(at == 0, gap[0]) + at_end(at == last, gap[1]);
                    terms.push((curve.link.stiffness * size, [(here, 1.0), (here, 0.0), (here, 0.0)]));
                }
            }
        }
        terms
    }

    /// How far the joint is from its goal, and how it moves with each unknown.
    fn linearise(
        &self,
        poses: &Poses,
        goal: &Constraint,
        columns: &mut Vec<(usize, Vec3)>,
        places: &mut Vec<Vec3>,
    ) -> Vec3 {
        let (pose, mut world) = (poses.frame(goal.frame), Transform::IDENTITY);
        // Until the end is known, a column holds its motion at the origin, and `axes` its turn.
        let mut axes = Vec::with_capacity(columns.capacity());
        columns.clear();
        places.clear();
        let mut knots = goal.knots.iter().map(|&knot| &self.knots[knot]).peekable();
        for &joint in &goal.chain.path {
            let (mut local, from) = (pose[joint], columns.len());
            while let Some(knot) = knots.next_if(|knot| knot.link.joint == joint) {
                let value = self.value(knot);
                local = knot.link.moved(local, value, knot.hinge);
                for (column, unit) in knot.columns.clone().zip(Vec3::AXES) {
                    let (slide, turn) = match knot.link.joint_type {
                        JointType::Slide => (unit, Vec3::ZERO),
                        JointType::Turn => (Vec3::ZERO, turn_rate(value, unit)),
                        JointType::Hinge { .. } => (Vec3::ZERO, knot.hinge.0),
                    };
                    columns.push((column, world.rotation * slide));
                    axes.push(world.rotation * turn);
                }
            }
            world = world * local;
            columns[from..].iter_mut().zip(&axes[from..]).for_each(|(at, axis)| at.1 -= axis.cross(world.translation));
            if joint == goal.chain.end || goal.chain.links.iter().any(|link| link.joint == joint) {
                places.push(world.translation);
            }
        }
        columns.iter_mut().zip(axes).for_each(|(column, axis)| column.1 += axis.cross(world.translation));
        // While other keys' joints carry the chain, they may yet bring the goal within its reach.
        let is_alone = goal.knots.len() == goal.chain.links.len();
        let place = if is_alone { goal.chain.within_reach(places, goal.place) } else { goal.place };
        place - world.translation
    }

    fn refine(&mut self, poses: &Poses) {
        let cost = self.cost(poses.frame_time);
        let mut firsts: Vec<usize> = (0..self.values.len()).collect();
        let mut couple = |columns: &mut dyn Iterator<Item = usize>, first: usize| {
            columns.for_each(|column| firsts[column] = firsts[column].min(first));
        };
        for (_, term) in &cost {
            couple(&mut term.iter().map(|factor| factor.0), term[0].0);
        }
        for goal in &self.goals {
            let columns = || goal.knots.iter().flat_map(|&knot| self.knots[knot].columns.clone());
            couple(&mut columns(), columns().min().unwrap_or(0));
        }
        let mut smoothness = Banded::<f64>::new(firsts);
        cost.iter().for_each(|(weight, term)| smoothness.add_square(*weight, term));

        let (mut columns, mut places, mut best) = (Vec::new(), Vec::new(), (f64::INFINITY, self.values.clone()));
        for step in 0..MOST_STEPS {
            let (mut matrix, mut right) = (smoothness.clone(), vec![0.0; self.values.len()]);
            let (mut worst, mut total) = (0.0_f32, 0.0);
            for goal in &self.goals {
                let miss = self.linearise(poses, goal, &mut columns, &mut places);
                let squared = miss.as_dvec3().length_squared();
                (worst, total) = (worst.max(miss.length()), total + squared);
                let stiffness = columns.iter().map(|column| smoothness.diagonal(column.0)).fold(0.0, f64::max);
                let lever = columns.iter().map(|column| column.1.length_squared()).fold(EXACT * EXACT, f32::max);
                let pull = stiffness / (LEAST_DAMPING * f64::from(lever) + DAMPING * squared);
                for &(row, motion) in &columns {
                    let pulled = motion.as_dvec3() * pull;
                    right[row] += pulled.dot(miss.as_dvec3());
                    for (column, other) in columns.iter().filter(|column| column.0 <= row) {
                        matrix.add(row, *column, pulled.dot(other.as_dvec3()));
                    }
                }
            }
            if step < SMOOTHING_STEPS {
                for (weight, term) in &cost {
                    let now = weight * term.iter().map(|&(at, factor)| factor * self.values[at]).sum::<f64>();
                    term.iter().for_each(|&(at, factor)| right[at] -= now * factor);
                }
            } else if total < best.0 {
                best = (total, self.values.clone());
            }
            if step >= SMOOTHING_STEPS && worst < EXACT {
                break;
            }
            matrix.solve(&mut right);
            if !right.iter().all(|step| step.is_finite()) {
                break;
            }
            let turning = self.knots.iter().filter(|knot| knot.link.joint_type != JointType::Slide);
            let largest = turning.flat_map(|knot| &right[knot.columns.clone()]).fold(0.0, |most, x| x.abs().max(most));
            let share = LARGEST_STEP / largest.max(LARGEST_STEP);
            self.values.iter_mut().zip(right).for_each(|(value, step)| *value += step * share);
            self.limit_hinges();
        }
        self.values = best.1;
    }

    fn apply(&self, poses: &mut Poses) {
        let momentum = MOMENTUM / poses.frame_time;
        for curve in &self.curves {
            let knots = curve.knots.iter().map(|&knot| &self.knots[knot]);
            let spline =
                Spline::fading(curve.support, knots.map(|knot| (knot.frame, self.value(knot).as_dvec3().into())));
            for frame in curve.support.frames(poses.count()) {
                let value = DVec3::from_array(spline.with_momentum_at(frame as f64, momentum)).as_vec3();
                let hinge = curve.link.hinge(poses.skeleton, poses.frame(frame));
                let local = &mut poses.frame_mut(frame)[curve.link.joint];
                *local = curve.link.moved(*local, value, hinge);
            }
        }
    }
}

/// The angular velocity of the rotation vector `turn` as it changes by `change`: the left Jacobian of SO(3).
fn turn_rate(turn: Vec3, change: Vec3) -> Vec3 {
    let (angle, across) = (turn.length(), turn.cross(change));
    if angle < 0.02 {
        return change + 0.5 * across;
    }
    let (sine, cosine) = angle.sin_cos();
    change + across * ((1.0 - cosine) / (angle * angle)) + turn.cross(across) * ((angle - sine) / angle.powi(3))
}
