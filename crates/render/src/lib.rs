//! The mannequin, previews and reports of Posewright.
