//! Some JDKs work only on the machine where they were installed. Homebrew's, for one, takes harfbuzz and
//! freetype from Homebrew's own folder.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::binary;
use super::home::Home;
use crate::host;
use crate::target::Os;

pub fn check(home: &Home) -> Result<()> {
    let mut binaries = vec![home.path.join("bin/java"), home.path.join(home.libraries).join("jspawnhelper")];
    let mut own = BTreeSet::new();
    match home.target.os() {
        // The linker carries what the libraries of these two need.
        Os::Windows => return Ok(()),
        Os::Linux => {}
        Os::Macos => {
            let files =
                WalkDir::new(home.path.join("lib")).follow_links(true).sort_by_file_name().into_iter().flatten();
            for file in files {
                own.insert(file.file_name().to_string_lossy().into_owned());
                if is_library_of_the_runtime(home, &file) {
                    binaries.push(file.into_path());
                }
            }
        }
    }
    for path in binaries.iter().filter(|path| path.is_file()) {
        if let Some(need) = binary::foreign_need(&host::map(path)?, |name| own.contains(name)) {
            let name = path.file_name().map(PathBuf::from).unwrap_or_default();
            bail!("its {} needs {need}, which other machines do not have", name.display());
        }
    }
    Ok(())
}

/// Other folders hold tools, such as GraalVM's, that never ship.
fn is_library_of_the_runtime(home: &Home, file: &walkdir::DirEntry) -> bool {
    let is_in_vm_folder = file.path().parent().is_some_and(|folder| folder.ends_with(&home.vm));
    (file.depth() == 1 || is_in_vm_folder) && file.path().extension().is_some_and(|extension| extension == "dylib")
}
