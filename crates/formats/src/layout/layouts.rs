//! The sensors' layouts, as data.

use posewright_core::Landmark::{self, *};

/// What one sensor calls the places on a body.
pub(super) struct Layout {
    /// What `--layout` calls it.
    pub name: &'static str,
    /// What its maker calls it. `--layout` takes this too.
    pub title: &'static str,
    /// In the sensor's own order, which starts at the root.
    pub points: &'static [(&'static str, Landmark)],
}

pub(super) const SENSORS: &[Layout] = &[KINECT_1, KINECT_2];

const KINECT_1: Layout = Layout {
    name: "kinect1",
    title: "Kinect v1",
    points: &[
        ("HipCenter", Hips),
        ("Spine", Spine),
        ("ShoulderCenter", Neck),
        ("Head", Head),
        ("ShoulderLeft", LeftUpperArm),
        ("ElbowLeft", LeftLowerArm),
        ("WristLeft", LeftHand),
        ("HandLeft", LeftMiddleProximal),
        ("ShoulderRight", RightUpperArm),
        ("ElbowRight", RightLowerArm),
        ("WristRight", RightHand),
        ("HandRight", RightMiddleProximal),
        ("HipLeft", LeftUpperLeg),
        ("KneeLeft", LeftLowerLeg),
        ("AnkleLeft", LeftFoot),
        ("FootLeft", LeftToes),
        ("HipRight", RightUpperLeg),
        ("KneeRight", RightLowerLeg),
        ("AnkleRight", RightFoot),
        ("FootRight", RightToes),
    ],
};

const KINECT_2: Layout = Layout {
    name: "kinect2",
    title: "Kinect v2",
    points: &[
        ("SpineBase", Hips),
        ("SpineMid", Spine),
        ("Neck", Neck),
        ("Head", Head),
        ("ShoulderLeft", LeftUpperArm),
        ("ElbowLeft", LeftLowerArm),
        ("WristLeft", LeftHand),
        ("HandLeft", LeftMiddleProximal),
        ("ShoulderRight", RightUpperArm),
        ("ElbowRight", RightLowerArm),
        ("WristRight", RightHand),
        ("HandRight", RightMiddleProximal),
        ("HipLeft", LeftUpperLeg),
        ("KneeLeft", LeftLowerLeg),
        ("AnkleLeft", LeftFoot),
        ("FootLeft", LeftToes),
        ("HipRight", RightUpperLeg),
        ("KneeRight", RightLowerLeg),
        ("AnkleRight", RightFoot),
        ("FootRight", RightToes),
        ("SpineShoulder", Chest),
        ("HandTipLeft", LeftMiddleTip),
        ("ThumbLeft", LeftThumbTip),
        ("HandTipRight", RightMiddleTip),
        ("ThumbRight", RightThumbTip),
    ],
};
