//! Steps that go higher and land elsewhere, and a body that wanders after them.

use glam::Vec3;
use posewright_core::Side;

use super::analysis::{Analysis, progress};
use super::rhythm::Rhythm;
use super::signal::{headroom, straighten, within};

/// How far the steps stray, in leg lengths, for the root of each leg length that the feet cover.
const STRAY: f32 = 0.13;
/// The feet cover this many leg lengths while they forget where they strayed, so the body never ends far off.
const STRAY_MEMORY: f32 = 6.0;
/// The furthest that they stray, in leg lengths.
const MOST_STRAY: f32 = 0.25;
/// How far one footprint lies from the common course, in leg lengths: one standard deviation.
const SCATTER: f32 = 0.015;
/// A step's landing moves by at most this share of the way that the foot travels, so a shuffle does not become a slide.
const STEP_CHANGE: f32 = 0.35;
/// The other foot counts as stepping too if it did within this many seconds before.
const PARTNER_TIME: f32 = 1.0;
/// The furthest that one foot strays towards the other, in leg lengths, so that the legs do not cross.
const MOST_NARROWING: f32 = 0.04;
/// The seconds to either side over which the body follows its feet.
const FOLLOW_TIME: f32 = 0.3;
/// The band of the hips' own shifting over the feet, in hertz.
const SHIFT_BAND: (f32, f32) = (0.08, 2.0);
/// The share by which that shifting grows.
const SHIFT_GAIN: f32 = 1.1;
/// A shift of this many leg lengths, root mean square, grows by half as much.
const SHIFT_HALF: f32 = 0.05;
/// The share by which a foot is lifted higher.
const LIFT_GAIN: f32 = 0.8;
/// The most that is added to a lift, in leg lengths.
const MOST_LIFT: f32 = 0.12;
/// The share by which that differs between repetitions: one standard deviation.
const UNEVEN_LIFT: f32 = 0.35;
/// A lift well under this many leg lengths does not grow, so the foot leaves the floor as gently as it did.
const LEAST_LIFT: f32 = 0.01;

/// How far things move from their old places in each frame, in metres in the world.
pub(super) struct Steps {
    /// The left foot and the right. Each is constant while that foot is planted.
    pub feet: [Vec<Vec3>; 2],
    /// The hips, along the floor. It changes evenly in a flight.
    pub body: Vec<Vec3>,
}

pub(super) fn scatter(analysis: &Analysis, rhythm: &mut Rhythm, amount: f32) -> Steps {
    let (filters, leg, frames) = (analysis.filters, analysis.leg, 0..analysis.count());
    let course = course(analysis, rhythm, amount);
    let mut feet = [0, 1].map(|side| footprints(analysis, side, &course, rhythm, amount));

    let between: Vec<Vec3> = frames.clone().map(|frame| feet[0][frame].midpoint(feet[1][frame])).collect();
    let followed = filters.blur(between, FOLLOW_TIME);
    let path: Vec<Vec3> = analysis.hips.iter().map(|hips| hips.with_y(0.0) / leg).collect();
    let shifts = filters.band_of_path(&path, SHIFT_BAND);
    let sizes = filters.size(shifts.iter().map(|shift| shift.length()));
    let body = frames.clone().map(|frame| {
        let gain = amount * analysis.upright[frame] * SHIFT_GAIN * headroom(sizes[frame], SHIFT_HALF);
        followed[frame] + shifts[frame] * gain * leg
    });
    let mut body: Vec<Vec3> = body.collect();
    straighten(&mut body, &analysis.flights);

    for (side, offsets) in feet.iter_mut().enumerate() {
        let variation = rhythm.variation();
        for frame in frames.clone() {
            // What both feet have in common is a flight's.
            let lift = (analysis.feet[side].clearance[frame] - analysis.feet[1 - side].clearance[frame]).max(0.0) / leg;
            let gain = LIFT_GAIN * (1.0 + UNEVEN_LIFT * variation[frame]) * lift / (lift + LEAST_LIFT);
            offsets[frame].y = amount * analysis.upright[frame] * within(gain * lift, MOST_LIFT) * leg;
        }
    }
    Steps { feet, body }
}

/// Where the feet are heading in each frame, from their old places. It moves only as they do.
fn course(analysis: &Analysis, rhythm: &mut Rhythm, amount: f32) -> Vec<Vec3> {
    let mut landings: Vec<usize> =
        analysis.feet.iter().flat_map(|foot| foot.stances.iter().map(|stance| stance.start)).collect();
    landings.push(analysis.count() - 1);
    landings.sort_unstable();
    let covered = |frame: usize| analysis.feet[0].stride[frame].midpoint(analysis.feet[1].stride[frame]) / analysis.leg;
    let (mut course, mut strayed) = (vec![Vec3::ZERO], Vec3::ZERO);
    for landing in landings {
        let way = covered(landing) - covered(course.len() - 1);
        let kept = (-way / STRAY_MEMORY).exp();
        let spread = STRAY * (0.5 * STRAY_MEMORY * (1.0 - kept * kept)).sqrt();
        strayed = (strayed * kept + Vec3::new(rhythm.draw(), 0.0, rhythm.draw()) * spread).clamp_length_max(MOST_STRAY);
        course.resize(landing + 1, strayed * amount * analysis.leg);
    }
    course
}

/// One foot's offset along the floor in each frame.
fn footprints(analysis: &Analysis, side: usize, course: &[Vec3], rhythm: &mut Rhythm, amount: f32) -> Vec<Vec3> {
    let (foot, other, last) = (&analysis.feet[side], &analysis.feet[1 - side], analysis.count() - 1);
    let (mut offsets, mut now) = (vec![Vec3::ZERO], Vec3::ZERO);
    for stance in foot.stances.iter().cloned().chain(std::iter::once(last..last + 1)) {
        let (from, to) = (offsets.len() - 1, stance.start);
        if to > from {
            let scatter = Vec3::new(rhythm.draw(), 0.0, rhythm.draw()) * SCATTER * amount * analysis.leg;
            let mut change = course[to] + scatter - now;
            // A foot that steps alone, as in tapping or kicking, has to stay with the one that stands.
            let partner = other.stride[to] - other.stride[from.saturating_sub(analysis.filters.frames(PARTNER_TIME))];
            let way = (foot.stride[to] - foot.stride[from]).min(partner);
            let inwards = analysis.left(to) * -Side::BOTH[side].sign();
            change -= inwards * (change.dot(inwards) - amount * MOST_NARROWING * analysis.leg).max(0.0);
            let upright = analysis.upright[from..=to].iter().copied().fold(1.0, f32::min);
            let change = change.clamp_length_max(STEP_CHANGE * amount * way * upright);
            offsets.extend((from + 1..=to).map(|frame| now + change * progress(&foot.stride, from..to, frame)));
            now += change;
        }
        offsets.resize(stance.end.max(offsets.len()), now);
    }
    offsets
}
