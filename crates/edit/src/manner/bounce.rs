//! Hips that dip deeper, and hops that go higher.

use glam::FloatExt;

use super::analysis::Analysis;
use super::rhythm::Rhythm;
use super::signal::{Filters, headroom, straighten};

/// The band of a bounce, in hertz. What is slower is sitting down, or climbing.
const BOUNCE_BAND: (f32, f32) = (0.25, 6.0);
/// The share by which a bounce grows.
const BOUNCE_GAIN: f32 = 2.0;
/// A bounce of this many leg lengths, root mean square, grows by half as much.
const BOUNCE_HALF: f32 = 0.055;
/// The share of that growth which a travelling body gets. The recordings are all on the spot.
const TRAVELLING_SHARE: f32 = 0.3;
/// The share by which the growth differs between repetitions: one standard deviation.
const UNEVEN_BOUNCE: f32 = 0.35;
/// The most by which a usual flight's height grows, as a share.
const MOST_FLIGHT_GAIN: f32 = 1.2;
/// The seconds about a dip in which the height that it dips from is looked for.
const DIP_TIME: f32 = 0.7;

/// A value of each kind for each frame.
pub(super) struct Bounce {
    /// The metres by which the hips sink. It changes evenly in a flight.
    pub dip: Vec<f32>,
    /// The metres by which the whole body is higher in a flight. It is zero on the ground.
    pub rise: Vec<f32>,
    /// The factor on the height of a flight at this moment, constant in each.
    pub flight_gain: Vec<f32>,
}

pub(super) fn deepen(analysis: &Analysis, rhythm: &mut Rhythm, amount: f32) -> Bounce {
    let (filters, frames) = (analysis.filters, 0..analysis.count());
    let heights: Vec<f32> = analysis.hips.iter().map(|hips| hips.y).collect();
    let mut waves = filters.band(&heights, BOUNCE_BAND);
    let sizes = filters.size(waves.iter().map(|wave| wave / analysis.leg));
    let gain = |frame: usize| {
        let share = amount * analysis.upright[frame] * 1.0.lerp(TRAVELLING_SHARE, analysis.travelling[frame]);
        BOUNCE_GAIN * headroom(sizes[frame], BOUNCE_HALF) * share
    };
    let variation = rhythm.variation();
    let uneven = |frame: usize| 1.0 + UNEVEN_BOUNCE * variation[frame];

    // A straight leg cannot push the hips higher, so on the ground the tops stay and the dips deepen.
    let mut chords = heights.clone();
    straighten(&mut chords, &analysis.flights);
    straighten(&mut waves, &analysis.flights);
    // The heights alone would take a climb for a dip, and the waves alone ring on beside a jump.
    let depths = [&chords, &waves].map(|curve| depths(curve, filters));
    let depth = |frame: usize| depths[0][frame].min(depths[1][frame]);
    let mut dip: Vec<f32> = frames.clone().map(|frame| gain(frame) * uneven(frame) * depth(frame)).collect();
    straighten(&mut dip, &analysis.flights);

    let mut gains: Vec<f32> =
        frames.clone().map(|frame| gain(frame).min(amount * MOST_FLIGHT_GAIN) * uneven(frame)).collect();
    for flight in &analysis.flights {
        let least = gains[flight.clone()].iter().copied().fold(f32::INFINITY, f32::min);
        gains[flight.clone()].fill(least);
    }
    let rise = frames.map(|frame| gains[frame] * (heights[frame] - chords[frame])).collect();
    Bounce { dip, rise, flight_gain: gains.into_iter().map(|gain| 1.0 + gain).collect() }
}

/// How far each of `heights` lies under the highest ones about it.
fn depths(heights: &[f32], filters: Filters) -> Vec<f32> {
    let lowest = heights.iter().copied().fold(f32::INFINITY, f32::min);
    let heights: Vec<f32> = heights.iter().map(|height| height - lowest).collect();
    filters.cover(&heights, DIP_TIME).iter().zip(heights).map(|(top, height)| top - height).collect()
}
