//! The paper's 2-D hand: three lines through the palm that keep their angles, with a fingertip on each.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec2};

/// The palm's x and y, the roll in radians, and the three lengths. All but the roll are in pixels.
pub(crate) type HandPose = [f64; 6];

/// Lines that all lie closer than this do not fix a palm. The sine of about 3 degrees.
const LEAST_FAN: f64 = 0.05;
/// A tip this near the palm gives its line no direction, in pixels.
const LEAST_LENGTH: f64 = 1.0;
/// Below this share of the hand's size, the equation for the roll says nothing.
const SINGULAR: f64 = 1e-7;
/// An open hand's thumb, index and middle tips, from the base of its palm, in lengths of the middle finger's line.
const OPEN_HAND: [DVec2; 3] = [DVec2::new(-0.54, -0.45), DVec2::new(0.0, -0.95), DVec2::new(0.31, -0.95)];
/// Where the tips lie nearly in a row, the palm is taken to be below them. A share of the fit's quality.
const UPRIGHT_BONUS: f64 = 0.02;

/// A hand as it was at calibration.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HandModel {
    /// Unit vectors from the palm to each tip.
    pub lines: [DVec2; 3],
    pub rest: HandPose,
    /// The mean of the three lengths, in pixels.
    pub size: f64,
}

impl HandModel {
    /// `None` if a tip is on the palm, or all three are in line with it.
    pub fn new(palm: Vec2, tips: [Vec2; 3]) -> Option<Self> {
        let rays = tips.map(|tip| (tip - palm).as_dvec2());
        let [a, b, c] = rays.map(DVec2::length);
        let lines = rays.map(DVec2::normalize_or_zero);
        let model = Self { lines, rest: [palm.x.into(), palm.y.into(), 0.0, a, b, c], size: (a + b + c) / 3.0 };
        (a.min(b).min(c) >= LEAST_LENGTH && model.fans().iter().any(|fan| fan.abs() >= LEAST_FAN)).then_some(model)
    }

    /// For each line, the sine of the angle between the other two.
    fn fans(&self) -> [f64; 3] {
        [0, 1, 2].map(|i| self.lines[(i + 1) % 3].perp_dot(self.lines[(i + 2) % 3]))
    }

    pub fn line(&self, finger: usize, roll: f64) -> DVec2 {
        DVec2::from_angle(roll).rotate(self.lines[finger])
    }

    /// The one hand that has these tips. The roll is the turn nearest to `last_roll`, and stays there if the palm is
    /// on the circle through the tips, where any roll would do.
    pub fn solve(&self, tips: [DVec2; 3], last_roll: f64) -> HandPose {
        let centre = tips.iter().sum::<DVec2>() / 3.0;
        let tips = tips.map(|tip| tip - centre);
        // The turned lines meet in one point when a cos(roll) + b sin(roll) = 0.
        let fans = self.fans();
        let a: f64 = (0..3).map(|i| fans[i] * self.lines[i].perp_dot(tips[i])).sum();
        let b: f64 = (0..3).map(|i| -fans[i] * self.lines[i].dot(tips[i])).sum();
        let roll = if a.hypot(b) > SINGULAR * self.size { (-a).atan2(b) } else { last_roll };

        let lines = [0, 1, 2].map(|i| self.line(i, roll));
        let (mut normal, mut right) = (glam::DMat2::ZERO, DVec2::ZERO);
        for (line, tip) in lines.iter().zip(tips) {
            let across = line.perp();
            normal += glam::DMat2::from_cols(across * across.x, across * across.y);
            right += across * across.dot(tip);
        }
        let palm = normal.inverse() * right;
        let lengths = [0, 1, 2].map(|i| lines[i].dot(tips[i] - palm));
        let (roll, sign) = if lengths.iter().sum::<f64>() < 0.0 { (roll + PI, -1.0) } else { (roll, 1.0) };
        let [thumb, index, middle] = lengths.map(|length| sign * length);
        [palm.x + centre.x, palm.y + centre.y, nearest_turn(roll, last_roll), thumb, index, middle]
    }

    /// `last`, slid and turned onto the tips with its lengths kept. Unlike `solve`, it is steady in every pose.
    pub fn carry(&self, last: &HandPose, tips: [DVec2; 3]) -> HandPose {
        let shape = [0, 1, 2].map(|i| self.lines[i] * last[3 + i]);
        let (turn, _) = similarity(shape, tips);
        let roll = nearest_turn(turn.to_angle(), last[2]);
        let palm = (0..3).map(|i| tips[i] - self.line(i, roll) * last[3 + i]).sum::<DVec2>() / 3.0;
        [palm.x, palm.y, roll, last[3], last[4], last[5]]
    }
}

/// `angle`, give or take whole turns, as near as it can be to `near`.
pub(crate) fn nearest_turn(angle: f64, near: f64) -> f64 {
    angle + TAU * ((near - angle) / TAU).round()
}

/// The turn and scale, as a complex number, and then the shift that bring `from` nearest to `to`.
fn similarity(from: [DVec2; 3], to: [DVec2; 3]) -> (DVec2, DVec2) {
    let [from_centre, to_centre] = [from, to].map(|points| points.iter().sum::<DVec2>() / 3.0);
    let (mut turn, mut spread) = (DVec2::ZERO, f64::MIN_POSITIVE);
    for (from, to) in from.iter().zip(to) {
        let (from, to) = (*from - from_centre, to - to_centre);
        turn += DVec2::new(from.dot(to), from.perp_dot(to));
        spread += from.length_squared();
    }
    (turn / spread, to_centre - (turn / spread).rotate(from_centre))
}

/// Where an ordinary open hand, left or right, would have its palm.
pub(crate) fn guess_palm(tips: [Vec2; 3]) -> Vec2 {
    let tips = tips.map(|tip| tip.as_dvec2());
    let [right, left] = [1.0, -1.0].map(|side| {
        let (turn, palm) = similarity(OPEN_HAND.map(|tip| tip * DVec2::new(side, 1.0)), tips);
        // The better that a shape fits, the less the fit shrinks it.
        (turn.length() + UPRIGHT_BONUS * turn.x, palm)
    });
    if right.0 >= left.0 { right.1 } else { left.1 }.as_vec2()
}
