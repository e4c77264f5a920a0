//! The stages of repair, in the one order that the offline and the live driver both follow.

/// One thing that is done to a frame. Those up to `Constrain` work on points in a level world, and the rest on a pose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Puts a sensor's points in a level world, and lifts a picture's into it.
    Place,
    /// Restores left and right.
    Sides,
    /// Mends the torso, and measures the body.
    Torso,
    /// Decides which joints of the limbs are wrong.
    Judge,
    /// Invents those.
    Fill,
    /// Removes jitter.
    Smooth,
    /// Keeps joints in range and limbs out of the trunk. It follows smoothing, which would undo it.
    Constrain,
    /// Solves a skeleton from the points, or aims a clip's own at them.
    Pose,
    /// Stands a solved body on the floor, and gives back its travel.
    Ground,
    /// Finds the contacts, and plants the feet.
    Plant,
}

impl Stage {
    pub const ORDER: [Self; 10] = [
        Self::Place,
        Self::Sides,
        Self::Torso,
        Self::Judge,
        Self::Fill,
        Self::Smooth,
        Self::Constrain,
        Self::Pose,
        Self::Ground,
        Self::Plant,
    ];
}
