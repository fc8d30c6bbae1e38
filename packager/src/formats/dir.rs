//! `dir`: the app's folder, or the `.app`, as it runs.

use super::descriptor::{Format, Product};
use crate::target::Os;

pub const FORMAT: Format = Format { name: "dir", systems: Os::ALL, is_solid: false, product: Product::Folder };
