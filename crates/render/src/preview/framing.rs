//! One lens for all figures, and a camera for each that follows it.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use posewright_core::stats;

use super::camera::Perspective;
use super::figure::{Figure, skin};
use super::{GUTTER, PreviewOptions};

/// The poses that are looked at to frame a figure.
const SURVEY_POSES: usize = 240;
/// The share of those poses that must fit, so that a sensor's wild frame does not shrink the picture.
const FITTING_SHARE: f32 = 0.99;
/// From the camera to a figure, in figure sizes: a long lens, which distorts little.
const DISTANCE: f32 = 3.6;
/// A figure that strays less than this many sizes gets a still camera, which also makes a small GIF.
const STILL_RANGE: f32 = 0.3;
/// The camera averages a figure's place over this many seconds each way.
const FOLLOW_SECONDS: f64 = 0.7;
/// The share of a cell's height or width that the figures fill.
const FILL: f32 = 0.88;
/// The narrowest and the widest cell, over its height.
const ASPECTS: (f32, f32) = (0.6, 1.5);

/// The framing that all cells share.
pub struct Framing<'a> {
    pub figures: &'a [Figure],
    /// A cell's size, in pixels. One that shows a video has the video's shape.
    width: usize,
    pub height: usize,
    /// The extent of the largest figure, in metres.
    pub size: f32,
    /// For each figure, the spot on the floor that a still camera looks at.
    spots: Vec<Option<Vec2>>,
    /// The camera for a figure at the origin.
    lens: Perspective,
}

impl<'a> Framing<'a> {
    pub fn new(figures: &'a [Figure], options: &PreviewOptions, (start, end): (f64, f64)) -> Self {
        let survey = |figure: &Figure| -> Vec<(f64, Vec<Vec3>)> {
            let last = end.min(figure.duration()).max(start);
            let times = (0..SURVEY_POSES).map(|pose| start + (last - start) * pose as f64 / (SURVEY_POSES - 1) as f64);
            times.map(|time| (time, outline(figure, time))).filter(|(_, points)| !points.is_empty()).collect()
        };
        let (mut size, mut low, mut high) = (0.0_f32, f32::MAX, f32::MIN);
        let mut paths = Vec::new();
        for figure in figures {
            let boxes: Vec<_> = survey(figure).iter().map(|(_, points)| bounds(points.iter().copied())).collect();
            let usual = |measure: fn(&(Vec3, Vec3)) -> f32| stats::median_of(boxes.iter().map(measure));
            size = size.max(usual(|(low, high)| (high - low).max_element()).unwrap_or(0.0));
            low = low.min(usual(|(low, _)| low.y).unwrap_or(low));
            high = high.max(usual(|(_, high)| high.y).unwrap_or(high));
            paths.push(bounds(boxes.iter().map(|(low, high)| low.midpoint(*high))));
        }
        let size = if size > 1e-3 { size } else { 1.0 };
        let spot = |(low, high): (Vec3, Vec3)| {
            (low.xz().distance(high.xz()) < 2.0 * STILL_RANGE * size).then(|| low.midpoint(high).xz())
        };
        let turn = Mat3::from_rotation_y(options.azimuth) * Mat3::from_rotation_x(-options.elevation);
        let target = Vec3::Y * low.midpoint(high);
        let eye = target + turn.z_axis * DISTANCE * size;
        let lens = Perspective { eye, target, to_view: turn.transpose(), focal: 1.0, centre: Vec2::ZERO };
        let strip = if options.is_wide && options.is_lettered(figures) { options.lettering().1 } else { 0 };
        let height = options.height as usize - strip;
        let mut framing =
            Self { figures, width: height, height, size, spots: paths.into_iter().map(spot).collect(), lens };

        // How far the figures reach sideways, up and down, through a lens of unit focal length.
        let mut reach = Vec3::splat(0.12 / DISTANCE);
        for (index, figure) in figures.iter().enumerate() {
            let mut reaches = [Vec::new(), Vec::new(), Vec::new()];
            for (time, points) in survey(figure) {
                let camera = framing.camera(index, time);
                let floor = (low.abs() < size).then_some(camera.target.with_y(0.0));
                let (low, high) = bounds(points.into_iter().chain(floor).map(|point| camera.project(point)));
                for (all, reach) in reaches.iter_mut().zip([high.x.max(-low.x), -low.y, high.y]) {
                    all.push(reach);
                }
            }
            reach = reach.max(reaches.map(|mut all| stats::quantile(&mut all, FITTING_SHARE).unwrap_or(0.0)).into());
        }
        // A stick figure's head and the joints' balls reach past their points.
        let reach = reach + 0.02 / DISTANCE;
        let tall = (reach.y + reach.z).max(2.0 * reach.x / ASPECTS.1);
        framing.width = (height as f32 * (2.0 * reach.x / tall).max(ASPECTS.0)) as usize;
        if options.is_wide {
            let taken: usize =
                (0..figures.len()).filter(|&at| figures[at].backdrop.is_some()).map(|at| framing.cell(at).0).sum();
            let room = (options.height as usize * 16).div_ceil(9).saturating_sub(taken + GUTTER * (figures.len() - 1));
            framing.width =
                framing.width.max(room.div_ceil(figures.iter().filter(|it| it.backdrop.is_none()).count().max(1)));
        }
        framing.lens.focal = FILL * height as f32 / tall;
        framing.lens.centre =
            Vec2::new(framing.width as f32, height as f32 + (reach.y - reach.z) * framing.lens.focal) / 2.0;
        framing
    }

