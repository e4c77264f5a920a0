use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use posewright_core::{Axis, Clip, Joint, Landmark, Skeleton, Transform, rotation};
use posewright_edit::{Bands, CurveKind, FilterOptions, JointChoice, filter, spectrum};
use posewright_sample::Action;

/// A stalk of three joints whose middle one turns about X by `angle` of the time.
fn stalk(seconds: f32, fps: f32, angle: impl Fn(f32) -> f32) -> Clip {
    let up = Transform::new(Quat::IDENTITY, Vec3::Y);
    let joints = vec![Joint::new("Base", None, up), Joint::new("Stem", Some(0), up), Joint::new("Bud", Some(1), up)];
    let frames = (0..(seconds * fps).round() as usize).map(|frame| frame as f32 / fps);
    let poses = frames.flat_map(|time| [up, Transform::new(Quat::from_rotation_x(angle(time)), Vec3::Y), up]);
    Clip::new(Skeleton::new(joints).unwrap(), 1.0 / f64::from(fps), poses.collect()).unwrap()
}

fn wave(height: f32, hertz: f32, time: f32) -> f32 {
    height * (TAU * hertz * time + 0.7).sin()
}

fn largest_turn(a: &Clip, b: &Clip) -> f32 {
    let pairs = a.poses().flatten().zip(b.poses().flatten());
    pairs.map(|(a, b)| rotation::distance(a.rotation, b.rotation)).fold(0.0, f32::max)
}

fn filtered(clip: &Clip, bands: Result<Bands, posewright_edit::EditError>) -> Clip {
    filter(clip, &bands.unwrap(), &FilterOptions::default()).unwrap()
}

#[test]
fn unit_gains_change_nothing_and_gains_near_them_next_to_nothing() {
    for action in Action::ALL {
        let clip = action.clip(3.0, 30.0);
        assert_eq!(filtered(&clip, Bands::octaves(vec![1.0; 5])), clip);
        let turn = largest_turn(&filtered(&clip, Bands::octaves(vec![1.0, 1.000_001, 1.0])), &clip);
        assert!(turn < 2e-3, "{action:?} {turn}");
    }
}

#[test]
fn each_pass_keeps_its_wave_in_phase_up_to_both_ends_at_any_rate() {
    for fps in [30.0, 120.0] {
        let waves = [(0.5, 0.37), (0.2, 2.1), (0.05, 11.3)];
        let mixed = stalk(7.3, fps, |time| waves.iter().map(|&(height, hertz)| wave(height, hertz, time)).sum());
        let slow = stalk(7.3, fps, |time| wave(0.5, 0.37, time) + wave(0.2, 2.1, time));
        let miss = largest_turn(&filtered(&mixed, Bands::low_pass(5.0)), &slow);
        assert!(miss < 0.006, "low pass at {fps}: {miss}");

        for (bands, kept) in [(Bands::band_pass(0.9, 5.0), 1), (Bands::high_pass(5.0), 2)] {
            let out = filtered(&mixed, bands);
            let angles = out.poses().map(|pose| rotation::log(pose[1].rotation).x);
            let misses: Vec<f32> = angles
                .enumerate()
                .map(|(frame, angle)| angle - wave(waves[kept].0, waves[kept].1, frame as f32 / fps))
                .collect();
            let spread = misses.iter().map(|miss| (miss - misses[misses.len() / 2]).abs()).fold(0.0, f32::max);
            assert!(spread < 0.02, "wave {kept} at {fps}: {spread}");
        }
    }
}

#[test]
fn a_spin_through_many_turns_is_smoothed_and_not_unwound() {
    let shaky = stalk(4.0, 60.0, |time| 5.0 * time + wave(0.1, 14.0, time));
    assert!(largest_turn(&filtered(&shaky, Bands::low_pass(4.0)), &stalk(4.0, 60.0, |time| 5.0 * time)) < 0.01);
}

