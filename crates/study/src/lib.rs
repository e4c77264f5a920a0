//! A perception study after Dong et al., "Adult2Child": viewers say whether a motion is a child's or an adult's.
//!
//! A study is one SQLite file. It holds the [`Design`], the stimuli, the participants and every [`Answer`];
//! [`new_study`] makes it from clips, a [`StudyServer`] shows it to participants and stores what they say, and
//! [`read_results`] reads all but the stimuli. The participants' page is in `page/`, and is served as it is written.
//!
//! [`analyze`] turns those results into statistics, a page and CSV files.
//!
//! This crate is internal. The stable interface is the command line and the study's file.

mod analysis;
mod cookies;
mod create;
mod design;
mod drawing;
mod results;
mod serve;
mod session;
mod sheet;
mod sources;
mod store;

pub use analysis::{Analysis, AnalysisOptions, Synonym, analyze, read_synonyms};
pub use create::{NewOptions, NewStudy, new_study};
pub use design::{ActorType, Age, Cell, Design, Look};
pub use results::{Answer, Participant, Results, read_results};
pub use serve::{ServeOptions, StudyServer};
