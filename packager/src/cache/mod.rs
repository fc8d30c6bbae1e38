//! rpack's own part of the user's cache folder. All that reads or writes it goes through here.

mod folder;
pub mod runtimes;

pub use folder::*;
