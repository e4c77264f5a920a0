//! Motion as a sum of waves: its spectrum, and filters on it.

mod curves;
mod filter;
mod fourier;
mod predict;
mod spectrum;

pub(crate) use curves::JointCurves;
pub use curves::{CurveKind, JointChoice};
pub use filter::{Bands, FilterOptions, filter};
pub(crate) use fourier::filtered;
pub use spectrum::{CurveSpectrum, Spectrum, spectrum};
