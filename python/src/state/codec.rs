//! Exact little-endian encodings of plain values.

use posewright::{Quat, Vec2, Vec3};
use serde_json::{Number, Value};

pub trait Stored: Sized {
    fn put(&self, out: &mut Vec<u8>);
    /// `None` if the bytes are cut short, or are not such a value.
    fn pull(input: &mut &[u8]) -> Option<Self>;
}

pub fn pull<T: Stored>(input: &mut &[u8]) -> Option<T> {
    T::pull(input)
}

pub fn put_all<T: Stored>(items: &[T], out: &mut Vec<u8>) {
    items.len().put(out);
    items.iter().for_each(|item| item.put(out));
}

/// Stores a type as a tuple of its parts.
macro_rules! stored_as {
    ($type:ty, $parts:ty, |$value:ident| $apart:expr, |$pattern:pat_param| $together:expr) => {
        impl Stored for $type {
            fn put(&self, out: &mut Vec<u8>) {
                let $value = self;
                <$parts>::put(&$apart, out);
            }

            fn pull(input: &mut &[u8]) -> Option<Self> {
                let $pattern = <$parts>::pull(input)?;
                $together
            }
        }
    };
}
pub(super) use stored_as;

/// Stores a struct as these fields, which are all that it has.
macro_rules! stored_fields {
    ($type:ty: $($field:ident),*) => {
        impl Stored for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn pull(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: pull(input)?),* })
            }
        }
    };
}
pub(super) use stored_fields;

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn pull(input: &mut &[u8]) -> Option<Self> {
                let (bytes, rest) = input.split_first_chunk()?;
                *input = rest;
                Some(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, i64, f32, f64);

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Stored),*> Stored for ($($part,)*) {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$index.put(out);)*
            }

            fn pull(input: &mut &[u8]) -> Option<Self> {
                Some(($($part::pull(input)?,)*))
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));

stored_as!(usize, u64, |size| *size as u64, |size| size.try_into().ok());
stored_as!(bool, u8, |flag| u8::from(*flag), |byte| Some(byte != 0));
stored_as!(String, Vec<u8>, |text| text.as_bytes().to_vec(), |bytes| String::from_utf8(bytes).ok());
stored_as!(Vec2, [f32; 2], |vector| vector.to_array(), |numbers| Some(Vec2::from_array(numbers)));
stored_as!(Vec3, [f32; 3], |vector| vector.to_array(), |numbers| Some(Vec3::from_array(numbers)));
stored_as!(Quat, [f32; 4], |rotation| rotation.to_array(), |numbers| Some(Quat::from_array(numbers)));

impl<T: Stored + Copy + Default, const N: usize> Stored for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }

    fn pull(input: &mut &[u8]) -> Option<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = pull(input)?;
        }
        Some(items)
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        put_all(self, out);
    }

    fn pull(input: &mut &[u8]) -> Option<Self> {
        (0..usize::pull(input)?).map(|_| pull(input)).collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn pull(input: &mut &[u8]) -> Option<Self> {
        if bool::pull(input)? { pull(input).map(Some) } else { Some(None) }
    }
}

// Not as text, from which a number may come back with another last bit.
impl Stored for Value {
    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => b'n'.put(out),
            Self::Bool(flag) => (b'b', *flag).put(out),
            Self::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => (b'u', whole).put(out),
                (_, Some(whole)) => (b'i', whole).put(out),
                _ => (b'f', number.as_f64().unwrap_or_default()).put(out),
            },
            Self::String(text) => (b's', text.clone()).put(out),
            Self::Array(items) => {
                b'a'.put(out);
                items.put(out);
            }
            Self::Object(entries) => {
                (b'o', entries.len()).put(out);
                for (key, value) in entries {
                    key.put(out);
                    value.put(out);
                }
            }
        }
    }

    fn pull(input: &mut &[u8]) -> Option<Self> {
        Some(match u8::pull(input)? {
            b'n' => Self::Null,
            b'b' => Self::Bool(pull(input)?),
            b'u' => u64::pull(input)?.into(),
            b'i' => i64::pull(input)?.into(),
            b'f' => Self::Number(Number::from_f64(pull(input)?)?),
            b's' => Self::String(pull(input)?),
            b'a' => Self::Array(pull(input)?),
            b'o' => Self::Object(Vec::<(String, Self)>::pull(input)?.into_iter().collect()),
            _ => return None,
        })
    }
}
