//! Decimal numbers, in and out. Nearly all the time spent on a text file is spent here.

use std::io::Write;

/// No coordinate or angle is larger, and the square of one this large still fits an `f32` in any unit.
pub(crate) const LARGEST: f64 = 1e12;

/// Each is exact in an `f64`, as is every whole number of up to 15 digits.
const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// What turns eight digits, one to a byte, into text.
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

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

/// The number at the start of `window` and its length, if it has the usual form: perhaps a minus sign, at most eight
/// digits with a point among them, and then a space or a control character. No branch depends on its sign or length.
#[inline(always)]
pub(crate) fn parse_short(window: &[u8; 16]) -> Option<(f64, usize)> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let eight_from = |at: usize| u64::from_le_bytes(*window[at..].first_chunk().unwrap_or(&[0; 8]));
    // The end is found first and by itself, since only that holds up the next number. The shortest has three bytes.
    let tail = eight_from(3);
    let length = 3 + (tail.wrapping_sub(ONES * 0x21) & !tail & (ONES * 0x80)).trailing_zeros() as usize / 8;
    let sign = usize::from(window[0] == b'-');
    let (from_first, from_second) = (eight_from(sign), eight_from(sign + 1));
    // Every digit has the bit 0x10, which a point lacks.
    let whole = (!from_first & (ONES * 0x10)).trailing_zeros() as usize / 8;
    let count = length - sign - 1;
    if length > 10 || count > 8 || whole >= count || window[sign + whole] != b'.' {
        return None;
    }
    let before_point = (1 << (8 * whole)) - 1;
    let digits = ((from_first & before_point | from_second & !before_point) ^ ZEROS) << (8 * (8 - count));
    if (digits | digits.wrapping_add(ONES * 0x76)) & (ONES * 0x80) != 0 {
        return None;
    }
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    let size = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64 as f64 / POWERS[count - whole];
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), length))
}

#[inline(never)]
fn parse_unusual(text: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(text).ok()
}

/// The number that is the whole of `word`. It may be NaN or infinite.
#[inline]
pub(crate) fn parse_any(word: &[u8]) -> Option<f64> {
    parse_prefix(word).filter(|&(_, length)| length == word.len()).map(|(value, _)| value)
}

/// The finite number that is the whole of `word`.
#[inline]
pub(crate) fn parse(word: &[u8]) -> Option<f64> {
    parse_any(word).filter(|value| value.is_finite())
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
    let (ascii, whole) = (digits | ZEROS, 8 - decimals - zeros);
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

/// The text of each whole number below 1,000 and then of its negative, with a point after it and its length in the
/// highest byte.
static WHOLES: [u64; 2000] = {
    let (mut table, mut number) = ([0; 2000], 0);
    while number < 1000 {
        let length = 1 + (number > 9) as u64 + (number > 99) as u64;
        let text = ((eight_digits(number as u32) | ZEROS) >> (8 * (8 - length))) | (b'.' as u64) << (8 * length);
        table[number] = text | (length + 1) << 56;
        table[number + 1000] = b'-' as u64 | text << 8 | (length + 2) << 56;
        number += 1;
    }
    table
};

/// The text of a number below 10,000, first digit lowest. Vectors do this faster than a table can be read.
#[inline(always)]
fn four_digits(number: u32) -> u32 {
    let hundreds = number.wrapping_mul(5243) >> 19;
    let pairs = hundreds | number.wrapping_sub(100 * hundreds) << 16;
    let tens = (pairs.wrapping_mul(103) >> 10) & 0x000F_000F;
    tens | pairs.wrapping_sub(10 * tens) << 8 | ZEROS as u32
}

/// As [`push_fixed`] with four decimals and a space for each value, and twice as fast below 1,000.
#[inline(always)]
pub(crate) fn push_four_decimals(out: &mut Vec<u8>, values: &[f64]) {
    /// The most bytes that are touched for one value, and the values that are put together before they are appended.
    const ROOM: usize = 16;
    const BATCH: usize = 32;
    for values in values.chunks(BATCH) {
        let (mut steps, mut are_small) = ([0; BATCH], true);
        for (step, value) in steps.iter_mut().zip(values) {
            let rounded = value.abs() * 1e4 + 0.5;
            are_small &= rounded < 1e7;
            // A negative number's text is in the second half of `WHOLES`.
            let shifted = rounded.floor() + if *value < 0.0 && rounded >= 1.0 { 1e7 } else { 0.0 };
            // Adding 2^52 leaves a whole number in the low bits, which vectors can do where they cannot convert.
            *step = (shifted + (1_u64 << 52) as f64).to_bits() as u32;
        }
        if !are_small {
            values.iter().for_each(|&value| push_fixed(out, value, 4, b' '));
            continue;
        }
        let (mut wholes, mut decimals) = ([0; BATCH], [0; BATCH]);
        for ((whole, decimals), step) in wholes.iter_mut().zip(&mut decimals).zip(&steps) {
            (*whole, *decimals) = (step / 10_000, four_digits(step % 10_000));
        }
        let (mut text, mut at) = ([0; ROOM * BATCH], 0);
        for (&whole, &decimals) in wholes[..values.len()].iter().zip(&decimals) {
            let whole = WHOLES[whole as usize];
            let (room, length) = (&mut text[at..at + ROOM], (whole >> 56) as usize & 7);
            room[..8].copy_from_slice(&whole.to_le_bytes());
            room[length..length + 8].copy_from_slice(&(u64::from(decimals) | u64::from(b' ') << 32).to_le_bytes());
            at += length + 5;
        }
        out.extend_from_slice(&text[..at]);
    }
}

#[inline(never)]
fn push_long(out: &mut Vec<u8>, value: f64, decimals: usize, separator: u8) {
    // Writing to a vector cannot fail.
    let _ = write!(out, "{value:.decimals$}");
    out.push(separator);
}

/// The digits of a number below 10^8, one to a byte with the first lowest: split in halves, quarters, then eighths.
#[inline(always)]
const fn eight_digits(number: u32) -> u64 {
    let halves = (number / 10_000) as u64 | ((number % 10_000) as u64) << 32;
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

    #[test]
    fn the_tables_print_as_the_general_way_does() {
        for size in [1e-4, 1.0, 999.9, 1000.1, 1e13] {
            let values: Vec<f64> = (0..1000).map(|step| f64::from(step).sin() * size).collect();
            let (mut text, mut wanted) = (Vec::new(), Vec::new());
            push_four_decimals(&mut text, &values);
            values.iter().for_each(|&value| push_fixed(&mut wanted, value, 4, b' '));
            assert_eq!(text, wanted);
        }
    }

    #[test]
    fn the_short_form_is_read_as_any_other_or_not_at_all() {
        let parse_padded = |word: &[u8]| parse_short([word, b" -1.5 2.25 3.125"].concat().first_chunk()?);
        for word in ["0.0", "-0.0000", ".25", "-.5", "1234567.8", "-1.2345678"] {
            assert_eq!(parse_padded(word.as_bytes()).map(|(_, length)| length), Some(word.len()));
            for (at, byte) in (0..word.len()).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
                let mut changed = word.as_bytes().to_vec();
                changed[at] = byte;
                if let Some((value, length)) = parse_padded(&changed) {
                    assert_eq!(changed.get(..length).and_then(parse).map(f64::to_bits), Some(value.to_bits()));
                }
            }
        }
    }
}
