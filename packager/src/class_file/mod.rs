//! Callers are moving to `rpack_java_files::class_file`.

pub use rpack_java_files::class_file::tag::{CLASS, STRING, UTF8};
pub use rpack_java_files::class_file::*;
