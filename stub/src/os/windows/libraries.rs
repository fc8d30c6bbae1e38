//! Loads the runtime's DLLs. `java.exe` lies beside them, so Windows finds them for it by name.
//!
//! `SetDllDirectoryW` would do the same for us, but every program that the app starts would inherit
//! it. So the few DLLs that others import and that Java does not load first are loaded here.

use std::fs;
use std::path::Path;

use libloading::Library;
use libloading::os::windows::{self as loader, LOAD_WITH_ALTERED_SEARCH_PATH};
use windows_sys::Win32::UI::Controls::{INITCOMMONCONTROLSEX, InitCommonControlsEx};

/// How the names of the Visual C++ runtime's DLLs begin.
const VISUAL_CPP: [&str; 4] = ["vcruntime", "msvcp", "msvcr", "concrt"];

pub fn before_loading_libjvm(libraries: &Path) {
    let controls = INITCOMMONCONTROLSEX { dwSize: size_of::<INITCOMMONCONTROLSEX>() as u32, dwICC: 0 };
    // SAFETY: the argument outlives the call.
    unsafe { InitCommonControlsEx(&controls) };
    for entry in fs::read_dir(libraries).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
        if VISUAL_CPP.iter().any(|start| name.starts_with(start)) {
            keep_loaded(&entry.path());
        }
    }
}

/// The JVM loads `zip.dll` before `java.dll`, which that imports. An agent's `instrument.dll` imports
/// `jli.dll`, and an app's own DLL may import `jawt.dll`.
pub fn after_loading_libjvm(libraries: &Path, needs_jawt: bool) {
    keep_loaded(&libraries.join("java.dll"));
    keep_loaded(&libraries.join("jli.dll"));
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
