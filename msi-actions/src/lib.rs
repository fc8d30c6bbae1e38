//! The DLL in every msi, for what Windows Installer's tables cannot say: which files the user has
//! edited, which of two versions with the same numbers is newer, and which registry values are
//! another app's. `packager/src/formats/msi/actions.rs` schedules it, and sets the properties that it reads.
#![cfg_attr(not(windows), allow(dead_code, reason = "other hosts build it only for its tests"))]

mod edits;
#[cfg(windows)]
mod windows;
