//! Tukey's honestly significant difference.

use std::f64::consts::SQRT_2;

use rayon::prelude::*;

use super::anova::{AnovaModel, Effect, within};
use super::distributions::StudentizedRange;
use super::grid::Grid;
use super::squares::{mean, standard_error, without_rounding};

/// Two levels, and the cells over which they are compared.
#[derive(Debug)]
pub struct LevelPair<'a> {
    pub first: &'a str,
    pub second: &'a str,
    /// The one action in which two actor types are compared.
    pub within: Option<&'a str>,
    cells: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub struct Comparison<'a> {
    pub model: AnovaModel,
    pub effect: Effect,
    pub pair: LevelPair<'a>,
    pub family: StudentizedRange,
    /// The second's mean less the first's. None if they have no cells in common.
    pub difference: Option<f64>,
    /// None if the difference has no variance.
    pub significance: Option<Significance>,
}

#[derive(Debug, Clone, Copy)]
pub struct Significance {
    pub standard_error: f64,
    pub q: f64,
    pub p: f64,
    /// Half of the simultaneous interval.
    pub margin: f64,
}

/// Tukey–Kramer on unweighted means of cells, with the error term of the two-way ANOVA.
pub fn ordinary<'a>(grid: &Grid<'a>, alpha: f64) -> Vec<Comparison<'a>> {
    let columns = grid.columns();
    let error = within(&columns);
    let Some(mean_square) = error.mean_square() else { return Vec::new() };
    compare(grid, AnovaModel::Ordinary, error.df, alpha, &|cells| {
        let differences: Vec<f64> = cells.iter().map(|&(a, b)| mean(&columns[b]) - mean(&columns[a])).collect();
        let inverse = |cell: usize| (columns[cell].len() as f64).recip();
        let variance = mean_square * cells.iter().map(|&(a, b)| inverse(a) + inverse(b)).sum::<f64>();
        (mean(&differences), variance.sqrt() / cells.len() as f64)
    })
}

/// Each pair has the error of its own paired differences, so sphericity is not assumed. `grid` has no gaps.
pub fn repeated<'a>(grid: &Grid<'a>, alpha: f64) -> Vec<Comparison<'a>> {
    let (columns, participants) = (grid.columns(), grid.scores.len());
    if participants < 2 || columns.is_empty() {
        return Vec::new();
    }
    compare(grid, AnovaModel::Repeated, participants - 1, alpha, &|cells| {
        let difference = |row: usize| cells.iter().map(|&(a, b)| columns[b][row] - columns[a][row]).sum::<f64>();
        let differences: Vec<f64> = (0..participants).map(|row| difference(row) / cells.len() as f64).collect();
        (mean(&differences), standard_error(&differences).unwrap_or(0.0))
    })
}

/// Gives the difference over some pairs of cells, and its standard error.
type Estimator<'a> = dyn Fn(&[(usize, usize)]) -> (f64, f64) + Sync + 'a;

fn compare<'a>(grid: &Grid<'a>, model: AnovaModel, df: usize, alpha: f64, estimate: &Estimator) -> Vec<Comparison<'a>> {
    let mut comparisons = Vec::new();
    for (effect, means, pairs) in families(grid).into_iter().filter(|family| !family.2.is_empty()) {
        let family = StudentizedRange { means, df };
        let critical = family.critical(alpha);
        comparisons.par_extend(pairs.into_par_iter().map(|pair| {
            let found = (!pair.cells.is_empty()).then(|| estimate(&pair.cells));
            let found =
                found.map(|(size, error)| (if without_rounding(size * size) > 0.0 { size } else { 0.0 }, error));
            let significance = found.filter(|&(_, error)| error > 0.0).map(|(difference, standard_error)| {
                let q = SQRT_2 * difference.abs() / standard_error;
                Significance { standard_error, q, p: family.tail(q), margin: critical * standard_error / SQRT_2 }
            });
            Comparison { model, effect, pair, family, difference: found.map(|found| found.0), significance }
        }));
    }
    comparisons
}

/// Each effect, the number of means that it ranges over, and the pairs that are reported.
fn families<'a>(grid: &Grid<'a>) -> [(Effect, usize, Vec<LevelPair<'a>>); 3] {
    let filled: Vec<bool> = grid.columns().iter().map(|column| !column.is_empty()).collect();
    let pairs = |names: &[&'a str], within, cells: &dyn Fn(usize) -> Vec<usize>| -> Vec<LevelPair<'a>> {
        let indices = (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| (a, b)));
        let shared = |a, b| cells(a).into_iter().zip(cells(b)).filter(|&(a, b)| filled[a] && filled[b]).collect();
        indices.map(|(a, b)| LevelPair { first: names[a], second: names[b], within, cells: shared(a, b) }).collect()
    };
    let (types, actions) = (grid.types.len(), grid.actions.len());
    let of_types = pairs(&grid.types, None, &|kind| (0..actions).map(|action| grid.cell(kind, action)).collect());
    let of_actions = pairs(&grid.actions, None, &|action| (0..types).map(|kind| grid.cell(kind, action)).collect());
    let in_action =
        |action: usize| pairs(&grid.types, Some(grid.actions[action]), &|kind| vec![grid.cell(kind, action)]);
    let of_cells = if actions > 1 { (0..actions).flat_map(in_action).collect() } else { Vec::new() };
    [
        (Effect::ActorType, types, of_types),
        (Effect::Action, actions, of_actions),
        (Effect::Interaction, filled.iter().filter(|&&filled| filled).count(), of_cells),
    ]
}
