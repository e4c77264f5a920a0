//! Designs, stimuli and the file.

use std::fs;
use std::path::Path;

use posewright::{Clip, Error, Quat, Remedy, Setting, Skeleton, Transform, Vec3};
use posewright_core::Joint;
use posewright_sample::Action;
use posewright_study::{Age, Look, NewOptions, NewStudy, ServeOptions, StudyServer, new_study, read_results};
use tempfile::TempDir;

fn folder(clips: &[(&str, Clip)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, clip) in clips {
        let path = folder.path().join("in").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        posewright::save_clip(clip, path).unwrap();
    }
    folder
}

fn waves(names: &[&str]) -> TempDir {
    folder(&Vec::from_iter(names.iter().map(|&name| (name, Action::Wave.clip(0.5, 30.0)))))
}

fn make(folder: &TempDir, input: &str, change: impl FnOnce(&mut NewOptions)) -> Result<NewStudy, Error> {
    let mut options = NewOptions::default();
    change(&mut options);
    new_study(&folder.path().join(input), &folder.path().join("s.db"), &options, &|_| {})
}

fn drawings(folder: &TempDir) -> Vec<Vec<f32>> {
    let study = rusqlite::Connection::open(folder.path().join("s.db")).unwrap();
    let mut query = study.prepare("SELECT drawing FROM stimuli ORDER BY id").unwrap();
    let numbers = |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
    query.query_map([], |row| row.get(0)).unwrap().map(|bytes| numbers(bytes.unwrap())).collect()
}

#[test]
fn a_folder_gives_types_actors_and_actions() {
    let folder = waves(&["Adults/1_run_fast.bvh", "kids/2/run_fast.glb", "scaled/1_run_fast.csv", "stray.bvh"]);
    fs::write(folder.path().join("in/kids/read_me.md"), "Notes").unwrap();
    let made = make(&folder, "in", |_| {}).unwrap();
    let truths = ["Adults", "kids", "scaled"].map(|name| made.design.truth(name));
    assert_eq!(truths, [Some(Age::Adult), Some(Age::Child), None]);
    assert_eq!((made.design.actions(), made.design.actors("kids")), (vec!["run_fast"], vec!["2"]));
    assert_eq!(made.notes.iter().filter(|note| note.text.starts_with("skipped")).count(), 2);
    assert_eq!(read_results(folder.path().join("s.db")).unwrap().design, made.design);

    let first = fs::read(folder.path().join("s.db")).unwrap();
    make(&folder, "in", |_| {}).unwrap();
    assert!(first == fs::read(folder.path().join("s.db")).unwrap());
}

#[test]
fn an_unbalanced_design_is_named_and_can_be_cut_to_balance() {
    let folder = waves(&["adult/1_a.bvh", "adult/2_a.bvh", "adult/2_b.bvh", "child/3_a.bvh", "child/3_b.bvh"]);
    let message = make(&folder, "in", |_| {}).unwrap_err().to_string();
    assert!(message.contains("adult 1 lacks b") && message.contains("adult 2, child 1"), "{message}");
    assert!(!folder.path().join("s.db").exists());
    assert_eq!(make(&folder, "in", |options| options.actors = Some(1)).unwrap().design.actors("adult"), ["2"]);
    let too_many = make(&folder, "in", |options| options.actors = Some(3)).unwrap_err();
    assert!(too_many.remedies().contains(&Remedy::Give(Setting::AllowUnbalanced)));
    assert_eq!(make(&folder, "in", |options| options.allow_unbalanced = true).unwrap().design.cells.len(), 5);
}

