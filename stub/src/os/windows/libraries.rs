//! Loads the runtime's DLLs. `java.exe` lies beside them, so Windows finds them for it by name.
//!
//! `SetDllDirectoryW` would do the same for us, but every program that the app starts would inherit
//! it. So the few DLLs that others ask for by name and that Java does not load first are loaded here.

use std::fs;
use std::path::Path;

use libloading::Library;
use libloading::os::windows::{self as loader, LOAD_WITH_ALTERED_SEARCH_PATH};

use super::desktop::init_common_controls;

/// How the names of the Visual C++ runtime's DLLs begin.
const VISUAL_CPP: [&str; 4] = ["vcruntime", "msvcp", "msvcr", "concrt"];

pub fn before_loading_libjvm(libraries: &Path) {
    init_common_controls();
    for entry in fs::read_dir(libraries).into_iter().flatten().flatten() {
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
    std::mem::forget(load_library(path, true));
}

/// What the DLL imports is looked for in its own folder first.
pub fn load_library(path: &Path, _bind_now: bool) -> Result<Library, libloading::Error> {
    // SAFETY: these are the runtime's own libraries, which `java.exe` loads too.
    unsafe { loader::Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Library::from)
}
