//! Compares moments of two clips as clouds of points, after the best turn and shift on the floor.

use glam::{Vec3, Vec4};

use super::armature::Armature;
use super::supports::ContactDepths;

/// A cloud also holds the joints this many seconds earlier and later, so that it tells how they move.
const WINDOW: f64 = 0.067;
/// Two moments that differ only in whether the feet are planted are this far apart, in an adult's metres.
const CONTACT_DISTANCE: f32 = 0.03;

/// One cloud for each frame: all its x, all its z, then all its y and its contacts, each padded to whole lanes.
/// Points are centred on the floor, and scaled by the roots of their weights.
#[derive(Debug, Clone)]
pub(super) struct Clouds {
    lanes: Vec<Vec4>,
    /// The lanes of x, which are as many as those of z.
    across: usize,
    /// The lanes of one cloud.
    stride: usize,
    /// The sum of the squares of each cloud's x and z.
    spreads: Vec<f32>,
}

impl Clouds {
    /// `places` holds the compared joints, frame after frame. Heights are measured from each frame's entry in `floors`.
    pub fn new(rig: &Armature, places: &[Vec3], contacts: &ContactDepths, floors: &[f32], frame_time: f64) -> Self {
        let (joints, last) = (rig.compared.len(), floors.len() - 1);
        let total = 3.0 * rig.compared.iter().map(|&(_, weight)| weight).sum::<f32>();
        let weights: Vec<f32> = rig.compared.iter().flat_map(|&(_, weight)| [weight / total; 3]).collect();
        let contact_scale = CONTACT_DISTANCE / (contacts.len().max(1) as f32).sqrt();
        let reach = super::curves::frames(WINDOW, frame_time).clamp(1, (last / 2).max(1));

        let (mut lanes, mut cloud, mut row) = (Vec::new(), Vec::new(), Vec::new());
        for (frame, &floor) in floors.iter().enumerate() {
            cloud.clear();
            for joint in 0..joints {
                let at = |frame: usize| places[frame * joints + joint];
                // Past an end the joint keeps its speed: a halt would match no moment inside another clip.
                let before = if frame >= reach { at(frame - reach) } else { 2.0 * at(0) - at(reach - frame) };
                let ahead = frame + reach;
                let after = if ahead <= last { at(ahead) } else { 2.0 * at(last) - at(2 * last - ahead) };
                cloud.extend([before, at(frame), after]);
            }
            let centre = cloud.iter().zip(&weights).map(|(point, weight)| *point * *weight).sum::<Vec3>().with_y(floor);
            for axis in [0, 2, 1] {
                row.clear();
                let scaled = |(point, weight): (&Vec3, &f32)| (*point - centre)[axis] * weight.sqrt() / rig.size;
                row.extend(cloud.iter().zip(&weights).map(scaled));
                if axis == 1 {
                    row.extend((0..contacts.len()).map(|point| contacts.firmness(point, frame as f64) * contact_scale));
                }
                row.resize(row.len().next_multiple_of(4), 0.0);
                lanes.extend(row.chunks_exact(4).map(Vec4::from_slice));
            }
        }
        let stride = lanes.len() / (last + 1);
        Self::from_lanes(lanes, weights.len().div_ceil(4), stride)
    }

    fn from_lanes(lanes: Vec<Vec4>, across: usize, stride: usize) -> Self {
        let spread = |cloud: &[Vec4]| cloud[..2 * across].iter().map(|lane| lane.length_squared()).sum();
        Self { spreads: lanes.chunks_exact(stride).map(spread).collect(), lanes, across, stride }
    }

    pub fn len(&self) -> usize {
        self.spreads.len()
    }

    fn cloud(&self, frame: usize) -> &[Vec4] {
        &self.lanes[frame * self.stride..][..self.stride]
    }

    /// The cosine and the sine of the best turn, both times how well the clouds then agree.
    #[inline]
    fn agreement(&self, frame: usize, other: &Self, other_frame: usize) -> (f32, f32) {
        let (a, b, across) = (self.cloud(frame), other.cloud(other_frame), self.across);
        let (mut cosine, mut sine) = (Vec4::ZERO, Vec4::ZERO);
        for x in 0..across {
            cosine += a[x] * b[x] + a[x + across] * b[x + across];
            sine += a[x] * b[x + across] - a[x + across] * b[x];
        }
        (cosine.element_sum(), sine.element_sum())
    }

    /// The turn about Y that best lays a cloud of `other` on one of these.
    pub fn turn(&self, frame: usize, other: &Self, other_frame: usize) -> f32 {
        let (cosine, sine) = self.agreement(frame, other, other_frame);
        sine.atan2(cosine)
    }

    /// The root mean square distance that is left after that turn, in an adult's metres.
    pub fn distance(&self, frame: usize, other: &Self, other_frame: usize) -> f32 {
        let (cosine, sine) = self.agreement(frame, other, other_frame);
        let (a, b) = (self.cloud(frame), other.cloud(other_frame));
        let mut upright = Vec4::ZERO;
        for y in 2 * self.across..self.stride {
            upright += (a[y] - b[y]) * (a[y] - b[y]);
        }
        let level = self.spreads[frame] + other.spreads[other_frame] - 2.0 * (cosine * cosine + sine * sine).sqrt();
        // Coordinates so large that their squares overflow match nothing.
        (level.max(0.0) + upright.element_sum()).sqrt().min(1e6)
    }

    /// Half as many clouds, each the mean of two neighbours.
    pub fn halved(&self) -> Self {
        let mut lanes = Vec::with_capacity(self.len().div_ceil(2) * self.stride);
        for frame in (0..self.len()).step_by(2) {
            let next = (frame + 1).min(self.len() - 1);
            let (sine, cosine) = self.turn(frame, self, next).sin_cos();
            let (a, b, across) = (self.cloud(frame), self.cloud(next), self.across);
            lanes.extend((0..self.stride).map(|lane| {
                let turned = match lane / across {
                    0 => b[lane] * cosine + b[lane + across] * sine,
                    1 => b[lane] * cosine - b[lane - across] * sine,
                    _ => b[lane],
                };
                (a[lane] + turned) * 0.5
            }));
        }
        Self::from_lanes(lanes, self.across, self.stride)
    }

    /// About `count` frames, spread over the clip.
    pub fn some_frames(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let (len, count) = (self.len(), count.min(self.len()));
        // The golden ratio keeps the frames from falling in step with a gait.
        (0..count).map(move |index| ((index as f64 * 0.618_033_988_75).fract() * len as f64) as usize)
    }
}
