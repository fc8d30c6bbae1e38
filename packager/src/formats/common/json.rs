//! Writes JSON that is the same in every run, and reads JSON that other tools have written.

use std::collections::BTreeMap;
use std::io::Read;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Result, Value};

/// Returns the JSON of `document` with the keys of all objects sorted, since a `HashMap` has no fixed order.
pub fn sorted(document: &impl Serialize) -> Result<Value> {
    let mut value = serde_json::to_value(document)?;
    value.sort_all_objects();
    Ok(value)
}

/// Reads a document from a file that may be anything, and so gives up on a very large one.
pub fn read_limited<T: DeserializeOwned>(file: impl Read) -> Result<T> {
    const LARGEST_DOCUMENT: u64 = 64 << 20;
    serde_json::from_reader(file.take(LARGEST_DOCUMENT))
}

/// Gives a field its default if it is `null` or of another type, so that one odd field does not spoil a
/// whole document. It goes into `#[serde(deserialize_with)]`.
pub fn or_default<'de, D, T>(field: D) -> std::result::Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    Ok(T::deserialize(Value::deserialize(field)?).unwrap_or_default())
}

/// Does the same as [`or_default`] for a map, and for each of its values.
pub fn each_or_default<'de, D, T>(field: D) -> std::result::Result<BTreeMap<String, T>, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    let map: Map<String, Value> = or_default(field)?;
    Ok(map.into_iter().map(|(key, value)| (key, T::deserialize(value).unwrap_or_default())).collect())
}
