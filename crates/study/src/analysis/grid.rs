//! The scores that are tested: each participant's share of "child" answers for each actor type and action.

use std::collections::{BTreeMap, BTreeSet};

use posewright::Note;

use super::table::numbered;
use crate::{Answer, Design};

/// Cells are numbered by type, then action. Every type and action has a score somewhere.
#[derive(Debug)]
pub struct Grid<'a> {
    pub types: Vec<&'a str>,
    pub actions: Vec<&'a str>,
    /// By participant and cell.
    pub scores: BTreeMap<u32, Vec<Option<f64>>>,
}

impl<'a> Grid<'a> {
    pub fn new(answers: &[&'a Answer]) -> Self {
        let mut counts: BTreeMap<(u32, &str, &str), (u32, u32)> = BTreeMap::new();
        for answer in answers {
            let (child, all) = counts.entry((answer.participant, &answer.actor_type, &answer.action)).or_default();
            *child += u32::from(answer.said_child);
            *all += 1;
        }
        let types = Vec::from_iter(counts.keys().map(|key| key.1).collect::<BTreeSet<_>>());
        let actions = Vec::from_iter(counts.keys().map(|key| key.2).collect::<BTreeSet<_>>());
        let participants: BTreeSet<u32> = counts.keys().map(|key| key.0).collect();
        let row = |participant: u32| {
            let cells = types.iter().flat_map(|&kind| actions.iter().map(move |&action| (participant, kind, action)));
            cells.map(|key| counts.get(&key).map(|&(child, all)| f64::from(child) / f64::from(all))).collect()
        };
        let scores = participants.into_iter().map(|participant| (participant, row(participant))).collect();
        Self { types, actions, scores }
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
        let column = |cell: usize| self.scores.values().filter_map(|row| row[cell]).collect();
        (0..self.types.len() * self.actions.len()).map(column).collect()
    }

    pub fn note_gaps(&self, design: &Design, notes: &mut Vec<Note>) {
        let has_scores = |kind: &str, action: &str| {
            let cell = self.cell(self.types.binary_search(&kind).ok()?, self.actions.binary_search(&action).ok()?);
            self.scores.values().find_map(|row| row[cell])
        };
        let mut gaps = Vec::new();
        for kind in &design.actor_types {
            let lacking = design.actions().into_iter().filter(|action| has_scores(&kind.name, action).is_none());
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
        let (mut scores, mut lacking) = (BTreeMap::new(), Vec::new());
        for (&participant, row) in &self.scores {
            if cells.iter().all(|&cell| row[cell].is_some()) {
                scores.insert(participant, cells.iter().map(|&cell| row[cell]).collect());
            } else {
                lacking.push(participant);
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
