//! Why a picture or a report could not be written.

/// A preview or a report that could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// No figure was given.
    #[error("there is nothing to draw; give at least one input")]
    NoFigures,
    /// An option is out of its range.
    #[error("the preview's {option} is {found}, and must be {allowed}")]
    Option {
        /// The option, in words.
        option: &'static str,
        /// Its value.
        found: f64,
        /// The values that it may have.
        allowed: String,
    },
    /// The picture would have too many pixels.
    #[error("a picture of {width} by {height} pixels is too large; lower the height, or draw fewer inputs or frames")]
    TooLarge {
        /// In pixels.
        width: usize,
        /// In pixels.
        height: usize,
    },
    /// The GIF would have too many frames.
    #[error("a GIF of {seconds:.0} s has over {limit} frames; choose a start and an end, or lower the rate")]
    TooLong {
        /// The duration asked for.
        seconds: f64,
        /// The most frames in a GIF.
        limit: usize,
    },
    /// A figure's mesh does not hold together.
    #[error("the skin of `{0}` refers to a vertex, joint or pixel that it does not have; export the character again")]
    Mesh(String),
    /// A video that is drawn behind a figure could not be read.
    #[error("{0}")]
    Footage(String),
    /// The output refused the bytes.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
