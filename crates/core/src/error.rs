//! What can be wrong with a skeleton, a clip or a take.

/// Data that does not make a valid skeleton, clip or take.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// There are no joints, points or frames.
    #[error("there are no {0}")]
    Empty(&'static str),
    /// The named joint is listed before its parent.
    #[error("joint `{0}` is listed before its parent")]
    ParentAfterChild(String),
    /// The named joint has a value that is NaN or far too large, or a rotation of zero length.
    #[error("joint `{0}` has a value that is not a usable number")]
    NotFinite(String),
    /// An array's length does not fit the numbers of joints and frames.
    #[error("{found} values do not make whole frames of {per_frame}")]
    Shape {
        /// The number of values given.
        found: usize,
        /// The number of values in one frame.
        per_frame: usize,
    },
    /// A curve lacks a finite value for some frame, or is for a joint or an axis that there is not.
    #[error("the curve for {0} needs one finite value for each frame, and a joint that the skeleton has")]
    Curve(String),
    /// A clip and a character, or the clips of a mix, have different joints.
    #[error("the clip is on another skeleton; retarget it first")]
    OtherSkeleton,
    /// The time between frames, in seconds, is not a positive number.
    #[error("the time between frames must be positive, and is {0} s")]
    FrameTime(f64),
    /// The time of this frame, counted from zero, is not finite or precedes the one before it.
    #[error("time runs backwards or is not a number at frame {0}")]
    TimeOrder(usize),
    /// Resampling would make more frames than the limit allows.
    #[error(
        "{seconds:.0} s at this rate make {frames} frames, over the limit of {} frames or {} joints times frames; \
         use a lower rate or a shorter part",
        crate::limits::FRAMES,
        crate::limits::SAMPLES
    )]
    TooLong {
        /// The duration.
        seconds: f64,
        /// The frames that it would take.
        frames: u64,
    },
    /// A take is nearly all pauses, which would have to be filled with invented frames.
    #[error(
        "the clock leaps by {seconds:.0} s after frame {}, and the take would be nearly all pauses; \
         correct the times, or split the file there",
        frame + 1
    )]
    Pause {
        /// The frame before the longest pause, counted from zero.
        frame: usize,
        /// That pause's length.
        seconds: f64,
    },
}
