//! Finds a puppet's character, rig and clips among what the studio has been given, and reads no other file.

use posewright::{Character, Clip, ClipEntry, Error, Features, Format, Motion, Puppet, Rig};
use serde_json::Value;

use crate::Studio;
use crate::document::{Place, Source};

/// A puppet, and the page's `Figure` for it. `name` is a built-in one or a character's id.
///
/// Without a `rig`, a built-in character has its own and any other gets one proposed.
pub(super) fn cast(
    studio: &Studio,
    name: &str,
    rig: Option<&str>,
    problems: &mut Vec<Error>,
) -> Result<(Puppet, Value), Error> {
    let (character, first_rig, source) = if Puppet::BUILT_IN.contains(&name) {
        let puppet = Puppet::built_in(name)?;
        (as_gltf(&puppet)?, puppet.rig().text().to_owned(), None)
    } else {
        let avatar = studio.avatar(name)?;
        let rig = posewright::propose_rig(&avatar.character, &avatar.source.name, avatar.source.options.unit);
        (avatar.character.clone(), rig, Some(avatar.source.clone()))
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
    let figure = studio.figure(&still, Some((name, &character)))?;
    Ok((Puppet::new(character, rig, clips)?, figure))
}

/// Only a character that comes from a glTF gives the page a skin with morph targets.
fn as_gltf(puppet: &Puppet) -> Result<Character, Error> {
    let mut bytes = Vec::new();
    puppet.record(&[Features::at(0.0)], &Default::default())?.write(Format::Glb, &Default::default(), &mut bytes)?;
    let loaded = posewright::load_bytes("puppet.glb", &bytes, &[], &Default::default())?;
    loaded.character.ok_or_else(|| Error::input("the built-in puppet has no skin"))
}

fn own_clip(source: &Source, entry: &ClipEntry) -> Result<Clip, Error> {
    let mut options = source.options.clone();
    options.clip.clone_from(&entry.name);
    let loaded = match &source.place {
        Place::Disk(path) => posewright::load(path, &options)?,
        Place::Memory(bytes) => posewright::load_bytes(&source.name, bytes, &[], &options)?,
    };
    match loaded.motion {
        Motion::Clip(clip) => Ok(clip),
        Motion::Take(_) => Err(Error::input("it holds points, not a clip")),
    }
}
