//! Who stays in the analysis.

use std::collections::HashMap;

use super::distributions::binomial_tail;
use super::{AnalysisOptions, counted, numbered};
use crate::{Age, Answer, Design, Participant, Results, StudyError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Kept,
    Excluded,
    NoAnswers,
    Simulated,
    Unfinished,
    AtChance,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Excluded => "excluded",
            Self::NoAnswers => "no answers",
            Self::Simulated => "simulated",
            Self::Unfinished => "unfinished",
            Self::AtChance => "at chance",
        }
    }
}

const REASONS: [(Status, &str); 5] = [
    (Status::Excluded, "Left out by --exclude"),
    (Status::NoAnswers, "Joined and gave no answer"),
    (Status::Simulated, "Left out as simulated, since people have answered too"),
    (Status::Unfinished, "Left out as unfinished (--keep-unfinished keeps them)"),
    (Status::AtChance, "Screened out as no better than chance (--keep-at-chance keeps them)"),
];

#[derive(Debug)]
pub struct Standing<'a> {
    pub participant: &'a Participant,
    pub status: Status,
    pub answers: Vec<&'a Answer>,
    /// Their answers to stimuli that have a right answer.
    pub judged: usize,
    pub correct: usize,
    /// The chance of doing as well without watching.
    pub p: Option<f64>,
}

impl Standing<'_> {
    pub fn accuracy(&self) -> Option<f64> {
        (self.judged > 0).then(|| self.correct as f64 / self.judged as f64)
    }
}

/// None for altered motion.
pub fn is_correct(design: &Design, answer: &Answer) -> Option<bool> {
    design.truth(&answer.actor_type).map(|truth| (truth == Age::Child) == answer.said_child)
}

/// The accuracy of always giving the commoner right answer, which is a half in a balanced design. None if not even a
/// perfect participant would be told from it.
pub fn chance(design: &Design, alpha: f64, notes: &mut Vec<String>) -> Option<f64> {
    let count = |age| design.cells.iter().filter(|cell| design.truth(&cell.actor_type) == Some(age)).count();
    let (children, adults) = (count(Age::Child), count(Age::Adult));
    if children == 0 || adults == 0 {
        notes.push("Nobody is screened: that takes both real children and real adults among the stimuli.".into());
        return None;
    }
    let judged = children + adults;
    let chance = children.max(adults) as f64 / judged as f64;
    if binomial_tail(judged, judged, chance)? >= alpha {
        notes.push(format!("Nobody is screened: even {judged} right answers of {judged} could be chance."));
        return None;
    }
    Some(chance)
}

pub fn screen<'a>(
    results: &'a Results,
    chance: Option<f64>,
    options: &AnalysisOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Standing<'a>>, StudyError> {
    let is_known = |number: u32| results.participants.iter().any(|participant| participant.number == number);
    if let Some(unknown) = options.exclude.iter().find(|&&number| !is_known(number)) {
        let known = counted(results.participants.len(), "participant");
        return Err(StudyError::Option(format!("--exclude names {unknown}, but the study has {known}, from 1")));
    }
    let mut answers: HashMap<u32, Vec<&Answer>> = HashMap::new();
    results.answers.iter().for_each(|answer| answers.entry(answer.participant).or_default().push(answer));
    let has_people = results.answers.iter().any(|answer| !answer.simulated);
    let stand = |participant: &'a Participant| {
        let answers = answers.remove(&participant.number).unwrap_or_default();
        let marks: Vec<bool> = answers.iter().filter_map(|answer| is_correct(&results.design, answer)).collect();
        let (judged, correct) = (marks.len(), marks.iter().filter(|&&mark| mark).count());
        let p = chance.filter(|_| judged > 0).and_then(|chance| binomial_tail(correct, judged, chance));
        let is_at_chance = chance.is_some() && p.is_none_or(|p| p >= options.alpha);
        let status = match () {
            () if options.exclude.contains(&participant.number) => Status::Excluded,
            () if answers.is_empty() => Status::NoAnswers,
            () if participant.simulated && has_people => Status::Simulated,
            () if answers.len() < results.design.cells.len() && !options.keep_unfinished => Status::Unfinished,
            () if is_at_chance && !options.keep_at_chance => Status::AtChance,
            () => Status::Kept,
        };
        Standing { participant, status, answers, judged, correct, p }
    };
    let standings: Vec<Standing> = results.participants.iter().map(stand).collect();

    let mut note = |reason: &str, applies: &dyn Fn(&Standing) -> bool| {
        let numbers: Vec<u32> = standings.iter().filter(|one| applies(one)).map(|one| one.participant.number).collect();
        if !numbers.is_empty() {
            notes.push(format!("{reason}: {}.", numbered(&numbers)));
        }
    };
    for (status, reason) in REASONS {
        note(reason, &|one| one.status == status);
    }
    let stimuli = results.design.cells.len();
    note("Kept though unfinished", &|one| one.status == Status::Kept && one.answers.len() < stimuli);
    note("Kept though no better than chance", &|one| {
        one.status == Status::Kept && one.p.is_some_and(|p| p >= options.alpha)
    });
    if results.answers.is_empty() {
        notes.push("Nobody has answered yet; collect answers with `posewright study serve`.".into());
    } else if standings.iter().all(|one| one.status != Status::Kept) {
        notes.push("No participant remains, so there are no shares and no tests.".into());
    }
    Ok(standings)
}
