//! A child's height, proportions and masses by age. Tables are interpolated linearly, and held past their ends.

use posewright_core::Landmark::{self, *};

/// The ages that the table of heights covers, in years.
pub(super) const AGES: std::ops::RangeInclusive<f32> = 2.0..=20.0;
/// The age at which every table gives an adult.
pub(super) const ADULT: f32 = 20.0;

/// Which growth chart gives an age's height.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sex {
    /// The boys' chart.
    Male,
    /// The girls' chart.
    Female,
}

/// Months of age, and boys' and girls' median stature in centimetres: the CDC's stature-for-age table, `statage.csv`.
const STATURES: [(f32, [f32; 2]); 20] = [
    (24.0, [86.45, 84.98]),
    (30.5, [91.33, 90.33]),
    (36.5, [95.27, 94.21]),
    (48.5, [102.51, 101.03]),
    (60.5, [109.18, 107.96]),
    (72.5, [115.66, 115.01]),
    (84.5, [122.03, 121.76]),
    (96.5, [128.12, 127.83]),
    (108.5, [133.73, 133.13]),
    (120.5, [138.82, 138.21]),
    (132.5, [143.73, 144.26]),
    (144.5, [149.31, 151.49]),
    (156.5, [156.41, 157.34]),
    (168.5, [164.14, 160.48]),
    (180.5, [170.14, 161.90]),
    (192.5, [173.61, 162.57]),
    (204.5, [175.34, 162.92]),
    (216.5, [176.19, 163.13]),
    (228.5, [176.62, 163.26]),
    (240.0, [176.85, 163.34]),
];

/// A part of the body, in the order of the tables' columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BodySegment {
    /// With the neck.
    Head,
    Trunk,
    Thigh,
    Shank,
    UpperArm,
    Forearm,
    Hand,
    Foot,
}

/// The middle of an age band in years, and each part's mean length in millimetres, from the records of Snyder et al.
/// (1977). The first four meet at the top of the breastbone, the buttocks and the knee, and add up to the stature.
const LENGTHS: [(f32, [f32; 8]); 8] = [
    (3.0, [218.0, 319.0, 194.0, 226.0, 190.0, 143.0, 108.0, 152.0]),
    (5.0, [240.0, 337.0, 243.0, 265.0, 219.0, 165.0, 121.0, 171.0]),
    (7.0, [254.0, 368.0, 280.0, 307.0, 247.0, 186.0, 132.0, 189.0]),
    (9.0, [266.0, 395.0, 323.0, 347.0, 275.0, 208.0, 145.0, 208.0]),
    (11.0, [274.0, 434.0, 346.0, 381.0, 298.0, 227.0, 156.0, 224.0]),
    (13.0, [295.0, 454.0, 386.0, 411.0, 323.0, 247.0, 169.0, 239.0]),
    (15.0, [315.0, 485.0, 411.0, 429.0, 344.0, 264.0, 177.0, 248.0]),
    (17.5, [323.0, 511.0, 420.0, 442.0, 355.0, 273.0, 181.0, 253.0]),
];

/// Years of age, and each part's percentage of the body's mass, for one limb: Jensen (1989), and (1986) for 12 years.
const MASSES: [(f32, [f32; 8]); 3] = [
    (6.0, [18.2, 43.0, 8.5, 4.6, 2.4, 1.3, 0.8, 1.9]),
    (12.0, [10.1, 41.7, 11.0, 5.3, 3.2, 1.7, 0.9, 2.1]),
    (18.0, [7.0, 44.6, 11.4, 4.8, 3.6, 1.9, 0.9, 1.7]),
];

impl BodySegment {
    /// The part in which the bone that starts at `landmark` lies.
    pub fn of(landmark: Landmark) -> Self {
        let own = |landmark: Landmark| match landmark.min(landmark.mirrored()) {
            Neck => Some(Self::Head),
            LeftUpperLeg => Some(Self::Thigh),
            LeftLowerLeg => Some(Self::Shank),
            LeftFoot => Some(Self::Foot),
            LeftUpperArm => Some(Self::UpperArm),
            LeftLowerArm => Some(Self::Forearm),
            LeftHand => Some(Self::Hand),
            _ => None,
        };
        std::iter::once(landmark).chain(landmark.ancestors()).find_map(own).unwrap_or(Self::Trunk)
    }

    /// Its length over the body's height.
    pub fn length_share(self, age: f32) -> f32 {
        let lengths = row_at(&LENGTHS, age);
        lengths[self as usize] / lengths[..4].iter().sum::<f32>()
    }

    /// Its share of the body's mass.
    pub fn mass_share(self, age: f32) -> f32 {
        row_at(&MASSES, age)[self as usize] / 100.0
    }
}

/// The median height in metres at `age` years. With no `sex` it is midway between boys' and girls'.
pub(super) fn stature(age: f32, sex: Option<Sex>) -> f32 {
    let [boys, girls] = row_at(&STATURES, 12.0 * age);
    0.01 * sex.map_or(boys.midpoint(girls), |sex| if sex == Sex::Male { boys } else { girls })
}

/// The first tabled age at which the median child is `height` metres tall, or else an adult's.
pub(super) fn age_of(height: f32, sex: Option<Sex>) -> f32 {
    STATURES.iter().map(|(months, _)| months / 12.0).find(|&age| stature(age, sex) >= height).unwrap_or(ADULT)
}

fn row_at<const N: usize>(table: &[(f32, [f32; N])], key: f32) -> [f32; N] {
    let next = table.partition_point(|row| row.0 < key).clamp(1, table.len() - 1);
    let ((from, before), (to, after)) = (table[next - 1], table[next]);
    let share = ((key - from) / (to - from)).clamp(0.0, 1.0);
    std::array::from_fn(|column| before[column] + (after[column] - before[column]) * share)
}
