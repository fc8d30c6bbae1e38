//! The format `dir` is the app's folder, or its `.app`, ready to run.

use super::descriptor::{Format, Product};
use crate::target::Os;

pub const FORMAT: Format = Format { name: "dir", systems: Os::ALL, product: Product::Folder };
