//! Finds frames in which the sensor exchanged left and right.
//!
//! Each kind of exchange is a hidden state, and the Viterbi algorithm keeps the cheapest history that ends in each.
//! Every history carries its own tracks of the points, so continuity is judged across gaps and with true velocities.
//! A stream takes the cheapest state so far; a recording traces the cheapest history back from its end.

mod exchange;
mod motion;
mod shape;

use posewright_core::Frame;

pub(crate) use exchange::Exchange;
use motion::{PairObserver, PairPredictors};
use shape::AnatomyModel;

// Costs are in nats, and were set on exchanges and faults added to the CMU and ACCAD clips.
/// For each mistake that the sensor makes, and for each that it takes back.
const MISTAKE: f32 = 6.0;
const RECOVERY: f32 = 3.0;
/// For each second of each mistake, so that the sensor's names win where nothing else decides.
const PERSISTENCE: f32 = 2.0;
/// For a take that opens with an exchange, on top of the mistake.
const OPENING: f32 = 2.0;
/// In a stream the sensor's own names are never further behind than this, so a wrong decision cannot last.
const MOST_CONVICTION: f32 = 15.0;
/// A history this far behind the best is not followed.
const HOPELESS: f32 = 40.0;

/// The cheapest history that ends in each exchange.
#[derive(Debug, Clone)]
struct Histories {
    /// Above the cheapest.
    costs: [f32; Exchange::COUNT],
    tracks: [PairPredictors; Exchange::COUNT],
    observer: PairObserver,
}

fn mistakes(number: usize) -> f32 {
    Exchange::default().mistakes_to(Exchange::numbered(number)).into()
}

impl Default for Histories {
    fn default() -> Self {
        let costs = std::array::from_fn(|number| (MISTAKE + OPENING) * mistakes(number));
        Self { costs, tracks: Default::default(), observer: PairObserver::default() }
    }
}

impl Histories {
    /// Extends the histories by a frame. Returns the exchange that each had in the frame before.
    fn step(&mut self, frame: &Frame, shape: &AnatomyModel, dt: f32) -> [u8; Exchange::COUNT] {
        let sightings = self.observer.step(frame, shape.size(), dt);
        let (mut costs, mut sources) = ([f32::INFINITY; Exchange::COUNT], [0; Exchange::COUNT]);
        for from in (0..Exchange::COUNT).filter(|&from| self.costs[from] < HOPELESS) {
            let surprise = self.tracks[from].surprise(&sightings, dt);
            for to in 0..Exchange::COUNT {
                let exchange = Exchange::numbered(to);
                let changes = f32::from(Exchange::numbered(from).mistakes_to(exchange));
                let price = if mistakes(to) < mistakes(from) { RECOVERY } else { MISTAKE };
                let motion = surprise.iter().enumerate().map(|(pair, ways)| ways[usize::from(exchange.flips(pair))]);
                let cost = self.costs[from] + changes * price + motion.sum::<f32>();
                if cost < costs[to] {
                    (costs[to], sources[to]) = (cost, from as u8);
                }
            }
        }
        for (number, cost) in shape.costs(frame).into_iter().enumerate() {
            costs[number] += (cost + PERSISTENCE * mistakes(number)) * dt;
        }
        let least = costs.into_iter().fold(f32::INFINITY, f32::min);
        self.costs = costs.map(|cost| cost - least);
        let before = self.tracks;
        for number in (0..Exchange::COUNT).filter(|&number| number == 0 || self.costs[number] < HOPELESS) {
            self.tracks[number] = before[usize::from(sources[number])];
            self.tracks[number].follow(&sightings, |pair| Exchange::numbered(number).flips(pair), dt);
        }
        sources
    }

    fn cheapest(&self) -> usize {
        self.costs.iter().position(|&cost| cost == 0.0).unwrap_or(0)
    }
}

/// The exchange that restores each frame of a whole take. One that `may_be_mirrored` may face backwards throughout.
pub(crate) fn find(frames: &[Frame], may_be_mirrored: bool, dt: f32) -> Vec<Exchange> {
    let (mut shape, mut histories) = (AnatomyModel::new(may_be_mirrored), Histories::default());
    for frame in frames {
        shape.learn(frame, dt);
        shape.learn_handedness(frame, dt);
    }
    let sources: Vec<_> = frames.iter().map(|frame| histories.step(frame, &shape, dt)).collect();
    let mut number = histories.cheapest();
    let mut exchanges = vec![Exchange::default(); frames.len()];
    for (exchange, sources) in exchanges.iter_mut().zip(&sources).rev() {
        *exchange = Exchange::numbered(number);
        number = sources[number].into();
    }
    exchanges
}

/// Finds exchanges in a stream.
#[derive(Debug, Clone)]
pub(crate) struct SideTracker {
    shape: AnatomyModel,
    histories: Histories,
}

impl SideTracker {
    pub fn new(may_be_mirrored: bool) -> Self {
        Self { shape: AnatomyModel::new(may_be_mirrored), histories: Histories::default() }
    }

    pub fn step(&mut self, frame: &Frame, dt: f32) -> Exchange {
        self.shape.learn(frame, dt);
        self.histories.step(frame, &self.shape, dt);
        self.histories.costs[0] = self.histories.costs[0].min(MOST_CONVICTION);
        let number = self.histories.cheapest();
        // However long an exchange lasts, it does not make the stream a mirrored one.
        if number == 0 || self.shape.seems_mirrored() {
            self.shape.learn_handedness(frame, dt);
        }
        Exchange::numbered(number)
    }
}
