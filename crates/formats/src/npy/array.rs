//! One NumPy array: its header, and where each of its numbers lies.

use half::f16;

use crate::text::quoted;
use crate::{FormatError, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses a header of over 10,000 bytes.
pub(super) const LONGEST_HEADER: usize = 1 << 14;
/// The data starts at a multiple of this many bytes.
const ALIGNMENT: usize = 64;

/// What a header says about the bytes after it.
#[derive(Debug, Clone)]
pub(super) struct Array {
    pub shape: Vec<usize>,
    pub axes: Vec<Dimension>,
    /// The length of the whole file, in bytes.
    pub length: usize,
    start: usize,
    number: Number,
    is_big_endian: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Dimension {
    pub size: usize,
    /// The numbers from one index to the next.
    pub stride: usize,
}

#[derive(Debug, Clone, Copy)]
enum Number {
    F16,
    F32,
    F64,
    I16,
    I32,
    I64,
}

impl Number {
    fn size(self) -> usize {
        match self {
            Self::F16 | Self::I16 => 2,
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::I64 => 8,
        }
    }

    fn named(code: &str) -> Result<Self> {
        let cause = match code {
            "f2" => return Ok(Self::F16),
            "f4" => return Ok(Self::F32),
            "f8" => return Ok(Self::F64),
            "i2" => return Ok(Self::I16),
            "i4" => return Ok(Self::I32),
            "i8" => return Ok(Self::I64),
            _ if code.starts_with('O') => return Err(super::pickled().of_kind(crate::FormatErrorKind::Malformed)),
            _ => format!("the array holds {}, not plain numbers", quoted(code)),
        };
        let remedy = "save the points alone, with numpy.save(path, numpy.asarray(points, dtype=float))";
        Err(FormatError::malformed(cause, remedy))
    }
}

impl Array {
    /// Reads the header at the start of `bytes`.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let cut = || FormatError::cut_short("the file stops in its header");
        let (at, length) = match bytes.strip_prefix(MAGIC) {
            Some([1, _, a, b, ..]) => (10, usize::from(u16::from_le_bytes([*a, *b]))),
            Some([2 | 3, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([*a, *b, *c, *d]) as usize),
            Some([] | [1..=3, ..]) => return Err(cut()),
            _ => {
                let cause = if bytes.is_empty() { "the file is empty" } else { "this is not a NumPy array" };
                return Err(FormatError::malformed(cause, "save it again with numpy.save"));
            }
        };
        if length > LONGEST_HEADER - at {
            return Err(FormatError::too_large("bytes of header", LONGEST_HEADER));
        }
        let header = String::from_utf8_lossy(bytes.get(at..at + length).ok_or_else(cut)?).replace('"', "'");
        let damaged = || FormatError::malformed("the array's header is damaged", "save it again with numpy.save");
        let field = |key: &str| {
            let value = header.split_once(&format!("'{key}'")).and_then(|(_, rest)| rest.split_once(':'));
            value.map(|(_, value)| value.trim_start()).ok_or_else(damaged)
        };
        let descr = field("descr")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("records");
        let number = Number::named(descr.trim_start_matches(['<', '>', '|', '=']))?;
        let (sizes, _) = field("shape")?.strip_prefix('(').and_then(|rest| rest.split_once(')')).ok_or_else(damaged)?;
        // Python 2 wrote an L after each size.
        let sizes = sizes.split(',').map(|size| size.trim().trim_end_matches('L')).filter(|size| !size.is_empty());
        let shape: Vec<usize> = sizes.map(str::parse).collect::<Result<_, _>>().map_err(|_| damaged())?;

        let start = at + length;
        let data = shape.iter().try_fold(number.size(), |bytes, &size| bytes.checked_mul(size.max(1)));
        let most = posewright_core::limits::FILE_BYTES as usize;
        let length = start + data.filter(|&data| data <= most).ok_or_else(|| FormatError::too_large("bytes", most))?;
        let is_fortran = field("fortran_order")?.starts_with("True");
        let stride = |axis: usize| if is_fortran { &shape[..axis] } else { &shape[axis + 1..] }.iter().product();
        let axes = (0..shape.len()).map(|axis| Dimension { size: shape[axis], stride: stride(axis) }).collect();
        Ok(Self { shape, axes, length, start, number, is_big_endian: descr.starts_with('>') })
    }

    fn place(&self, index: usize) -> std::ops::Range<usize> {
        let start = self.start + index * self.number.size();
        start..start + self.number.size()
    }

    /// The number at `index` of the flat data, unless the file stops before it.
    pub fn get(&self, file: &[u8], index: usize) -> Option<f64> {
        let bytes = file.get(self.place(index))?.iter();
        let push = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if self.is_big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) };
        Some(match self.number {
            Number::F16 => f16::from_bits(bits as u16).into(),
            Number::F32 => f32::from_bits(bits as u32).into(),
            Number::F64 => f64::from_bits(bits),
            Number::I16 => (bits as i16).into(),
            Number::I32 => (bits as i32).into(),
            Number::I64 => bits as i64 as f64,
        })
    }

    /// Replaces the number at `index`, if the file reaches that far.
    pub fn set(&self, file: &mut [u8], index: usize, value: f32) {
        let bits: u64 = match self.number {
            Number::F16 => f16::from_f32(value).to_bits().into(),
            Number::F32 => value.to_bits().into(),
            Number::F64 => f64::from(value).to_bits(),
            Number::I16 => value.round() as i16 as u64,
            Number::I32 => value.round() as i32 as u64,
            Number::I64 => value.round() as i64 as u64,
        };
        if let Some(bytes) = file.get_mut(self.place(index)) {
            bytes.copy_from_slice(&bits.to_le_bytes()[..self.number.size()]);
            if self.is_big_endian {
                bytes.reverse();
            }
        }
    }

    /// Lengthens a cut file to its stated size with missing values, so that NumPy can load it.
    pub fn complete(&self, file: &mut Vec<u8>) {
        let index_at = |length: usize| (length - self.start) / self.number.size();
        let absent = index_at(file.len())..index_at(self.length);
        file.resize(self.length.max(file.len()), 0);
        absent.for_each(|index| self.set(file, index, f32::NAN));
    }
}

/// The header of a table of single bytes.
pub(super) fn byte_table_header(rows: usize, columns: usize) -> Vec<u8> {
    let text = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    let before = MAGIC.len() + 4;
    let width = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before - 1;
    [MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes(), format!("{text:width$}\n").as_bytes()].concat()
}
