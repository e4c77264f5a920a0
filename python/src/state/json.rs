//! A JSON value as a letter and its contents. As text, a number could come back with another last bit.

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub struct Json(pub Value);

struct Borrowed<'a>(&'a Value);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Borrowed(&self.0).serialize(out)
    }
}

impl Serialize for Borrowed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => (b'n', ()).serialize(out),
            Value::Bool(flag) => (b'b', flag).serialize(out),
            Value::Number(number) if let Some(whole) = number.as_u64() => (b'u', whole).serialize(out),
            Value::Number(number) if let Some(whole) = number.as_i64() => (b'i', whole).serialize(out),
            Value::Number(number) => (b'f', number.as_f64().unwrap_or_default()).serialize(out),
            Value::String(text) => (b's', text).serialize(out),
            Value::Array(items) => (b'a', items.iter().map(Borrowed).collect::<Vec<_>>()).serialize(out),
            Value::Object(entries) => {
                (b'o', entries.iter().map(|(key, value)| (key, Borrowed(value))).collect::<Vec<_>>()).serialize(out)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_tuple(2, Json(Value::Null))
    }
}

impl<'de> Visitor<'de> for Json {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a letter and a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Self, A::Error> {
        let value = match pair.next_element::<u8>()? {
            Some(b'n') => Some(Value::Null),
            Some(b'b') => pair.next_element::<bool>()?.map(Value::from),
            Some(b'u') => pair.next_element::<u64>()?.map(Value::from),
            Some(b'i') => pair.next_element::<i64>()?.map(Value::from),
            Some(b'f') => pair.next_element::<f64>()?.map(Value::from),
            Some(b's') => pair.next_element::<String>()?.map(Value::from),
            Some(b'a') => pair.next_element::<Vec<Self>>()?.map(|items| items.into_iter().map(|item| item.0).collect()),
            Some(b'o') => pair
                .next_element::<Vec<(String, Self)>>()?
                .map(|entries| entries.into_iter().map(|(key, value)| (key, value.0)).collect()),
            _ => None,
        };
        value.map(Self).ok_or_else(|| A::Error::custom("no JSON value"))
    }
}
