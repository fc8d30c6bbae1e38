//! A *distribution* is a folder that ships whole and in its own layout, since its start script or its code finds
//! the rest of it by relative paths.
//!
//! `locate` tells whether what the user named is one, or holds one. `start` then decides how each launcher starts it,
//! and `files` reads it into the app.

mod files;
mod folder;
mod frameworks;
pub mod locate;
mod naming;
mod script_words;
mod scripts;
mod start;
mod unpacked;

pub use files::{folder_in_app, read_files};
pub use folder::Distribution;
pub use frameworks::is_boot_class;
pub use naming::{suggested_name, version_in};
pub use script_words::ScriptWords;
pub use start::{Start, Starts};
pub use unpacked::Unpacked;
