//! Carries along the libraries that a distribution's JDK takes from its system, such as harfbuzz.
//!
//! They get new names, so that they never stand in for the system's own when another library asks for one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::provenance::{self, CarriedLibrary};
use crate::jdk::java_home::JavaHome;
use crate::native::LibraryNeeds;
use crate::native::elf::{Elf, GlibcVersion};
use crate::target::Target;
use crate::tree::{self, Content, Tree};
use crate::ui;

/// Libraries whose names begin with these are left to the system. Every Linux has them, or they must match its
/// display, sound or daemons.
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

/// A carried library has the second of these in place of the first. They are equally long, so a name can be
/// changed where it stands.
const LIBRARY_PREFIX: &str = "lib";
pub const CARRIED_PREFIX: &str = "jre";

/// What a Linux app needs of the machine that it runs on.
#[derive(Debug, Default, Clone)]
pub struct SystemNeeds {
    /// What the runtime and the launchers link to.
    pub libraries: BTreeSet<String>,
    /// What the app's own libraries link to.
    pub of_app: LibraryNeeds,
    /// The oldest glibc that will do.
    pub glibc: GlibcVersion,
}

impl SystemNeeds {
    pub fn with_app(self, of_app: &LibraryNeeds) -> Self {
        Self { glibc: self.glibc.max(of_app.glibc), of_app: of_app.clone(), ..self }
    }
}

/// Adds to the runtime the libraries that it needs and that other machines may lack, with their licences.
pub fn carry(runtime: &mut Tree, java_home: &JavaHome) -> Result<SystemNeeds> {
    let mut pending = binaries_in(runtime)?;
    let mut carrier = Carrier {
        runtime,
        java_home,
        own_names: pending.iter().map(|binary| tree::file_name(&binary.path).to_owned()).collect(),
        new_names: BTreeMap::new(),
        carried: Vec::new(),
        needs: SystemNeeds::default(),
    };
    let mut binaries = Vec::new();
    while let Some(binary) = pending.pop_front() {
        pending.extend(carrier.carry_libraries_of(&binary)?);
        binaries.push(binary);
    }
    for binary in &binaries {
        carrier.edit(binary)?;
    }
    carrier.runtime.graft("legal", provenance::licences(&carrier.carried)?)?;
    Ok(carrier.needs)
}

/// A program or library in the runtime.
struct Binary {
    /// The path in the runtime.
    path: String,
    /// Where the binary is on this machine, from which its search path's `$ORIGIN` follows.
    source: Option<PathBuf>,
    elf: Elf,
}

fn binaries_in(runtime: &Tree) -> Result<VecDeque<Binary>> {
    let mut binaries = VecDeque::new();
    for (path, file) in &runtime.files {
        if (file.executable || path.contains(".so"))
            && let Some(elf) = Elf::of(&file.content)?
        {
            let source = file.content.disk_path().map(Path::to_owned);
            binaries.push_back(Binary { path: path.clone(), source, elf });
        }
    }
    Ok(binaries)
}

impl Binary {
    /// Returns where this machine's loader would look for the binary's libraries.
    fn search_folders(&self, target: Target) -> Vec<String> {
        let origin = self.source.as_deref().and_then(Path::parent).unwrap_or(Path::new("/")).to_string_lossy();
        let mut folders = Vec::new();
        for folder in &self.elf.search_path {
            let folder = folder.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
            if Path::new(&folder).is_absolute() {
                folders.push(folder);
            }
        }
        folders.extend(system_folders(target));
        folders
    }
}

struct Carrier<'a> {
    runtime: &'a mut Tree,
    java_home: &'a JavaHome,
    /// The file names of the binaries that the runtime had to begin with.
    own_names: BTreeSet<String>,
    /// The new name of each carried library, by its old one.
    new_names: BTreeMap<String, String>,
    carried: Vec<CarriedLibrary>,
    needs: SystemNeeds,
}

impl Carrier<'_> {
    /// Carries each library that the binary needs, or notes that the system must have it. Returns the libraries
    /// that are new to the runtime.
    fn carry_libraries_of(&mut self, binary: &Binary) -> Result<Vec<Binary>> {
        let target = self.java_home.target;
        self.needs.glibc = self.needs.glibc.max(binary.elf.glibc);
        let belongs_to_toolkit = binary.elf.needed.iter().any(|name| starts_with_any(name, &TOOLKITS));

        let mut added = Vec::new();
        for name in &binary.elf.needed {
            if self.own_names.contains(name) || self.new_names.contains_key(name) {
                continue;
            }
            if belongs_to_toolkit || starts_with_any(name, &SYSTEM_LIBRARIES) || !name.starts_with(LIBRARY_PREFIX) {
                self.needs.libraries.insert(name.clone());
            } else if let Some(library) = find_library(name, &binary.search_folders(target), target) {
                added.push(self.add(name, library)?);
            } else {
                ui::warn(format_args!(
                    "the runtime's {} needs {name}, which is not on this machine; the app's users must have it",
                    binary.path
                ));
                self.needs.libraries.insert(name.clone());
            }
        }
        Ok(added)
    }

    fn add(&mut self, name: &str, library: FoundLibrary) -> Result<Binary> {
        let new_name = name.replacen(LIBRARY_PREFIX, CARRIED_PREFIX, 1);
        let path = tree::join(self.java_home.libraries, &new_name);
        self.runtime.put(&path, provenance::without_install_path(&library.path)?);
        self.carried.push(CarriedLibrary { name: name.to_owned(), source: library.path.clone() });
        self.new_names.insert(name.to_owned(), new_name);
        Ok(Binary { path, source: Some(library.path), elf: library.elf })
    }

    /// Makes the binary find the carried libraries. One that needs no change stays on disk, unread.
    fn edit(&mut self, binary: &Binary) -> Result<()> {
        let is_carried = self.new_names.values().any(|name| name == tree::file_name(&binary.path));
        let needs_carried = binary.elf.needed.iter().any(|name| self.new_names.contains_key(name));
        if (is_carried || needs_carried || binary.elf.has_runpath())
            && let Some(file) = self.runtime.files.get_mut(&binary.path)
        {
            let mut bytes = file.content.bytes()?.into_owned();
            binary.elf.turn_runpath_into_rpath(&mut bytes);
            binary.elf.rename_libraries(&mut bytes, &self.new_names);
            file.content = bytes.into();
        }
        Ok(())
    }
}

fn starts_with_any(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// A library on this machine.
pub struct FoundLibrary {
    /// The real path, with no link in it.
    pub path: PathBuf,
    pub elf: Elf,
}

/// Returns the first library of this name in `folders` that is for the target's architecture.
pub fn find_library(name: &str, folders: &[String], target: Target) -> Option<FoundLibrary> {
    let mut candidates = folders.iter().filter_map(|folder| read_library(&Path::new(folder).join(name)));
    candidates.find(|library| library.elf.arch == Some(target.arch()))
}

fn read_library(path: &Path) -> Option<FoundLibrary> {
    let path = dunce::canonicalize(path).ok()?;
    let content = Content::from_disk(&path).ok()?;
    let elf = Elf::of(&content).ok().flatten()?;
    Some(FoundLibrary { path, elf })
}

/// Returns the folders in which the loader of any distribution looks for libraries.
pub fn system_folders(target: Target) -> Vec<String> {
    let multiarch = ["/lib", "/usr/lib"].map(|root| format!("{root}/{}-linux-gnu", target.arch().gnu_name()));
    let plain = ["/lib64", "/usr/lib64", "/lib", "/usr/lib"].map(str::to_owned);
    multiarch.into_iter().chain(plain).collect()
}
