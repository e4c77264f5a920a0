//! Who stays in the analysis.

use posewright::{Error, Note, Remedy, Setting};

use super::distributions::binomial_tail;
use super::options::AnalysisOptions;
use super::table::{counted, numbered};
use crate::{Age, Answer, Design, Participant, Results};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inclusion {
    Kept,
    Excluded,
    NoAnswers,
    Simulated,
    Unfinished,
    AtChance,
}

impl Inclusion {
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

/// Each with the setting that would keep them.
const REASONS: [(Inclusion, &str, Option<Setting>); 5] = [
    (Inclusion::Excluded, "excluded by number", None),
    (Inclusion::NoAnswers, "joined and gave no answer", None),
    (Inclusion::Simulated, "left out as simulated, since people have answered too", None),
    (Inclusion::Unfinished, "left out as unfinished", Some(Setting::KeepUnfinished)),
    (Inclusion::AtChance, "screened out as no better than chance", Some(Setting::KeepAtChance)),
];

#[derive(Debug)]
pub struct Screened<'a> {
    pub participant: &'a Participant,
    pub status: Inclusion,
    pub answers: Vec<&'a Answer>,
    /// Their answers to stimuli that have a right answer.
    pub judged: usize,
    pub correct: usize,
    /// The chance of doing as well without watching.
    pub p: Option<f64>,
}

impl Screened<'_> {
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
pub fn chance(design: &Design, alpha: f64, notes: &mut Vec<Note>) -> Option<f64> {
    let count = |age| design.cells.iter().filter(|cell| design.truth(&cell.actor_type) == Some(age)).count();
    let (children, adults) = (count(Age::Child), count(Age::Adult));
    if children == 0 || adults == 0 {
        notes
            .push(Note::warning("nobody is screened: that takes both real children and real adults among the stimuli"));
        return None;
    }
    let judged = children + adults;
    let chance = children.max(adults) as f64 / judged as f64;
    if binomial_tail(judged, judged, chance)? >= alpha {
        notes.push(Note::warning(format!(
            "nobody is screened: even {judged} right answers of {judged} could be chance"
        )));
        return None;
    }
    Some(chance)
}

pub fn screen<'a>(
    results: &'a Results,
    chance: Option<f64>,
    options: &AnalysisOptions,
    notes: &mut Vec<Note>,
) -> Result<Vec<Screened<'a>>, Error> {
    let is_known = |number: u32| results.participants.iter().any(|participant| participant.number == number);
    if let Some(unknown) = options.exclude.iter().find(|&&number| !is_known(number)) {
        let known = counted(results.participants.len(), "participant");
        return Err(Error::usage(format!("there is no participant {unknown}: the study has {known}, from 1"))
            .with(Remedy::Check(Setting::Exclude)));
    }
    let has_people = results.answers.iter().any(|answer| !answer.simulated);
    let stand = |participant: &'a Participant| {
        let first = results.answers.partition_point(|answer| answer.participant < participant.number);
        let answers =
            Vec::from_iter(results.answers[first..].iter().take_while(|one| one.participant == participant.number));
        let marks: Vec<bool> = answers.iter().filter_map(|answer| is_correct(&results.design, answer)).collect();
        let (judged, correct) = (marks.len(), marks.iter().filter(|&&mark| mark).count());
        let p = chance.filter(|_| judged > 0).and_then(|chance| binomial_tail(correct, judged, chance));
        let is_at_chance = chance.is_some() && p.is_none_or(|p| p >= options.alpha);
        let status = match () {
            () if options.exclude.contains(&participant.number) => Inclusion::Excluded,
            () if answers.is_empty() => Inclusion::NoAnswers,
            () if participant.simulated && has_people => Inclusion::Simulated,
            () if answers.len() < results.design.cells.len() && !options.keep_unfinished => Inclusion::Unfinished,
            () if is_at_chance && !options.keep_at_chance => Inclusion::AtChance,
            () => Inclusion::Kept,
        };
        Screened { participant, status, answers, judged, correct, p }
    };
    let screened: Vec<Screened> = results.participants.iter().map(stand).collect();

    let mut note = |reason: &str, keep: Option<Setting>, applies: &dyn Fn(&Screened) -> bool| {
        let numbers: Vec<u32> = screened.iter().filter(|one| applies(one)).map(|one| one.participant.number).collect();
        if !numbers.is_empty() {
            let note = Note::warning(format!("{reason}: {}", numbered(&numbers)));
            notes.push(keep.map(Remedy::Give).into_iter().fold(note, Note::with));
        }
    };
    for (status, reason, keep) in REASONS {
        note(reason, keep, &|one| one.status == status);
    }
    let stimuli = results.design.cells.len();
    note("kept though unfinished", None, &|one| one.status == Inclusion::Kept && one.answers.len() < stimuli);
    note("kept though no better than chance", None, &|one| {
        one.status == Inclusion::Kept && one.p.is_some_and(|p| p >= options.alpha)
    });
    if results.answers.is_empty() {
        notes.push(Note::warning("nobody has answered yet; collect answers with `posewright study serve`"));
    } else if screened.iter().all(|one| one.status != Inclusion::Kept) {
        notes.push(Note::warning("no participant remains, so there are no shares and no tests"));
    }
    Ok(screened)
}
