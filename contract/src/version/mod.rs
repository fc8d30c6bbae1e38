//! What the words in an app's version mean, and which of two versions is newer.

mod order;
pub mod words;

pub use order::is_newer;
