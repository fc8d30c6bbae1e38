//! Reads and writes Java's file formats. Bytes go in and values come out: nothing here opens a file or prints.
//!
//! Every offset in the input is checked, so a malformed file gives an error or `None`, and never a panic.

#![forbid(unsafe_code)]

mod byte_reader;
pub mod class_file;
pub mod jar;
pub mod jimage;
pub mod jmod;
pub mod manifest;
pub mod properties;
#[cfg(test)]
mod test_support;

/// A digest of this crate's source code. A caller that keeps what this crate wrote can tell by it whether
/// the same input would still give the same bytes.
pub const SOURCE_DIGEST: &str = env!("JAVA_FILES_SOURCE_DIGEST");
