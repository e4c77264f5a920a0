//! What the researcher decides about an analysis.

use std::path::Path;

use posewright::Error;

use crate::sheet::Sheet;

/// The significance levels that are taken.
pub const ALPHAS: std::ops::RangeInclusive<f64> = 1e-6..=0.5;

/// Who counts, and how strictly.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct AnalysisOptions {
    /// The significance level of the screening and the tests. Intervals cover `1 - alpha`.
    pub alpha: f64,
    /// Keep participants who do no better than chance.
    pub keep_at_chance: bool,
    /// Keep participants who did not answer every stimulus.
    pub keep_unfinished: bool,
    /// The numbers of participants to leave out.
    pub exclude: Vec<u32>,
    /// How to read typed actions that word matching misses or gets wrong.
    pub synonyms: Vec<Synonym>,
}

impl Default for AnalysisOptions {
    fn default() -> Self {
        Self { alpha: 0.05, keep_at_chance: false, keep_unfinished: false, exclude: Vec::new(), synonyms: Vec::new() }
    }
}

/// The researcher's ruling on one typed answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Synonym {
    /// Case, spaces and punctuation do not matter.
    pub typed: String,
    /// An action of the design, or empty for none of them.
    pub action: String,
}

/// Reads a CSV file with the columns `typed` and `taken_as`, such as a corrected `actions.csv`.
pub fn read_synonyms(path: impl AsRef<Path>) -> Result<Vec<Synonym>, Error> {
    let sheet = Sheet::read(path.as_ref(), &["typed", "taken_as"])?;
    let synonym = |row| Synonym { typed: sheet.cell(row, "typed").into(), action: sheet.cell(row, "taken_as").into() };
    Ok(sheet.rows().map(synonym).collect())
}
