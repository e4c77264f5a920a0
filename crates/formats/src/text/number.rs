//! Decimal numbers, in and out. Nearly all the time spent on a text file is spent here.

use std::io::Write;

/// No coordinate or angle is larger, and the square of one this large still fits an `f32` in any unit.
pub(crate) const LARGEST: f64 = 1e12;

/// Each is exact in an `f64`, as is every whole number of up to 15 digits.
const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// The number at the start of `text`, correctly rounded, and its length in bytes. It may be NaN or infinite.
#[inline(always)]
pub(crate) fn parse_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let negative = *text.first()? == b'-';
    let start = usize::from(negative);
    let (mut at, mut digits) = (start, 0_u64);
    let mut take_digits = |at: &mut usize| {
        while let Some(digit @ 0..=9) = text.get(*at).map(|byte| byte.wrapping_sub(b'0')) {
            digits = digits.wrapping_mul(10).wrapping_add(u64::from(digit));
            *at += 1;
        }
    };
    take_digits(&mut at);
    let (whole, mut decimals) = (at - start, 0);
    if text.get(at) == Some(&b'.') {
        at += 1;
        take_digits(&mut at);
        decimals = at - start - whole - 1;
    }
    if !(1..POWERS.len()).contains(&(whole + decimals)) || matches!(text.get(at), Some(b'e' | b'E')) {
        return parse_unusual(text);
    }
    let size = digits as i64 as f64 / POWERS[decimals];
    Some((f64::from_bits(size.to_bits() | u64::from(negative) << 63), at))
}

#[inline(never)]
fn parse_unusual(text: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(text).ok()
}

/// The finite number that is the whole of `word`.
#[inline]
pub(crate) fn parse(word: &[u8]) -> Option<f64> {
    parse_prefix(word).filter(|&(value, length)| length == word.len() && value.is_finite()).map(|(value, _)| value)
}

/// Appends `value` with 1 to 15 `decimals`, then `separator`. There is never an exponent or a negative zero.
#[inline(always)]
pub(crate) fn push_fixed(out: &mut Vec<u8>, value: f64, decimals: usize, separator: u8) {
    let rounded = value.abs() * POWERS[decimals] + 0.5;
    if !(rounded < 1e8 && decimals < 8) {
        return push_long(out, if rounded < 1.0 { 0.0 } else { value }, decimals, separator);
    }
    // The text is put together in registers, first character lowest, so that no branch depends on the value.
    let digits = eight_digits(rounded as u32);
    let zeros = (digits.trailing_zeros() as usize / 8).min(7 - decimals);
    let (ascii, whole) = (digits | u64::from_le_bytes([b'0'; 8]), 8 - decimals - zeros);
    let before_point = (ascii << (8 * decimals)) >> (8 * (decimals + zeros));
    let from_point = u64::from(b'.') | (ascii >> (8 * (8 - decimals))) << 8;
    let sign = usize::from((value < 0.0) & (digits != 0));
    let start = out.len();
    out.extend_from_slice(&[b'-'; 24]);
    let room = &mut out[start + sign..];
    room[..8].copy_from_slice(&before_point.to_le_bytes());
    room[whole..whole + 8].copy_from_slice(&from_point.to_le_bytes());
    room[whole + 1 + decimals] = separator;
    out.truncate(start + sign + whole + decimals + 2);
}

#[inline(never)]
fn push_long(out: &mut Vec<u8>, value: f64, decimals: usize, separator: u8) {
    // Writing to a vector cannot fail.
    let _ = write!(out, "{value:.decimals$}");
    out.push(separator);
}

/// The digits of a number below 10^8, one to a byte with the first lowest: split in halves, quarters, then eighths.
#[inline(always)]
fn eight_digits(number: u32) -> u64 {
    let halves = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((halves * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let quarters = hundreds | (halves - 100 * hundreds) << 16;
    let tens = ((quarters * 103) >> 10) & 0x000F_000F_000F_000F;
    tens | (quarters - 10 * tens) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_printed_and_parsed_as_the_standard_library_does() {
        for step in 1..20_000 {
            let value = f64::from(step).sin() * 10_f64.powi(step % 11 - 5);
            let (decimals, mut text) = (1 + step as usize % 9, Vec::new());
            push_fixed(&mut text, value, decimals, b' ');
            let wanted = format!("{value:.decimals$} ");
            let is_zero = wanted.trim().parse() == Ok(0.0);
            assert_eq!(str::from_utf8(&text), Ok(if is_zero { wanted.trim_start_matches('-') } else { &wanted }));
            for word in [wanted.trim().into(), format!("{value}"), format!("{value:+e}")] {
                assert_eq!(parse(word.as_bytes()), word.parse().ok());
            }
        }
        assert!(["", "-", ".", "1.2.3", "1e", "inf", "1,5"].iter().all(|word| parse(word.as_bytes()).is_none()));
    }
}
