//! Keeps the temporary files that ship in place of the user's own.

use std::sync::Arc;

use tempfile::TempDir;

use crate::tree::Tree;

#[derive(Default)]
pub struct Copies {
    /// The files that the copies were made from, by their places. Like all inputs, they must not be overwritten.
    pub originals: Tree,
    /// The copies lie in these, which are removed with the last app that uses them.
    pub folders: Vec<Arc<TempDir>>,
}
