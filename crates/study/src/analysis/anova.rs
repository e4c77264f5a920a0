//! The ordinary two-way ANOVA, with type II sums of squares.

use super::Model;
use super::distributions::f_tail;
use super::grid::Grid;
use super::linear::{Basis, dot, mean, settled, spread};
use super::repeated::Sphericity;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    ActorType,
    Action,
    Interaction,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::ActorType => "actor type",
            Self::Action => "action",
            Self::Interaction => "interaction",
        }
    }
}

/// A sum of squares and its degrees of freedom.
#[derive(Debug, Clone, Copy)]
pub struct Variation {
    pub squares: f64,
    pub df: usize,
}

impl Variation {
    /// None unless there is something to divide by.
    pub fn mean_square(self) -> Option<f64> {
        (self.df > 0 && self.squares > 0.0).then(|| self.squares / self.df as f64)
    }
}

/// One row of an ANOVA.
#[derive(Debug)]
pub struct Test {
    pub model: Model,
    pub effect: Effect,
    pub participants: usize,
    pub explained: Variation,
    pub error: Variation,
    pub sphericity: Option<Sphericity>,
}

impl Test {
    pub fn f(&self) -> Option<f64> {
        Some(self.explained.squares / self.explained.df as f64 / self.error.mean_square()?)
    }

    /// With both degrees of freedom multiplied by `epsilon`.
    pub fn p(&self, epsilon: f64) -> Option<f64> {
        f_tail(self.f()?, epsilon * self.explained.df as f64, epsilon * self.error.df as f64)
    }

    pub fn partial_eta_squared(&self) -> Option<f64> {
        self.f().map(|_| self.explained.squares / (self.explained.squares + self.error.squares))
    }
}

/// The variation within cells.
pub fn within(columns: &[Vec<f64>]) -> Variation {
    Variation {
        squares: columns.iter().map(|column| spread(column)).sum(),
        df: columns.iter().map(|column| column.len().saturating_sub(1)).sum(),
    }
}

/// Each main effect is adjusted for the other. Degrees of freedom are ranks, so cells may be empty.
pub fn ordinary(grid: &Grid, notes: &mut Vec<String>) -> Vec<Test> {
    let columns = grid.columns();
    // Fitting the cells' means, weighted by their counts, is the same as fitting the scores.
    let weights: Vec<f64> = columns.iter().map(|column| (column.len() as f64).sqrt()).collect();
    let means: Vec<f64> = columns.iter().zip(&weights).map(|(column, weight)| mean(column) * weight).collect();
    let indicator = |chosen: &dyn Fn((usize, usize)) -> bool| -> Vec<f64> {
        weights.iter().enumerate().map(|(cell, &weight)| if chosen(grid.levels(cell)) { weight } else { 0.0 }).collect()
    };
    let types: Vec<_> = (0..grid.types.len()).map(|kind| indicator(&|levels| levels.0 == kind)).collect();
    let actions: Vec<_> = (0..grid.actions.len()).map(|action| indicator(&|levels| levels.1 == action)).collect();
    let fit = |factors: &[&Vec<Vec<f64>>]| {
        let mut basis = Basis::default();
        for level in factors.iter().copied().flatten() {
            basis.add(level.clone());
        }
        (basis.residual(means.clone()), basis.rank())
    };
    let gain = |smaller: &(Vec<f64>, usize), larger: &(Vec<f64>, usize)| {
        let change: Vec<f64> = smaller.0.iter().zip(&larger.0).map(|(before, after)| before - after).collect();
        Variation { squares: settled(dot(&change, &change)), df: larger.1.saturating_sub(smaller.1) }
    };
    let additive = fit(&[&types, &actions]);
    let full = (vec![0.0; means.len()], columns.iter().filter(|column| !column.is_empty()).count());

    let error = within(&columns);
    if error.df == 0 {
        notes.push("No cell has two participants' scores, so the ordinary ANOVA has no F and no Tukey test.".into());
    } else if error.mean_square().is_none() {
        notes.push("Scores have no variance within cells, so the ordinary ANOVA has no F and no Tukey test.".into());
    }
    let (several_types, several_actions) = (types.len() > 1, actions.len() > 1);
    let mut tests = Vec::new();
    for (effect, explained, varies) in [
        (Effect::ActorType, gain(&fit(&[&actions]), &additive), several_types),
        (Effect::Action, gain(&fit(&[&types]), &additive), several_actions),
        (Effect::Interaction, gain(&additive, &full), several_types && several_actions),
    ] {
        if explained.df > 0 {
            let participants = grid.scores.len();
            tests.push(Test { model: Model::Ordinary, effect, participants, explained, error, sphericity: None });
        } else if varies {
            notes.push(format!("Empty cells leave no way to tell the {} from the other effects.", effect.name()));
        }
    }
    tests
}
