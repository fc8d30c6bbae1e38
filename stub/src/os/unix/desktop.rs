//! Stands in for the desktop functions that only Windows needs.

use std::path::Path;

/// Only Windows has programs with nowhere to print.
pub fn is_windowed() -> bool {
    false
}

pub fn send_c_output_to(_log: &Path) {}

pub fn show_dialog(_title: &str, _text: &str) {}

/// Whether a window comes to the front is for the window manager to say.
pub fn let_others_come_to_front() {}