#[test]
fn a_manifest_is_read_as_a_spreadsheet_saves_it() {
    let folder = waves(&["a.bvh"]);
    let attempt = |text: &str| {
        fs::write(folder.path().join("m.csv"), text).unwrap();
        make(&folder, "m.csv", |options| options.child_type = Some("young".into()))
    };
    let good = "\u{feff}File;Actor_type;actor;action\r\nin/a.bvh;young;Zoë;\"wave; twice\"\r\n;;;\r\n";
    let design = attempt(good).unwrap().design;
    assert_eq!((design.actions(), design.truth("young")), (vec!["wave; twice"], Some(Age::Child)));
    let titled = "sep=;\nClips, by actor\n\nFile;Actor Type;Actor;Action\nin/a.bvh;young;1;wave\n";
    assert_eq!(attempt(titled).unwrap().design.actors("young"), ["1"]);
    for (text, expected) in [
        (format!("{titled}in/b.bvh;young;2;x"), "line 6: there is no"),
        (format!("{good}in/b.bvh;young;1;x"), "line 4: there is no"),
        (format!("{good}\r\nin/a.bvh;young;;x"), "line 5: the actor is empty"),
        (format!("{good}in/a.bvh;young;Zoë;\"wave; twice\""), "already does"),
        ("file,actor,action".into(), "no column is called actor_type"),
        ("version,file,actor_type,actor,action\n2,in/a.bvh,young,1,x".into(), "the version is 2"),
    ] {
        let message = attempt(&text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

/// The same performance by a smaller body, elsewhere, on a platform, facing another way and at another frame rate.
fn disguised(action: Action) -> Clip {
    let clip = action.clip(2.0, 60.0);
    let shrink = |at: &Transform| Transform::new(at.rotation, at.translation * 0.6);
    let mut joints: Vec<Joint> = clip.skeleton().joints().to_vec();
    joints.iter_mut().for_each(|joint| joint.rest = shrink(&joint.rest));
    let mut poses: Vec<Transform> = clip.poses().flatten().map(shrink).collect();
    let moved = Transform::new(Quat::from_rotation_y(2.5), Vec3::new(3.0, 0.4, -2.0));
    poses.iter_mut().step_by(joints.len()).for_each(|root| *root = moved * *root);
    Clip::new(Skeleton::new(joints).unwrap(), clip.frame_time(), poses).unwrap()
}

#[test]
fn size_place_heading_and_frame_rate_leave_no_trace() {
    for action in [Action::Walk, Action::Jump] {
        let folder = folder(&[("adult/1_a.bvh", action.clip(2.0, 30.0)), ("child/1_a.bvh", disguised(action))]);
        for look in [Look::PointLights, Look::Mannequin] {
            make(&folder, "in", |options| options.look = look).unwrap();
            let drawn = drawings(&folder);
            assert_eq!(drawn[0].len(), drawn[1].len());
            // A quaternion's sign is free.
            let gap = drawn[0].iter().zip(&drawn[1]).map(|(a, b)| (a.abs() - b.abs()).abs()).fold(0.0, f32::max);
            assert!(gap < 2e-3, "{action:?} as {look:?} differs by {gap}");
        }
    }
}

#[test]
fn a_standing_figure_is_one_unit_tall_and_a_walker_stays_in_view() {
    let folder =
        folder(&[("adult/1_a.bvh", Action::Stand.clip(1.0, 30.0)), ("child/1_a.bvh", Action::Walk.clip(12.0, 30.0))]);
    let notes = make(&folder, "in", |_| {}).unwrap().notes;
    assert!(
        ["cut to their first 10 s", "viewers may notice"]
            .iter()
            .all(|text| notes.iter().any(|note| note.text.contains(text)))
    );
    let drawn = drawings(&folder);
    let lights = |drawing: &[f32]| Vec::from_iter(drawing[3 + 15 * 3..].chunks(3).map(Vec3::from_slice));
    assert!((lights(&drawn[0])[0].y - 1.0).abs() < 0.02);
    assert!(lights(&drawn[1]).iter().all(|light| light.with_y(0.0).length() < 0.8));
}

#[test]
fn different_rigs_become_one_mannequin() {
    let plain = Action::Wave.clip(1.0, 30.0);
    let mut joints = plain.skeleton().joints().to_vec();
    let prop = Transform::from_translation(Vec3::Z * 0.1);
    joints.push(Joint::new("Backpack", Some(0), prop));
    let poses = plain.poses().flat_map(|pose| pose.iter().copied().chain([prop])).collect();
    let laden = Clip::new(Skeleton::new(joints).unwrap(), plain.frame_time(), poses).unwrap();
    let folder = folder(&[("adult/1_a.bvh", plain), ("child/1_a.bvh", laden)]);
    let notes = make(&folder, "in", |options| options.look = Look::Mannequin).unwrap().notes;
    assert!(notes.iter().any(|note| note.text.contains("different rigs")));
    let drawn = drawings(&folder);
    assert_eq!((&drawn[0][..5], drawn[0].len()), (&drawn[1][..5], drawn[1].len()));
}

#[test]
fn serving_a_version_1_study_takes_its_secrets_out_and_keeps_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.db");
    fs::write(&path, include_bytes!("version_1.db")).unwrap();
    let paths = r"UPDATE stimuli SET source = iif(id = 1, '/home/ann/a.bvh', 'C:\Users\ann\b.bvh')";
    rusqlite::Connection::open(&path).unwrap().execute_batch(paths).unwrap();
    let (bytes, before) = (fs::read(&path).unwrap(), read_results(&path).unwrap());
    assert!(bytes == fs::read(&path).unwrap(), "reading changes nothing");
    let mut options = ServeOptions::default();
    options.server.port = 0;
    StudyServer::bind(&path, &options, drop).unwrap();
    assert_eq!(read_results(&path).unwrap(), before);
    let [old, new] = [bytes, fs::read(&path).unwrap()].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    for secret in ["/home/ann", r"Users\ann", &"2".repeat(32)] {
        assert!(old.contains(secret) && !new.contains(secret), "{secret}");
    }
    assert!(new.contains("a.bvh") && new.contains("b.bvh"));
}

#[test]
fn a_version_1_study_opens_and_a_later_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.db");
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/study/version_1.db"), &path).unwrap();
    let results = read_results(&path).unwrap();
    assert_eq!((results.design.cells.len(), results.participants.len(), results.answers.len()), (2, 2, 3));
    assert_eq!(results.design.truth("child"), Some(Age::Child));
    let last = &results.answers[2];
    assert_eq!(
        (last.participant, last.said_child, &*last.said_action, last.confidence),
        (2, true, "simulated wave", 6)
    );
    assert!(results.answers.iter().all(|answer| answer.simulated));

    let whole = fs::read(&path).unwrap();
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 3).unwrap();
    assert!(read_results(&path).unwrap_err().to_string().contains("of version 3"));
    for length in [0, 50, whole.len() / 2] {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(read_results(&path).is_err());
    }
}
