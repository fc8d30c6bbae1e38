//! Makes a base of just the system libraries that the app needs, taken from this machine.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use rpack_contract::app::layout::is_in_runtime;

use super::configuration::{USER_HOME, USER_ID};
use super::glibc;
use crate::error::fail;

use crate::formats::common::linux_dependencies;
use crate::layout::Layout;
use crate::link::linux_libraries;
use crate::link::provenance::{self, CarriedLibrary};
use crate::native::elf::Elf;
use crate::target::Target;
use crate::tree::{self, Content, Tree};

/// Native libraries inside jars take these for granted, and older glibc loads the last two to look up names.
const COMMON_LIBRARIES: [&str; 7] = [
    "libstdc++.so.6",
    "libgcc_s.so.1",
    "libz.so.1",
    "librt.so.1",
    "libutil.so.1",
    "libnss_files.so.2",
    "libnss_dns.so.2",
];
/// The JVM needs this locale for file names beyond ASCII.
const UTF8_LOCALE: &str = "usr/lib/locale/C.utf8";

/// Returns all files of the base, with their paths from its root.
pub fn files(layout: &Layout<'_>) -> Result<Tree> {
    let libraries = find_with_their_needs(wanted_libraries(layout)?, layout.target);
    if !libraries.iter().any(|library| library.name == glibc::LIBC) {
        fail!("this machine has no glibc to make a base image from"; "choose a --base-image");
    }
    let mut system = Tree::default();
    for library in &libraries {
        system.put_executable(place_of(library, layout.target)?, Content::from_disk(&library.source)?);
    }
    system.graft("usr/share/licenses", provenance::licences(&libraries)?)?;
    if let Ok(locale) = Tree::from_disk(&Path::new("/").join(UTF8_LOCALE), UTF8_LOCALE, |_| false) {
        system.graft("", locale)?;
    }

    let app_user = format!("nonroot:x:{USER_ID}:{USER_ID}::/{USER_HOME}:/sbin/nologin");
    system.put("etc/passwd", format!("root:x:0:0::/root:/sbin/nologin\n{app_user}\n"));
    system.put("etc/group", format!("root:x:0:\nnonroot:x:{USER_ID}:\n"));
    system.put("etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n");
    Ok(system)
}

/// Returns the names of the libraries that the JVM and the app's own native libraries may load.
fn wanted_libraries(layout: &Layout<'_>) -> Result<Vec<String>> {
    let mut names = Vec::new();
    if let Some(needs) = &layout.needs {
        names.extend(needs.libraries.iter().filter(|name| linux_dependencies::is_basic(name)).cloned());
    }
    names.extend(COMMON_LIBRARIES.map(str::to_owned));
    for (path, file) in &layout.tree.files {
        let is_apps_library = !is_in_runtime(path) && path.contains(".so");
        if is_apps_library && let Some(elf) = Elf::of(&file.content)? {
            names.extend(elf.needed);
        }
    }
    Ok(names)
}

/// Finds the named libraries on this machine, and all that those need. One that is not there is left out.
fn find_with_their_needs(mut pending: Vec<String>, target: Target) -> Vec<CarriedLibrary> {
    let folders = linux_libraries::system_folders(target);
    let mut seen = BTreeSet::new();
    let mut libraries = Vec::new();
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        if let Some(found) = linux_libraries::find_library(&name, &folders, target) {
            pending.extend(found.elf.needed);
            libraries.push(CarriedLibrary { name, source: found.path });
        }
    }
    libraries
}

/// A library stays in the folder that it has on this machine, but the loader must be where programs name it.
fn place_of(library: &CarriedLibrary, target: Target) -> Result<String> {
    if glibc::is_loader(&library.name) {
        let folder = tree::parent(glibc::loader_path(target.arch())).trim_start_matches('/');
        return Ok(tree::join(folder, &library.name));
    }
    tree::portable(library.source.with_file_name(&library.name).strip_prefix("/")?)
}
