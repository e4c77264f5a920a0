//! Which member of a frame is its time.

use super::keys;
use super::value::Json;
use crate::points::clock::{self, TimeUnit};
use crate::text;

/// The member that holds the time. A plural, as in `timestamps`, counts as well.
pub(super) fn time_among(members: Vec<Json>) -> Option<(Json, TimeUnit)> {
    let heading = |member: &Json| text::string(member.key).replace("stamps", "stamp");
    let headings: Vec<String> =
        members.iter().map(heading).map(|it| if it == "times" { "time".into() } else { it }).collect();
    // Scripts name their clocks freely, as in `device_timestamp` or `timestamp_unix`.
    let other =
        || headings.iter().position(|it| it.to_lowercase().contains("timestamp")).map(|it| (it, TimeUnit::Unstated));
    clock::find(&headings).or_else(other).map(|(place, clock)| (members[place], clock))
}

pub(super) fn time_of(record: Json) -> Option<(Json, TimeUnit)> {
    time_among(record.is_object().then(|| record.children().filter(|member| member.is_scalar()).collect())?)
}

/// Whether a record has a frame number or a time.
pub(super) fn is_stamped(record: Json) -> bool {
    record.member(keys::FRAME_NUMBER).is_some() || time_of(record).is_some()
}
