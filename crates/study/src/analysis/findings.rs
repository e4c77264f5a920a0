//! The results in a few sentences.

use super::Analysis;
use super::anova::{AnovaModel, Effect, FTest};
use super::summary::By;
use super::table::{counted, p_phrase, percent};
use super::tukey::Comparison;

impl Analysis<'_> {
    /// The results in a few sentences. They quote repeated measures where there are any.
    pub fn findings(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "{} of {} analysed, with {}.",
            self.grid.scores.len(),
            counted(self.screened.len(), if self.is_simulated() { "simulated participant" } else { "participant" }),
            counted(self.kept.len(), if self.is_simulated() { "simulated answer" } else { "answer" }),
        )];
        let types = self.summaries.iter().filter(|summary| summary.group.by == By::ActorType);
        let shares: Vec<_> = types.map(|one| format!("{} {}", one.group.actor_type, percent(one.child.mean))).collect();
        if !shares.is_empty() {
            lines.push(format!("Called a child: {}.", shares.join(", ")));
        }
        let has_repeated = self.tests.iter().any(|test| test.model == AnovaModel::Repeated && test.f().is_some());
        let model = if has_repeated { AnovaModel::Repeated } else { AnovaModel::Ordinary };
        lines.extend(self.tests.iter().filter(|test| test.model == model).filter_map(|test| self.effect_line(test)));
        let pairs = self.comparisons.iter().filter(|pair| pair.model == model && pair.effect == Effect::ActorType);
        lines.extend(pairs.filter_map(|comparison| self.pair_line(comparison)));
        lines
    }

    fn significance(&self, p: f64) -> &'static str {
        if p < self.alpha { "significant" } else { "not significant" }
    }

    fn effect_line(&self, test: &FTest) -> Option<String> {
        let epsilon = test.sphericity.map_or(1.0, |sphericity| sphericity.greenhouse_geisser);
        let (f, p) = (test.f()?, test.p(epsilon)?);
        let df = |df: usize| (df as f64 * epsilon * 100.0).round() / 100.0;
        Some(format!(
            "{} is {}: F({}, {}) = {f:.2}, p {}, partial η² = {:.2} ({}).",
            match test.effect {
                Effect::ActorType => "The effect of actor type",
                Effect::Action => "The effect of action",
                Effect::Interaction => "The interaction",
            },
            self.significance(p),
            df(test.explained.df),
            df(test.error.df),
            p_phrase(p),
            test.partial_eta_squared()?,
            match test.model {
                AnovaModel::Repeated => "repeated measures, Greenhouse–Geisser",
                AnovaModel::Ordinary => "ordinary ANOVA",
            },
        ))
    }

    fn pair_line(&self, comparison: &Comparison) -> Option<String> {
        let (pair, difference, p) = (&comparison.pair, comparison.difference?, comparison.significance?.p);
        let (more, less) = if difference < 0.0 { (pair.first, pair.second) } else { (pair.second, pair.first) };
        let (points, significance) = (100.0 * difference.abs(), self.significance(p));
        Some(format!("Tukey's HSD puts {more} {points:.1} points above {less}: {significance}, p {}.", p_phrase(p)))
    }
}
