//! From a video's luma and chroma to the red, green and blue of an ordinary screen.

use std::sync::LazyLock;

use glam::{Mat3A, Vec3A};

/// The standard that mixes red, green and blue into luma.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum LumaMatrix {
    /// Also what ffmpeg takes a file to use that does not say.
    #[default]
    Bt601,
    Bt709,
    Bt2020,
}

/// How values stand for light.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Transfer {
    #[default]
    Standard,
    /// Hybrid log-gamma, the high dynamic range of most phones.
    Hlg,
    /// The perceptual quantiser of HDR10.
    Pq,
}

/// What a frame's bytes mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Colour {
    pub matrix: LumaMatrix,
    pub transfer: Transfer,
    /// Luma runs from 0 to 255, and not from 16 to 235.
    pub is_full_range: bool,
}

/// The steps of a table for a curve.
const STEPS: usize = 1024;
/// White paper in HDR video, in cd/m² (ITU-R BT.2408).
const WHITE: f32 = 203.0;
/// Light above this share of white is pressed together, so that highlights keep some detail.
const KNEE: f32 = 0.6;
/// The brightest light that is told apart, in whites.
const BRIGHTEST: f32 = 4.0;
/// From BT.2020's primaries to BT.709's, in linear light (ITU-R BT.2407).
const NARROWER_GAMUT: Mat3A =
    Mat3A::from_cols_array(&[1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]);

type ToneCurve = [f32; STEPS + 1];

fn curve(of: fn(f32) -> f32) -> ToneCurve {
    std::array::from_fn(|step| of(step as f32 / STEPS as f32))
}

/// Light in whites, by ITU-R BT.2100 on a screen of 1000 cd/m².
static HLG: LazyLock<ToneCurve> = LazyLock::new(|| {
    curve(|signal| {
        let logarithmic = (((signal - 0.559_910_7) / 0.178_832_8).exp() + 0.284_668_9) / 12.0;
        1000.0 / WHITE * if signal <= 0.5 { signal * signal / 3.0 } else { logarithmic }.powf(1.2)
    })
});
/// Light in whites, by SMPTE ST 2084.
static PQ: LazyLock<ToneCurve> = LazyLock::new(|| {
    curve(|signal| {
        let power = signal.powf(1.0 / 78.843_75);
        10_000.0 / WHITE * ((power - 0.835_937_5).max(0.0) / (18.851_562 - 18.6875 * power)).powf(1.0 / 0.159_301_76)
    })
});
/// An ordinary screen's signal, by the square root of the light's share of the brightest.
static SCREEN: LazyLock<ToneCurve> = LazyLock::new(|| {
    curve(|root| {
        let light = BRIGHTEST * root * root;
        let pressed = 1.0 - (1.0 - KNEE) * ((KNEE - light) / (1.0 - KNEE)).exp();
        if light <= KNEE { light } else { pressed }.powf(1.0 / 2.4)
    })
});

/// Converts pixels of one [`Colour`].
pub(crate) struct Converter {
    mix: Mat3A,
    black: Vec3A,
    /// For high dynamic range, the curves to light and back.
    curves: Option<[&'static ToneCurve; 2]>,
}

impl Colour {
    /// From red, green and blue, 0 to 1, to luma and chroma: a matrix, and then what black has.
    pub fn encoding(self) -> (Mat3A, Vec3A) {
        let (red, blue) = match self.matrix {
            LumaMatrix::Bt601 => (0.299, 0.114),
            LumaMatrix::Bt709 => (0.2126, 0.0722),
            LumaMatrix::Bt2020 => (0.2627, 0.0593),
        };
        let (black, luma_range, chroma_range) =
            if self.is_full_range { (0.0, 255.0, 255.0) } else { (16.0, 219.0, 224.0) };
        let luma = Vec3A::new(red, 1.0 - red - blue, blue);
        let chroma = |axis: Vec3A, share: f32| (axis - luma) * chroma_range / (2.0 - 2.0 * share);
        let rows = Mat3A::from_cols(luma * luma_range, chroma(Vec3A::Z, blue), chroma(Vec3A::X, red));
        (rows.transpose(), Vec3A::new(black, 128.0, 128.0))
    }

    pub fn converter(self) -> Converter {
        let (encoding, black) = self.encoding();
        let curves = match self.transfer {
            Transfer::Standard => None,
            Transfer::Hlg => Some([&*HLG, &*SCREEN]),
            Transfer::Pq => Some([&*PQ, &*SCREEN]),
        };
        Converter { mix: encoding.inverse(), black, curves }
    }
}

impl Converter {
    /// Red, green and blue from 0 to 1.
    #[inline(always)]
    pub fn rgb(&self, luma: f32, blue: u8, red: u8) -> Vec3A {
        let signal =
            (self.mix * (Vec3A::new(luma, blue.into(), red.into()) - self.black)).clamp(Vec3A::ZERO, Vec3A::ONE);
        let Some([to_light, to_screen]) = self.curves else { return signal };
        let through =
            |curve: &ToneCurve, at: Vec3A| (at * STEPS as f32 + 0.5).map(|step| curve[(step as usize).min(STEPS)]);
        through(to_screen, (NARROWER_GAMUT * through(to_light, signal) / BRIGHTEST).max(Vec3A::ZERO).sqrt())
    }
}
