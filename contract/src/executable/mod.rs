//! What the packager writes into a launcher's own file.

pub mod class_streams;
mod class_walk;
pub mod payload;
pub mod stamp;
