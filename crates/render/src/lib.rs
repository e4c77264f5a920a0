//! The mannequin, previews and reports of Posewright.
//!
//! [`mannequin`] builds a skin for any skeleton. A [`Figure`] is a clip in such a skin, a bare skeleton or a take's
//! points; [`gif()`] and [`contact_sheet`] draw figures side by side, with no graphics card. [`report_html`] and
//! [`report_json`] write what repair did.
//!
//! This crate is internal. The stable interface is what the `posewright` crate exports.

mod colours;
mod error;
mod head;
mod mannequin;
mod preview;
mod report;
mod spectrum;

pub use error::RenderError;
pub use head::PageHead;
pub use mannequin::lathe::{Loft, PartAxes, Ring, SkinWeight, add_loft, add_rod, rigid, sphere};
pub use mannequin::{mannequin, mannequin_for};
pub use preview::{Figure, Footage, Frames, PreviewOptions, contact_sheet, gif};
pub use report::{findings_json, report_html, report_json};
pub use spectrum::{SpectrumPanel, spectrum_svg};
