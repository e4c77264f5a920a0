//! The columns of every table.

use super::Analysis;
use super::screening::{Screened, is_correct};
use super::summary::{AnswerGroup, MeanEstimate, mean_of};
use super::table::Datum::{self, Count, Number, P, Share};
use super::table::{DataTable, tally, text};

impl Analysis<'_> {
    pub(super) fn participant_table(&self) -> DataTable {
        let columns = "participant,label,code,joined,status,answers,judged,correct,accuracy,chance,p,recognised,\
                       confidence,mean_seconds,simulated";
        let row = |one: &Screened| {
            vec![
                Count(one.participant.number as usize),
                text(&one.participant.label),
                text(&one.participant.code),
                text(&one.participant.joined),
                text(one.status.name()),
                Count(one.answers.len()),
                Count(one.judged),
                Count(one.correct),
                Share(one.accuracy()),
                Share(self.chance),
                P(one.p),
                Share(mean_of(&one.answers, |answer| self.coding.is_recognised(answer).into())),
                Number(mean_of(&one.answers, |answer| answer.confidence.into())),
                Number(mean_of(&one.answers, |answer| answer.seconds).filter(|seconds| seconds.is_finite())),
                Count(one.participant.simulated.into()),
            ]
        };
        DataTable::new("participants", columns, self.screened.iter().map(row))
    }

    pub(super) fn answer_table(&self) -> DataTable {
        let columns = "participant,status,position,actor_type,actor,action,said_child,correct,typed,taken_as,\
                       recognised,confidence,seconds,answered,simulated";
        let answers = self.screened.iter().flat_map(|one| one.answers.iter().map(move |answer| (one.status, answer)));
        let rows = answers.map(|(status, answer)| {
            vec![
                Count(answer.participant as usize),
                text(status.name()),
                Count(answer.position as usize),
                text(&answer.actor_type),
                text(&answer.actor),
                text(&answer.action),
                Count(answer.said_child.into()),
                Number(is_correct(&self.results.design, answer).map(f64::from)),
                text(&answer.said_action),
                text(self.coding.taken_as(&answer.said_action).unwrap_or_default()),
                Count(self.coding.is_recognised(answer).into()),
                Count(answer.confidence.into()),
                Number(Some(answer.seconds).filter(|seconds| seconds.is_finite())),
                text(&answer.answered),
                Count(answer.simulated.into()),
            ]
        });
        DataTable::new("answers", columns, rows)
    }

    pub(super) fn score_table(&self) -> DataTable {
        let grid = &self.grid;
        let rows = grid.scores.iter().flat_map(|&(participant, ref scores)| {
            scores.iter().enumerate().filter(|(_, score)| score.is_some()).map(move |(cell, &score)| {
                let (kind, action) = grid.levels(cell);
                vec![Count(participant as usize), text(grid.types[kind]), text(grid.actions[action]), Share(score)]
            })
        });
        DataTable::new("scores", "participant,actor_type,action,child", rows)
    }

    pub(super) fn summary_table(&self) -> DataTable {
        let columns = "by,actor_type,actor,action,participants,answers,child,child_low,child_high,recognised,\
                       recognised_low,recognised_high,confidence,confidence_low,confidence_high";
        let figures = |estimate: &MeanEstimate, kind: fn(Option<f64>) -> Datum| {
            let (low, high) = estimate.interval.unzip();
            [Some(estimate.mean), low, high].map(kind)
        };
        let rows = self.summaries.iter().map(|summary| {
            let AnswerGroup { by, actor_type, actor, action } = summary.group;
            let mut row = [by.name(), actor_type, actor, action].map(text).to_vec();
            row.extend([Count(summary.child.values.len()), Count(summary.answers)]);
            row.extend(figures(&summary.child, Share));
            row.extend(figures(&summary.recognised, Share));
            row.extend(figures(&summary.confidence, Number));
            row
        });
        DataTable::new("summary", columns, rows)
    }

    /// What was said of each action, the commonest first.
    pub(super) fn action_table(&self) -> DataTable {
        let mut rows = Vec::new();
        for &action in &self.grid.actions {
            let answers = self.kept.iter().filter(|answer| answer.action == action);
            for (typed, count) in tally(answers.map(|answer| answer.said_action.as_str()).collect()) {
                let taken_as = self.coding.taken_as(typed).unwrap_or_default();
                rows.push(vec![text(action), text(typed), text(taken_as), Count(count)]);
            }
        }
        DataTable::new("actions", "shown,typed,taken_as,answers", rows.into_iter())
    }

    pub(super) fn anova_table(&self) -> DataTable {
        let columns = "model,effect,participants,ss,df,error_ss,error_df,f,p,partial_eta_squared,epsilon_gg,p_gg,\
                       epsilon_hf,p_hf,mauchly_w,mauchly_p";
        let rows = self.tests.iter().map(|test| {
            let greenhouse_geisser = test.sphericity.map(|sphericity| sphericity.greenhouse_geisser);
            let huynh_feldt = test.sphericity.and_then(|sphericity| sphericity.huynh_feldt);
            let (w, w_p) = test.sphericity.and_then(|sphericity| sphericity.mauchly).unzip();
            vec![
                text(test.model.name()),
                text(test.effect.name()),
                Count(test.participants),
                Number(Some(test.explained.squares)),
                Count(test.explained.df),
                Number(Some(test.error.squares)),
                Count(test.error.df),
                Number(test.f()),
                P(test.p(1.0)),
                Number(test.partial_eta_squared()),
                Number(greenhouse_geisser),
                P(greenhouse_geisser.and_then(|epsilon| test.p(epsilon))),
                Number(huynh_feldt),
                P(huynh_feldt.and_then(|epsilon| test.p(epsilon))),
                Number(w),
                P(w_p),
            ]
        });
        DataTable::new("anova", columns, rows)
    }

    pub(super) fn tukey_table(&self) -> DataTable {
        let columns = "model,effect,within,first,second,difference,low,high,standard_error,q,means,df,p,remark";
        let rows = self.comparisons.iter().map(|comparison| {
            let (pair, significance) = (&comparison.pair, comparison.significance);
            let bound = |side: f64| Some(comparison.difference? + side * significance?.margin);
            let remark = match (comparison.difference, significance) {
                (None, _) => "no cells in common",
                (_, None) => "no variance",
                _ => "",
            };
            vec![
                text(comparison.model.name()),
                text(comparison.effect.name()),
                text(pair.within.unwrap_or_default()),
                text(pair.first),
                text(pair.second),
                Share(comparison.difference),
                Share(bound(-1.0)),
                Share(bound(1.0)),
                Share(significance.map(|significance| significance.standard_error)),
                Number(significance.map(|significance| significance.q)),
                Count(comparison.family.means),
                Count(comparison.family.df),
                P(significance.map(|significance| significance.p)),
                text(remark),
            ]
        });
        DataTable::new("tukey", columns, rows)
    }

    pub(super) fn note_table(&self) -> DataTable {
        let level = format!("the significance level is {}", self.alpha);
        let notes = [&level].into_iter().chain(self.notes.iter().map(|note| &note.text));
        DataTable::new("notes", "note", notes.map(|note| vec![text(note)]))
    }
}
