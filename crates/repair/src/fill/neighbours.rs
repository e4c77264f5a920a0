//! Moments of a library, or of the take itself, that move as the take does around a gap.

use glam::Vec3;
use posewright_core::{Limb, Posture, Segment};
use posewright_library::{FRAME_TIME, Library, Match, Query, cost};
use posewright_prior::{Guess, PostureTrack};

/// How many moments are followed, and how many each search of a source proposes.
const FOLLOWED: usize = 8;
const PROPOSED: usize = 16;
/// Seconds between searches, while a gap lasts.
const SEARCH_EVERY: f32 = 0.27;
/// The take is searched for repetitions this many seconds either way, but not within `SELF_DISTANCE` of the gap.
pub(crate) const OWN_REACH: f32 = 15.0;
const SELF_DISTANCE: f32 = 0.3;
/// The whole body is compared at these times about the present, in seconds.
const BODY_TIMES: [f32; 7] = [-0.47, -0.27, -0.1, 0.0, 0.1, 0.27, 0.47];
/// The limb itself is compared at these distances outside each edge of its gap, in seconds.
const EDGE_TIMES: [f32; 4] = [0.0, 0.07, 0.2, 0.37];
/// An edge further than this, in seconds, says nothing about the present.
const FURTHEST_EDGE: f32 = 2.5;

// These were chosen on clips of actors who are in neither the prior's training data nor the evaluation.
/// What a steady difference at the edges, and the rest of the body's difference, add to a neighbour's misfit.
const STEADY_SHARE: f32 = 0.25;
const BODY_SHARE: f32 = 0.5;
/// Half of the difference at an edge fades into the gap over this many seconds.
const OFFSET_FADE: f32 = 0.6;
/// A neighbour's error grows from nothing at an edge to its misfit over this many seconds.
const EDGE_HOLD: f32 = 0.2;
/// The squared error of the neighbours' mean, for each unit of the best one's misfit.
const CAUTION: f32 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum NeighbourSource {
    Library,
    Own,
    OwnMirrored,
}

/// A moment elsewhere that is played alongside the take.
#[derive(Debug, Clone, Copy)]
struct Neighbour {
    source: NeighbourSource,
    /// Its frame in the source, which goes with frame `anchor` of the take.
    frame: usize,
    anchor: usize,
    /// The squared error, in radians, that its proposal is expected to have far from the gap's edges.
    misfit: f32,
    proposal: [Vec3; 3],
}

/// The take's side of the comparison, for one limb in one frame.
struct Gap<'a> {
    track: &'a PostureTrack,
    library: Option<&'a Library>,
    frame: usize,
    limb: Limb,
}

