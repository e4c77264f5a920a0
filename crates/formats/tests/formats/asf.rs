//! Acclaim skeletons and motions.

use std::fs;
use std::path::Path;

use glam::Vec3;
use posewright_core::{Landmark, rotation};

use super::*;

const ASF: &str = ":units\n length 1\n angle deg
:root\n order TX TY TZ RX RY RZ\n axis XYZ\n position 0 1 0\n orientation 0 0 0
:bonedata
 begin\n name upper\n direction 0 1 0\n length 2\n axis 0 0 90 XYZ\n dof rx\n limits (-90 90)\n end
 begin\n name lower\n direction 0 0 1\n length 1\n axis 0 0 0 XYZ\n dof ry rx\n end
:hierarchy\n begin\n root upper\n upper lower\n end\n";
const AMC: &str = ":FULLY-SPECIFIED\n:DEGREES
1\nroot 5 0 0 0 0 0\nupper 90\nlower 0 0
2\nroot 0 0 0 0 0 0\nupper 0\nlower 90 90\n";

fn moved(folder: &Path, motion: &str) -> Result<Clip, FormatError> {
    fs::write(folder.join("14_01.amc"), motion).unwrap();
    let Motion::Clip(clip) = read(&folder.join("14_01.amc"), &raw())?.motion else { panic!() };
    Ok(clip)
}

#[test]
fn turns_follow_each_bones_axes_and_order() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("14.ASF"), ASF).unwrap();
    for motion in [AMC.into(), AMC.replace("DEGREES", "RADIANS").replace("90", "1.5707963")] {
        let clip = moved(folder.path(), &motion).unwrap();
        // The upper bone's X is the world's Y. The lower one turns about Y first, which leaves it along X.
        assert!(clip.world_pose(0)[3].translation.abs_diff_eq(Vec3::new(6.0, 3.0, 0.0), 1e-5));
        assert!(clip.world_pose(1)[3].translation.abs_diff_eq(Vec3::new(1.0, 3.0, 0.0), 1e-5));
    }
    let first_frame_ends = AMC.find("\n2").unwrap();
    for length in 0..AMC.len() - 3 {
        let frames = moved(folder.path(), &AMC[..length]).map(|clip| clip.frame_count());
        assert_eq!(frames.ok(), (length >= first_frame_ends).then_some(1), "{length}");
    }
    assert_eq!(moved(folder.path(), &AMC.replace("upper 0", "upper 0 0")).unwrap_err().line(), Some(9));
}

#[test]
fn the_skeleton_is_found_by_name_or_given() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert!(moved(folder, AMC).unwrap_err().remedies()[0].setting() == posewright_core::Setting::Skeleton);
    fs::write(folder.join("1.asf"), ASF).unwrap();
    assert_eq!(moved(folder, AMC).unwrap().frame_count(), 2);
    fs::write(folder.join("other.asf"), "").unwrap();
    assert!(moved(folder, AMC).unwrap_err().remedies()[0].setting() == posewright_core::Setting::Skeleton);
    let mut options = raw();
    options.skeleton = Some(folder.join("1.asf"));
    assert_eq!(read_bytes(AMC.as_bytes(), Format::Amc, &options).unwrap().format, Format::Amc);
}

#[test]
fn a_skeleton_alone_is_its_rest_pose_unless_damaged() {
    let Motion::Clip(clip) = read_bytes(ASF.as_bytes(), Format::Asf, &raw()).unwrap().motion else { panic!() };
    assert_eq!((clip.frame_count(), clip.world_pose(0)[3].translation), (1, Vec3::new(0.0, 3.0, 1.0)));
    assert!((0..ASF.len() - 1).all(|length| read_bytes(&ASF.as_bytes()[..length], Format::Asf, &raw()).is_err()));
    assert_refused(Format::Asf, &ASF.replace("upper lower", "upper root"), 28, "already has its place");
}

#[test]
#[ignore = "needs the shared data"]
fn a_cmu_motion_turns_as_its_bvh_does() {
    let folder = Path::new(&std::env::var_os("POSEWRIGHT_DATA").expect("set POSEWRIGHT_DATA")).join("asf-amc");
    let [amc, bvh] = ["02_01.amc", "02_01.bvh"].map(|name| {
        let Motion::Clip(clip) = read(&folder.join(name), &ReadOptions::default()).unwrap().motion else { panic!() };
        clip
    });
    assert!((amc.file_space().metres_per_unit - 0.056444).abs() < 1e-6);
    let joint = |clip: &Clip, landmark| clip.skeleton().humanoid().get(landmark).unwrap();
    let names: Vec<&str> = Landmark::BODY.iter().map(|&at| &*amc.skeleton().joints()[joint(&amc, at)].name).collect();
    assert_eq!(
        names[..9],
        ["root", "upperback", "thorax", "lowerneck", "head", "lclavicle", "lhumerus", "lradius", "lwrist"]
    );
    // The BVH starts with an added T-pose.
    assert_eq!(amc.frame_count() + 1, bvh.frame_count());
    let pairs = [
        ("root", "Hips"),
        ("thorax", "Spine1"),
        ("head", "Head"),
        ("lhumerus", "LeftArm"),
        ("rwrist", "RightHand"),
        ("lthumb", "LThumb"),
        ("rtibia", "RightLeg"),
        ("ltoes", "LeftToeBase"),
    ];
    for frame in 0..amc.frame_count() {
        let (ours, theirs) = (amc.world_pose(frame), bvh.world_pose(frame + 1));
        for (bone, joint) in pairs {
            let (bone, joint) = (amc.skeleton().find(bone).unwrap(), bvh.skeleton().find(joint).unwrap());
            let angle = rotation::log(ours[bone].rotation.inverse() * theirs[joint].rotation).length();
            assert!(angle < 1e-3, "frame {frame}, bone {bone}: {angle}");
        }
    }
}
