//! Passes and gains for bands of frequency.

use posewright_core::Clip;
use posewright_motion::contact::{self, Footprints, Legs, Replanter};
use posewright_motion::fourier::Fft;

use super::curves::{JointChoice, JointCurves};
use super::fourier::filtered;
use crate::EditError;
use crate::possible::{keep_possible, limit_hinges};

/// The gain falls with this power of the frequency past an edge: a third-order Butterworth filter, run both ways.
const STEEPNESS: i32 = 6;
/// Octave bands lie about this frequency, in hertz: the beat of a walk.
const MIDDLE: f64 = 2.0;
/// A filter reaches this many periods of its lowest edge to either side.
const REACH: f64 = 2.0;
const MOST_BANDS: usize = 32;
const LARGEST_GAIN: f64 = 100.0;

/// A gain for each band of frequency. At an edge the gain is midway between the two bands'.
#[derive(Debug, Clone, PartialEq)]
pub struct Bands {
    edges: Vec<f64>,
    gains: Vec<f64>,
}

impl Bands {
    /// `edges` rise, in hertz. `gains` has one more entry, slowest first: 1 keeps a band, and 0 takes it out.
    pub fn new(edges: Vec<f64>, gains: Vec<f64>) -> Result<Self, EditError> {
        let problem = if !(1..=MOST_BANDS).contains(&gains.len()) {
            format!("there are {} gains; give from 1 to {MOST_BANDS}", gains.len())
        } else if gains.len() != edges.len() + 1 {
            format!("{} edges make {} bands; give as many gains, not {}", edges.len(), edges.len() + 1, gains.len())
        } else if let Some(gain) = gains.iter().find(|gain| !(-LARGEST_GAIN..=LARGEST_GAIN).contains(gain)) {
            format!("{gain} is no usable gain; give one from -{LARGEST_GAIN} to {LARGEST_GAIN}")
        } else if let Some(edge) = edges.iter().find(|edge| !(edge.is_finite() && **edge > 0.0)) {
            format!("{edge} Hz is no frequency; give one above zero")
        } else if let Some(pair) = edges.windows(2).find(|pair| pair[1] <= pair[0]) {
            format!("{} Hz is not above {} Hz; give the frequencies from low to high", pair[1], pair[0])
        } else {
            return Ok(Self { edges, gains });
        };
        Err(EditError::Bands(problem))
    }

    /// Keeps what is slower than `hertz`.
    pub fn low_pass(hertz: f64) -> Result<Self, EditError> {
        Self::new(vec![hertz], vec![1.0, 0.0])
    }

    /// Keeps what is faster than `hertz`.
    pub fn high_pass(hertz: f64) -> Result<Self, EditError> {
        Self::new(vec![hertz], vec![0.0, 1.0])
    }

    /// Keeps what lies between two frequencies, in hertz.
    pub fn band_pass(low: f64, high: f64) -> Result<Self, EditError> {
        Self::new(vec![low, high], vec![0.0, 1.0, 0.0])
    }

    /// Bands an octave wide, about 2 Hz: four gains meet at 1, 2 and 4 Hz, and six at 0.5, 1, 2, 4 and 8.
    pub fn octaves(gains: Vec<f64>) -> Result<Self, EditError> {
        let edges = (1..gains.len()).map(|edge| MIDDLE * (edge as f64 - gains.len() as f64 / 2.0).exp2());
        Self::new(edges.collect(), gains)
    }

    /// Where the bands meet, in hertz.
    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// What a wave of this frequency is multiplied by.
    pub fn gain_at(&self, hertz: f64) -> f64 {
        let steps = self.edges.iter().zip(self.gains.windows(2));
        let rise = |(edge, pair): (&f64, &[f64])| (pair[1] - pair[0]) / (1.0 + (edge / hertz).powi(STEEPNESS));
        self.gains[0] + steps.map(rise).sum::<f64>()
    }

    /// The same, but for a gain of 1 on the slowest band.
    fn keeping_travel(&self) -> Self {
        let mut bands = self.clone();
        if bands.edges.is_empty() {
            bands = Self { edges: vec![MIDDLE / 4.0], gains: vec![1.0, self.gains[0]] };
        }
        bands.gains[0] = 1.0;
        bands
    }
}

/// Which motion a filter works on.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct FilterOptions {
    /// The joints that are filtered.
    pub only: JointChoice,
    /// Whether the slowest band's gain also applies to the body's path and heading. That frees the feet too.
    pub travel: bool,
    /// Whether a humanoid's planted feet go wherever the filtered joints put them.
    pub free_feet: bool,
}

/// Multiplies each band of a motion's frequencies by its gain, with no delay. The mean pose stays.
pub fn filter(clip: &Clip, bands: &Bands, options: &FilterOptions) -> Result<Clip, EditError> {
    let (chosen, count) = (options.only.mask(clip.skeleton())?, clip.frame_count());
    let fastest = 0.5 / clip.frame_time();
    if let Some(edge) = bands.edges.first().filter(|&&edge| edge >= fastest) {
        let problem = format!("this frame rate holds nothing as fast as {edge} Hz; give less than {fastest:.1} Hz");
        return Err(EditError::Bands(problem));
    }
    if count < 2 || bands.gains.iter().all(|&gain| gain == 1.0) {
        return Ok(clip.clone());
    }
    let (mut fft, for_travel) = (Fft::default(), bands.keeping_travel());
    let mut poses = clip.all_poses().to_vec();
    for curves in JointCurves::of(clip, &chosen) {
        let changed = [0, 1, 2].map(|axis| {
            let bands = if curves.is_travel(axis) && !options.travel { &for_travel } else { bands };
            let reach = bands.edges.first().map_or(0.0, |edge| REACH / edge / clip.frame_time());
            let gain = |per_frame: f64| bands.gain_at(per_frame / clip.frame_time());
            filtered(&mut fft, &curves.axes[axis], reach as usize, &gain)
        });
        curves.write(&changed, poses.chunks_exact_mut(chosen.len()));
    }
    limit_hinges(clip, &mut poses);
    if let Some(legs) = Legs::new(clip.skeleton()).filter(|_| !(options.free_feet || options.travel)) {
        let (contacts, source) = (legs.contacts(clip), clip.all_poses().to_vec());
        let planter =
            Replanter::new(legs, [0, 1].map(|side| contact::stances(&contacts, side)), clip.frame_time() as f32);
        planter.plant(&source, &mut poses, Footprints::Stay, &|_, _| 0.0);
    }
    Ok(keep_possible(&[clip], clip.with_poses(poses)?)?)
}
