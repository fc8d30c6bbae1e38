//! Scans jars and class folders for what they say about the runtime that they need.
//!
//! Every class of an app passes through here, so nothing is allocated or copied for a constant that tells nothing new.

mod entry_kind;
mod findings;
mod interests;
mod jar_entry;
mod jdk_names;
mod mentions;
mod scanner;

pub use entry_kind::{JAR_EXTENSIONS, NATIVE_EXTENSIONS, is_library_name, without_classes_folder};
pub use findings::{Findings, NewestClass};
pub use interests::{Interests, MethodName};
pub use jar_entry::JarEntry;
pub use jdk_names::is_jdk_name;
pub use mentions::Mentions;
pub use scanner::{JarScanner, MAX_NESTING, Scan, Scanner};
