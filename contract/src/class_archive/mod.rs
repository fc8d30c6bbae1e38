//! How the classes that an app loads are recorded, and how a class archive is made from them.
//!
//! `--train` does this while it packs, and the launcher's start-up cache on the user's machine.

pub mod class_list;
pub mod dump;
pub mod fit;
pub mod heap;
mod load_log;
mod old_classes;
pub mod recording;

/// The first Java release for which rpack makes class archives.
pub const FIRST_JAVA: u32 = 11;
