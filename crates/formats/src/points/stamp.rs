//! Times and frame numbers that are written as text.

const DAY: f64 = 86_400.0;

/// A reading of a clock.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ClockTime {
    pub seconds: f64,
    /// The seconds after which this clock starts again.
    pub period: f64,
    /// Whether a fourth field has two digits, as the frames of a timecode do.
    pub may_be_timecode: bool,
}

/// Reads `12:30:05.250`, `30:05.2`, `12:30:05:250` or `1:02:03 PM`, after any date and before any zone.
/// Only a date that starts with its year is used, as the order of any other is unknown.
pub(super) fn read(cell: &[u8]) -> Option<ClockTime> {
    let text = str::from_utf8(cell).ok()?;
    let colon = text.find(':')?;
    let date = text[..colon].trim_end_matches(|char: char| char.is_ascii_digit());
    let rest = &text[date.len()..];
    let (clock, after) = rest.split_at(rest.find(|char: char| !"0123456789:.,".contains(char)).unwrap_or(rest.len()));
    let fields: Vec<f64> = clock.split(':').map(|field| field.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    let after = after.trim_start().to_ascii_lowercase();
    let hour = |hour: f64| match after.get(..2) {
        Some("am") => hour % 12.0,
        Some("pm") => hour % 12.0 + 12.0,
        _ => hour,
    };
    let (seconds, period) = match fields[..] {
        [hours, minutes] if !date.is_empty() => (hour(hours) * 3600.0 + minutes * 60.0, DAY),
        [minutes, seconds] => (minutes * 60.0 + seconds, 3600.0),
        [hours, minutes, seconds] => (hour(hours) * 3600.0 + minutes * 60.0 + seconds, DAY),
        [hours, minutes, seconds, milli] => (hour(hours) * 3600.0 + minutes * 60.0 + seconds + milli / 1e3, DAY),
        _ => return None,
    };
    let may_be_timecode = fields.len() == 4 && clock.rsplit(':').next().is_some_and(|field| field.len() == 2);
    let seconds = seconds + days(date).unwrap_or(0.0) * DAY;
    seconds.is_finite().then_some(ClockTime { seconds, period, may_be_timecode })
}

/// The days from March 2000 to a date such as `2024-05-17`.
fn days(date: &str) -> Option<f64> {
    let mut fields = date.split(|char: char| !char.is_ascii_digit()).map(|field| field.parse::<u16>().map(i32::from));
    let (year, month, day) = (fields.next()?.ok()?, fields.next()?.ok()?, fields.next()?.ok()?);
    // Years start in March here, which puts the leap day last.
    let (years, month) = (year - 2000 - i32::from(month < 3), (month + 9) % 12);
    let leap_days = years.div_euclid(4) - years.div_euclid(100) + years.div_euclid(400);
    (year > 999).then(|| f64::from(365 * years + leap_days + (153 * month + 2) / 5 + day - 1))
}

/// The frame number in a name such as `frame_0012.png`.
pub(super) fn frame_in_name(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    let stem = text.trim_end_matches(|char: char| !char.is_ascii_digit());
    stem[stem.trim_end_matches(|char: char| char.is_ascii_digit()).len()..].parse::<u32>().ok().map(f64::from)
}
