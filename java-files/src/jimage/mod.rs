//! The jimage format, in which `lib/modules` holds the classes and other resources of a Java runtime.
//!
//! Only little-endian files are read and written. A file has these parts:
//!
//! | Part | Content | Code |
//! |---|---|---|
//! | header | the format's version, and the sizes of the next three parts | `header` |
//! | hash table | a perfect hash table from `/module/path` to a location | `hash_table` |
//! | locations | the name, offset and size of each resource and folder | `attributes`, `preview` |
//! | strings | the parts of names, and the texts that classes share | `strings` |
//! | resources | the bytes of each resource, perhaps compressed | `layer`, `compact_cp` |
//! | folders | what each folder of `/modules` and `/packages` holds | `index` |
//!
//! [`Jimage`] reads a file. To write one, append the resources to each other, as they are or through a
//! [`Compressor`], and put the two parts of an [`Index`] around them.

mod attributes;
mod compact_cp;
mod compressor;
mod error;
mod hash_table;
mod header;
mod index;
mod layer;
mod packages;
mod paths;
mod preview;
mod reader;
mod shared_texts;
mod strings;
#[cfg(test)]
mod tests;

pub use compressor::{Compressor, append_zlib_stream};
pub use error::Error;
pub use header::FormatVersion;
pub use index::{Index, StoredResource};
pub use reader::{Entry, Jimage, Location};
pub use shared_texts::{SharedTexts, TextCounts};
