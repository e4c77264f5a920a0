//! The scores that are tested: each participant's share of "child" answers for each actor type and action.

use posewright::Note;

use super::summary::mean_of;
use super::table::numbered;
use crate::design::distinct;
use crate::{Answer, Design};

/// Cells are numbered by type, then action. Every type and action has a score somewhere.
#[derive(Debug)]
pub struct Grid<'a> {
    pub types: Vec<&'a str>,
    pub actions: Vec<&'a str>,
    /// Each participant's number, and their score in each cell.
    pub scores: Vec<(u32, Vec<Option<f64>>)>,
}

impl<'a> Grid<'a> {
    /// `answers` are in order of participant.
    pub fn new(answers: &[&'a Answer]) -> Self {
        let types = distinct(answers.iter().map(|answer| &answer.actor_type));
        let actions = distinct(answers.iter().map(|answer| &answer.action));
        let mut grid = Self { types, actions, scores: Vec::new() };
        for own in answers.chunk_by(|a, b| a.participant == b.participant) {
            let mut cells = vec![Vec::new(); grid.types.len() * grid.actions.len()];
            for &answer in own {
                if let Some(cell) = grid.cell_named(&answer.actor_type, &answer.action) {
                    cells[cell].push(answer);
                }
            }
            let scores = cells.iter().map(|answers| mean_of(answers, |answer| answer.said_child.into()));
            grid.scores.push((own[0].participant, scores.collect()));
        }
        grid
    }

    fn cell_named(&self, actor_type: &str, action: &str) -> Option<usize> {
        Some(self.cell(self.types.binary_search(&actor_type).ok()?, self.actions.binary_search(&action).ok()?))
    }

    pub fn cell(&self, actor_type: usize, action: usize) -> usize {
        actor_type * self.actions.len() + action
    }

    /// The actor type and the action of a cell.
    pub fn levels(&self, cell: usize) -> (usize, usize) {
        (cell / self.actions.len(), cell % self.actions.len())
    }

    /// The scores that each cell has.
    pub fn columns(&self) -> Vec<Vec<f64>> {
        let column = |cell: usize| self.scores.iter().filter_map(|(_, row)| row[cell]).collect();
        (0..self.types.len() * self.actions.len()).map(column).collect()
    }

    pub fn note_gaps(&self, design: &Design, notes: &mut Vec<Note>) {
        let columns = self.columns();
        let is_empty =
            |kind: &str, action: &str| self.cell_named(kind, action).is_none_or(|cell| columns[cell].is_empty());
        let mut gaps = Vec::new();
        for kind in &design.actor_types {
            let lacking = design.actions().into_iter().filter(|action| is_empty(&kind.name, action));
            gaps.extend(lacking.map(|action| format!("{} × {action}", kind.name)));
        }
        if !gaps.is_empty() {
            notes.push(Note::warning(format!(
                "there are no answers for {}. The ordinary ANOVA uses the cells that remain, and its Tukey test \
                 compares two levels over the cells that both have",
                gaps.join(", ")
            )));
        }
        for (factor, levels) in [("actor type", &self.types), ("action", &self.actions)] {
            if let [only] = levels[..] {
                notes.push(Note::warning(format!(
                    "there is one {factor} ({only}), so neither it nor the interaction is tested"
                )));
            }
        }
    }

    /// A part with no gap: the actions that every type has, and the participants with a score in all of those.
    pub fn complete(&self, notes: &mut Vec<Note>) -> Self {
        let (columns, types) = (self.columns(), 0..self.types.len());
        let (shared, partial): (Vec<usize>, Vec<usize>) = (0..self.actions.len())
            .partition(|&action| types.clone().all(|kind| !columns[self.cell(kind, action)].is_empty()));
        let names = |actions: &[usize]| actions.iter().map(|&action| self.actions[action]).collect::<Vec<_>>();
        if !partial.is_empty() {
            let partial = names(&partial).join(", ");
            notes.push(Note::warning(format!(
                "repeated measures leave out the actions that some actor type lacks: {partial}"
            )));
        }
        let cells: Vec<usize> =
            types.flat_map(|kind| shared.iter().map(move |&action| self.cell(kind, action))).collect();
        let (mut scores, mut lacking) = (Vec::new(), Vec::new());
        for (participant, row) in &self.scores {
            if cells.iter().all(|&cell| row[cell].is_some()) {
                scores.push((*participant, cells.iter().map(|&cell| row[cell]).collect()));
            } else {
                lacking.push(*participant);
            }
        }
        if !lacking.is_empty() {
            notes.push(Note::warning(format!(
                "repeated measures leave out those with an empty cell: {}",
                numbered(&lacking)
            )));
        }
        Self { types: self.types.clone(), actions: names(&shared), scores }
    }
}
