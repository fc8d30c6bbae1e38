//! What both the packager and the launcher need from the system that they run on.
//!
//! The files for each system supply the same names. No other part of this crate has a `cfg` or is `unsafe`.

mod common;
pub use common::{EnvChanges, bytes};

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(target_os = "linux")]
mod control_groups;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "macos")]
pub use macos::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;
