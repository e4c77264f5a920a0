//! Finds the weights whose blend meets some goals.
//!
//! What a blend does is nearly linear in its weights. So the linear problem is solved among weights that are not
//! negative and add up to 1, and solved again about each answer, with every blend measured as it will be delivered.

use posewright_core::{Clip, Note};

use super::goal::Objective;
use super::{BlendGoal, BlendOptions, BlendOutcome, Registration, Weights};
use crate::{EditError, ReachKey, WarpKeys};

/// The most times that the problem is made linear anew.
const ROUNDS: usize = 10;
/// A squared error under this, in tolerances, is not worth another round.
const SETTLED: f64 = 1e-3;
/// How far the weights are moved towards each example, to see what it does to the blend.
const PROBE: f64 = 0.08;
/// The first answer is drawn this strongly to examples that are near the goals. Many blends meet a goal, and that of
/// its neighbours looks best.
const NEARNESS: f64 = 0.05;
/// A weight under this is dropped.
const NEGLIGIBLE: f64 = 1e-4;
/// The most exchanges of weight in solving one linear problem.
const EXCHANGES: usize = 4000;

/// The blend that comes nearest to some goals.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SolvedBlend {
    /// It starts at the first clip's place and heading, and covers the part of the action that all the clips share.
    pub clip: Clip,
    /// One for each clip. They add up to 1.
    pub weights: Vec<f32>,
    /// One for each goal.
    pub outcomes: Vec<BlendOutcome>,
    /// What the user should know of it.
    pub notes: Vec<Note>,
}

/// Weights, and the errors of their blend in tolerances.
#[derive(Clone)]
struct Trial {
    weights: Vec<f64>,
    errors: Vec<f64>,
}

impl Trial {
    fn cost(&self) -> f64 {
        dot(&self.errors, &self.errors)
    }
}

impl Registration {
    /// The blend that comes nearest to all of `goals`. It never goes beyond the examples, so a goal may be missed.
    pub fn solve(&self, goals: &[BlendGoal], options: &BlendOptions) -> Result<SolvedBlend, EditError> {
        let objectives = self.objectives(goals)?;
        let attempt = |weights: Vec<f64>| -> Result<Trial, EditError> {
            let (clip, knots) =
                self.example(&weights.iter().map(|&weight| weight as f32).collect::<Vec<_>>(), options)?;
            Ok(Trial {
                errors: objectives.iter().flat_map(|objective| objective.error(&self.rig, &clip, &knots)).collect(),
                weights,
            })
        };
        let count = self.clip_count();
        let only = |clip: usize| (0..count).map(|other| f64::from(other == clip)).collect::<Vec<_>>();
        let examples = (0..count).map(|clip| attempt(only(clip))).collect::<Result<Vec<_>, _>>()?;
        let nearest = examples.iter().min_by(|a, b| a.cost().total_cmp(&b.cost())).unwrap_or(&examples[0]);

        let errors: Vec<Vec<f64>> = examples.iter().map(|example| example.errors.clone()).collect();
        let penalties: Vec<f64> = examples.iter().map(|example| NEARNESS * example.cost()).collect();
        let mut best = attempt(simplex_least_squares(&errors, &penalties, nearest.weights.clone()))?;
        for _ in 0..ROUNDS {
            if best.cost() < SETTLED {
                break;
            }
            // What each example's errors would be, if the blend went on changing as it does here.
            let predicted = (0..count).map(|clip| {
                let probe = attempt(between(&best.weights, &only(clip), PROBE))?;
                Ok(between(&best.errors, &probe.errors, PROBE.recip()))
            });
            let predicted = predicted.collect::<Result<Vec<_>, EditError>>()?;
            let aim = simplex_least_squares(&predicted, &vec![0.0; count], best.weights.clone());
            let mut trials =
                [1.0, 0.5, 0.25, 0.1].into_iter().map(|share| attempt(between(&best.weights, &aim, share)));
            match trials.find(|trial| trial.as_ref().map_or(true, |trial| trial.cost() < 0.999 * best.cost())) {
                Some(better) => best = better?,
                None => break,
            }
        }
        let best = if nearest.cost() < best.cost() { nearest } else { &best };

        let weights: Vec<f32> = best.weights.iter().map(|&weight| weight as f32).collect();
        let (mut clip, knots) = self.example(&weights, options)?;
        let measured = |clip: &Clip| {
            objectives.iter().map(|objective| objective.outcome(&self.rig, clip, &knots)).collect::<Vec<_>>()
        };
        let mut notes = Vec::new();
        if goals_are_in_hull(&errors, nearest.weights.clone()) {
            clip = bend_limbs(clip.clone(), goals, &measured(&clip), &mut notes);
        }
        let outcomes = measured(&clip);
        let missed = goals.iter().zip(&outcomes).filter(|(_, outcome)| !outcome.met).map(|(goal, outcome)| {
            let (what, miss) = match goal {
                BlendGoal::Reach { joint, .. } => {
                    (format!("place for `{joint}`"), format!("{:.1} cm", outcome.miss * 100.0))
                }
                BlendGoal::Speed(_) => ("speed".to_owned(), format!("{:.2} m/s", outcome.miss)),
                BlendGoal::Turn(_) => ("turn".to_owned(), format!("{:.1} degrees", outcome.miss.to_degrees())),
            };
            Note::warning(format!("the {what} is out of the examples' range by {miss}; add an example beyond it"))
        });
        notes.extend(missed);
        Ok(SolvedBlend { notes, clip, weights, outcomes })
    }

