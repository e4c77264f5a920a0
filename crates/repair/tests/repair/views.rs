//! A known performance, seen by cameras whose places, lenses and clocks repair is not told.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use posewright_core::Landmark::{self, *};
use posewright_core::{Calibrated, Clip, Measure, Side, Take, Transform};
use posewright_repair::{RepairError, RepairOptions, Repaired, View, repair_take};
use posewright_sample::Action;

const SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const LIMBS: [Landmark; 6] = [LeftUpperArm, LeftLowerArm, LeftHand, LeftUpperLeg, LeftLowerLeg, LeftFoot];

/// One that stands 4 m from the origin, so many degrees round from the front.
fn camera(degrees: f32, focal: f32) -> Calibrated {
    let round = Quat::from_rotation_y(degrees.to_radians());
    let pose = Transform::new(round * Quat::from_rotation_x(180_f32.to_radians()), round * Vec3::new(0.0, 1.1, 4.0));
    Calibrated {
        name: String::new(),
        size: SIZE,
        focal: Vec2::splat(focal),
        centre: SIZE / 2.0,
        distortions: [0.0; 5],
        is_fisheye: false,
        pose,
    }
}

/// A wave, a squat and a jump, which no other offset fits.
fn performance() -> Clip {
    let parts = [(Action::Wave, 2.0), (Action::Squat, 2.5), (Action::Jump, 2.4)]
        .map(|(action, seconds)| action.clip(seconds, 30.0));
    posewright_edit::sequence(&parts.each_ref(), &[]).unwrap().clip
}

/// Points in pixels with no depth, from the second `start` on. `spoil` is told each one's time.
fn filmed(clip: &Clip, camera: &Calibrated, start: f64, fps: f64, spoil: impl Fn(f64, Vec2) -> Vec2) -> Take {
    let joints: Vec<Landmark> = Side::BOTH.iter().flat_map(|side| LIMBS.map(|joint| side.of(joint))).collect();
    let times: Vec<f64> = (0..((clip.duration() - start) * fps) as usize).map(|frame| frame as f64 / fps).collect();
    let (mut local, mut world, mut pixels) = (clip.skeleton().rest_local(), clip.skeleton().rest_local(), Vec::new());
    for &time in &times {
        clip.sample(start + time, &mut local);
        clip.skeleton().to_world(&local, &mut world);
        let (at, head) = (clip.skeleton().points(&world), world[clip.skeleton().find("Head").unwrap()]);
        let face = [(0.0, 0.05, 0.11), (0.075, 0.07, 0.0), (-0.075, 0.07, 0.0)].map(|point| head.apply(point.into()));
        let seen = joints.iter().map(|&joint| at[joint]).chain(face).map(|point| camera.pose.inverse().apply(point));
        pixels.extend(seen.map(|point| spoil(time, point.xy() / point.z * camera.focal + camera.centre).extend(0.0)));
    }
    let names = joints.iter().chain(&[Nose, LeftEar, RightEar]).map(ToString::to_string).collect();
    Take::new(names, times, pixels).unwrap().with_measure(Measure::Pixels)
}

fn fused(first: &Take, others: &[Take], cameras: &[Calibrated]) -> Result<Repaired, RepairError> {
    let mut options = RepairOptions::default();
    options.solve.camera.size = Some(SIZE.as_uvec2().into());
    for (place, take) in std::iter::once(None).chain(others.iter().map(Some)).enumerate().filter(|_| !others.is_empty())
    {
        let mut view = View::default();
        (view.people, view.size, view.calibration) =
            (take.into_iter().cloned().collect(), options.solve.camera.size, cameras.get(place).cloned());
        options.solve.views.push(view);
    }
    repair_take(first, &options, &mut |_| {})
}

/// The mean error of the hands' and knees' places about the hips, in shares of a leg.
fn error(result: &Repaired, truth: &Clip) -> f32 {
    let shape = |at: posewright_core::Points| {
        let leg = at[LeftUpperLeg].distance(at[LeftLowerLeg]) + at[LeftLowerLeg].distance(at[LeftFoot]);
        [LeftHand, RightHand, LeftLowerLeg, RightFoot].map(|joint| (at[joint] - at.middle(LeftUpperLeg)) / leg)
    };
    let pairs: Vec<_> = result
        .clip
        .points()
        .zip(truth.points())
        .flat_map(|(ours, true_one)| shape(ours).into_iter().zip(shape(true_one)))
        .collect();
    let turn = posewright_core::rotation::best_fit(pairs.iter().copied(), Quat::IDENTITY);
    pairs.iter().map(|&(ours, true_one)| true_one.distance(turn * ours)).sum::<f32>() / pairs.len() as f32
}

