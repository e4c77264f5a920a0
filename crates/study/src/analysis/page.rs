//! The analysis as one page, which needs no script and makes no request.

use posewright_render::escaped;

use super::anova::Effect;
use super::charts::{self, Bar, Scale};
use super::screening::Status;
use super::summary::{By, Estimate, Summary};
use super::table::percent;
use super::{Analysis, Model};

/// The number of colour classes in the style sheet.
const COLOURS: usize = 7;

/// Columns, and their headings on the page.
type Shown<'a> = &'a [(&'a str, &'a str)];
type Measure = for<'s> fn(&'s Summary) -> &'s Estimate;

const HEAD: &str = r#"<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">"#;
const SIMULATED: &str = r#"<p class="simulated"><b>Simulated answers.</b> No person gave them, and they say nothing
about how viewers see these motions.</p>"#;

impl Analysis<'_> {
    /// A self-contained page with the findings, charts and tables.
    pub fn page(&self, title: &str) -> String {
        let (title, style) = (escaped(title), include_str!("page.css"));
        let (kind, banner) = if self.is_simulated() { ("simulated study", SIMULATED) } else { ("viewer study", "") };
        let mut page = format!(
            "{HEAD}\n<title>{title} · {kind}</title><style>\n{style}</style></head><body><main><h1>{title}</h1>{banner}"
        );
        page += &section("Findings", "", &list(&self.findings()));
        if !self.notes.is_empty() {
            page += &section("Left out or missing", "", &list(&self.notes));
        }
        if !self.kept.is_empty() {
            page.extend([self.shares_section(), self.anova_section(), self.tukey_section(), self.actions_section()]);
        }
        if !self.standings.is_empty() {
            page += &self.participants_section();
        }
        page + "</main></body></html>\n"
    }

    fn coverage(&self) -> String {
        format!("{}%", (1e8 * (1.0 - self.alpha)).round() / 1e6)
    }

    fn colour(&self, actor_type: &str) -> String {
        let index = self.grid.types.iter().position(|&known| known == actor_type);
        index.map_or_else(|| "plain".into(), |index| format!("c{}", index % COLOURS))
    }

    fn legend(&self) -> String {
        self.grid.types.iter().map(|kind| key(&self.colour(kind), kind)).collect()
    }

    fn chart(&self, caption: &str, by: By, measure: Measure, scale: Scale) -> String {
        let mut summaries: Vec<&Summary> = self.summaries.iter().filter(|one| one.group.by == by).collect();
        summaries.sort_by_key(|summary| summary.group.action);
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
                dots: if by == By::ActorType { &estimate.values } else { &[] },
            });
        }
        let caption = if self.is_simulated() { format!("{caption} (simulated)") } else { caption.to_owned() };
        format!("<figure><figcaption>{caption}</figcaption>{}</figure>", charts::bars(&caption, &bars, scale, None))
    }

    fn shares_section(&self) -> String {
        let chart = |by: By| self.chart(&format!("By {}", by.name()), by, |summary| &summary.child, Scale::Share);
        let mut body = side_by_side(&[By::ActorType, By::Action, By::Cell, By::Actor].map(chart));
        let figures: Shown = &[
            ("participants", "Participants"),
            ("answers", "Answers"),
            ("child", "“Child”"),
            ("child_low", "From"),
            ("child_high", "To"),
            ("recognised", "Action recognised"),
            ("confidence", "Confidence"),
        ];
        let (kind, actor, action) = (("actor_type", "Actor type"), ("actor", "Actor"), ("action", "Action"));
        let table = self.summary_table();
        for (by, names) in [
            (By::ActorType, vec![kind]),
            (By::Action, vec![action]),
            (By::Cell, vec![kind, action]),
            (By::Stimulus, vec![kind, actor, action]),
        ] {
            let html = table.html(&[("by", by.name())], &[&names[..], figures].concat(), self.alpha);
            body += &folded(&format!("Figures by {}", by.name()), &html, false);
        }
        let about = format!(
            "Means over participants, with {} intervals. Each dot is a participant.{}",
            self.coverage(),
            self.legend()
        );
        section("Share of “child” answers", &about, &body)
    }

    fn anova_section(&self) -> String {
        let common: Shown = &[
            ("effect", "Effect"),
            ("ss", "SS"),
            ("df", "df"),
            ("error_ss", "Error SS"),
            ("error_df", "Error df"),
            ("f", "F"),
            ("p", "p"),
            ("partial_eta_squared", "Partial η²"),
        ];
        let corrections: Shown = &[
            ("epsilon_gg", "ε GG"),
            ("p_gg", "p GG"),
            ("epsilon_hf", "ε HF"),
            ("p_hf", "p HF"),
            ("mauchly_w", "Mauchly’s W"),
            ("mauchly_p", "p of W"),
        ];
        let table = self.anova_table();
        let body = format!(
            "<h3>Repeated measures</h3><p>Both factors vary within participants. GG and HF are the Greenhouse–Geisser \
             and Huynh–Feldt corrections for sphericity.</p>{}<h3>Ordinary</h3><p>Type II sums of squares. This takes \
             one participant’s scores as independent of each other.</p>{}",
            table.html(&[("model", Model::Repeated.name())], &[common, corrections].concat(), self.alpha),
            table.html(&[("model", Model::Ordinary.name())], common, self.alpha),
        );
        let about = format!(
            "A score is one participant’s share of “child” answers for one actor type and action. Bold marks p below \
             {}. The tests generalise over viewers, not over actors.",
            self.alpha
        );
        section("Two-way ANOVA", &about, &body)
    }

    fn tukey_section(&self) -> String {
        let shown: Shown = &[
            ("within", "Action"),
            ("first", "First"),
            ("second", "Second"),
            ("difference", "Second − first"),
            ("low", "From"),
            ("high", "To"),
            ("q", "q"),
            ("df", "df"),
            ("p", "p"),
            ("remark", ""),
        ];
        let (table, mut body) = (self.tukey_table(), String::new());
        for (effect, heading, shown) in [
            (Effect::ActorType, "Actor types", &shown[1..]),
            (Effect::Action, "Actions", &shown[1..]),
            (Effect::Interaction, "Actor types in each action", shown),
        ] {
            for (model, name) in [(Model::Repeated, "repeated measures"), (Model::Ordinary, "ordinary")] {
                let html = table.html(&[("model", model.name()), ("effect", effect.name())], shown, self.alpha);
                body += &folded(&format!("{heading}, {name}"), &html, effect == Effect::ActorType);
            }
        }
        let about = format!("Differences in percentage points, with simultaneous {} intervals.", self.coverage());
        section("Tukey’s HSD", &about, &body)
    }

    fn actions_section(&self) -> String {
        let charts = [By::ActorType, By::Cell].map(|by| {
            [
                self.chart(&format!("Recognised, by {}", by.name()), by, |one| &one.recognised, Scale::Share),
                self.chart(&format!("Confidence, by {}", by.name()), by, |one| &one.confidence, Scale::Confidence),
            ]
        });
        let shown = [("shown", "Shown"), ("typed", "Answer"), ("taken_as", "Taken as"), ("answers", "Answers")];
        let said = folded("What participants called each action", &self.action_table().html(&[], &shown, 0.0), false);
        let method = match self.results.design.lists_actions {
            true => "Participants picked the action from a list.",
            false => "Typed answers are matched to actions by their words. Check them below; --synonyms corrects them.",
        };
        let about = format!("{method}{}", self.legend());
        section("Action recognition and confidence", &about, &(side_by_side(charts.as_flattened()) + &said))
    }

    fn participants_section(&self) -> String {
        let mut bars = Vec::new();
        for one in &self.standings {
            let (number, is_kept) = (one.participant.number, one.status == Status::Kept);
            let label = if is_kept { number.to_string() } else { format!("{} · {number}", one.status.name()) };
            let (name, class) = (format!("participant {number}"), if is_kept { "plain" } else { "out" }.to_owned());
            bars.extend(one.accuracy().map(|value| Bar { label, name, class, value, interval: None, dots: &[] }));
        }
        bars.sort_by(|first, second| second.value.total_cmp(&first.value));
        let halves = bars.chunks(bars.len().div_ceil(2).max(1));
        let charts: Vec<_> = halves.map(|half| charts::bars("Accuracy", half, Scale::Share, self.chance)).collect();
        let charts: Vec<_> = charts.iter().map(|chart| format!("<figure>{chart}</figure>")).collect();
        let shown = [
            ("participant", "No."),
            ("status", "Status"),
            ("answers", "Answers"),
            ("correct", "Right"),
            ("judged", "Of"),
            ("accuracy", "Accuracy"),
            ("p", "p"),
            ("recognised", "Action recognised"),
            ("confidence", "Confidence"),
        ];
        let table = folded("Each participant", &self.participant_table().html(&[], &shown, self.alpha), true);
        let test = self.chance.map(|chance| {
            format!(
                " p is the exact one-sided binomial test against {} (dashed). Screening on it widens the gap between \
                 real children and real adults.",
                percent(chance)
            )
        });
        let about = format!(
            "Right answers about real children and real adults.{}{}{}",
            test.unwrap_or_default(),
            key("plain", "kept"),
            key("out", "left out")
        );
        section("Participants’ accuracy", &about, &(side_by_side(&charts) + &table))
    }
}

fn section(heading: &str, about: &str, body: &str) -> String {
    let about = if about.is_empty() { String::new() } else { format!("<p>{about}</p>") };
    format!("\n<section><h2>{heading}</h2>{about}\n{body}</section>")
}

fn list(lines: &[String]) -> String {
    let items: Vec<String> = lines.iter().map(|line| format!("<li>{}", escaped(line))).collect();
    format!("<ul>{}</ul>", items.join("\n"))
}

fn key(class: &str, name: &str) -> String {
    format!(r#" <span class="key {class}"></span>{}"#, escaped(name))
}

fn side_by_side(figures: &[String]) -> String {
    format!(r#"<div class="charts">{}</div>"#, figures.concat())
}

fn folded(heading: &str, body: &str, is_open: bool) -> String {
    format!("<details{}><summary>{heading}</summary>{body}</details>\n", if is_open { " open" } else { "" })
}
