//! The analysis as one page, which needs no script and makes no request.

use askama::Template;
use posewright_render::PageHead;

use super::Analysis;
use super::charts::{Bar, Chart, ValueAxis};
use super::screening::Inclusion;
use super::summary::{By, GroupSummary, MeanEstimate};
use super::table::{DataTable, TableView, percent};

/// The number of colour classes in the style sheet.
const COLOURS: usize = 7;

type EstimateOf = for<'s> fn(&'s GroupSummary) -> &'s MeanEstimate;

#[derive(Template)]
#[template(path = "analysis.html")]
struct AnalysisPage<'a> {
    head: PageHead<'a>,
    analysis: &'a Analysis<'a>,
    summaries: DataTable,
    anova: DataTable,
    tukey: DataTable,
}

impl Analysis<'_> {
    /// A self-contained page with the findings, charts and tables.
    pub fn page(&self, title: &str) -> String {
        let head = PageHead { title, kind: if self.is_simulated() { "simulated study" } else { "viewer study" } };
        let (summaries, anova, tukey) = (self.summary_table(), self.anova_table(), self.tukey_table());
        AnalysisPage { head, analysis: self, summaries, anova, tukey }.to_string()
    }
}

impl AnalysisPage<'_> {
    fn table(&self, table: &DataTable, start: impl AsRef<str>, shown: impl AsRef<str>) -> String {
        TableView::new(table, start.as_ref(), shown.as_ref(), self.analysis.alpha).to_string()
    }

    fn colour(&self, actor_type: &str) -> String {
        let index = self.analysis.grid.types.iter().position(|&known| known == actor_type);
        index.map_or_else(|| "plain".into(), |index| format!("c{}", index % COLOURS))
    }

    fn share_charts(&self) -> [Chart; 4] {
        [By::ActorType, By::Action, By::Cell, By::Actor]
            .map(|by| self.chart("By", by, |one| &one.child, ValueAxis::Share))
    }

    fn recognition_charts(&self) -> Vec<Chart> {
        let both = |by| {
            let recognised = self.chart("Recognised, by", by, |one| &one.recognised, ValueAxis::Share);
            [recognised, self.chart("Confidence, by", by, |one| &one.confidence, ValueAxis::Confidence)]
        };
        [By::ActorType, By::Cell].into_iter().flat_map(both).collect()
    }

    fn chart(&self, caption: &str, by: By, measure: EstimateOf, scale: ValueAxis) -> Chart {
        let mut summaries: Vec<&GroupSummary> =
            self.analysis.summaries.iter().filter(|one| one.group.by == by).collect();
        summaries.sort_unstable_by_key(|summary| (summary.group.action, summary.group));
        let mut bars = Vec::new();
        for summary in summaries {
            let (group, estimate) = (summary.group, measure(summary));
            let mut names = vec![group.actor_type, group.actor, group.action];
            names.retain(|name| !name.is_empty());
            let name = names.join(" ");
            bars.push(Bar {
                label: if by == By::Cell { group.action.to_owned() } else { name.clone() },
                name,
                class: self.colour(group.actor_type),
                value: estimate.mean,
                interval: estimate.interval,
                dots: if by == By::ActorType { estimate.values.clone() } else { Vec::new() },
            });
        }
        let mark = if self.analysis.is_simulated() { " (simulated)" } else { "" };
        Chart::new(format!("{caption} {}{mark}", by.name()), &bars, scale, None)
    }

    /// The better half and the worse, side by side.
    fn accuracy_charts(&self) -> Vec<Chart> {
        let mut bars = Vec::new();
        for one in &self.analysis.screened {
            let (number, is_kept) = (one.participant.number, one.status == Inclusion::Kept);
            let label = if is_kept { number.to_string() } else { format!("{} · {number}", one.status.name()) };
            let (name, class) = (format!("participant {number}"), if is_kept { "plain" } else { "out" }.to_owned());
            bars.extend(one.accuracy().map(|value| Bar { label, name, class, value, ..Bar::default() }));
        }
        bars.sort_by(|first, second| second.value.total_cmp(&first.value));
        let halves = bars.chunks(bars.len().div_ceil(2).max(1));
        halves.map(|half| Chart::new("Accuracy".into(), half, ValueAxis::Share, self.analysis.chance)).collect()
    }
}