    /// The width and the height of a figure's cell.
    pub fn cell(&self, figure: usize) -> (usize, usize) {
        let aspect = self.figures[figure].backdrop.as_ref().map(|backdrop| backdrop.footage.aspect());
        (aspect.map_or(self.width, |aspect| (self.height as f32 * aspect).ceil() as usize), self.height)
    }

    pub fn camera(&self, figure: usize, time: f64) -> Perspective {
        let spot = self.spots[figure].unwrap_or_else(|| follow(&self.figures[figure], time));
        let shift = Vec3::new(spot.x, 0.0, spot.y);
        Perspective { eye: self.lens.eye + shift, target: self.lens.target + shift, ..self.lens }
    }
}

/// The figure's place on the floor, averaged about `time`.
fn follow(figure: &Figure, time: f64) -> Vec2 {
    const TAPS: i32 = 12;
    let time = time.min(figure.duration());
    // Taps stay at fixed times while the window slides over them, so a noisy take does not shake the camera.
    let step = FOLLOW_SECONDS / f64::from(TAPS);
    let place = |time: f64| {
        let dots = figure.dots(time.max(0.0));
        Some(Vec2::new(stats::mean(dots.iter().map(|dot| dot.at.x))?, stats::mean(dots.iter().map(|dot| dot.at.z))?))
    };
    let (mut sum, mut total) = (Vec2::ZERO, 0.0);
    for tap in -TAPS..=TAPS {
        let at = ((time / step).round() + f64::from(tap)) * step;
        let weight = stats::smoothstep(1.0, 0.0, ((at - time).abs() / FOLLOW_SECONDS) as f32);
        if let Some(place) = place(at) {
            (sum, total) = (sum + place * weight, total + weight);
        }
    }
    if total > 0.0 { sum / total } else { Vec2::ZERO }
}

/// Points that span the figure at `time`.
fn outline(figure: &Figure, time: f64) -> Vec<Vec3> {
    const VERTICES: usize = 600;
    let mut points: Vec<Vec3> = Vec::new();
    if figure.meshes.is_empty() {
        points.extend(figure.dots(time).iter().map(|dot| dot.at));
    }
    let skinning = figure.skinning(time);
    let stride = figure.meshes.iter().map(|mesh| mesh.positions.len()).sum::<usize>() / VERTICES + 1;
    for mesh in &figure.meshes {
        let vertices = mesh.positions.iter().enumerate().step_by(stride);
        points.extend(vertices.map(|(vertex, &at_rest)| skin(mesh, vertex, at_rest, &skinning).0));
    }
    points.retain(|point| point.is_finite());
    points
}

fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    posewright_core::stats::bounds(points.filter(|point| point.is_finite()))
}
