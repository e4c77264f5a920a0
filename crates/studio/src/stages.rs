//! A take's steps, applied one by one. One that fails is passed over, so that the rest can still be seen and changed.

use std::sync::Arc;

use posewright::project::{Cache, Project, Run};
use posewright::step::{Made, Outcome, Step};

use crate::api::{Block, CycleInfo, Failure, JoinInfo, ResultHeader};
use crate::listing::find;
use crate::problem::Answer;
use crate::row;
use crate::studio::{Studio, first};
use crate::takes::check_names;

pub struct Stages {
    pub steps: Vec<Step>,
    /// The input of each step, and then the result of the last.
    pub outcomes: Vec<Arc<Outcome>>,
    pub failures: Vec<Failure>,
    project: Project,
}

impl Stages {
    /// For the take with this id. The `steps` are as the page has them.
    pub fn of(studio: &Studio, id: &str, steps: Vec<Step>) -> Answer<Self> {
        check_names(studio, &steps)?;
        let mut project = studio.store.work().project.clone();
        let index = find(studio, &project, id)?;
        project.clips[index] = row::with_steps(&project.clips[index], steps)?;
        project.check()?;
        // The many results of a drag would push the slow ones out of the cache.
        let (run, fleeting) = (studio.run(&project), Cache::default());
        let (quick, chain) = (Run::new(&project, studio.store.folder(), &fleeting, &()), &project.clips[index]);
        let (mut people, mut outcomes, mut failures) = (run.start(chain)?, Vec::new(), Vec::new());
        for (place, step) in chain.steps.iter().enumerate() {
            people = if step.needs_clip() { run.solved(people)? } else { people };
            outcomes.push(first(&people)?.clone());
            let is_dragged = matches!(step, Step::Adjust(_)) && place + 1 == chain.steps.len();
            match if is_dragged { &quick } else { &run }.apply(step, people.clone()) {
                Ok(made) => people = made,
                Err(error) => failures.push(Failure { step: place, note: (&error).into() }),
            }
        }
        outcomes.push(first(&run.solved(people)?)?.clone());
        Ok(Self { steps: chain.steps.clone(), outcomes, failures, project })
    }

    pub fn result(&self) -> &Arc<Outcome> {
        &self.outcomes[self.steps.len()]
    }

    /// Seconds in the result, from those in the input of the step at `place`.
    fn in_result(&self, place: usize, seconds: f64) -> f64 {
        self.outcomes[place..].windows(2).fold(seconds, |seconds, pair| match &pair[1].made {
            _ if Arc::ptr_eq(&pair[0], &pair[1]) => seconds,
            Made::Warped(warped) => warped.time_map.to_result(seconds),
            _ => pair[1].clock.to_result(pair[0].clock.to_source(seconds)),
        })
    }

    /// Says where the clips of a shot, its joins and its layers lie, and how a loop goes round.
    pub fn lay_out(&self, studio: &Studio, header: &mut ResultHeader) {
        let run = studio.run(&self.project);
        let seconds = |outcome: &Outcome| {
            outcome.take().map_or_else(|| outcome.clip().map_or(0.0, |clip| clip.duration()), |take| take.duration())
        };
        let length = |name| run.person(name).map_or(0.0, |clip| seconds(&clip));
        let block = |place, start, end, seconds| Block {
            start: self.in_result(place, start),
            end: self.in_result(place, end),
            seconds,
        };
        for (place, step) in self.steps.iter().enumerate() {
            match (step, &self.outcomes[place + 1].made) {
                (Step::Sequence(row), Made::Shot(shot)) if place == 0 && shot.joins.len() == row.with.len() => {
                    let lengths =
                        std::iter::once(seconds(&self.outcomes[0])).chain(row.with.iter().map(|name| length(name)));
                    let starts = std::iter::once(0.0).chain(shot.joins.iter().map(|join| join.start));
                    let ends = shot.joins.iter().map(|join| join.start + join.fade).chain([shot.clip.duration()]);
                    header.blocks = starts
                        .zip(ends)
                        .zip(lengths)
                        .map(|((start, end), whole)| block(1, start, end, whole))
                        .collect();
                    let times = |it: &posewright_edit::Join| JoinInfo {
                        leave: it.leave,
                        enter: it.enter,
                        fade: it.fade,
                        bridge: it.is_bridge,
                    };
                    header.joins = shot.joins.iter().map(times).collect();
                }
                (Step::Layer(layer), _) => {
                    let (start, whole) = (layer.at.unwrap_or(0.0), length(&layer.over));
                    header.layers.push(block(place, start, start + whole, whole));
                }
                (Step::Loop(options), Made::Looped(cycle)) if place + 1 == self.steps.len() => {
                    let moves = if options.in_place { 0.0 } else { options.repeat.unwrap_or(1) as f32 };
                    let travel = posewright::step::Adjust::axes(cycle.clip.skeleton()) * cycle.travel * moves;
                    let candidates = cycle.candidates.iter().map(|it| [it.length, it.period]).collect();
                    header.cycle = Some(CycleInfo { travel: travel.into(), turn: cycle.turn * moves, candidates });
                }
                _ => {}
            }
        }
    }
}
