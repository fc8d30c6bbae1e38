//! What rpack needs of the machine that it runs on. Each kind of system has a file with the same functions.

mod files;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use files::{map, set_modified};
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
