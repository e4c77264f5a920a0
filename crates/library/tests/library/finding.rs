//! Finding actions in libraries of procedural clips.

use posewright_core::{Clip, Joint, Landmark, Quat, Skeleton, Transform, Vec3};
use posewright_library::{FRAME_TIME, FindError, FindOptions, Hit, Library, LibraryBuilder, find};
use posewright_sample::Action;

fn library_of<'a>(clips: impl IntoIterator<Item = (&'a str, Clip)>) -> Library {
    let mut builder = LibraryBuilder::new();
    clips.into_iter().for_each(|(name, clip)| builder.add_clip(name, &clip).unwrap());
    builder.build().unwrap()
}

fn search(library: &Library, query: &Clip, change: impl FnOnce(&mut FindOptions)) -> Vec<Hit> {
    let mut options = FindOptions::default();
    change(&mut options);
    find(library, query, &options).unwrap()
}

/// `seconds` of a clip, whose time is `clock` of the new one's.
fn retimed(clip: &Clip, seconds: f64, clock: impl Fn(f64) -> f64) -> Clip {
    let pose = |frame: usize| {
        let mut pose = clip.pose(0).to_vec();
        clip.sample(clock(frame as f64 * clip.frame_time()), &mut pose);
        pose
    };
    clip.with_poses((0..=(seconds / clip.frame_time()).round() as usize).flat_map(pose).collect()).unwrap()
}

/// On a body `size` times as large, which is turned by `heading` and stands elsewhere.
fn recast(clip: &Clip, size: f32, heading: f32) -> Clip {
    let mut joints = clip.skeleton().joints().to_vec();
    joints.iter_mut().for_each(|joint| joint.rest.translation *= size);
    let turn = Quat::from_rotation_y(heading);
    let moved = |(joint, local): (usize, &Transform)| match joint {
        0 => Transform::new(turn * local.rotation, turn * local.translation * size + Vec3::new(3.0, 0.5, -2.0)),
        _ => Transform::new(local.rotation, local.translation * size),
    };
    let poses = clip.poses().flat_map(|pose| pose.iter().enumerate().map(moved)).collect();
    Clip::new(Skeleton::new(joints).unwrap(), clip.frame_time(), poses).unwrap()
}

/// A walk with the arms held `angle` radians further from the body.
fn walk_with_arms_out(angle: f32) -> Clip {
    let walk = Action::Walk.clip(1.0, 30.0);
    let arms = [(Landmark::LeftUpperArm, angle), (Landmark::RightUpperArm, -angle)];
    let raised = |pose: &[Transform]| {
        let mut pose = pose.to_vec();
        for (arm, angle) in arms {
            let arm = &mut pose[walk.skeleton().find(arm.name()).unwrap()];
            arm.rotation = Quat::from_rotation_z(angle) * arm.rotation;
        }
        pose
    };
    walk.with_poses(walk.poses().flat_map(raised).collect()).unwrap()
}

#[test]
fn every_action_finds_itself_among_the_others_at_any_speed_heading_and_size() {
    let names = Action::ALL.map(|action| format!("{action:?}"));
    for (speed, size, heading) in [(1.0, 1.0, 0.0), (0.4, 0.5, 2.0), (2.4, 1.7, -3.0)] {
        let other = |action: Action| retimed(&action.clip(4.0, 60.0), 4.0 / speed, |time| time * speed);
        let clips = Action::ALL.map(|action| recast(&other(action), size, heading));
        let library = library_of(names.iter().map(String::as_str).zip(clips));
        for (action, name) in Action::ALL.iter().zip(&names) {
            let hits = search(&library, &action.clip(3.0, 24.0), |_| {});
            assert!(hits[0].source == *name && hits[0].distance < 0.35, "{name} at {speed}: {hits:?}");
        }
    }
}

#[test]
fn a_part_of_a_clip_is_found_to_the_frame_under_an_uneven_clock() {
    let jump = Action::Jump.clip(2.4, 60.0);
    let slowed = retimed(&jump, 4.0, |time| 2.4 * (time / 4.0).powf(1.5));
    let hit = &search(&library_of([("jump", slowed)]), &retimed(&jump, 1.0, |time| time + 0.6), |_| {})[0];
    let [start, end] = [0.6, 1.6].map(|time: f64| 4.0 * (time / 2.4).powf(1.0 / 1.5));
    assert!((hit.start - start).abs() < 2.0 * FRAME_TIME && (hit.end - end).abs() < 2.0 * FRAME_TIME, "{hit:?}");
}

#[test]
fn each_repeat_is_one_hit_even_if_it_is_its_own_mirror_image_or_was_added_twice() {
    let jacks = Action::JumpingJacks.clip(5.5, 30.0);
    let library = library_of([("jacks", jacks.clone()), ("jacks", jacks)]);
    let mut hits = search(&library, &Action::JumpingJacks.clip(1.1, 30.0), |options| options.top = usize::MAX);
    assert!(hits.is_sorted_by(|a, b| a.distance <= b.distance));
    hits.sort_by(|a, b| a.start.total_cmp(&b.start));
    assert_eq!(hits.len(), 5, "{hits:?}");
    assert!(hits.is_sorted_by(|a, b| a.end < b.start), "{hits:?}");
}

