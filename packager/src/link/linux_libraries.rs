//! A distribution's JDK takes libraries such as harfbuzz from its system. They are carried along,
//! under new names, so that they never stand in for the system's own in other libraries' eyes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::elf::Elf;
use super::provenance;
use crate::jdk::home::Home;
use crate::target::Target;
use crate::tree::{self, Content, Tree};
use crate::ui;

/// Left to the system: what every Linux has, and what must match its display, sound or daemons.
const SYSTEM_LIBRARIES: [&str; 22] = [
    "ld-linux",
    "libc.",
    "libdl.",
    "libm.",
    "libpthread.",
    "librt.",
    "libresolv.",
    "libutil.",
    "libnsl.",
    "libthread_db.",
    "libgcc_s.",
    "libstdc++.",
    "libz.",
    "libX",
    "libxcb",
    "libGL",
    "libwayland-",
    "libasound.",
    "libcups.",
    "libfontconfig.",
    "libpcsclite.",
    "libav",
];
/// A library that needs one of these belongs to that toolkit, and takes all it needs from the system.
const TOOLKITS: [&str; 6] = ["libgtk-", "libgdk-", "libatk-", "libpango", "libgobject-", "libgstreamer"];

/// What a Linux app needs of the machine that it runs on.
#[derive(Debug, Default, Clone)]
pub struct SystemNeeds {
    pub libraries: BTreeSet<String>,
    pub glibc: (u32, u32),
}

struct Binary {
    /// In the tree.
    path: String,
    /// Where it was found, for `$ORIGIN`.
    source: Option<PathBuf>,
    elf: Elf,
}

pub fn carry(runtime: &mut Tree, home: &Home) -> Result<SystemNeeds> {
    let mut binaries = Vec::new();
    for (path, file) in runtime.files.iter().filter(|(path, file)| file.executable || path.contains(".so")) {
        let source = file.content.disk_path().map(Path::to_owned);
        binaries.extend(Elf::of(&file.content)?.map(|elf| Binary { path: path.clone(), source, elf }));
    }
    let own: BTreeSet<String> = binaries.iter().map(|binary| tree::file_name(&binary.path).to_owned()).collect();
    let mut needs = SystemNeeds::default();
    let mut new_names: BTreeMap<String, String> = BTreeMap::new();
    let mut carried = Vec::new();

    let mut next = 0;
    while let Some(binary) = binaries.get(next) {
        next += 1;
        needs.glibc = needs.glibc.max(binary.elf.glibc);
        let starts_with_any = |name: &str, starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let is_of_toolkit = binary.elf.needed.iter().any(|name| starts_with_any(name, &TOOLKITS));
        let mut found = Vec::new();
        for name in binary.elf.needed.iter().filter(|name| !own.contains(*name) && !new_names.contains_key(*name)) {
            let is_systems = is_of_toolkit || starts_with_any(name, &SYSTEM_LIBRARIES) || !name.starts_with("lib");
            match (!is_systems).then(|| locate(name, binary.search_folders(home.target), home.target)).flatten() {
                Some((source, elf)) => found.push((name.clone(), source, elf)),
                None => {
                    if !is_systems {
                        ui::warn(format_args!(
                            "the runtime's {} needs {name}, which is not on this machine; the app's users must have it",
                            binary.path
                        ));
                    }
                    needs.libraries.insert(name.clone());
                }
            }
        }
        for (name, source, elf) in found {
            let new_name = name.replacen("lib", "jre", 1);
            let path = tree::join(home.libraries, &new_name);
            runtime.put(&path, provenance::without_install_path(&source)?);
            carried.push((name.clone(), source.clone()));
            new_names.insert(name, new_name);
            binaries.push(Binary { path, source: Some(source), elf });
        }
    }

    for binary in &binaries {
        let is_carried = new_names.values().any(|name| name == tree::file_name(&binary.path));
        let names_carried = binary.elf.needed.iter().any(|name| new_names.contains_key(name));
        if let Some(file) =
            runtime.files.get_mut(&binary.path).filter(|_| is_carried || names_carried || binary.elf.has_runpath())
        {
            let mut bytes = file.content.bytes()?.into_owned();
            binary.elf.edit(&mut bytes, |name| new_names.get(name).cloned());
            file.content = bytes.into();
        }
    }
    runtime.graft("legal", provenance::licences(&carried)?)?;
    Ok(needs)
}

impl Binary {
    /// Where this machine's loader would look for its libraries.
    fn search_folders(&self, target: Target) -> Vec<String> {
        let origin = self.source.as_deref().and_then(Path::parent).unwrap_or(Path::new("/")).to_string_lossy();
        let own =
            self.elf.search_path.iter().map(|folder| folder.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin));
        own.filter(|folder| Path::new(folder).is_absolute()).chain(system_folders(target)).collect()
    }
}

/// The real path of the first such library for `target` in `folders`.
pub fn locate(name: &str, folders: Vec<String>, target: Target) -> Option<(PathBuf, Elf)> {
    folders.into_iter().find_map(|folder| {
        let path = dunce::canonicalize(Path::new(&folder).join(name)).ok()?;
        let elf = Elf::of(&Content::from_disk(&path).ok()?).ok()?.filter(|elf| elf.is_arm == target.is_arm())?;
        Some((path, elf))
    })
}

pub fn system_folders(target: Target) -> Vec<String> {
    let multiarch = ["/lib", "/usr/lib"].map(|root| format!("{root}/{}-linux-gnu", target.arch().gnu_name()));
    multiarch.into_iter().chain(["/lib64", "/usr/lib64", "/lib", "/usr/lib"].map(str::to_owned)).collect()
}
