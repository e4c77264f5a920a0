//! Reading fingertips or landmarks from CSV.

use glam::Vec3;
use posewright_core::saved::{find_headings, line_from};

use super::FrameStamp;
use crate::hand::FARTHEST;
use crate::{HandError, HandLandmarks, HandPoints, HandTracks, Tips};

pub(super) const TIPS: [&str; 3] = ["thumb", "index", "middle"];
/// MediaPipe's names, without their underscores.
const LANDMARKS: [&str; 21] = [
    "wrist",
    "thumbcmc",
    "thumbmcp",
    "thumbip",
    "thumbtip",
    "indexfingermcp",
    "indexfingerpip",
    "indexfingerdip",
    "indexfingertip",
    "middlefingermcp",
    "middlefingerpip",
    "middlefingerdip",
    "middlefingertip",
    "ringfingermcp",
    "ringfingerpip",
    "ringfingerdip",
    "ringfingertip",
    "pinkymcp",
    "pinkypip",
    "pinkydip",
    "pinkytip",
];

/// How scripts and spreadsheets write a value that is not there, beside `NaN`.
const MISSING: [&str; 7] = ["", "-", "NA", "N/A", "#N/A", "None", "null"];
/// What a row of units under the headings may hold, without its punctuation.
const UNITS: [&str; 6] = ["", "s", "sec", "seconds", "px", "pixels"];

/// The columns of a point's x, y and z.
type XyzColumns = [Option<usize>; 3];

pub(super) fn read(text: &str) -> Result<(Vec<FrameStamp>, HandTracks), HandError> {
    let are_headings = |cells: &[&str]| {
        let names: Vec<String> = cells.iter().map(|cell| cell.to_lowercase()).collect();
        tip_columns(&names).is_ok() || !hand_columns(&names).is_empty()
    };
    // Where some column is lacking, the headings that come nearest let the message name it.
    let (start, delimiter) = find_headings(text, are_headings)
        .or_else(|| find_headings(text, |cells| cells.iter().any(|cell| cell.ends_with(['x', 'X']))))
        .unwrap_or((0, b','));
    let mut reader = csv::ReaderBuilder::new();
    let mut reader =
        reader.delimiter(delimiter).trim(csv::Trim::All).flexible(true).from_reader(&text.as_bytes()[start..]);
    let fault = |at: Option<&csv::Position>, problem: String| {
        let line = line_from(text, start + at.map_or(0, |at| at.byte() as usize));
        HandError::Text { line, problem }
    };
    let names: Vec<String> =
        reader.headers().map_err(|error| fault(None, error.to_string()))?.iter().map(str::to_lowercase).collect();
    let clocks = names.iter().enumerate().filter_map(|(column, name)| Some((column, FrameStamp::named(name)?)));
    let clock = clocks.min_by_key(|(_, stamp)| matches!(stamp(0.0), FrameStamp::Frame(_)));
    let hands = hand_columns(&names);
    let tips = if hands.is_empty() { Some(tip_columns(&names).map_err(|cause| fault(None, cause))?) } else { None };

    let (mut stamps, mut marked, mut bare) = (Vec::<FrameStamp>::new(), Vec::new(), Vec::<HandLandmarks>::new());
    for record in reader.records() {
        let record = record.map_err(|error| fault(error.position(), error.to_string()))?;
        let refuse = |cause: &str| fault(record.position(), cause.into());
        let is_blank = record.iter().all(str::is_empty) && (clock.is_some() || record.len() != names.len());
        let is_units = || record.iter().all(|cell| UNITS.contains(&letters(&cell.to_lowercase()).as_str()));
        if is_blank || (stamps.is_empty() && clock.is_some() && is_units()) {
            continue;
        }
        if record.len() != names.len() {
            let (cells, headings) = (record.len(), names.len());
            return Err(refuse(&format!("there are {cells} cells under {headings} headings; mend or remove the row")));
        }
        let number = |column: usize| match &record[column] {
            cell if MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word)) => Ok(None),
            cell => match cell.parse().or_else(|_| cell.replace(',', ".").parse::<f64>()) {
                Ok(value) => Ok(value.is_finite().then_some(value)),
                Err(_) => {
                    Err(refuse(&format!("`{cell}` under {} is no number; leave a missing value empty", names[column])))
                }
            },
        };
        let point = |columns: &XyzColumns| {
            let [x, y, z] = columns.map(|column| column.map_or(Ok(Some(0.0)), number));
            let point = x?.zip(y?).zip(z?).map(|((x, y), z)| Vec3::new(x as f32, y as f32, z as f32));
            match point {
                Some(point) if point.abs().max_element() >= FARTHEST => {
                    Err(refuse("a point is a million pixels out; give pixels"))
                }
                _ => Ok(point),
            }
        };
        let stamp = match clock {
            Some((column, stamp)) => stamp(number(column)?.ok_or_else(|| refuse("the time is missing; fill it in"))?),
            None => FrameStamp::Frame(stamps.len() as f64),
        };
        // Landmarks may have a row for each hand.
        let same_frame = tips.is_none() && stamps.last() == Some(&stamp);
        if !same_frame {
            if stamps.last().is_some_and(|&last| !stamp.follows(last)) {
                return Err(refuse("the time is not after the row before; put the rows in order"));
            }
            stamps.push(stamp);
        }
        if let Some([thumb, index, middle]) = &tips {
            let points = [point(thumb)?, point(index)?, point(middle)?];
            marked.push(Tips::new(0.0, points.map(|tip| tip.map(Vec3::truncate))));
            continue;
        }
        let mut seen: Vec<HandPoints> =
            bare.pop_if(|_| same_frame).iter().flat_map(|frame| frame.hands).flatten().collect();
        for hand in &hands {
            let points = hand.iter().map(point).collect::<Result<Option<Vec<_>>, _>>()?;
            let points = points.and_then(|points| HandPoints::try_from(points).ok());
            // Some scripts write zeros for a hand that is not there.
            seen.extend(points.filter(|points| *points != [Vec3::ZERO; 21]));
        }
        bare.push(HandLandmarks::new(0.0, seen));
    }
    if stamps.is_empty() {
        return Err(fault(None, "there are headings and no rows; record or export it again".into()));
    }
    Ok((stamps, if tips.is_some() { HandTracks::Markers(marked) } else { HandTracks::Landmarks(bare) }))
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn tip_columns(names: &[String]) -> Result<[XyzColumns; 3], String> {
    let column = |finger: &str, axis: char| {
        names.iter().position(|name| letters(name) == format!("{finger}{axis}")).map(Some).ok_or_else(|| {
            let wanted = "time,thumb.x,thumb.y,index.x,index.y,middle.x,middle.y";
            let others = "all 21 hand landmarks as wrist.x or x0 and so on";
            format!("there is no column {finger}.{axis}; give {wanted}, or {others}")
        })
    };
    let [thumb, index, middle] = TIPS.map(|finger| Ok::<_, String>([column(finger, 'x')?, column(finger, 'y')?, None]));
    Ok([thumb?, index?, middle?])
}

