//! What the packager, the launcher and the msi's custom actions agree on.
//!
//! The packager writes files that the other two read, often years later and beside files of other
//! versions of rpack. Each such name and format is defined here, once. This code is part of every
//! launcher, so it must stay small.
#![deny(unsafe_code)]

pub mod app;
pub mod cache;
pub mod class_archive;
pub mod digest;
pub mod executable;
pub mod options;
#[allow(unsafe_code, reason = "it calls the operating system")]
pub mod os;
pub mod record;
pub mod retry;
pub mod version;

#[cfg(test)]
mod property_tests;
