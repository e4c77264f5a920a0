//! What is shown: actor type × actor × action.

use std::collections::HashSet;

/// What an actor really is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Age {
    /// A real child.
    Child,
    /// A real adult, unaltered.
    Adult,
}

/// How the stimuli are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Look {
    /// Fifteen white dots on black.
    #[default]
    PointLights,
    /// The wooden mannequin.
    Mannequin,
}

impl Look {
    /// Its name in a study's file and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::PointLights => "points",
            Self::Mannequin => "mannequin",
        }
    }

    /// The look with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::PointLights, Self::Mannequin].into_iter().find(|look| look.name() == name)
    }
}

/// One level of the first factor, such as adult, child or scaled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ActorType {
    /// As the researcher spelled it.
    pub name: String,
    /// The right answer. Altered motion has none, and does not count towards a participant's accuracy.
    pub truth: Option<Age>,
}

/// One stimulus. Actors are nested in types: the same name under two types is two actors.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    /// The name of an [`ActorType`].
    pub actor_type: String,
    /// Who moves.
    pub actor: String,
    /// What they do.
    pub action: String,
}

/// Everything that each participant is shown.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Design {
    /// In order of name.
    pub actor_types: Vec<ActorType>,
    /// In order of type, actor and action. No two are the same.
    pub cells: Vec<Cell>,
    /// How they are drawn.
    pub look: Look,
    /// Participants pick the action from [`Self::actions`]. Otherwise they type it, as in the paper.
    pub lists_actions: bool,
}

impl Design {
    /// Every action, in order of name.
    pub fn actions(&self) -> Vec<&str> {
        distinct(self.cells.iter().map(|cell| &cell.action))
    }

    /// The actors of one type, in order of name.
    pub fn actors(&self, actor_type: &str) -> Vec<&str> {
        distinct(self.cells.iter().filter(|cell| cell.actor_type == actor_type).map(|cell| &cell.actor))
    }

    /// The right answer for a type, if it has one.
    pub fn truth(&self, actor_type: &str) -> Option<Age> {
        self.actor_types.iter().find(|known| known.name == actor_type)?.truth
    }

    /// The actions of the design that this actor does not do.
    pub fn missing_actions(&self, actor_type: &str, actor: &str) -> Vec<&str> {
        let own = self.cells.iter().filter(|cell| cell.actor_type == actor_type && cell.actor == actor);
        let done: HashSet<&str> = own.map(|cell| cell.action.as_str()).collect();
        self.actions().into_iter().filter(|action| !done.contains(action)).collect()
    }

    /// A phrase for each thing that keeps it from being balanced; none if it is.
    pub fn imbalances(&self) -> Vec<String> {
        let (mut found, mut counts) = (Vec::new(), Vec::new());
        for ActorType { name, .. } in &self.actor_types {
            let actors = self.actors(name);
            counts.push((name, actors.len()));
            for actor in actors {
                let missing = self.missing_actions(name, actor);
                if !missing.is_empty() {
                    found.push(format!("{name} {actor} lacks {}", missing.join(", ")));
                }
            }
        }
        if counts.windows(2).any(|pair| pair[0].1 != pair[1].1) {
            let counts: Vec<String> = counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
            found.push(format!("the types differ in their number of actors: {}", counts.join(", ")));
        }
        found
    }
}

/// Each of `names` once, in order.
pub(crate) fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut names: Vec<&str> = names.map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    names
}
