//! Writes a take with all that it holds, its face included, one frame on each line.

use std::io::{self, BufWriter, Write};

use posewright_core::{Measure, Take};
use serde_json::{Map, Value, json};

/// Writes each point under its name, as its place and its confidence. What is missing is left out.
pub fn write_json(take: &Take, out: &mut dyn Write) -> io::Result<()> {
    let (mut out, number) = (BufWriter::new(out), |value: f32| (f64::from(value) * 1e5).round() / 1e5);
    write!(out, r#"{{"version":1,"metric_depth":{},"#, take.measure() == Measure::Tracked)?;
    if let Some([width, height]) = take.camera().size {
        write!(out, r#""width":{width},"height":{height},"#)?;
    }
    out.write_all(br#""frames":["#)?;
    for (frame, time) in take.times().iter().enumerate() {
        let point = |(at, name): (usize, &String)| {
            let ([x, y, z], confidence) = (take.positions(frame)[at].to_array().map(number), take.confidence(frame));
            let point = json!({ "x": x, "y": y, "z": z, "confidence": confidence.map_or(1.0, |all| number(all[at])) });
            x.is_finite().then(|| (name.clone(), point))
        };
        let points: Map<String, Value> = take.names().iter().enumerate().filter_map(point).collect();
        let seen = take.face().iter().filter(|(_, weights)| weights[frame].is_finite());
        let face: Map<String, Value> =
            seen.map(|(name, weights)| (name.clone(), number(weights[frame]).into())).collect();
        let record = json!({ "time_s": time, "points": points, "faceBlendshapes": face });
        write!(out, "{}\n{record}", if frame > 0 { "," } else { "" })?;
    }
    out.write_all(b"\n]}\n")?;
    out.flush()
}