#[test]
fn the_other_fist_is_a_mirrored_hit_unless_those_are_left_out() {
    let punches = Action::Punch.clip(1.6, 30.0);
    let (library, right) = (library_of([("punches", punches)]), Action::Punch.clip(0.7, 30.0));
    let hits = search(&library, &right, |_| {});
    assert_eq!(
        hits.iter().map(|hit| (hit.mirrored, hit.start > 0.6)).collect::<Vec<_>>(),
        [(false, false), (true, true)]
    );
    assert!(search(&library, &right, |options| options.mirrored = false).iter().all(|hit| !hit.mirrored));
}

#[test]
fn matches_of_matches_reach_what_the_query_cannot() {
    let clips = [("near", 0.4), ("far", 0.8), ("furthest", 1.2)].map(|(name, angle)| (name, walk_with_arms_out(angle)));
    let library = library_of(clips.into_iter().chain([("squat", Action::Squat.clip(3.0, 30.0))]));
    let query = walk_with_arms_out(0.0);
    let step = search(&library, &query, |_| {})[0].distance;
    let found = |follow| {
        let hits = search(&library, &query, |options| (options.within, options.follow) = (1.6 * step, follow));
        hits.iter().map(|hit| format!("{} {}", hit.source, hit.via)).collect::<Vec<_>>()
    };
    assert_eq!(found(0), ["near 0"]);
    assert_eq!(found(1), ["near 0", "far 1"]);
    assert_eq!(found(usize::MAX), ["near 0", "far 1", "furthest 2"]);
}

#[test]
fn an_action_that_is_not_there_is_not_found() {
    let clips = [Action::Walk, Action::Stand, Action::Wave].map(|action| ("other", action.clip(5.0, 30.0)));
    let library = library_of(clips.into_iter().chain([("one frame", Action::Cartwheel.clip(0.0, 30.0))]));
    for action in [Action::Cartwheel, Action::JumpingJacks, Action::Squat] {
        assert_eq!(search(&library, &action.clip(3.0, 30.0), |_| {}), [], "{action:?}");
    }
}

#[test]
fn a_small_gesture_does_not_find_standing() {
    let stand = Action::Stand.clip(2.0, 30.0);
    let elbow = stand.skeleton().find("RightLowerArm").unwrap();
    let beckon = |(frame, pose): (usize, &[Transform])| {
        let mut pose = pose.to_vec();
        pose[elbow].rotation *= Quat::from_rotation_y(0.7 - 0.7 * (frame as f32 * 0.3).cos());
        pose
    };
    let beckoning = stand.with_poses(stand.poses().enumerate().flat_map(beckon).collect()).unwrap();
    let hits = search(&library_of([("stand", stand), ("beckon", beckoning.clone())]), &beckoning, |_| {});
    assert!(!hits.is_empty() && hits.iter().all(|hit| hit.source == "beckon"), "{hits:?}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let library = library_of([("a", walk_with_arms_out(0.3)), ("b", Action::Walk.clip(9.0, 30.0))]);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| search(&library, &walk_with_arms_out(0.5), |_| {}))
    });
    assert!(one.len() > 5 && one == three);
}

#[test]
fn a_hit_knows_its_source_from_another_clip() {
    let squat = Action::Squat.clip(3.0, 50.0);
    let library = library_of([("squat", squat.clone())]);
    let hit = &search(&library, &squat, |_| {})[0];
    assert!(hit.is_in(&library, &squat));
    assert!(
        !hit.is_in(&library, &Action::Squat.clip(1.0, 50.0)) && !hit.is_in(&library, &Action::Wave.clip(3.0, 50.0))
    );
}

#[test]
fn unusable_queries_are_refused() {
    let (walk, mut options) = (Action::Walk.clip(2.0, 30.0), FindOptions::default());
    let library = library_of([("walk", walk.clone())]);
    let stick = Skeleton::new(vec![Joint::new("Stick", None, Transform::IDENTITY)]).unwrap();
    let stick = Clip::new(stick, 0.1, vec![Transform::IDENTITY; 9]).unwrap();
    assert!(matches!(find(&library, &stick, &options), Err(FindError::Query(_))));
    assert!(matches!(find(&library, &Action::Walk.clip(0.1, 30.0), &options), Err(FindError::TooShort(_))));
    assert!(matches!(find(&library, &Action::Stand.clip(130.0, 1.0), &options), Err(FindError::TooLong(_))));
    options.within = f32::NAN;
    assert!(matches!(find(&library, &walk, &options), Err(FindError::Within(_))));
}
