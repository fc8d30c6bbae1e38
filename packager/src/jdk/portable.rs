//! Checks that a JDK works on other machines than the one where it was installed. Homebrew's, for one, takes
//! harfbuzz and freetype from Homebrew's own folder.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::binary;
use super::java_home::JavaHome;
use crate::host;
use crate::target::Os;

pub fn check(java_home: &JavaHome) -> Result<()> {
    let spawn_helper = java_home.path.join(java_home.libraries).join("jspawnhelper");
    let mut binaries = vec![java_home.path.join("bin/java"), spawn_helper];
    let mut own_names = BTreeSet::new();
    match java_home.target.os() {
        // The linker carries the DLLs that a Windows JDK needs.
        Os::Windows => return Ok(()),
        // The linker carries the libraries too, so only the loader that the programs ask for matters.
        Os::Linux => {}
        Os::Macos => {
            let walk = WalkDir::new(java_home.path.join("lib")).follow_links(true).sort_by_file_name();
            for file in walk.into_iter().flatten() {
                own_names.insert(file.file_name().to_string_lossy().into_owned());
                if is_library_of_the_runtime(java_home, &file) {
                    binaries.push(file.into_path());
                }
            }
        }
    }
    check_binaries(&binaries, &own_names)
}

/// Other folders hold tools, such as GraalVM's, that never ship.
fn is_library_of_the_runtime(java_home: &JavaHome, file: &DirEntry) -> bool {
    let is_directly_in_lib = file.depth() == 1;
    let is_in_vm_folder = file.path().parent().is_some_and(|folder| folder.ends_with(&java_home.vm));
    (is_directly_in_lib || is_in_vm_folder) && file.path().extension() == Some("dylib".as_ref())
}

fn check_binaries(binaries: &[PathBuf], own_names: &BTreeSet<String>) -> Result<()> {
    for path in binaries.iter().filter(|path| path.is_file()) {
        if let Some(need) = binary::foreign_need(&host::map(path)?, |name| own_names.contains(name)) {
            let name = path.file_name().unwrap_or_default();
            bail!("its {} needs {need}, which other machines do not have", name.display());
        }
    }
    Ok(())
}
