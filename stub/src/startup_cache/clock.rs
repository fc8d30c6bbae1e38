//! Times as the start-up cache stores and compares them, in whole seconds since 1970.

use std::fs;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

pub const DAY: u64 = 24 * 60 * 60;

pub fn now() -> u64 {
    seconds(SystemTime::now())
}

/// When the file was last written.
pub fn modified(path: &Path) -> Option<u64> {
    Some(seconds(fs::metadata(path).ok()?.modified().ok()?))
}

/// The seconds since the file was last written.
pub fn age(path: &Path) -> Option<u64> {
    Some(now().saturating_sub(modified(path)?))
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
