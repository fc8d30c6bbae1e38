//! Checks that the app can start on a base image. Otherwise it would fail only at `docker run`, with "no such file".

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rpack_contract::app::layout::is_in_runtime;

use super::binary::{Binary, NeededVersion};
use super::files::{BaseFiles, Node};
use crate::error::fail;
use crate::formats::common::linux_dependencies;
use crate::formats::oci::glibc;
use crate::formats::oci::image::Image;
use crate::layout::Layout;
use crate::link::linux_libraries;
use crate::native::elf::GlibcVersion;
use crate::target::Target;
use crate::tree::{self, File};
use crate::ui;

const HINT_FOR_NO_GLIBC: &str = "choose a --base-image with glibc, such as debian:stable-slim";
const HINT_FOR_OLD_BASE: &str =
    "choose a newer --base-image, or a --jdk that is built for older systems, as Temurin is";
/// A JVM loads these libraries of the runtime before any code of the app.
const LOADED_AT_START: [&str; 7] =
    ["libjvm.so", "libjava.so", "libjimage.so", "libverify.so", "libzip.so", "libnio.so", "libnet.so"];

/// Finds libraries in the base as its dynamic loader would.
struct Loader {
    files: BaseFiles,
    search_folders: Vec<String>,
    target: Target,
}

/// A program or a library that is loaded as the JVM starts.
struct Loaded {
    /// Messages call it so.
    name: String,
    binary: Binary,
}

pub fn check(base: &Image, layout: &Layout<'_>) -> Result<()> {
    let loader = Loader::new(base, layout.target)?;
    let Some(needs) = &layout.needs else { return Ok(()) };
    loader.check_glibc(needs.glibc)?;
    loader.check_start(layout)?;
    for library in &needs.libraries {
        if linux_dependencies::is_basic(library) && !glibc::is_loader(library) && loader.find(library).is_none() {
            ui::warn(format_args!("the base image lacks {library}, which a part of the runtime needs"));
        }
    }
    for library in &needs.of_app.required {
        if loader.find(library).is_none() {
            ui::warn(format_args!("the base image lacks {library}, which the app's native code needs"));
        }
    }
    Ok(())
}

impl Loader {
    fn new(base: &Image, target: Target) -> Result<Self> {
        let mut search_folders = Vec::new();
        for variable in base.configuration.environment() {
            if let Some(list) = variable.strip_prefix("LD_LIBRARY_PATH=") {
                search_folders.extend(list.split(':').map(str::to_owned));
            }
        }
        search_folders.extend(linux_libraries::system_folders(target));
        Ok(Self { files: BaseFiles::of(&base.layers)?, search_folders, target })
    }

    /// Returns a library of the target's architecture, or else a file of that name that could not be looked into.
    fn find(&self, name: &str) -> Option<&Node> {
        let in_folders = self.search_folders.iter().map(|folder| format!("{folder}/{name}"));
        let in_cache = self.files.paths_in_loader_cache().iter().filter(|path| tree::file_name(path) == name);
        let mut unreadable = None;
        for path in in_folders.chain(in_cache.cloned()) {
            match self.files.get(&path) {
                Some(node @ Node::Library(library)) if library.arch == Some(self.target.arch()) => return Some(node),
                Some(node @ Node::OtherFile) => unreadable = Some(node),
                _ => {}
            }
        }
        unreadable
    }

    fn check_glibc(&self, needed: GlibcVersion) -> Result<()> {
        // musl's stand-ins for glibc have its names, and none of its versions.
        let Some(present) = self.glibc_version() else {
            if self.files.has_musl() {
                fail!("it is built on musl, as Alpine is, and the app needs glibc"; "{HINT_FOR_NO_GLIBC}");
            }
            fail!("it has no glibc for {}, which the app needs", self.target; "{HINT_FOR_NO_GLIBC}");
        };
        let loader_path = glibc::loader_path(self.target.arch());
        if self.files.get(loader_path).is_none() {
            fail!("it lacks {loader_path}, the part of glibc that starts programs"; "{HINT_FOR_NO_GLIBC}");
        }
        if present < needed {
            fail!("it has glibc {present}, and the app needs {needed}"; "{HINT_FOR_OLD_BASE}");
        }
        Ok(())
    }

