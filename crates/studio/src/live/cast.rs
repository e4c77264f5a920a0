//! Finds a puppet's character, rig and clips among what the studio has been given, and reads no other file.

use posewright::step::Origin;
use posewright::{Error, Puppet};
use posewright_core::Clip;
use posewright_formats::Motion;
use posewright_puppet::{ClipEntry, Rig};

use crate::api::Figure;
use crate::figure::figure;
use crate::studio::{Studio, plain_name};

pub(super) type Cast = (Puppet, Figure);

/// `name` is a built-in puppet, or what the project calls a character.
///
/// Without a `rig`, a built-in character has its own and any other gets one proposed.
pub(super) fn cast(studio: &Studio, name: &str, rig: Option<&str>, problems: &mut Vec<Error>) -> Result<Cast, Error> {
    let (character, first_rig, source) = if Puppet::BUILT_IN.contains(&name) {
        let puppet = Puppet::built_in(name)?;
        (puppet.character().clone(), puppet.rig().text().to_owned(), None)
    } else {
        let read = studio.character(name)?;
        let character = read.character().ok_or_else(|| Error::input(format!("{name} is no rigged model")))?;
        let rig =
            posewright::internal::propose_rig(character, plain_name(&read.label()), read.origin.read.options()?.unit);
        (character.clone(), rig, Some(read.origin.clone()))
    };
    let still = Clip::new(character.skeleton().clone(), 1.0, character.skeleton().rest_local())?;
    let rig = Rig::from_toml(rig.unwrap_or(&first_rig))?;
    let mut clips = Vec::new();
    for entry in rig.clips() {
        let Some(source) = source.as_deref().filter(|_| entry.file.is_none()) else {
            let remedy = "use `posewright puppet` for this rig";
            return Err(Error::input(format!("the studio plays only the clips in a model's own file; {remedy}")));
        };
        clips.push(own_clip(source, entry).unwrap_or_else(|error| {
            problems.push(Error::input(format!("a clip of the rig is left out: {error}")));
            still.clone()
        }));
    }
    let figure = figure(studio, &still, Some(&character), name)?;
    Ok((Puppet::new(character, rig, clips)?, figure))
}

fn own_clip(source: &Origin, entry: &ClipEntry) -> Result<Clip, Error> {
    let mut options = source.read.options()?;
    options.clip.clone_from(&entry.name);
    match posewright::load(source.file.clone().unwrap_or_default(), &options)?.motion {
        Motion::Clip(clip) => Ok(clip),
        Motion::Take(_) => Err(Error::input("it holds points, not a clip")),
    }
}
