//! Smooth functions of time.

use posewright_core::stats::smoothstep;

/// Passes through each `(time, value)` at rest, and holds the first and the last.
pub(crate) fn eased(time: f32, keys: &[(f32, f32)]) -> f32 {
    let change = |pair: &[(f32, f32)]| (pair[1].1 - pair[0].1) * smoothstep(pair[0].0, pair[1].0, time);
    keys[0].1 + keys.windows(2).map(change).sum::<f32>()
}

/// Passes through each `(time, value, slope)`, and holds the first and the last value.
pub(crate) fn hermite(time: f32, keys: &[(f32, f32, f32)]) -> f32 {
    let next = keys.partition_point(|key| key.0 <= time).clamp(1, keys.len() - 1);
    let ((start, from, leaving), (end, to, arriving)) = (keys[next - 1], keys[next]);
    let share = ((time - start) / (end - start)).clamp(0.0, 1.0);
    let bow = share * (1.0 - share) * (leaving * (1.0 - share) - arriving * share) * (end - start);
    from + (to - from) * smoothstep(start, end, time) + bow
}

/// Rises from 0 at `start` to 1 halfway, and is 0 again from `end` on.
pub(crate) fn bump(time: f32, start: f32, end: f32) -> f32 {
    eased(time, &[(start, 0.0), (start.midpoint(end), 1.0), (end, 0.0)])
}

/// A slow wander between -1 and 1 that does not repeat. Each `strand` wanders in its own way.
pub(crate) fn drift(time: f32, strand: f32) -> f32 {
    0.6 * (time * (0.83 + 0.07 * strand) + 2.4 * strand).sin() + 0.4 * (time * 1.91 + 4.1 * strand).sin()
}

/// How many whole periods have passed, and the time since the last.
pub(crate) fn cycle(time: f32, period: f32) -> (f32, f32) {
    let count = (time / period).floor();
    (count, time - count * period)
}
