//! Writes JSON that is the same in every run, and reads JSON that other tools have written.

use std::io::Read;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Result, Value};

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
