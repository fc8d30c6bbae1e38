//! The launcher's one type of error.

use std::fmt::Display;
use std::path::Path;

/// Why the app could not be started, with the exit status that `java` gives for the same cause.
pub struct Failure {
    pub status: i32,
    pub message: String,
}

impl Failure {
    pub const GENERAL: i32 = 1;
    pub const NO_RUNTIME: i32 = 2;
    pub const NO_SUCH_VM: i32 = 4;
    pub const VM_NOT_LOADABLE: i32 = 6;

    pub fn new(message: impl Into<String>) -> Self {
        Self::with_status(Self::GENERAL, message)
    }

    pub fn with_status(status: i32, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn cannot_read(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot read {}: {cause}", path.display()))
    }

    pub fn cannot_run(program: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot run {}: {cause}", program.display()))
    }

    /// Adds the way out for a file of the app that is missing or damaged.
    pub fn with_advice_to_reinstall(mut self) -> Self {
        self.message.push_str("\nThe app is incomplete or damaged. Install it again.");
        self
    }
}
