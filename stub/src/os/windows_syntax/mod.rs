//! How Windows spells command lines and paths. This code calls no system, so its tests run on any host.

pub mod command_line;
pub mod paths;
pub mod quoting;
