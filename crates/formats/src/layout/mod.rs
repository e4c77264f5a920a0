//! Which places on a body a file's points are.
//!
//! A layout is a `table` read from TOML, built in or the user's own. `choose` picks one by the points' `names` or their
//! `shape`, and gives a [`Binding`] of it to the file.

mod binding;
mod choose;

mod names;
mod pivot;
mod shape;
mod table;
mod template;
#[cfg(test)]
pub(crate) mod tests;

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use posewright_core::paths::has_extension;
use posewright_core::{Note, Remedy, Setting};

pub(crate) use binding::Binding;
pub(crate) use choose::no_such;
pub(crate) use names::{letters, same_name};
pub(crate) use shape::{PointSample, is_placed};
use table::Layout;
pub use template::layout_template;

use crate::text::{self, quoted};
use crate::{FormatError, Result};

/// The layout whose points are named after landmarks.
const OWN: &str = "posewright";
/// No layout: the points keep the file's names, and none is derived.
const NONE: &str = "none";
/// The largest layout file, in bytes: a hundred times the largest that is built in.
const LARGEST_FILE: u64 = 1 << 20;

const TABLES: &[&str] = &[
    include_str!("../../layouts/kinect1.toml"),
    include_str!("../../layouts/kinect2.toml"),
    include_str!("../../layouts/azure.toml"),
    include_str!("../../layouts/mediapipe.toml"),
    include_str!("../../layouts/coco17.toml"),
    include_str!("../../layouts/h36m17.toml"),
    include_str!("../../layouts/body25.toml"),
    include_str!("../../layouts/halpe26.toml"),
    include_str!("../../layouts/smpl.toml"),
    include_str!("../../layouts/mixamo.toml"),
    include_str!("../../layouts/cmu-rig.toml"),
    include_str!("../../layouts/motive.toml"),
    include_str!("../../layouts/zed34.toml"),
    include_str!("../../layouts/zed38.toml"),
    include_str!("../../layouts/plug-in-gait.toml"),
    include_str!("../../layouts/helen-hayes.toml"),
    include_str!("../../layouts/cast.toml"),
    include_str!("../../layouts/optitrack.toml"),
    include_str!("../../layouts/opencap.toml"),
];

/// Our own comes first.
fn built_in() -> &'static [Layout] {
    static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| {
        let mut layouts = vec![Layout::own(OWN)];
        for text in TABLES {
            layouts.push(Layout::parse(text, "built in", &layouts).expect("the built-in layouts are tested"));
        }
        layouts
    });
    &LAYOUTS
}

/// The names that [`crate::ReadOptions::layout`] takes, beside the path of a `.toml` file.
pub fn layout_names() -> Vec<&'static str> {
    built_in().iter().map(|layout| layout.name.as_str()).collect()
}

/// Whether some built-in layout has this many points in a fixed order.
pub(crate) fn is_known_count(count: usize) -> bool {
    built_in().iter().flat_map(|layout| &layout.orders).any(|order| order.len() == count)
}

/// Lays the `wanted` layout, or else the likeliest, over a file's points.
pub(crate) fn bind(
    names: &[String],
    sample: &PointSample,
    wanted: Option<&str>,
    notes: &mut Vec<Note>,
) -> Result<Binding> {
    let Some(wanted) = wanted else { return choose::guess(names, sample, notes) };
    if same_name(wanted, NONE) {
        let mut binding = Binding::new(&built_in()[0], vec![None; names.len()]);
        binding.name = NONE.into();
        return Ok(binding);
    }
    choose::named(&*find(wanted)?, names, sample, notes)
}

pub(crate) fn check_exists(wanted: &str) -> Result<()> {
    find(wanted).map(drop)
}

/// The built-in layout of this name, or the one in this `.toml` file.
fn find(wanted: &str) -> Result<Cow<'static, Layout>> {
    if has_extension(Path::new(wanted), &["toml"]) {
        return from_file(wanted).map(Cow::Owned);
    }
    built_in()
        .iter()
        .find(|layout| layout.is_called(wanted))
        .map(Cow::Borrowed)
        .ok_or_else(|| no_such(format!("there is no layout named {}", quoted(wanted))))
}

fn from_file(path: &str) -> Result<Layout> {
    let refuse =
        |cause: &str| FormatError::setting(format!("the layout {path}: {cause}"), Remedy::Check(Setting::Layout));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| refuse(FormatError::unreadable(error).cause()))? as u64 > LARGEST_FILE {
        return Err(refuse(&format!("the file is over the limit of {LARGEST_FILE} bytes")));
    }
    Layout::parse(&text::decode(&bytes).0, path, built_in())
}
