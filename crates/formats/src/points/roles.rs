//! The part that each column of a table plays.

use super::clock::TimeUnit;

/// The columns of one point.
pub(super) struct PointColumns {
    pub name: String,
    /// Whose it is, where a row holds several people.
    pub person: Option<String>,
    /// A point with no depth has its y twice.
    pub position: [usize; 3],
    pub confidence: Option<usize>,
}

/// The meaning of the columns, counted after cells of several numbers are unpacked.
#[derive(Default)]
pub(super) struct Columns {
    /// Empty for a table with no header.
    pub headings: Vec<String>,
    /// A long table has one, which each row names.
    pub points: Vec<PointColumns>,
    pub time: Option<(usize, TimeUnit)>,
    pub frame: Option<usize>,
    pub person: Option<usize>,
    /// In a long table, the columns that name the row's point, the best first.
    pub joint: Vec<usize>,
    pub set: Option<usize>,
    pub fps: Option<f64>,
    /// The size of the picture that the points are in, and whether their depths are in metres.
    pub picture_size: Option<[u32; 2]>,
    pub has_metric_depth: bool,
    pub metres_per_unit: Option<f32>,
}
