//! Means over participants. Each participant counts once, however many answers they gave.

use std::collections::{BTreeMap, HashMap};

use super::distributions::t_critical;
use super::recognition::ActionCoding;
use super::squares::{mean, standard_error};
use crate::Answer;

/// What answers are grouped by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum By {
    ActorType,
    Action,
    Cell,
    Actor,
    Stimulus,
}

impl By {
    pub fn name(self) -> &'static str {
        match self {
            Self::ActorType => "actor type",
            Self::Action => "action",
            Self::Cell => "actor type and action",
            Self::Actor => "actor",
            Self::Stimulus => "stimulus",
        }
    }
}

/// What is not grouped by is empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnswerGroup<'a> {
    pub by: By,
    pub actor_type: &'a str,
    pub actor: &'a str,
    pub action: &'a str,
}

#[derive(Debug)]
pub struct MeanEstimate {
    /// Each participant's own mean.
    pub values: Vec<f64>,
    pub mean: f64,
    /// Student's, which takes two participants. It can pass the ends of the scale.
    pub interval: Option<(f64, f64)>,
}

#[derive(Debug)]
pub struct GroupSummary<'a> {
    pub group: AnswerGroup<'a>,
    pub answers: usize,
    pub child: MeanEstimate,
    pub recognised: MeanEstimate,
    pub confidence: MeanEstimate,
}

pub fn mean_of(answers: &[&Answer], value: impl Fn(&Answer) -> f64) -> Option<f64> {
    (!answers.is_empty()).then(|| answers.iter().map(|answer| value(answer)).sum::<f64>() / answers.len() as f64)
}

/// `answers` are in order of participant.
pub fn summarise<'a>(answers: &[&'a Answer], coding: &ActionCoding, alpha: f64) -> Vec<GroupSummary<'a>> {
    let mut groups: BTreeMap<AnswerGroup, Vec<&Answer>> = BTreeMap::new();
    for &answer in answers {
        let (kind, actor, action) = (answer.actor_type.as_str(), answer.actor.as_str(), answer.action.as_str());
        for (by, actor_type, actor, action) in [
            (By::ActorType, kind, "", ""),
            (By::Action, "", "", action),
            (By::Cell, kind, "", action),
            (By::Actor, kind, actor, ""),
            (By::Stimulus, kind, actor, action),
        ] {
            groups.entry(AnswerGroup { by, actor_type, actor, action }).or_default().push(answer);
        }
    }
    let mut criticals = HashMap::new();
    let summary = |(&group, answers): (&AnswerGroup<'a>, &Vec<&Answer>)| {
        let participants = Vec::from_iter(answers.chunk_by(|a, b| a.participant == b.participant));
        let df = participants.len() - 1;
        let critical = *criticals.entry(df).or_insert_with(|| t_critical(alpha, df));
        let estimate = |value: &dyn Fn(&Answer) -> f64| {
            let values: Vec<f64> = participants.iter().filter_map(|own| mean_of(own, value)).collect();
            let (mean, margin) = (mean(&values), standard_error(&values).zip(critical).map(|(error, t)| error * t));
            MeanEstimate { values, mean, interval: margin.map(|margin| (mean - margin, mean + margin)) }
        };
        GroupSummary {
            group,
            answers: answers.len(),
            child: estimate(&|answer| answer.said_child.into()),
            recognised: estimate(&|answer| coding.is_recognised(answer).into()),
            confidence: estimate(&|answer| answer.confidence.into()),
        }
    };
    groups.iter().map(summary).collect()
}
