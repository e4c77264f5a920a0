//! Changes that keep a text file well formed, which changes of single bytes seldom do.

use std::ops::Range;

const NUMBERS: &str = "0 -0 1 -1 2 3 7 255 4096 65536 999999 2147483647 4294967295 18446744073709551615 \
                       0.5 1e-4 1e-7 1e-20 1e-45 1e-320 1e4 1e7 9e11 -9e11 1e20 3e38 -3e38 1e39 1e308 nan inf null";

/// Swaps a number for an awkward one, repeats or drops a line, or leaves the change to libFuzzer.
pub fn mutate(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let text = &bytes[..size];
    let [kind, place, choice] = [0, 1, 2].map(|salt| crc32fast::hash(&seed.wrapping_mul(7 + 2 * salt).to_le_bytes()));
    let (at, numbers) = (place as usize % size.max(1), NUMBERS.split(' '));
    let line = || run_about(text, at, |byte| byte != b'\n');
    let change = match kind % 11 {
        0..=3 => (at..size).find(|&at| text[at].is_ascii_digit()).map(|digit| {
            let number = numbers.clone().nth(choice as usize % numbers.count()).unwrap();
            (run_about(text, digit, |byte| byte.is_ascii_digit() || b".-".contains(&byte)), number.into())
        }),
        4 => Some((line(), [&text[line()], b"\n", &text[line()]].concat())),
        5 => Some((line(), Vec::new())),
        _ => None,
    };
    match change.map(|(old, new)| [&text[..old.start], &new, &text[old.end..]].concat()) {
        Some(changed) if changed.len() <= most.min(bytes.len()) => {
            bytes[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    }
}

fn run_about(text: &[u8], at: usize, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    let before = text[..at].iter().rev().take_while(|&&byte| belongs(byte)).count();
    at - before..at + text[at..].iter().take_while(|&&byte| belongs(byte)).count()
}
