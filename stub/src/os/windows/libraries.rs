//! Loads the runtime's DLLs. `java.exe` lies beside them, so Windows finds them for it by name.
//!
//! `SetDllDirectoryW` would do the same for us, but every program that the app starts would inherit
//! it. So the few DLLs that others ask for by name and that Java does not load first are loaded here.

use std::fs;
use std::path::Path;

use libloading::Library;
use libloading::os::windows::{self as loader, LOAD_WITH_ALTERED_SEARCH_PATH};

use super::desktop::init_common_controls;
use crate::os::common::Binding;

/// The folders in which a runtime may keep its native libraries.
pub const LIBRARY_DIRS: [&str; 1] = ["bin"];
/// HotSpot's own `java.library.path` ends with this variable and then [`SYSTEM_LIBRARY_PATH`].
pub const LIBRARY_PATH_VARIABLE: &str = "PATH";
pub const SYSTEM_LIBRARY_PATH: &str = ".";

/// The names of the Visual C++ runtime's DLLs begin with these.
const VISUAL_CPP: [&str; 4] = ["vcruntime", "msvcp", "msvcr", "concrt"];

pub fn before_loading_libjvm(libraries: &Path) {
    init_common_controls();
    let Ok(entries) = fs::read_dir(libraries) else { return };
    for entry in entries.flatten() {
        let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
        if VISUAL_CPP.iter().any(|start| name.starts_with(start)) {
            keep_loaded(&entry.path());
        }
    }
}

/// `jimage.dll` asks for `zip.dll` by name, and that imports `java.dll`. An agent's `instrument.dll`
/// imports `jli.dll`, and an app's own DLL may import `jawt.dll`.
pub fn after_loading_libjvm(libraries: &Path, needs_jawt: bool) {
    for name in ["java.dll", "zip.dll", "jli.dll"] {
        keep_loaded(&libraries.join(name));
    }
    if needs_jawt {
        keep_loaded(&libraries.join("jawt.dll"));
    }
}

/// A DLL that the runtime lacks is one that nothing needs.
fn keep_loaded(path: &Path) {
    let _ = load_library(path, Binding::Now);
}

/// Loads a DLL for the life of the process. What it imports is looked for in its own folder first.
pub fn load_library(path: &Path, _binding: Binding) -> Result<&'static Library, libloading::Error> {
    // SAFETY: loading runs the DLL's initializers. The launcher loads only DLLs of the app's runtime
    // and of a VM that the user names, and trusts them as `java.exe` does.
    let library = unsafe { loader::Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }?;
    Ok(Box::leak(Box::new(library.into())))
}
