//! Callers are moving to `crate::jar`.

#[path = "../jar/mod.rs"]
mod moved;

pub use moved::*;