impl Gap<'_> {
    fn shifted(&self, frame: usize, seconds: f32) -> Option<usize> {
        let shifted = frame.checked_add_signed((seconds / self.track.frame_time()).round() as isize)?;
        self.track.frames().contains(&shifted).then_some(shifted)
    }

    /// The take's posture, with NaN where the sensor did not give it.
    fn seen(&self, frame: usize) -> Posture {
        let step = self.track.step(frame);
        Posture(Segment::ALL.map(|segment| if step.knows(segment) { step.posture[segment] } else { Vec3::NAN }))
    }

    /// The neighbour's posture alongside `frame` of the take, if its clip reaches that far.
    fn beside(&self, neighbour: &Neighbour, frame: usize) -> Option<Posture> {
        let seconds = (frame as isize - neighbour.anchor as isize) as f32 * self.track.frame_time();
        match (neighbour.source, self.library) {
            (NeighbourSource::Library, Some(library)) => {
                let at = neighbour.frame.checked_add_signed((seconds / FRAME_TIME as f32).round() as isize)?;
                library.frames_around(neighbour.frame).contains(&at).then(|| library.posture(at))
            }
            (NeighbourSource::OwnMirrored, _) => Some(self.seen(self.shifted(neighbour.frame, seconds)?).mirrored()),
            _ => Some(self.seen(self.shifted(neighbour.frame, seconds)?)),
        }
    }

    /// The mean squared difference over all that both know of the body, around the present.
    fn body_misfit(&self, neighbour: &Neighbour) -> f32 {
        let (mut sum, mut count) = (0.0, 0.0);
        for frame in BODY_TIMES.into_iter().filter_map(|seconds| self.shifted(self.frame, seconds)) {
            let (ours, Some(theirs)) = (self.seen(frame), self.beside(neighbour, frame)) else { continue };
            for square in
                ours.0.iter().zip(theirs.0).map(|(a, b)| a.distance_squared(b)).filter(|square| square.is_finite())
            {
                (sum, count) = (sum + square, count + 1.0);
            }
        }
        // A neighbour that can be checked little is not believed much.
        (sum + 0.1) / (count + 1.0)
    }

    /// The neighbour's direction for one segment, bent to meet both edges of the gap, and how unlike ours it is there.
    fn fitted(&self, neighbour: &Neighbour, segment: Segment, now: Vec3) -> (Vec3, f32) {
        let (mut offset, mut pull, mut nearest) = (Vec3::ZERO, 0.0, f32::INFINITY);
        let (mut sum, mut squares, mut count) = (Vec3::ZERO, 0.0, 0.0);
        for (edge, outwards) in self.track.edges(self.frame, segment).into_iter().zip([-1.0, 1.0]) {
            let Some(edge) = edge else { continue };
            let distance = edge.abs_diff(self.frame) as f32 * self.track.frame_time();
            for (order, frame) in
                EDGE_TIMES.into_iter().filter_map(|seconds| self.shifted(edge, seconds * outwards)).enumerate()
            {
                let step = self.track.step(frame);
                let theirs = self.beside(neighbour, frame).filter(|_| step.knows(segment) && distance < FURTHEST_EDGE);
                let Some(miss) =
                    theirs.map(|theirs| step.posture[segment] - theirs[segment]).filter(|miss| miss.is_finite())
                else {
                    continue;
                };
                (sum, squares, count) = (sum + miss, squares + miss.length_squared(), count + 1.0);
                let weight = [1.0, 0.3, 0.03, 0.01][order] / distance;
                (offset, pull, nearest) = (offset + miss * weight, pull + weight, nearest.min(distance));
            }
        }
        if count == 0.0 {
            return (now, 0.1);
        }
        // A steady difference is fitted away and counts for little; one that changes will change inside the gap too.
        let steady = (sum / count).length_squared();
        let misfit = (squares - count * steady + 0.02) / count + STEADY_SHARE * steady;
        (now + offset / pull * (0.5 + 0.5 * (-nearest / OFFSET_FADE).exp()), misfit)
    }

    /// Slides an appraised neighbour along its clip while that improves it. It was found by one pose, not by its motion.
    fn align(&self, neighbour: &mut Neighbour) {
        let tick = if neighbour.source == NeighbourSource::Library {
            1
        } else {
            (FRAME_TIME as f32 / self.track.frame_time()).ceil() as isize
        };
        for way in [-tick, tick] {
            for _ in 0..3 {
                let mut slid = Neighbour { frame: neighbour.frame.saturating_add_signed(way), ..*neighbour };
                let inside = |library: &Library| slid.frame < library.pose_count();
                if slid.source == NeighbourSource::Library && !self.library.is_some_and(inside) {
                    break;
                }
                self.appraise(&mut slid);
                if slid.misfit >= neighbour.misfit {
                    break;
                }
                *neighbour = slid;
            }
        }
    }

    /// Brings a neighbour's proposal and misfit up to date. One that does not show the limb now has no finite misfit.
    fn appraise(&self, neighbour: &mut Neighbour) {
        neighbour.misfit = f32::INFINITY;
        let (Some(now), step) = (self.beside(neighbour, self.frame), self.track.step(self.frame)) else { return };
        let (mut misfit, mut count) = (0.0, 0.0);
        for (bone, &segment) in Segment::of(self.limb).iter().enumerate().filter(|&(_, &segment)| !step.knows(segment))
        {
            if now[segment].is_nan() {
                return;
            }
            let (direction, unlike) = self.fitted(neighbour, segment, now[segment]);
            neighbour.proposal[bone] = direction;
            (misfit, count) = (misfit + unlike, count + 1.0);
        }
        neighbour.misfit = misfit / count + BODY_SHARE * self.body_misfit(neighbour);
    }
}

/// Follows the best neighbours of one limb through its gaps.
#[derive(Debug, Clone)]
pub(super) struct Neighbours {
    limb: Limb,
    followed: Vec<Neighbour>,
    matches: Vec<Match>,
    /// The frame of the last search, and the last frame that was refined.
    searched: usize,
    last: Option<usize>,
}

impl Neighbours {
    pub fn new(limb: Limb) -> Self {
        let (followed, matches) = (Vec::with_capacity(FOLLOWED + 3 * PROPOSED), Vec::with_capacity(2 * PROPOSED + 1));
        Self { limb, followed, matches, searched: 0, last: None }
    }