/// The columns of each whole hand. What comes before a landmark's name or number says whose it is.
fn hand_columns(names: &[String]) -> Vec<[XyzColumns; 21]> {
    let mut hands: Vec<(String, [XyzColumns; 21])> = Vec::new();
    for (column, name) in names.iter().enumerate().filter(|(_, name)| !name.contains("world")) {
        let Some((owner, landmark, axis)) = landmark_column(name) else { continue };
        let hand = hands.iter().position(|(known, _)| *known == owner).unwrap_or_else(|| {
            hands.push((owner, Default::default()));
            hands.len() - 1
        });
        match hands[hand].1.get_mut(landmark) {
            Some(columns) => columns[axis] = Some(column),
            // More than 21 points are a body or a face.
            None => hands[hand].1[0] = [None; 3],
        }
    }
    let is_whole = |hand: &[XyzColumns; 21]| hand.iter().all(|[x, y, _]| x.is_some() && y.is_some());
    hands.into_iter().map(|(_, hand)| hand).filter(is_whole).collect()
}

/// The owner, landmark and axis of a heading such as `left.wrist.x`, `hand0_12_y` or `z20`.
fn landmark_column(name: &str) -> Option<(String, usize, usize)> {
    let is_mark = |letter: char| !letter.is_ascii_alphanumeric();
    let numbered = |name: &str| {
        let head = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        Some((head.trim_end_matches(is_mark).to_owned(), name[head.len()..].parse::<usize>().ok()?))
    };
    let with_axis = |name: &str| {
        let axis = ['x', 'y', 'z'].iter().position(|&axis| name.ends_with(axis))?;
        Some((name[..name.len() - 1].trim_end_matches(is_mark).to_owned(), axis))
    };
    if let Some((head, landmark)) = numbered(name) {
        return with_axis(&head).map(|(owner, axis)| (owner, landmark, axis));
    }
    let (point, axis) = with_axis(name)?;
    let named = || {
        LANDMARKS.iter().enumerate().find_map(|(i, known)| Some((letters(&point).strip_suffix(known)?.to_owned(), i)))
    };
    numbered(&point).or_else(named).map(|(owner, landmark)| (owner, landmark, axis))
}
