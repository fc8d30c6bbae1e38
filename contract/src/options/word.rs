//! One word of a JVM's command line.

use bstr::BString;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// The bytes are the platform's own on Unix, and UTF-8 on Windows.
    pub text: BString,
    /// Where the word came from, as messages name it: a file and line, or a variable.
    pub origin: String,
}

impl Word {
    pub fn new(text: impl Into<BString>, origin: impl Into<String>) -> Self {
        Self { text: text.into(), origin: origin.into() }
    }
}
