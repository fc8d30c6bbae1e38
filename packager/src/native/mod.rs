//! Reads native libraries.

pub mod elf;
