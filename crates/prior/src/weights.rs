//! The fitted parameters.

use std::sync::Arc;

/// Fitted parameters that say how people move and how sensors fail. Cheap to clone.
#[derive(Clone, PartialEq)]
pub struct Prior(pub(crate) Arc<PriorWeights>);

#[derive(Clone, PartialEq)]
pub(crate) struct PriorWeights {
    pub detector: Vec<f32>,
    /// For arms, then for legs.
    pub fillers: [Vec<f32>; 2],
}

impl std::fmt::Debug for Prior {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prior").finish_non_exhaustive()
    }
}
