//! The study's statistics.
//!
//! [`analyze`] screens the participants, reduces the answers of those who stay to one score for each participant,
//! actor type and action, and tests the scores. Every figure goes into a table; the CSV files and the page are two
//! views of the same tables. A figure that the answers cannot give is absent, and a note says why.

mod anova;
mod charts;
mod distributions;
mod findings;
mod grid;
mod linear;
mod matching;
mod page;
mod recognition;
mod repeated;
mod save;
mod screening;
mod summary;
mod table;
mod tables;
mod tukey;

use std::collections::BTreeSet;

pub use recognition::{Synonym, read_synonyms};

use crate::{Answer, Results, StudyError};
use anova::Test;
use grid::Grid;
use recognition::Readings;
use screening::{Standing, Status};
use summary::Summary;
use tukey::Comparison;

/// The significance levels that are taken.
const ALPHAS: std::ops::RangeInclusive<f64> = 1e-6..=0.5;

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

/// The two readings of the same scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Model {
    /// Every score is taken as an independent observation.
    Ordinary,
    /// Both factors vary within participants.
    Repeated,
}

impl Model {
    fn name(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::Repeated => "repeated",
        }
    }
}

/// Everything that was worked out from one study.
#[derive(Debug)]
pub struct Analysis<'a> {
    results: &'a Results,
    alpha: f64,
    /// The accuracy that is reached without watching. None if the design cannot tell anyone from that.
    chance: Option<f64>,
    standings: Vec<Standing<'a>>,
    readings: Readings<'a>,
    kept: Vec<&'a Answer>,
    grid: Grid<'a>,
    summaries: Vec<Summary<'a>>,
    tests: Vec<Test>,
    comparisons: Vec<Comparison<'a>>,
    notes: Vec<String>,
}

/// Screens, summarises and tests. It fails only on an option that does not fit the study.
pub fn analyze<'a>(results: &'a Results, options: &AnalysisOptions) -> Result<Analysis<'a>, StudyError> {
    let alpha = options.alpha;
    if !ALPHAS.contains(&alpha) {
        let (least, most) = ALPHAS.into_inner();
        return Err(StudyError::Option(format!("--alpha is {alpha}; give a level from {least} to {most}")));
    }
    let mut notes = Vec::new();
    let readings = Readings::new(results, &options.synonyms)?;
    let chance = screening::chance(&results.design, alpha, &mut notes);
    let standings = screening::screen(results, chance, options, &mut notes)?;
    let staying = standings.iter().filter(|standing| standing.status == Status::Kept);
    let staying: BTreeSet<u32> = staying.map(|standing| standing.participant.number).collect();
    let kept: Vec<&Answer> = results.answers.iter().filter(|answer| staying.contains(&answer.participant)).collect();

    let imbalances = results.design.imbalances();
    if !imbalances.is_empty() {
        notes.push(format!("The design is not balanced: {}.", imbalances.join("; ")));
    }
    notes.extend(readings.doubts(&kept));
    let grid = Grid::new(&kept);
    let (mut tests, mut comparisons) = (Vec::new(), Vec::new());
    if !kept.is_empty() {
        grid.note_gaps(&results.design, &mut notes);
        let complete = grid.complete(&mut notes);
        tests.extend(anova::ordinary(&grid, &mut notes));
        tests.extend(repeated::anova(&complete, &mut notes));
        comparisons.extend(tukey::ordinary(&grid, alpha));
        comparisons.extend(tukey::repeated(&complete, alpha));
    }
    let summaries = summary::summarise(&kept, &readings, alpha);
    Ok(Analysis { results, alpha, chance, standings, readings, kept, grid, summaries, tests, comparisons, notes })
}

impl Analysis<'_> {
    /// Who was left out, what is missing, and which figures could not be given.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// No person gave any of the answers.
    pub fn is_simulated(&self) -> bool {
        let answers = &self.results.answers;
        !answers.is_empty() && answers.iter().all(|answer| answer.simulated)
    }

    /// The name and the text of each CSV file.
    pub fn csv_files(&self) -> Vec<(String, String)> {
        let tables = [
            self.participant_table(),
            self.answer_table(),
            self.score_table(),
            self.summary_table(),
            self.action_table(),
            self.anova_table(),
            self.tukey_table(),
            self.note_table(),
        ];
        tables.iter().map(|table| (format!("{}.csv", table.name), table.csv(self.is_simulated()))).collect()
    }
}

/// "1 answer", "2 answers".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "participant 3", "participants 3, 7".
fn numbered(participants: &[u32]) -> String {
    let numbers: Vec<String> = participants.iter().map(u32::to_string).collect();
    format!("participant{} {}", if numbers.len() == 1 { "" } else { "s" }, numbers.join(", "))
}