    /// How near the blend with these fixed `weights` comes to each of `goals`, as [`solve`](Self::solve) measures it.
    /// With all the weight on each clip in turn, this gives the range of the examples.
    pub fn measure(
        &self,
        weights: &[f32],
        goals: &[BlendGoal],
        options: &BlendOptions,
    ) -> Result<Vec<BlendOutcome>, EditError> {
        let (clip, knots) = self.example(weights, options)?;
        Ok(self.objectives(goals)?.iter().map(|objective| objective.outcome(&self.rig, &clip, &knots)).collect())
    }

    fn objectives(&self, goals: &[BlendGoal]) -> Result<Vec<Objective>, EditError> {
        goals.iter().map(|goal| Objective::new(goal, self)).collect()
    }

    /// A goal must be met by moving differently, not by starting elsewhere.
    fn example(&self, weights: &[f32], options: &BlendOptions) -> Result<(Clip, Vec<f64>), EditError> {
        let options = BlendOptions { start_at_first: true, shared_only: true, ..*options };
        self.play(&Weights::Fixed(weights.to_vec()).schedule(self.clip_count())?, &options)
    }
}

/// Whether some mean of the examples' `errors` is within tolerance.
fn goals_are_in_hull(errors: &[Vec<f64>], guess: Vec<f64>) -> bool {
    let weights = simplex_least_squares(errors, &vec![0.0; errors.len()], guess);
    let mean = |axis: usize| errors.iter().zip(&weights).map(|(errors, weight)| errors[axis] * weight).sum::<f64>();
    (0..errors[0].len()).map(|axis| mean(axis).powi(2)).sum::<f64>() <= 1.0
}

/// Blended arms sweep arcs, so a place on the chord between the examples' hands is among them and yet on no blend.
/// A warp takes the limb the rest of the way.
fn bend_limbs(clip: Clip, goals: &[BlendGoal], outcomes: &[BlendOutcome], notes: &mut Vec<Note>) -> Clip {
    let (mut keys, mut warnings) = (WarpKeys::default(), Vec::new());
    for (goal, outcome) in goals.iter().zip(outcomes).filter(|(_, outcome)| !outcome.met) {
        if let (BlendGoal::Reach { joint, position, .. }, BlendGoal::Reach { time: Some(time), .. }) =
            (goal, &outcome.achieved)
        {
            let place = clip.file_space().export_point(*position).as_dvec3();
            keys.reach.push(ReachKey::new(*time, joint.as_str(), place.to_array()));
            let miss = outcome.miss * 100.0;
            warnings.push(Note::warning(format!(
                "blending left `{joint}` {miss:.1} cm off, so it was warped to its place"
            )));
        }
    }
    // A joint that cannot be warped stays as it was blended, and its goal is reported as missed.
    let warped = (!warnings.is_empty()).then(|| crate::warp(&clip, &keys, &Default::default()).ok()).flatten();
    warped.map_or(clip, |warped| {
        notes.append(&mut warnings);
        warped.clip
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn between(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from * (1.0 - share) + to * share).collect()
}

/// The weights that minimise |Σ weight·point|² + Σ weight·penalty, by moving weight between two points at a time.
fn simplex_least_squares(points: &[Vec<f64>], penalties: &[f64], mut weights: Vec<f64>) -> Vec<f64> {
    let products: Vec<Vec<f64>> = points.iter().map(|a| points.iter().map(|b| dot(a, b)).collect()).collect();
    let mut gradient: Vec<f64> =
        products.iter().zip(penalties).map(|(row, penalty)| 2.0 * dot(row, &weights) + penalty).collect();
    for _ in 0..EXCHANGES {
        let mut best = (1e-9, 0, 0, 0.0);
        for from in (0..points.len()).filter(|&from| weights[from] > 0.0) {
            for to in (0..points.len()).filter(|&to| gradient[to] < gradient[from]) {
                let curvature = (products[from][from] + products[to][to] - 2.0 * products[from][to]).max(1e-12);
                let moved = ((gradient[from] - gradient[to]) / (2.0 * curvature)).min(weights[from]);
                let gain = moved * (gradient[from] - gradient[to] - moved * curvature);
                if gain > best.0 {
                    best = (gain, from, to, moved);
                }
            }
        }
        let (_, from, to, moved) = best;
        if moved == 0.0 {
            break;
        }
        (weights[from], weights[to]) = (weights[from] - moved, weights[to] + moved);
        gradient.iter_mut().zip(&products).for_each(|(partial, row)| *partial += 2.0 * moved * (row[to] - row[from]));
    }
    weights.iter_mut().filter(|weight| **weight < NEGLIGIBLE).for_each(|weight| *weight = 0.0);
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
