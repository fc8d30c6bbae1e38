//! Puts what a run has made into the output folder, and replaces nothing there that rpack did not make.

pub mod checksums;
mod earlier_app;
mod earlier_output;
mod folder;
mod saved_edits;

pub use earlier_app::EarlierApp;
pub use earlier_output::EarlierOutput;
pub use folder::OutputFolder;
