//! Follows `Class-Path` through every jar, in Java's order, and gives each jar its place in `lib/`.
//!
//! A jar keeps the place that a manifest names wherever that lies within `lib/`, so that the manifest, and with it
//! the jar, can ship unchanged. The code of a distribution keeps its place in that.

mod placer;
mod places;
mod reference;

pub use placer::{OutsideFolder, PlacedCode, SearchPaths, place};
pub use places::{OwnLayout, Places};