    fn glibc_version(&self) -> Option<GlibcVersion> {
        let Node::Library(libc) = self.find(glibc::LIBC)? else { return None };
        libc.defined_versions.iter().filter_map(|name| GlibcVersion::of_symbol_version(name)).max()
    }

    /// Follows what the launchers and the JVM need, through the runtime's libraries and the base's.
    fn check_start(&self, layout: &Layout<'_>) -> Result<()> {
        let runtime_files = runtime_files_by_name(layout);
        let mut pending = loaded_first(layout, &runtime_files)?;
        let mut seen: BTreeSet<String> = pending.iter().map(|loaded| loaded.name.clone()).collect();
        while let Some(dependent) = pending.pop() {
            for name in &dependent.binary.needed_libraries {
                // The loader itself is loaded already, wherever its file is.
                if glibc::is_loader(name) {
                    continue;
                }
                let binary = match runtime_files.get(name.as_str()) {
                    Some(_) if seen.contains(name) => continue,
                    Some(file) => file.content.inspect(Binary::parse)?,
                    None => self.require(name, &dependent)?,
                };
                let Some(binary) = binary else { continue };
                let library = Loaded { name: name.clone(), binary };
                check_versions(&dependent, &library)?;
                if seen.insert(name.clone()) {
                    pending.push(library);
                }
            }
        }
        Ok(())
    }

    /// Fails if the base lacks the library. Returns `None` if it has a file of that name that cannot be looked into.
    fn require(&self, name: &str, dependent: &Loaded) -> Result<Option<Binary>> {
        match self.find(name) {
            Some(Node::Library(library)) => Ok(Some(library.clone())),
            Some(_) => Ok(None),
            None => {
                fail!("it lacks {name}, which {} needs for the JVM to start", dependent.name;
                      "choose a --base-image that has it, or a --jdk that needs less, as Temurin does");
            }
        }
    }
}

fn runtime_files_by_name<'a>(layout: &'a Layout<'_>) -> BTreeMap<&'a str, &'a File> {
    let runtime_files = layout.tree.files.iter().filter(|(path, _)| is_in_runtime(path));
    runtime_files.map(|(path, file)| (tree::file_name(path), file)).collect()
}

/// Returns the launchers, and the libraries that a JVM loads by their names.
fn loaded_first(layout: &Layout<'_>, runtime_files: &BTreeMap<&str, &File>) -> Result<Vec<Loaded>> {
    let mut loaded = Vec::new();
    for launcher in &layout.launchers {
        if let Some(file) = layout.tree.files.get(&launcher.path)
            && let Some(binary) = file.content.inspect(Binary::parse)?
        {
            loaded.push(Loaded { name: "the launcher".to_owned(), binary });
        }
    }
    for name in LOADED_AT_START {
        if let Some(file) = runtime_files.get(name)
            && let Some(binary) = file.content.inspect(Binary::parse)?
        {
            loaded.push(Loaded { name: name.to_owned(), binary });
        }
    }
    Ok(loaded)
}

/// Fails if `provider` lacks a symbol version that `dependent` needs of it.
fn check_versions(dependent: &Loaded, provider: &Loaded) -> Result<()> {
    let defined = &provider.binary.defined_versions;
    // The loader takes a library that has no versions at all.
    if defined.is_empty() {
        return Ok(());
    }
    for NeededVersion { library, version } in &dependent.binary.needed_versions {
        if *library == provider.name && !defined.contains(version) {
            fail!("its {library} is too old: it lacks {version}, which {} needs for the JVM to start", dependent.name;
                  "{HINT_FOR_OLD_BASE}");
        }
    }
    Ok(())
}
