//! Numbers out of buffers: strided, quantised or sparse.

use std::cell::{Cell, OnceCell};

use serde_json::Value;

use super::container::{damaged, item, list, whole};
use super::packed;
use crate::{Result, check_limit};

/// Accessors may overlap or have no data, so the file's size does not bound them. One reading decodes at most this
/// many numbers for each byte of the buffers, and [`SPARE_NUMBERS`] more.
const NUMBERS_PER_BYTE: usize = 32;
const SPARE_NUMBERS: usize = 1 << 24;

/// The type of an accessor's numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(owner: &Value) -> Result<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        let stated = &owner["componentType"];
        let found = all.into_iter().find(|component| Some(component.code()) == whole(stated));
        found.ok_or_else(|| damaged(format!("{stated} is not a type of number in glTF")))
    }

    /// OpenGL's number for it.
    pub fn code(self) -> usize {
        [5120, 5121, 5122, 5123, 5125, 5126][self as usize]
    }

    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4][self as usize]
    }

    /// What stands for 1 when the numbers are normalised.
    fn full_scale(self) -> Option<f64> {
        [127.0, 255.0, 32767.0, 65535.0].get(self as usize).copied()
    }

    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

/// What glTF calls an element of `width` numbers: 1 to 4, or 16.
pub(crate) fn element_type(width: usize) -> &'static str {
    ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][width.min(5) - 1]
}

/// Reads one document's accessors, within one allowance of memory.
pub(super) struct Accessors<'a> {
    json: &'a Value,
    buffers: &'a [Vec<u8>],
    /// For each buffer view that is compressed, its bytes once they are asked for.
    unpacked: Vec<OnceCell<Vec<u8>>>,
    allowance: usize,
    spent: Cell<usize>,
}

impl<'a> Accessors<'a> {
    pub fn new(json: &'a Value, buffers: &'a [Vec<u8>]) -> Self {
        let bytes: usize = buffers.iter().map(Vec::len).sum();
        let allowance = bytes.saturating_mul(NUMBERS_PER_BYTE).saturating_add(SPARE_NUMBERS);
        let unpacked = vec![OnceCell::new(); list(&json["bufferViews"]).len()];
        Self { json, buffers, unpacked, allowance, spent: Cell::new(0) }
    }

    /// The elements of an accessor of `N` numbers each, all finite.
    pub fn floats<const N: usize>(&self, reference: &Value) -> Result<Vec<[f32; N]>> {
        let elements = self.elements(reference, |number| number as f32)?;
        match elements.as_flattened().iter().all(|number| number.is_finite()) {
            true => Ok(elements),
            false => Err(damaged(format!("accessor {reference} holds a value that is not a number"))),
        }
    }

    /// The elements of an accessor of `N` indices each.
    pub fn indices<const N: usize>(&self, reference: &Value) -> Result<Vec<[u32; N]>> {
        self.elements(reference, |number| number as u32)
    }

    /// The bytes of a buffer view.
    pub fn view(&self, reference: &Value) -> Result<&[u8]> {
        let (index, view) = item(self.json, "bufferViews", reference)?;
        let stored = |owner: &Value| {
            let buffer = &self.buffers[item(self.json, "buffers", &owner["buffer"])?.0];
            let bytes = buffer.get(offset(owner)..).and_then(|rest| rest.get(..whole(&owner["byteLength"])?));
            bytes.ok_or_else(|| damaged(format!("buffer view {index} runs past the end of its buffer")))
        };
        let (plain, cell) = (stored(view), &self.unpacked[index]);
        let Some(how) = packed::compression(view).filter(|_| plain.is_err()) else { return plain };
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let [count, stride] = ["count", "byteStride"].map(|key| whole(&how[key]).unwrap_or(0));
        self.spend(count.saturating_mul(stride.div_ceil(4).max(1)))?;
        let bytes = packed::unpack(how, stored(how)?);
        let bytes = bytes.ok_or_else(|| damaged(format!("buffer view {index} cannot be decompressed")))?;
        Ok(cell.get_or_init(|| bytes))
    }

    /// Counts numbers that are about to be held against the allowance.
    pub fn spend(&self, numbers: usize) -> Result<()> {
        let spent = self.spent.get().saturating_add(numbers);
        check_limit("numbers for its size", spent, self.allowance)?;
        self.spent.set(spent);
        Ok(())
    }

    fn elements<T: Copy, const N: usize>(&self, reference: &Value, convert: impl Fn(f64) -> T) -> Result<Vec<[T; N]>> {
        let (index, accessor) = item(self.json, "accessors", reference)?;
        let wanted = element_type(N);
        if accessor["type"] != wanted {
            return Err(damaged(format!("accessor {index} is of type {}, where {wanted} is needed", accessor["type"])));
        }
        let count = whole(&accessor["count"]).ok_or_else(|| damaged(format!("accessor {index} has no count")))?;
        let component = Component::of(accessor)?;
        let full_scale = component.full_scale().filter(|_| accessor["normalized"] == true);
        let element = |bytes: &[u8]| {
            std::array::from_fn(|place| {
                let number = component.read(&bytes[place * component.size()..]);
                convert(full_scale.map_or(number, |full| (number / full).max(-1.0)))
            })
        };
        let size = N * component.size();
        let stored = accessor.get("bufferView").map(|_| self.rows(accessor, index, size, count)).transpose()?;
        self.spend(count.saturating_mul(N))?;
        let mut elements = stored.map_or_else(|| vec![[convert(0.0); N]; count], |rows| rows.map(element).collect());

        if let Some(sparse) = accessor.get("sparse") {
            let (changes, kind) = (whole(&sparse["count"]).unwrap_or(0).min(count), Component::of(&sparse["indices"])?);
            let places = self.rows(&sparse["indices"], index, kind.size(), changes)?;
            for (place, bytes) in places.zip(self.rows(&sparse["values"], index, size, changes)?) {
                let past_end = || damaged(format!("sparse accessor {index} changes an element past its end"));
                *elements.get_mut(kind.read(place) as usize).ok_or_else(past_end)? = element(bytes);
            }
        }
        Ok(elements)
    }

    /// `count` runs of at least `size` bytes, from the view and offset that `owner` names.
    fn rows(
        &self,
        owner: &Value,
        accessor: usize,
        size: usize,
        count: usize,
    ) -> Result<impl Iterator<Item = &[u8]> + use<'_>> {
        let view = item(self.json, "bufferViews", &owner["bufferView"])?.1;
        let stride = whole(&view["byteStride"]).filter(|&stride| stride > 0).unwrap_or(size);
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        match self.view(&owner["bufferView"])?.get(offset(owner)..) {
            Some(bytes) if bytes.len() >= needed && stride >= size => Ok(bytes.chunks(stride).take(count)),
            _ => Err(damaged(format!("the {count} elements of accessor {accessor} do not fit in its buffer view"))),
        }
    }
}

/// An offset that is stated and unusable lies past every end.
fn offset(owner: &Value) -> usize {
    owner.get("byteOffset").map_or(0, |offset| whole(offset).unwrap_or(usize::MAX))
}
