//! A base of just the system libraries that the app needs, taken from this machine.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::{USER, USER_HOME};
use crate::error::Hint;
use crate::formats::common::linux_dependencies;
use crate::layout::Layout;
use crate::link::elf::Elf;
use crate::link::linux_libraries::{self, FoundLibrary};
use crate::link::provenance::{self, CarriedLibrary};
use crate::tree::{self, Content, Tree};

/// What native libraries inside jars take for granted, and what older glibc loads to look up names.
const COMMON: [&str; 7] = [
    "libstdc++.so.6",
    "libgcc_s.so.1",
    "libz.so.1",
    "librt.so.1",
    "libutil.so.1",
    "libnss_files.so.2",
    "libnss_dns.so.2",
];

pub fn system(layout: &Layout<'_>) -> Result<Tree> {
    let target = layout.target;
    let runtime_needs =
        layout.needs.iter().flat_map(|needs| &needs.libraries).filter(|library| linux_dependencies::is_basic(library));
    let mut pending: Vec<String> = runtime_needs.cloned().chain(COMMON.map(str::to_owned)).collect();
    for (_, file) in layout.tree.files.iter().filter(|(path, _)| !path.starts_with("jre/") && path.contains(".so")) {
        pending.extend(Elf::of(&file.content)?.into_iter().flat_map(|elf| elf.needed));
    }

    let (mut system, mut seen, mut copied) = (Tree::default(), BTreeSet::new(), Vec::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        let Some(FoundLibrary { path: source, elf }) =
            linux_libraries::find_library(&name, &linux_libraries::system_folders(target), target)
        else {
            continue;
        };
        pending.extend(elf.needed);
        let place = match name.starts_with("ld-linux") {
            true => format!("{}/{name}", if target.is_arm() { "lib" } else { "lib64" }),
            false => tree::portable(source.with_file_name(&name).strip_prefix("/")?)?,
        };
        system.put_executable(place, Content::from_disk(&source)?);
        copied.push(CarriedLibrary { name, source });
    }
    copied
        .iter()
        .find(|library| library.name == "libc.so.6")
        .context("this machine has no glibc to make a base image from")
        .hint("choose a --base-image")?;
    system.graft("usr/share/licenses", provenance::licences(&copied)?)?;

    // File names beyond ASCII need it.
    if let Ok(locale) = Tree::from_disk(Path::new("/usr/lib/locale/C.utf8"), "usr/lib/locale/C.utf8", |_| false) {
        system.graft("", locale)?;
    }
    system.put(
        "etc/passwd",
        format!("root:x:0:0::/root:/sbin/nologin\nnonroot:x:{USER}:{USER}::/{USER_HOME}:/sbin/nologin\n"),
    );
    system.put("etc/group", format!("root:x:0:\nnonroot:x:{USER}:\n"));
    system.put("etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n");
    Ok(system)
}
