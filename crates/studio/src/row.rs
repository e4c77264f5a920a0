//! A shot or a set, as the page sees it: with all its clips in one list, so that any of them can be moved or taken out.

use std::path::PathBuf;

use posewright::project::Chain;
use posewright::step::Step;

use crate::problem::{Answer, Problem};

fn row_of(steps: &mut [Step]) -> Option<&mut Vec<PathBuf>> {
    match steps.first_mut()? {
        Step::Sequence(shot) => Some(&mut shot.with),
        Step::Pack(set) => Some(&mut set.with),
        _ => None,
    }
}

pub fn is_row(chain: &Chain) -> bool {
    matches!(chain.steps.first(), Some(Step::Sequence(_) | Step::Pack(_)))
}

/// The steps of `chain`, for the page.
pub fn shown(chain: &Chain) -> Vec<Step> {
    let mut steps = chain.steps.clone();
    row_of(&mut steps).into_iter().for_each(|row| row.insert(0, chain.from.clone()));
    steps
}

/// `chain`, with `steps` from the page.
pub fn with_steps(chain: &Chain, mut steps: Vec<Step>) -> Answer<Chain> {
    let from = match row_of(&mut steps) {
        Some(row) if row.is_empty() => return Err(Problem::unusable("a shot or a set needs at least one clip")),
        Some(row) => row.remove(0),
        None => chain.from.clone(),
    };
    Ok(Chain { name: chain.name.clone(), from, steps })
}
