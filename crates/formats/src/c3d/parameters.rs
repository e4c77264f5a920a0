//! The parameter section: a chain of groups and their values.

use std::collections::HashMap;

use super::processor::Processor;
use crate::text;

const TEXT: i8 = -1;

struct Parameter<'a> {
    /// The bytes in one element, or [`TEXT`].
    kind: i8,
    dimensions: &'a [u8],
    data: &'a [u8],
}

pub(super) struct Parameters<'a> {
    processor: Processor,
    groups: HashMap<String, u8>,
    values: HashMap<(u8, String), Parameter<'a>>,
}

impl<'a> Parameters<'a> {
    /// Reads records until the chain ends or breaks: many writers end it with a stray pointer.
    pub fn read(mut records: &'a [u8], processor: Processor) -> Self {
        let mut parameters = Self { processor, groups: HashMap::new(), values: HashMap::new() };
        while let Some(rest) = parameters.read_record(records) {
            records = rest;
        }
        parameters
    }

    /// Takes in the first record, and returns those after it.
    fn read_record(&mut self, records: &'a [u8]) -> Option<&'a [u8]> {
        let (&[length, group], rest) = records.split_first_chunk()?;
        // A negative length marks a locked record.
        let (name, linked) = rest.split_at_checked(length.cast_signed().unsigned_abs().into())?;
        let (&link, mut body) = linked.split_first_chunk().filter(|_| !name.is_empty())?;
        let (name, id) = (clean(name).to_ascii_uppercase(), group.cast_signed().unsigned_abs());
        if group.cast_signed() < 0 {
            self.groups.entry(name).or_insert(id);
        } else {
            let (&[kind, rank], rest) = body.split_first_chunk()?;
            let (kind, (dimensions, rest)) = (kind.cast_signed(), rest.split_at_checked(rank.into())?);
            let element = usize::from(kind.unsigned_abs());
            let size = dimensions.iter().try_fold(element, |size, &count| size.checked_mul(count.into()))?;
            let (data, description) = rest.split_at_checked(size)?;
            self.values.entry((id, name)).or_insert(Parameter { kind, dimensions, data });
            body = description;
        }
        // Some MIPS files store this link in Intel's byte order, and a long value overflows it.
        let size = linked.len() - body.len() + 1 + usize::from(*body.first()?);
        let link = self.processor.word(link);
        let step = if [link, link.swap_bytes()].contains(&(size as u16)) { size } else { link.into() };
        linked.get(step..).filter(|_| step > 0)
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.groups.contains_key(group)
    }

    fn value(&self, group: &str, name: &str) -> Option<&Parameter<'a>> {
        self.values.get(&(*self.groups.get(group)?, name.to_owned()))
    }

    /// The first number of a value, of whichever type. Integers are unsigned, as counts are.
    pub fn number(&self, group: &str, name: &str) -> Option<f64> {
        let value = self.value(group, name)?;
        let number = match value.kind {
            1 => f64::from(*value.data.first()?),
            2 => f64::from(self.processor.word(*value.data.first_chunk()?)),
            4 => f64::from(self.processor.float(*value.data.first_chunk()?)),
            _ => return None,
        };
        number.is_finite().then_some(number)
    }

    pub fn count(&self, group: &str, name: &str) -> Option<usize> {
        self.number(group, name).filter(|&number| number >= 0.0).map(|number| number as u32 as usize)
    }

    /// A count that may be stored as two words, the low one first.
    pub fn long_count(&self, group: &str, name: &str) -> Option<usize> {
        let value = self.value(group, name)?;
        match value.data.as_chunks().0 {
            &[low, high] if value.kind == 2 => {
                Some(usize::from(self.processor.word(low)) | usize::from(self.processor.word(high)) << 16)
            }
            _ => self.count(group, name),
        }
    }

    /// Up to `most` strings of a value. One holds 255, and the list goes on in `NAME2`, `NAME3` and so on.
    pub fn strings(&self, group: &str, name: &str, most: usize) -> Vec<String> {
        let names = std::iter::once(name.to_owned()).chain((2..).map(|part| format!("{name}{part}")));
        let values = names.map_while(|name| self.value(group, &name)).filter(|value| value.kind == TEXT);
        let width = |value: &Parameter| usize::from(value.dimensions.first().copied().unwrap_or(1).max(1));
        values.flat_map(|value| value.data.chunks(width(value))).take(most).map(clean).collect()
    }
}

/// Text without its padding, which is spaces, or a zero and whatever was in memory after it.
fn clean(bytes: &[u8]) -> String {
    text::string(bytes.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii())
}