#[test]
fn exaggeration_keeps_planted_feet_and_the_path() {
    let reach = |clip: &Clip| {
        let swing = clip.points().map(|at| at[Landmark::LeftHand].z - at[Landmark::Hips].z);
        swing.fold(f32::MIN, f32::max)
    };
    let clip = Action::Walk.clip(5.0, 30.0);
    let out = filtered(&clip, Bands::octaves(vec![1.5]));
    assert!(reach(&out) > reach(&clip) + 0.04);
    let (before, after): (Vec<_>, Vec<_>) = (clip.points().collect(), out.points().collect());
    assert!(before[150][Landmark::Hips].distance(after[150][Landmark::Hips]) < 0.08);
    let toes = Landmark::LeftToes;
    let planted: Vec<usize> =
        (1..150).filter(|&at| before[at - 1][toes].distance(before[at + 1][toes]) < 1e-3).collect();
    assert!(planted.len() > 30);
    for frame in planted {
        assert!(before[frame][toes].distance(after[frame][toes]) < 0.005, "frame {frame}");
    }
}

#[test]
fn only_the_chosen_joints_change() {
    let (clip, mut options) = (Action::Punch.clip(3.0, 30.0), FilterOptions::default());
    options.only.branches = vec!["LeftUpperArm".into()];
    let out = filter(&clip, &Bands::low_pass(1.0).unwrap(), &options).unwrap();
    let moved = |joint| clip.points().zip(out.points()).map(|(a, b)| a[joint].distance(b[joint])).fold(0.0, f32::max);
    assert!(moved(Landmark::LeftHand) > 0.05 && moved(Landmark::RightHand) < 1e-5);

    options.only.joints = vec!["LeftHnad".into()];
    let error = filter(&clip, &Bands::low_pass(1.0).unwrap(), &options).unwrap_err().to_string();
    assert!(error.contains("LeftHnad") && error.contains("LeftHand"), "{error}");
}

#[test]
fn unusable_bands_are_named() {
    assert!(Bands::band_pass(4.0, 2.0).unwrap_err().to_string().contains("2 Hz is not above 4 Hz"));
    assert!(Bands::new(vec![1.0], vec![1.0]).is_err() && Bands::low_pass(f64::NAN).is_err());
    let error = filter(&Action::Stand.clip(1.0, 30.0), &Bands::low_pass(20.0).unwrap(), &FilterOptions::default());
    assert!(error.unwrap_err().to_string().contains("15.0 Hz"));
}

#[test]
fn the_coefficients_give_the_curve_back_and_name_its_waves() {
    let angle = |time: f32| 0.3 * (TAU * 1.5 * time).cos() + 0.1 * (TAU * 4.0 * time).sin() + 0.2 * (time - 2.0);
    let found = spectrum(&stalk(4.0, 30.0, angle), &JointChoice::default()).unwrap();
    let curve = &found.curves[0];
    assert_eq!(
        (found.curves.len(), curve.joint.as_str(), curve.kind, curve.axis),
        (3, "Stem", CurveKind::Rotation, Axis::X)
    );
    assert!(
        (curve.cosines[6] - 0.3).abs() < 2e-3
            && (curve.sines[16] - 0.1).abs() < 2e-3
            && (curve.slope - 0.2).abs() < 5e-3
    );
    assert!((curve.spread().powi(2) - 0.05).abs() < 1e-3);
    let rebuilt = |time: f32| {
        let waves = curve.cosines.iter().zip(&curve.sines).enumerate().map(|(cycles, (cosine, sine))| {
            let phase = TAU * cycles as f32 * found.frequency_step as f32 * time;
            cosine * phase.cos() + sine * phase.sin()
        });
        curve.slope as f32 * time + waves.sum::<f32>()
    };
    for time in [0.5, 1.1, 3.9] {
        assert!((rebuilt(time) - rebuilt(0.0) - angle(time) + angle(0.0)).abs() < 1e-4);
    }
    assert_eq!(found.curves[1].dominant_period, None);
}

#[test]
fn the_dominant_period_is_found_between_coefficients() {
    let found = spectrum(&Action::JumpingJacks.clip(4.9, 30.0), &JointChoice::default()).unwrap();
    assert!((found.dominant_period.unwrap() - 1.1).abs() < 0.01, "{:?}", found.dominant_period);
}

#[test]
fn the_shortest_clips_pass_through() {
    for frames in 1..8 {
        let clip = stalk(frames as f32 / 30.0, 30.0, |time| (40.0 * time).sin());
        assert_eq!(filtered(&clip, Bands::low_pass(3.0)).frame_count(), frames);
        let found = spectrum(&clip, &JointChoice::default()).unwrap();
        assert!(found.curves.iter().flat_map(|curve| curve.amplitudes()).all(f32::is_finite));
    }
}
