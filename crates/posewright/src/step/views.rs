//! What several cameras recorded, gathered for a repair.

use std::path::{Path, PathBuf};

use posewright_core::{Calibrated, Take};
use posewright_formats::Motion;
use posewright_repair::View;

use super::assets::Assets;
use super::outcome::Outcome;
use super::solve::Solve;
use crate::{Error, track};

pub(super) const MOST_VIEWS: usize = 8;
/// Of the people in another view, those who are seen longest are tried as the performer.
const MOST_PEOPLE: usize = 3;

/// The cameras of a calibration file.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration(pub Vec<Calibrated>);

impl Calibration {
    /// Reads the TOML of Pose2Sim, Anipose or FreeMoCap.
    pub fn open(file: &Path) -> Result<Self, Error> {
        let cameras = posewright_formats::read_calibration(&crate::input::read_settings(file)?);
        cameras.map(Self).map_err(|error| Error::from(error).in_file(file))
    }

    /// Each view's camera: the one whose name is in its file's, if each has its own, or else the one in its place.
    fn cameras_of(&self, views: &[View]) -> Result<Vec<Calibrated>, Error> {
        let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let namesake = |view: &View| {
            let stem = plain(&view.file.file_stem()?.to_string_lossy());
            let mut found = self.0.iter().filter(|camera| stem.ends_with(&plain(&camera.name)));
            found.next().filter(|_| found.next().is_none()).cloned()
        };
        let named: Option<Vec<Calibrated>> = views.iter().map(namesake).collect();
        let named = named.filter(|all| all.iter().enumerate().all(|(place, camera)| !all[..place].contains(camera)));
        named.or_else(|| (self.0.len() == views.len()).then(|| self.0.clone())).ok_or_else(|| {
            let names = self.0.iter().map(|camera| &*camera.name).collect::<Vec<_>>().join(", ");
            Error::usage(format!(
                "there are {} views, and the calibration has the cameras {names}; name each file after its camera",
                views.len()
            ))
        })
    }
}

fn people_in(other: &Outcome) -> Result<Vec<Take>, Error> {
    let take = other
        .take()
        .ok_or_else(|| other.blame(Error::usage("a view is a video or its landmarks, and this is a clip")))?;
    let Some(tracks) =
        other.origin.tracks.as_ref().filter(|tracks| tracks.people.len() > 1 && other.origin.read.person.is_empty())
    else {
        return Ok(vec![take.clone()]);
    };
    let everyone = track::takes_of(tracks, &other.origin.read.options_for(None)?, Some(&[]))?.into_iter();
    let mut takes: Vec<Take> =
        everyone.filter_map(|loaded| if let Motion::Take(take) = loaded.motion { Some(take) } else { None }).collect();
    takes.sort_by_cached_key(|take| {
        (0..take.frame_count()).filter(|&frame| take.positions(frame).iter().all(|point| point.is_nan())).count()
    });
    takes.truncate(MOST_PEOPLE);
    Ok(takes)
}

/// Every view, of which `first` is the first. With no others there is none.
pub(super) fn views(
    first: &Outcome,
    others: &[PathBuf],
    calibration: Option<&Path>,
    solve: &Solve,
    assets: &Assets,
) -> Result<Vec<View>, Error> {
    let (sources, mut views) =
        (if others.is_empty() { Vec::new() } else { assets.sources(first, others)? }, Vec::new());
    for (place, source) in sources.into_iter().enumerate() {
        let mut view = View::default();
        view.file = source.origin.file.clone().unwrap_or_else(|| format!("view {}", place + 1).into());
        (view.aspect, view.size) = solve.picture(place)?;
        view.fov = solve.fov.map(|fov| fov.to_radians() as f32);
        view.people = if place == 0 { Vec::new() } else { people_in(source)? };
        if track::is_video(&view.file) {
            view.loudness = (posewright_vision::LOUDNESS_STEP, posewright_vision::loudness(&view.file));
        }
        views.push(view);
    }
    if let Some(name) = calibration {
        let cameras = assets.get::<Calibration>(name)?.cameras_of(&views)?;
        views.iter_mut().zip(cameras).for_each(|(view, camera)| view.calibration = Some(camera));
    }
    Ok(views)
}
