//! Hips that dip deeper, and hops that go higher.

use glam::FloatExt;

use super::reading::Reading;
use super::signal::{headroom, straighten};

/// The band of a bounce, in hertz. What is slower is sitting down, or climbing.
const BOUNCE_BAND: (f32, f32) = (0.25, 6.0);
/// The share by which a bounce grows.
const BOUNCE_GAIN: f32 = 2.0;
/// A bounce of this many leg lengths, root mean square, grows by half as much.
const BOUNCE_HALF: f32 = 0.055;
/// The share of that growth which a travelling body gets. The recordings are all on the spot.
const TRAVELLING_SHARE: f32 = 0.3;
/// The most by which a flight's height grows, as a share.
const MOST_FLIGHT_GAIN: f32 = 0.45;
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

pub(super) fn deepen(reading: &Reading, amount: f32) -> Bounce {
    let (clock, frames) = (reading.clock, 0..reading.count());
    let heights: Vec<f32> = reading.hips.iter().map(|hips| hips.y).collect();
    let mut waves = clock.band(&heights, BOUNCE_BAND);
    let sizes = clock.size(waves.iter().map(|wave| wave / reading.leg));
    let gain = |frame: usize| {
        let share = amount * reading.upright[frame] * 1.0.lerp(TRAVELLING_SHARE, reading.travelling[frame]);
        BOUNCE_GAIN * headroom(sizes[frame], BOUNCE_HALF) * share
    };

    // A straight leg cannot push the hips higher, so on the ground the tops stay and the dips deepen.
    straighten(&mut waves, &reading.flights);
    let lowest = waves.iter().copied().fold(0.0, f32::min);
    waves.iter_mut().for_each(|wave| *wave -= lowest);
    let tops = clock.cover(&waves, DIP_TIME);
    let mut dip: Vec<f32> = frames.clone().map(|frame| gain(frame) * (tops[frame] - waves[frame])).collect();
    straighten(&mut dip, &reading.flights);

    let mut gains: Vec<f32> = frames.clone().map(|frame| gain(frame).min(amount * MOST_FLIGHT_GAIN)).collect();
    for flight in &reading.flights {
        let least = gains[flight.clone()].iter().copied().fold(f32::INFINITY, f32::min);
        gains[flight.clone()].fill(least);
    }
    let mut chords = heights.clone();
    straighten(&mut chords, &reading.flights);
    let rise = frames.map(|frame| gains[frame] * (heights[frame] - chords[frame])).collect();
    Bounce { dip, rise, flight_gain: gains.into_iter().map(|gain| 1.0 + gain).collect() }
}
