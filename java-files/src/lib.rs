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
