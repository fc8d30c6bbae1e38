//! Loads shared libraries.

use std::path::Path;

use libloading::Library;
use libloading::os::unix::{self as loader, RTLD_GLOBAL, RTLD_LAZY, RTLD_NOW};

use crate::os::common::Binding;

/// Loads a library for the life of the process, with its symbols visible to all others, as `java` does.
pub fn load_library(path: &Path, binding: Binding) -> Result<&'static Library, libloading::Error> {
    let binding = match binding {
        Binding::Now => RTLD_NOW,
        Binding::Lazy => RTLD_LAZY,
    };
    // SAFETY: loading runs the library's initializers. The launcher loads only libraries of the
    // system, of the app's runtime and of a VM that the user names, and trusts them as `java` does.
    let library = unsafe { loader::Library::open(Some(path), binding | RTLD_GLOBAL) }?;
    Ok(Box::leak(Box::new(library.into())))
}

/// The runtime's libraries find each other by themselves here.
pub fn after_loading_libjvm(_libraries: &Path, _needs_jawt: bool) {}
