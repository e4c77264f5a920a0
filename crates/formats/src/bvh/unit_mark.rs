//! A BVH's unit, stated in the last digits of its first offset.
//!
//! BVH has no place for a unit, and no comment that both Blender and three.js accept. Where the body's size would
//! mislead a reader, the unit is written in micrometres after the fifteenth decimal, where it moves nothing.

use crate::options::UNITS;

/// The decimals of the offset itself, the zeros that follow them, and the digits of the unit.
const DECIMALS: usize = 9;
const ZEROS: &str = "000000";
const DIGITS: usize = 10;

/// `value` with the mark of a unit of this many metres.
pub(super) fn marked(value: f32, unit: f32) -> String {
    format!("{value:.DECIMALS$}{ZEROS}{:0DIGITS$.0}", f64::from(unit) * 1e6)
}

/// The unit in metres, if `number` has the mark.
pub(super) fn unit_in(number: &[u8]) -> Option<f32> {
    let (_, decimals) = str::from_utf8(number).ok()?.split_once('.')?;
    let digits = decimals.get(DECIMALS..)?.strip_prefix(ZEROS).filter(|digits| digits.len() == DIGITS)?;
    Some((digits.parse::<u64>().ok()? as f64 / 1e6) as f32).filter(|unit| UNITS.contains(unit))
}
