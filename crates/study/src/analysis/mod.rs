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
mod matching;
mod options;
mod page;
mod recognition;
mod repeated;
mod save;
mod screening;
mod squares;
mod summary;
mod table;
mod tables;
mod tukey;

pub use options::{AnalysisOptions, Synonym, read_synonyms};

use posewright::{Error, Note, Remedy, Setting};

use crate::{Answer, Results};
use anova::FTest;
use grid::Grid;
use options::ALPHAS;
use recognition::ActionCoding;
use screening::{Inclusion, Screened};
use summary::GroupSummary;
use tukey::Comparison;

/// Everything that was worked out from one study.
#[derive(Debug)]
pub struct Analysis<'a> {
    results: &'a Results,
    alpha: f64,
    /// The accuracy that is reached without watching. None if the design cannot tell anyone from that.
    chance: Option<f64>,
    screened: Vec<Screened<'a>>,
    coding: ActionCoding<'a>,
    kept: Vec<&'a Answer>,
    grid: Grid<'a>,
    summaries: Vec<GroupSummary<'a>>,
    tests: Vec<FTest>,
    comparisons: Vec<Comparison<'a>>,
    notes: Vec<Note>,
}

/// Screens, summarises and tests. It fails only on an option that does not fit the study.
pub fn analyze<'a>(results: &'a Results, options: &AnalysisOptions) -> Result<Analysis<'a>, Error> {
    let alpha = options.alpha;
    if !ALPHAS.contains(&alpha) {
        let (least, most) = ALPHAS.into_inner();
        return Err(Error::usage(format!("the level {alpha} is not from {least} to {most}"))
            .with(Remedy::Check(Setting::Alpha)));
    }
    let mut notes = Vec::new();
    let coding = ActionCoding::new(results, &options.synonyms)?;
    let chance = screening::chance(&results.design, alpha, &mut notes);
    let screened = screening::screen(results, chance, options, &mut notes)?;
    let staying = screened.iter().filter(|one| one.status == Inclusion::Kept);
    let kept: Vec<&Answer> = staying.flat_map(|one| &one.answers).copied().collect();

    let imbalances = results.design.imbalances();
    if !imbalances.is_empty() {
        notes.push(Note::warning(format!("the design is not balanced: {}", imbalances.join("; "))));
    }
    notes.extend(coding.doubts(&kept));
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
    let summaries = summary::summarise(&kept, &coding, alpha);
    Ok(Analysis { results, alpha, chance, screened, coding, kept, grid, summaries, tests, comparisons, notes })
}

impl Analysis<'_> {
    /// Who was left out, what is missing, and which figures could not be given.
    pub fn notes(&self) -> &[Note] {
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
