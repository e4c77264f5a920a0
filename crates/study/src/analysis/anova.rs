//! The ordinary two-way ANOVA, with type II sums of squares.

use nalgebra::{DMatrix, DVector};
use posewright::Note;

use super::distributions::f_tail;
use super::grid::Grid;
use super::squares::{mean, residual, sum_of_squares, without_rounding};

/// The two readings of the same scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnovaModel {
    /// Every score is taken as an independent observation.
    Ordinary,
    /// Both factors vary within participants.
    Repeated,
}

impl AnovaModel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::Repeated => "repeated",
        }
    }
}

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

/// How far an effect's contrasts are from being uncorrelated and equally variable.
#[derive(Debug, Clone, Copy)]
pub struct Sphericity {
    pub greenhouse_geisser: f64,
    /// It takes three participants.
    pub huynh_feldt: Option<f64>,
    /// W and its p. It takes two contrasts or more, with a covariance of full rank.
    pub mauchly: Option<(f64, f64)>,
}

/// One row of an ANOVA.
#[derive(Debug)]
pub struct FTest {
    pub model: AnovaModel,
    pub effect: Effect,
    pub participants: usize,
    pub explained: Variation,
    pub error: Variation,
    pub sphericity: Option<Sphericity>,
}

impl FTest {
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
        squares: columns.iter().map(|column| sum_of_squares(column)).sum(),
        df: columns.iter().map(|column| column.len().saturating_sub(1)).sum(),
    }
}

/// Each main effect is adjusted for the other. Degrees of freedom are ranks, so cells may be empty.
pub fn ordinary(grid: &Grid, notes: &mut Vec<Note>) -> Vec<FTest> {
    let columns = grid.columns();
    // Fitting the cells' means, weighted by their counts, is the same as fitting the scores.
    let weights: Vec<f64> = columns.iter().map(|column| (column.len() as f64).sqrt()).collect();
    let means = DVector::from_fn(columns.len(), |cell, _| mean(&columns[cell]) * weights[cell]);
    let (types, actions) = (grid.types.len(), grid.actions.len());
    // One column for each actor type, and then one for each action.
    let design = DMatrix::from_fn(columns.len(), types + actions, |cell, level| {
        let (kind, action) = grid.levels(cell);
        if level == kind || level == types + action { weights[cell] } else { 0.0 }
    });
    let fit = |first: usize, count: usize| residual(&design.columns(first, count).into_owned(), &means);
    let gain = |smaller: &(DVector<f64>, usize), larger: &(DVector<f64>, usize)| Variation {
        squares: without_rounding((&smaller.0 - &larger.0).norm_squared()),
        df: larger.1.saturating_sub(smaller.1),
    };
    let additive = fit(0, types + actions);
    let full = (DVector::zeros(columns.len()), columns.iter().filter(|column| !column.is_empty()).count());

    let error = within(&columns);
    if error.mean_square().is_none() {
        let cause =
            if error.df == 0 { "no cell has two participants' scores" } else { "scores have no variance within cells" };
        notes.push(Note::warning(format!("{cause}, so the ordinary ANOVA has no F and no Tukey test")));
    }
    let (several_types, several_actions) = (types > 1, actions > 1);
    let mut tests = Vec::new();
    for (effect, explained, varies) in [
        (Effect::ActorType, gain(&fit(types, actions), &additive), several_types),
        (Effect::Action, gain(&fit(0, types), &additive), several_actions),
        (Effect::Interaction, gain(&additive, &full), several_types && several_actions),
    ] {
        if explained.df > 0 {
            let participants = grid.scores.len();
            tests.push(FTest { model: AnovaModel::Ordinary, effect, participants, explained, error, sphericity: None });
        } else if varies {
            notes.push(Note::warning(format!(
                "empty cells leave no way to tell the {} from the other effects",
                effect.name()
            )));
        }
    }
    tests
}
