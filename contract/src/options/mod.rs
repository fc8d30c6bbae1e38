//! JVM options as `java` reads them: how each source splits into words, and what the words mean.
//!
//! The packager checks an app's options with the same code that the launcher runs on them.

pub mod jvm_cfg;
pub mod parser;
pub mod paths;
pub mod script_words;
pub mod search;
pub(crate) mod spelling;
pub mod split;
pub mod variables;
mod word;

pub use word::Word;
