//! The two-way ANOVA with both factors within participants, and its corrections for sphericity.

use nalgebra::DMatrix;
use posewright::Note;

use super::anova::{AnovaModel, Effect, FTest, Sphericity, Variation};
use super::distributions::chi_squared_tail;
use super::grid::Grid;
use super::squares::{rank, without_rounding};

/// `grid` has no gaps.
pub fn anova(grid: &Grid, notes: &mut Vec<Note>) -> Vec<FTest> {
    let participants = grid.scores.len();
    if participants < 2 || grid.actions.is_empty() {
        notes.push(Note::warning(
            "there are no repeated measures: they take two participants with a score in every cell",
        ));
        return Vec::new();
    }
    let scores = grid.scores.iter().flat_map(|(_, row)| row).flatten().copied();
    let scores = DMatrix::from_iterator(grid.types.len() * grid.actions.len(), participants, scores);
    let (types, actions) = (grid.types.len(), grid.actions.len());
    let mut tests = Vec::new();
    for (effect, over_types, over_actions) in [
        (Effect::ActorType, helmert(types), average(actions)),
        (Effect::Action, average(types), helmert(actions)),
        (Effect::Interaction, helmert(types), helmert(actions)),
    ] {
        // A row for each contrast, and a column for each participant.
        let values = over_types.kronecker(&over_actions) * &scores;
        let (df, means) = (values.nrows(), values.column_mean());
        if df == 0 {
            continue;
        }
        let explained = Variation { squares: without_rounding(participants as f64 * means.norm_squared()), df };
        let deviations = DMatrix::from_fn(participants, df, |participant, row| values[(row, participant)] - means[row]);
        let error = Variation { squares: without_rounding(deviations.norm_squared()), df: df * (participants - 1) };
        let sphericity = (error.squares > 0.0).then(|| sphericity(&deviations));
        let name = effect.name();
        match sphericity {
            None => notes.push(Note::warning(format!(
                "the {name} has no variance between participants, so it has no repeated F"
            ))),
            Some(Sphericity { mauchly: None, .. }) if df > 1 => {
                notes.push(Note::warning(format!(
                    "the {name} has no Mauchly's test: participants are too few or too alike"
                )));
            }
            Some(_) => {}
        }
        tests.push(FTest { model: AnovaModel::Repeated, effect, participants, explained, error, sphericity });
    }
    tests
}

/// Orthonormal contrasts, one on each row: each level against those before it.
fn helmert(levels: usize) -> DMatrix<f64> {
    DMatrix::from_fn(levels - 1, levels, |row, level| {
        let weight = if level == row + 1 { -(level as f64) } else { f64::from(level <= row) };
        weight / (((row + 1) * (row + 2)) as f64).sqrt()
    })
}

fn average(levels: usize) -> DMatrix<f64> {
    DMatrix::from_element(1, levels, (levels as f64).sqrt().recip())
}

/// `deviations` has a row for each participant, and a column for each contrast.
fn sphericity(deviations: &DMatrix<f64>) -> Sphericity {
    let (count, df) = (deviations.nrows() as f64, deviations.ncols() as f64);
    let eigenvalues = deviations.tr_mul(deviations).symmetric_eigen().eigenvalues;
    let trace = eigenvalues.sum();
    let greenhouse_geisser = (trace * trace / (df * eigenvalues.norm_squared())).min(1.0);
    let huynh_feldt = (count > 2.0).then(|| {
        let (above, below) = (count * df * greenhouse_geisser - 2.0, df * (count - 1.0 - df * greenhouse_geisser));
        if above < below { above / below } else { 1.0 }
    });
    let mauchly = (df > 1.0 && count > df && rank(&eigenvalues) == deviations.ncols()).then(|| {
        let log_w: f64 = eigenvalues.iter().map(|value| (value * df / trace).ln()).sum();
        let statistic = -(count - 1.0 - (2.0 * df * df + df + 2.0) / (6.0 * df)) * log_w;
        Some((log_w.exp().min(1.0), chi_squared_tail(statistic.max(0.0), df * (df + 1.0) / 2.0 - 1.0)?))
    });
    Sphericity { greenhouse_geisser, huynh_feldt, mauchly: mauchly.flatten() }
}
