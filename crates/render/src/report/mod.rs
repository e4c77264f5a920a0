//! What repair did, for people and for programs.

mod charts;
mod column;
mod html;
mod json;
mod plan;

pub use html::report_html;
pub use json::{findings_json, report_json};
