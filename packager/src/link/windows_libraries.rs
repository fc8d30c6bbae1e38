//! Makes sure that a Windows runtime needs no DLL that a clean Windows lacks. Some JDKs leave the
//! Visual C++ runtime to their package manager, which puts it a few folders up.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use object::LittleEndian;
use object::read::pe::PeFile64;

use super::provenance;
use crate::error::fail;
use crate::jdk::java_home::JavaHome;
use crate::tree::{self, Content, Tree};

/// The names of the Visual C++ runtime's DLLs begin with these.
const VISUAL_CPP: [&str; 4] = ["vcruntime", "msvcp", "msvcr1", "concrt"];
/// DLLs whose names begin with these are part of Windows 10 and later.
const UNIVERSAL_CRT: [&str; 2] = ["api-ms-", "ucrtbase"];
/// DLLs are looked for in this many folders: the JDK's own, and those above it.
const SEARCHED_LEVELS: usize = 4;

pub fn carry(runtime: &mut Tree, java_home: &JavaHome) -> Result<()> {
    let search = DllSearch::around(&java_home.path);
    let binaries = runtime.files.keys().filter(|path| tree::has_extension(path, &["dll", "exe"]));
    let mut pending: Vec<String> = binaries.cloned().collect();
    let mut seen: BTreeSet<String> = pending.iter().map(|path| tree::file_name(path).to_lowercase()).collect();

    while let Some(path) = pending.pop() {
        for name in runtime.files[&path].content.inspect(imported_dlls)?.unwrap_or_default() {
            if is_in_universal_crt(&name) || !seen.insert(name.clone()) {
                continue;
            }
            // Any other DLL that is not found is taken to be part of Windows.
            if let Some(source) = search.find(&name) {
                let carried = format!("bin/{name}");
                runtime.put(&carried, Content::from_disk(&source)?);
                pending.push(carried);
            } else if is_in_visual_cpp(&name) {
                fail!("{path} of the JDK in {} needs {name}, which neither that JDK nor a clean Windows has",
                      java_home.path.display();
                      "copy {name} into the JDK's bin folder, or choose a JDK that has it, such as Temurin");
            }
        }
    }
    Ok(())
}

fn is_in_universal_crt(dll: &str) -> bool {
    UNIVERSAL_CRT.iter().any(|prefix| dll.starts_with(prefix))
}

fn is_in_visual_cpp(dll: &str) -> bool {
    VISUAL_CPP.iter().any(|prefix| dll.starts_with(prefix))
}

struct DllSearch {
    /// If conda installed the JDK, any DLL may come from these folders.
    conda_folders: Vec<PathBuf>,
    /// Only the Visual C++ runtime is taken from these folders.
    nearby_folders: Vec<PathBuf>,
}

impl DllSearch {
    fn around(jdk_dir: &Path) -> Self {
        let nearby_folders: Vec<PathBuf> = jdk_dir.ancestors().take(SEARCHED_LEVELS).map(Path::to_owned).collect();
        let conda_folders = match nearby_folders.iter().find(|folder| provenance::is_conda_prefix(folder)) {
            Some(prefix) => vec![prefix.clone(), prefix.join("Library/bin")],
            None => Vec::new(),
        };
        Self { conda_folders, nearby_folders }
    }

    fn find(&self, dll: &str) -> Option<PathBuf> {
        let nearby_folders = if is_in_visual_cpp(dll) { &self.nearby_folders[..] } else { &[] };
        let folders = self.conda_folders.iter().chain(nearby_folders);
        folders.map(|folder| folder.join(dll)).find(|file| file.is_file())
    }
}

/// Returns the names in lower case, or `None` if the file is no 64-bit Windows binary with an import table.
fn imported_dlls(binary: &[u8]) -> Option<Vec<String>> {
    let table = PeFile64::parse(binary).ok()?.import_table().ok()??;
    let mut names = Vec::new();
    for import in table.descriptors().ok()?.map_while(Result::ok) {
        if let Ok(name) = table.name(import.name.get(LittleEndian)) {
            names.push(String::from_utf8_lossy(name).to_lowercase());
        }
    }
    Some(names)
}
