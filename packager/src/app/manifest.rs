//! Callers are moving to `rpack_java_files::manifest`.

pub use rpack_java_files::manifest::Manifest;
