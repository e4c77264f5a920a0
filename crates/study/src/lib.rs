//! A perception study after Dong et al., "Adult2Child": viewers say whether a motion is a child's or an adult's.
//!
//! A study is one SQLite file. It holds the [`Design`], the stimuli, the participants and every [`Answer`];
//! [`read_results`] reads all but the stimuli.
//!
//! This crate is internal. The stable interface is the command line and the study's file.

mod design;
mod error;
mod results;
mod store;

pub use design::{ActorType, Age, Cell, Design, Look};
pub use error::StudyError;
pub use results::{Answer, Participant, Results, read_results};