#[test]
fn a_second_camera_is_found_and_halves_the_error_even_if_mirrored_or_lost() {
    let (clip, cameras) = (performance(), [camera(-20.0, 1000.0), camera(50.0, 900.0)]);
    let first = filmed(&clip, &cameras[0], 0.0, 30.0, |_, at| at);
    let alone = error(&fused(&first, &[], &[]).unwrap(), &clip);
    let result = fused(&first, &[filmed(&clip, &cameras[1], 0.41, 25.0, |_, at| at)], &[]).unwrap();
    let [a, b] = &result.report.views[..] else { panic!("there are two views") };
    let apart = a.viewpoint.camera.rotation.angle_between(b.viewpoint.camera.rotation).to_degrees();
    assert!((b.offset - 0.41).abs() < 0.012 && (apart - 70.0).abs() < 6.0 && b.error < 4.0, "{b:?}, {apart} degrees");
    assert!(error(&result, &clip) < alone / 2.0, "{} of {alone}", error(&result, &clip));

    let lost =
        filmed(&clip, &cameras[1], 0.41, 25.0, |time, at| if (2.0..3.5).contains(&time) { Vec2::NAN } else { at });
    let result = fused(&first, &[lost], &[]).unwrap();
    assert!(error(&result, &clip) < alone && (0.6..0.8).contains(&result.report.views[1].share));
    let faults = &result.findings().faults;
    assert!(
        faults.iter().all(|fault| fault.kind != posewright_core::FaultKind::Pop || fault.seconds[0] > 4.1),
        "{faults:?}"
    );

    let mirrored = filmed(&posewright_edit::mirror(&clip).unwrap(), &camera(-50.0, 900.0), 0.41, 25.0, |_, at| at);
    let result = fused(&first, &[mirrored], &[]).unwrap();
    assert!(result.report.views[1].is_mirrored() && error(&result, &clip) < alone / 2.0);
}

#[test]
fn a_calibration_gives_the_size_and_is_refused_if_it_does_not_fit() {
    let (clip, cameras) = (performance(), [camera(-20.0, 1000.0), camera(50.0, 900.0), camera(150.0, 1100.0)]);
    let takes = cameras.each_ref().map(|camera| filmed(&clip, camera, 0.0, 30.0, |_, at| at));
    let in_millimetres = cameras
        .clone()
        .map(|it| Calibrated { pose: Transform::new(it.pose.rotation, it.pose.translation * 1e3), ..it });
    let shin = |clip: &Clip| clip.points().next().map(|at| at[LeftLowerLeg].distance(at[LeftFoot])).unwrap();
    for given in [&cameras, &in_millimetres] {
        let result = fused(&takes[0], &takes[1..], given).unwrap();
        assert!((shin(&result.clip) / shin(&clip) - 1.0).abs() < 0.04, "{} m", shin(&result.clip));
    }
    let exchanged = [0, 2, 1].map(|place| cameras[place].clone());
    assert!(fused(&takes[0], &takes[1..], &exchanged).unwrap_err().to_string().contains("calibration does not fit"));
}

#[test]
fn views_that_make_no_take_say_why() {
    let (clip, side) = (performance(), camera(60.0, 1000.0));
    let first = filmed(&clip, &camera(0.0, 1000.0), 0.0, 30.0, |_, at| at);
    let cases = [
        (filmed(&Action::JumpingJacks.clip(6.0, 30.0), &side, 0.0, 30.0, |_, at| at), "does not show the performance"),
        (filmed(&clip, &side, 0.0, 30.0, |time, at| at + Vec2::splat(if time > 3.0 { 35.0 } else { 0.0 })), "moved"),
        (filmed(&clip, &camera(3.0, 1000.0), 0.2, 30.0, |_, at| at), "too near"),
        (clip.to_take(), "no camera's view"),
    ];
    for (other, words) in cases {
        let said = fused(&first, &[other], &[]).map(|it| it.report.views).unwrap_err().to_string();
        assert!(said.contains(words), "{words}: {said}");
    }
}
