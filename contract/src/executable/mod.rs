//! What the packager writes into a launcher's own file.

pub mod payload;
pub mod stamp;
