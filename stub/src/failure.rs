use std::fmt;
use std::path::Path;

/// Why the app could not be started, with the exit status that `java` gives for the same cause.
#[derive(Debug, PartialEq, Eq)]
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

    pub(crate) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format!("cannot read {}: {cause}", path.display()))
    }

    /// Adds the way out for a file of the app that is missing or damaged.
    pub(crate) fn of_damaged_app(mut self) -> Self {
        self.message.push_str("\nThe app is incomplete or damaged. Install it again.");
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
