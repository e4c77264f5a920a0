//! Reading hand landmarks from JSON, as MediaPipe's several interfaces give them.

use glam::Vec3;
use posewright_core::saved::without_non_numbers;
use serde_json::Value;

use super::FrameStamp;
use crate::{HandError, HandLandmarks, HandPoints, HandTracks};

/// The frames' stamps, their hands, and the picture's size if the file has it.
type LandmarkFile = (Vec<FrameStamp>, HandTracks, Option<(u32, u32)>);

pub(super) fn read(text: &str) -> Result<LandmarkFile, HandError> {
    let text = without_non_numbers(text.as_bytes());
    let documents = serde_json::Deserializer::from_slice(&text).into_iter().collect::<Result<Vec<Value>, _>>();
    let documents = documents
        .map_err(|error| HandError::Text { line: error.line(), problem: format!("this is not JSON: {error}") })?;
    let frames = match &documents[..] {
        [Value::Array(frames)] => frames,
        [whole] => whole["frames"].as_array().unwrap_or(&documents),
        _ => &documents,
    };
    let side = |name: &str| {
        documents.first()?[name].as_u64().and_then(|side| u32::try_from(side).ok()).filter(|&side| side > 0)
    };
    let fps = documents.first().and_then(|whole| whole["fps"].as_f64()).filter(|&fps| fps > 0.0);

    let (mut stamps, mut landmarks) = (Vec::<FrameStamp>::new(), Vec::new());
    for (number, frame) in frames.iter().enumerate() {
        let keys = frame.as_object().into_iter().flatten();
        let given = keys.filter_map(|(key, value)| Some(FrameStamp::named(&key.to_lowercase())?(value.as_f64()?)));
        let given = given.min_by_key(|stamp| matches!(stamp, FrameStamp::Frame(_)));
        let stamp = match (given.unwrap_or(FrameStamp::Frame(number as f64)), fps) {
            (FrameStamp::Frame(frame), Some(fps)) => FrameStamp::Time(frame / fps),
            (stamp, _) => stamp,
        };
        if stamps.last().is_some_and(|&last| !stamp.follows(last)) {
            return Err(HandError::NoHand(format!(
                "frame {} is not timed after the one before; give every frame a time, and put them in order",
                number + 1
            )));
        }
        let mut hands = Vec::new();
        gather(frame, &mut hands);
        stamps.push(stamp);
        landmarks.push(HandLandmarks::new(0.0, hands));
    }
    if landmarks.iter().all(|frame| frame.hands[0].is_none()) {
        return Err(HandError::NoHand(
            "there is no list of 21 hand landmarks in it; give each as {x, y, z} or [x, y, z]".into(),
        ));
    }
    Ok((stamps, HandTracks::Landmarks(landmarks), side("width").zip(side("height"))))
}

/// Every list of 21 points. World landmarks are centred on the hand, and so say nothing of where it is.
fn gather(value: &Value, hands: &mut Vec<HandPoints>) {
    match value {
        Value::Array(items) => {
            match items.iter().map(point).collect::<Option<Vec<_>>>().and_then(|points| points.try_into().ok()) {
                Some(hand) => hands.push(hand),
                None => items.iter().for_each(|item| gather(item, hands)),
            }
        }
        Value::Object(entries) => {
            for (_, item) in entries.iter().filter(|(key, _)| !key.to_lowercase().contains("world")) {
                gather(item, hands);
            }
        }
        _ => {}
    }
}

fn point(value: &Value) -> Option<Vec3> {
    let [x, y, z] =
        if value.is_array() { [0, 1, 2].map(|i| &value[i]) } else { ["x", "y", "z"].map(|key| &value[key]) };
    Some(Vec3::new(x.as_f64()? as f32, y.as_f64()? as f32, z.as_f64().unwrap_or(0.0) as f32))
}
