//! Reads the native libraries in the app's jars and beside them, and works out what follows for the target.
//!
//! `library` reads them, and `usage` finds those that the main classes need. From the two, `missing` reports what has
//! no build for the target, and `system_needs` lists what a Linux system must have. `siblings` lets the libraries
//! outside jars find each other. `strip` drops from jars those that are `needless` on the target.

mod code;
pub mod elf;
mod library;
mod missing;
mod names;
mod needless;
mod platform;
mod search_path;
mod siblings;
mod strip;
mod system_needs;
mod toolkits;
mod usage;

pub use code::NativeCode;
pub use system_needs::LibraryNeeds;
