//! JVM options: where they come from, how each source splits into words, and the one parser that
//! gives those words the meaning that they have for `java`.
//!
//! Words are bytes: the platform's own on Unix, UTF-8 on Windows.

pub mod parser;
pub(crate) mod sources;
pub mod split;
pub(crate) mod wildcard;

use bstr::BString;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    pub text: BString,
    /// For messages: a file and line, or a variable.
    pub origin: String,
}

impl Word {
    pub fn new(text: impl Into<BString>, origin: impl Into<String>) -> Self {
        Self { text: text.into(), origin: origin.into() }
    }
}
