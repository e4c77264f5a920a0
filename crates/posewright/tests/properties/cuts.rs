//! A file that is cut short anywhere is refused, or gives no more than the whole file holds.

use std::fs;

use posewright::{Character, Rig, WarpKeys};
use posewright_prior::Prior;
use posewright_sample::Action;

use super::sound::{WRITABLE, assert_finite};
use super::*;

/// Headers are dense, so the first lengths are all tried, and the last, which cut a number. Others are drawn.
fn lengths(whole: usize, count: usize) -> impl Iterator<Item = usize> {
    let mut dice = dice(whole as u64);
    let ends = (0..count / 4).flat_map(move |length| [length, whole.saturating_sub(length + 1)]);
    ends.chain((0..count / 2).map(move |_| dice.random_range(0..whole))).filter(move |&length| length < whole)
}

fn frame_count(motion: &Motion) -> usize {
    match motion {
        Motion::Clip(clip) => clip.frame_count(),
        Motion::Take(take) => take.frame_count(),
    }
}

/// Gives the number of frames in the whole file, if it can be read.
fn assert_survives_cuts(name: &str, file: &[u8], options: &ReadOptions, count: usize) -> Option<usize> {
    let read = |bytes| posewright::internal::load_bytes(name, bytes, options);
    let whole = read(file).ok().map(|loaded| frame_count(&loaded.motion));
    for length in lengths(file.len(), count) {
        match read(&file[..length]) {
            Ok(loaded) => {
                assert!(whole.is_none_or(|whole| frame_count(&loaded.motion) <= whole), "cut at {length}");
                if let Motion::Clip(clip) = &loaded.motion {
                    assert_finite(clip);
                }
                let meshes = loaded.character.as_ref().map(Character::meshes).unwrap_or_default();
                assert!(meshes.iter().flat_map(|mesh| &mesh.positions).all(|vertex| vertex.is_finite()));
            }
            Err(error) => assert!(error.to_string().contains(name), "cut at {length}: {error}"),
        }
    }
    whole
}

#[test]
fn every_format_that_is_written() {
    let clip = Action::Walk.clip(0.1, 30.0);
    let formats = WRITABLE.into_iter().chain([Format::Vrma]);
    check_each(formats.map(|format| (format.to_string(), format)), |&format| {
        let name = format!("a.{}", format.extension());
        assert_eq!(assert_survives_cuts(&name, &written(&clip, format), &ReadOptions::default(), 240), Some(4));
    });
}

#[test]
fn every_format_that_is_only_read() {
    let names = "points.json people.jsonl long.csv bare.txt body.skeleton points.npy points.npz markers.c3d arm.fbx \
                 arm.asf arm.amc";
    let mut options = ReadOptions::default();
    options.skeleton = Some(fixture("arm.asf"));
    check_each(names.split(' ').map(|name| (name.into(), name)), |name| {
        let file = fs::read(fixture(name)).unwrap();
        assert!(assert_survives_cuts(name, &file, &options, 320).is_some());
    });
}

/// `open` says whether a file could be used, and the whole one must be.
fn count_usable_cuts(name: &str, file: &[u8], count: usize, open: impl Fn(&Path) -> bool) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let is_usable = |length: &usize| {
        fs::write(folder.path().join(name), &file[..*length]).unwrap();
        open(&folder.path().join(name))
    };
    assert!(is_usable(&file.len()), "{name}");
    lengths(file.len(), count).filter(is_usable).count()
}

#[test]
fn settings_and_tracks() {
    let (walk, contents) = (Action::Walk.clip(1.0, 15.0), |name| fs::read(fixture(name)).unwrap());
    let cut = |name, open: &dyn Fn(&Path) -> bool| assert!(count_usable_cuts(name, &contents(name), 120, open) < 120);
    let warp = |keys: WarpKeys| posewright::warp(&walk, &keys, &Default::default());
    cut("keys.toml", &|path| posewright::load_warp_keys(path).and_then(warp).map(|it| assert_finite(&it.clip)).is_ok());
    cut("map.toml", &|path| posewright::load_humanoid_map(path, walk.skeleton()).is_ok());
    cut("layout.toml", &|path| {
        let mut options = ReadOptions::default();
        options.layout = Some(path.display().to_string());
        posewright::load(fixture("points.npy"), &options).is_ok()
    });
    for name in ["tracks.csv", "hand.jsonl"] {
        cut(name, &|path| {
            let hand = posewright::load_hand(path, &Default::default(), |_| {});
            hand.and_then(|hand| posewright::extract_features(&hand.tracks, &Default::default())).is_ok()
        });
    }
    let squid = posewright::Puppet::built_in("squid").unwrap();
    let fits = |rig| squid.clone().with_rig(rig, Vec::new()).is_ok();
    let open = |path: &Path| Rig::from_toml(&fs::read_to_string(path).unwrap_or_default()).is_ok_and(fits);
    assert!(count_usable_cuts("rig.toml", squid.rig().text().as_bytes(), 120, open) < 120);
}

#[test]
fn libraries_and_priors_are_whole_or_refused() {
    let mut library = Vec::new();
    library_of(&[Action::Walk.clip(1.0, 30.0)]).write(&mut library).unwrap();
    assert_eq!(count_usable_cuts("a.pwl", &library, 200, |path| posewright::open_library(path).is_ok()), 0);
    let prior = Prior::built_in().to_bytes();
    assert_eq!(count_usable_cuts("a.pwp", &prior, 80, |path| posewright::internal::open_prior(path).is_ok()), 0);
}

#[test]
#[ignore = "needs the shared data"]
fn real_files() {
    let data = PathBuf::from(std::env::var_os("POSEWRIGHT_DATA").expect("POSEWRIGHT_DATA names the data's folder"));
    let folders = ["sensors", "characters", "characters/fbx", "asf-amc", "bvh"];
    let paths = folders.iter().flat_map(|folder| fs::read_dir(data.join(folder)).unwrap());
    let paths: Vec<PathBuf> =
        paths.map(|entry| entry.unwrap().path()).filter(|path| Format::of_path(path).is_some()).collect();
    assert!(paths.len() > 40);
    let mut options = ReadOptions::default();
    options.skeleton = Some(data.join("asf-amc/02.asf"));
    check_each(paths.into_iter().map(|path| (path.display().to_string(), path)), |path| {
        let (name, file) = (path.file_name().unwrap().to_string_lossy(), fs::read(path).unwrap());
        assert_survives_cuts(&name, &file, &options, (8_000_000 / file.len()).clamp(8, 64));
    });
}
