//! The two-way ANOVA with both factors within participants, and its corrections for sphericity.

use super::Model;
use super::anova::{Effect, Test, Variation};
use super::distributions::chi_squared_tail;
use super::grid::Grid;
use super::linear::{Basis, centred, dot, mean, settled};

/// How far an effect's contrasts are from being uncorrelated and equally variable.
#[derive(Debug, Clone, Copy)]
pub struct Sphericity {
    pub greenhouse_geisser: f64,
    /// It takes three participants.
    pub huynh_feldt: Option<f64>,
    /// W and its p. It takes two contrasts or more, with a covariance of full rank.
    pub mauchly: Option<(f64, f64)>,
}

/// `grid` has no gaps.
pub fn anova(grid: &Grid, notes: &mut Vec<String>) -> Vec<Test> {
    let participants = grid.scores.len();
    if participants < 2 || grid.actions.is_empty() {
        notes.push("There are no repeated measures: they take two participants with a score in every cell.".into());
        return Vec::new();
    }
    let rows: Vec<Vec<f64>> = grid.scores.values().map(|row| row.iter().flatten().copied().collect()).collect();
    let (types, actions) = (grid.types.len(), grid.actions.len());
    let mut tests = Vec::new();
    for (effect, over_types, over_actions) in [
        (Effect::ActorType, helmert(types), average(actions)),
        (Effect::Action, average(types), helmert(actions)),
        (Effect::Interaction, helmert(types), helmert(actions)),
    ] {
        let contrasts = over_types.iter().flat_map(|first| over_actions.iter().map(move |second| outer(first, second)));
        let values: Vec<Vec<f64>> =
            contrasts.map(|contrast| rows.iter().map(|row| dot(row, &contrast)).collect()).collect();
        if values.is_empty() {
            continue;
        }
        let squares = settled(participants as f64 * values.iter().map(|value| mean(value).powi(2)).sum::<f64>());
        let explained = Variation { squares, df: values.len() };
        let deviations: Vec<Vec<f64>> = values.iter().map(|value| centred(value)).collect();
        let squares = settled(deviations.iter().map(|deviation| dot(deviation, deviation)).sum());
        let error = Variation { squares, df: values.len() * (participants - 1) };
        let sphericity = (squares > 0.0).then(|| sphericity(&deviations, squares, participants));
        let name = effect.name();
        match sphericity {
            None => notes.push(format!("The {name} has no variance between participants, so it has no repeated F.")),
            Some(Sphericity { mauchly: None, .. }) if values.len() > 1 => {
                notes.push(format!("The {name} has no Mauchly's test: participants are too few or too alike."));
            }
            Some(_) => {}
        }
        tests.push(Test { model: Model::Repeated, effect, participants, explained, error, sphericity });
    }
    tests
}

/// Orthonormal contrasts: each level against those before it.
fn helmert(levels: usize) -> Vec<Vec<f64>> {
    let contrast = |level: usize| {
        let unit = ((level * (level + 1)) as f64).sqrt().recip();
        let mut weights = vec![0.0; levels];
        weights[..level].fill(unit);
        weights[level] = -unit * level as f64;
        weights
    };
    (1..levels).map(contrast).collect()
}

fn average(levels: usize) -> Vec<Vec<f64>> {
    vec![vec![(levels as f64).sqrt().recip(); levels]]
}

fn outer(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().flat_map(|a| second.iter().map(move |b| a * b)).collect()
}

/// `deviations` is by contrast and participant; `trace` is the sum of their squares.
fn sphericity(deviations: &[Vec<f64>], trace: f64, participants: usize) -> Sphericity {
    let (df, count) = (deviations.len() as f64, participants as f64);
    let products = deviations.iter().flat_map(|first| deviations.iter().map(move |second| dot(first, second)));
    let greenhouse_geisser = (trace * trace / (df * products.map(|product| product * product).sum::<f64>())).min(1.0);
    let huynh_feldt = (participants > 2).then(|| {
        let (above, below) = (count * df * greenhouse_geisser - 2.0, df * (count - 1.0 - df * greenhouse_geisser));
        if above < below { above / below } else { 1.0 }
    });
    Sphericity { greenhouse_geisser, huynh_feldt, mauchly: mauchly(deviations, trace, participants) }
}

fn mauchly(deviations: &[Vec<f64>], trace: f64, participants: usize) -> Option<(f64, f64)> {
    if deviations.len() < 2 || participants <= deviations.len() {
        return None;
    }
    let (df, mut basis) = (deviations.len() as f64, Basis::default());
    // The determinant is the product of the squared lengths that Gram–Schmidt leaves.
    let log_w = deviations.iter().map(|deviation| (basis.add(deviation.clone()) * df / trace).ln()).sum::<f64>();
    if basis.rank() < deviations.len() {
        return None;
    }
    let statistic = -(participants as f64 - 1.0 - (2.0 * df * df + df + 2.0) / (6.0 * df)) * log_w;
    Some((log_w.exp().min(1.0), chi_squared_tail(statistic.max(0.0), df * (df + 1.0) / 2.0 - 1.0)?))
}
