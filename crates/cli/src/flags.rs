//! What the verbs share that do not build steps.

use std::cell::OnceCell;
use std::path::Path;

use posewright::Error;
use posewright::step::Read;
use posewright_formats::Loaded;

use crate::terminal::Terminal;

/// Reads one person's motion, and prints what was guessed about it.
pub fn load(path: &Path, read: &Read, terminal: &Terminal) -> Result<Loaded, Error> {
    let bar = OnceCell::new();
    let progress = |share| bar.get_or_init(|| terminal.bar("tracking")).set(share);
    let loaded = posewright::internal::load_people(path, &read.options()?, None, &progress)?.swap_remove(0);
    drop(bar);
    terminal.notes(path, &loaded.notes);
    Ok(loaded)
}

pub fn number_in(text: &str, range: std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
}

pub fn rate(text: &str) -> Result<f64, String> {
    number_in(text, 0.1..=2000.0)
}
