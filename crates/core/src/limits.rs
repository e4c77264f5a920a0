//! Sizes well above real use, past which input is refused before memory is set aside for it.

/// The most frames in a clip or a take: over nine hours at 30 frames a second.
pub const FRAMES: usize = 1_000_000;
/// The most joints in a skeleton, or points in a take.
pub const JOINTS: usize = 4096;
/// The most joints from a root down to a leaf.
pub const DEPTH: usize = 512;
/// The most joints times frames.
pub const SAMPLES: usize = 40_000_000;
/// The longest translation along an axis, in metres. Past it, the square of a chain's length could overflow.
pub const METRES: f32 = 1e16;
/// The largest file that is read whole, in bytes.
pub const FILE_BYTES: u64 = 1 << 30;

/// The most frames of this many joints or points.
pub fn frames_of(joints: usize) -> usize {
    FRAMES.min(SAMPLES / joints.max(1))
}

/// The most expressions of one face. ARKit has 52.
pub const EXPRESSIONS: usize = 256;
