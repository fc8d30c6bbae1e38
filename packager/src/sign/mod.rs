//! Signs an app from the inside out: libraries in jars, then libraries and programs, then the bundle.

mod binaries;
pub mod command;
mod in_jars;
pub mod macho;
mod seal;

pub use binaries::binaries;
pub use in_jars::jars;
pub use seal::{changed_by_seal, seal};
