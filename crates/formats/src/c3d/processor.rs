//! The three ways in which a C3D stores numbers.

/// With its halves exchanged, a DEC float read as IEEE 754 is this many times too large.
const DEC_FACTOR: f32 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Processor {
    Intel,
    Dec,
    Mips,
}

impl Processor {
    /// From the fourth byte of the parameters. Some writers on Intel leave it zero.
    pub fn from_code(code: u8) -> Option<Self> {
        match code {
            0 | 84 => Some(Self::Intel),
            85 => Some(Self::Dec),
            86 => Some(Self::Mips),
            _ => None,
        }
    }

    #[inline]
    pub fn word(self, bytes: [u8; 2]) -> u16 {
        if self == Self::Mips { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
    }

    #[inline]
    pub fn float(self, bytes: [u8; 4]) -> f32 {
        match self {
            Self::Intel => f32::from_le_bytes(bytes),
            Self::Dec => f32::from_bits(u32::from_le_bytes(bytes).rotate_left(16)) / DEC_FACTOR,
            Self::Mips => f32::from_be_bytes(bytes),
        }
    }

    pub fn word_bytes(self, word: u16) -> [u8; 2] {
        if self == Self::Mips { word.to_be_bytes() } else { word.to_le_bytes() }
    }

    pub fn float_bytes(self, value: f32) -> [u8; 4] {
        match self {
            Self::Intel => value.to_le_bytes(),
            // DEC has no negative zero and no subnormal numbers.
            Self::Dec if !value.is_normal() => [0; 4],
            Self::Dec => (value * DEC_FACTOR).to_bits().rotate_left(16).to_le_bytes(),
            Self::Mips => value.to_be_bytes(),
        }
    }
}