    /// Moves the prior's `guesses` towards the neighbours' motion, as far as that is expected to be the better one.
    pub fn refine(&mut self, track: &PostureTrack, library: Option<&Library>, frame: usize, guesses: &mut [Guess; 3]) {
        let gap = Gap { track, library, frame, limb: self.limb };
        let continues = self.last.replace(frame).is_some_and(|last| last + 1 == frame);
        if !continues {
            self.followed.clear();
        }
        let searches = !continues || (frame - self.searched) as f32 * track.frame_time() >= SEARCH_EVERY;
        if searches {
            self.search(&gap, guesses);
        }
        self.followed.iter_mut().for_each(|neighbour| gap.appraise(neighbour));
        self.followed.sort_unstable_by(|a, b| a.misfit.total_cmp(&b.misfit));
        self.followed.truncate(FOLLOWED);
        if searches {
            self.followed.iter_mut().for_each(|neighbour| gap.align(neighbour));
        }
        let usable = || self.followed.iter().filter(|neighbour| neighbour.misfit.is_finite());
        let Some(best) = usable().map(|neighbour| neighbour.misfit).reduce(f32::min) else { return };
        let weight = |neighbour: &Neighbour| (best / neighbour.misfit).powi(3);
        let total: f32 = usable().map(weight).sum();
        for (bone, &segment) in Segment::of(self.limb).iter().enumerate().filter(|&(_, &s)| !track.step(frame).knows(s))
        {
            let mean = usable().map(|neighbour| neighbour.proposal[bone] * weight(neighbour)).sum::<Vec3>() / total;
            let scatter = usable().map(|n| n.proposal[bone].distance_squared(mean) * weight(n)).sum::<f32>() / total;
            let nearest = track.seconds_to_edge(frame, segment);
            let theirs = CAUTION * (best * (1.0 - (-nearest / EDGE_HOLD).exp()) + 0.5 * scatter);
            let ours = guesses[bone].error.powi(2);
            let share = ours / (ours + theirs);
            guesses[bone].direction = guesses[bone].direction.lerp(mean, share).normalize_or(guesses[bone].direction);
        }
    }

    /// Adds the moments whose single pose is nearest to the present one, as far as that is known or guessed.
    fn search(&mut self, gap: &Gap, guesses: &[Guess; 3]) {
        self.searched = gap.frame;
        let mut query = Query { target: gap.seen(gap.frame), weights: [1.0; Segment::COUNT] };
        for (&segment, guess) in Segment::of(self.limb).iter().zip(guesses) {
            let unknown = query.target[segment].is_nan();
            query.weights[segment as usize] = if unknown { 3.0 / (1.0 + (guess.error / 0.15).powi(2)) } else { 3.0 };
            query.target[segment] = if unknown { guess.direction } else { query.target[segment] };
        }
        if let Some(library) = gap.library {
            let hint =
                self.followed.iter().find(|neighbour| neighbour.source == NeighbourSource::Library).map(|n| n.frame);
            library.nearest_k(&query, 2 * PROPOSED, hint, &mut self.matches);
            self.follow(gap, NeighbourSource::Library);
        }
        self.search_own(gap, &query);
        self.follow(gap, NeighbourSource::Own);
        let weights = Segment::ALL.map(|segment| query.weights[segment.mirrored() as usize]);
        let mirrored = Query { target: query.target.mirrored(), weights };
        self.search_own(&Gap { limb: gap.limb.mirrored(), ..*gap }, &mirrored);
        self.follow(gap, NeighbourSource::OwnMirrored);
    }

    fn search_own(&mut self, gap: &Gap, query: &Query) {
        let (frames, per_second) = (gap.track.frames(), gap.track.frame_time().recip());
        let [reach, apart, stride] =
            [OWN_REACH, SELF_DISTANCE, FRAME_TIME as f32].map(|seconds| (seconds * per_second).round() as usize);
        let range = gap.frame.saturating_sub(reach).max(frames.start)..(gap.frame + reach).min(frames.end);
        self.matches.clear();
        // Only the bottom of each dip in the cost is proposed, so that the matches are different moments.
        let mut recent = [Match { frame: 0, cost: f32::INFINITY }; 2];
        for frame in range.step_by(stride.max(1)) {
            let step = gap.track.step(frame);
            let usable = frame.abs_diff(gap.frame) > apart && step.knows(Segment::of(gap.limb)[1]);
            let now = Match { frame, cost: if usable { cost(query, &step.posture) } else { f32::INFINITY } };
            let [before, dip] = recent;
            recent = [dip, now];
            if dip.cost < before.cost && dip.cost <= now.cost {
                self.matches.insert(self.matches.partition_point(|found| found.cost <= dip.cost), dip);
                self.matches.truncate(PROPOSED);
            }
        }
    }

    /// Follows the latest matches, but for those that are followed already.
    fn follow(&mut self, gap: &Gap, source: NeighbourSource) {
        // The frames of the source that pass in one of the take, and the nearest that two neighbours may lie.
        let (pace, apart) = if source == NeighbourSource::Library {
            (gap.track.frame_time() / FRAME_TIME as f32, 2.5)
        } else {
            (1.0, 0.5)
        };
        let room = self.followed.len() + PROPOSED;
        for found in &self.matches {
            let same = |n: &Neighbour| {
                n.source == source
                    && (n.frame as f64 - found.frame as f64 + f64::from((gap.frame - n.anchor) as f32 * pace)).abs()
                        < apart
            };
            if self.followed.len() < room && !self.followed.iter().any(same) {
                let proposal = [Vec3::ZERO; 3];
                self.followed.push(Neighbour { source, frame: found.frame, anchor: gap.frame, misfit: 0.0, proposal });
            }
        }
    }
}
