//! Repeats a rename or a removal that another program gets in the way of.
//!
//! On Windows a virus scanner or the search index opens each new file for a moment. Until it lets
//! go, neither the file nor a folder above it can be renamed or removed.

use std::time::{Duration, Instant};
use std::{io, thread};

use crate::os;

/// A scan of a whole runtime can take this long.
const PATIENCE: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// Runs a rename or a removal, and repeats it for a while if another program holds the file.
pub fn while_held<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        match operation() {
            Err(error) if os::is_held_by_another(&error) && started.elapsed() < PATIENCE => thread::sleep(pause),
            result => return result,
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
