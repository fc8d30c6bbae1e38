//! Whether the app can start on a base image. Unchecked, it would fail only at `docker run`, with "no such file".

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Image;
use super::base_files::{BaseFiles, Binary, Node};
use crate::error::fail;
use crate::formats::common::linux_dependencies;
use crate::layout::Layout;
use crate::link::elf::GlibcVersion;
use crate::link::linux_libraries;
use crate::target::Target;
use crate::{tree, ui};

const LIBC: &str = "libc.so.6";
const WITH_GLIBC: &str = "choose a --base-image with glibc, such as debian:stable-slim";
/// The runtime's libraries that a JVM loads before any code of the app.
const LOADED_AT_START: [&str; 7] =
    ["libjvm.so", "libjava.so", "libjimage.so", "libverify.so", "libzip.so", "libnio.so", "libnet.so"];

struct Loader {
    files: BaseFiles,
    folders: Vec<String>,
    target: Target,
}

pub fn check(image: &Image, layout: &Layout<'_>) -> Result<()> {
    let target = layout.target;
    let mut folders = Vec::new();
    for setting in image.config["config"]["Env"].as_array().into_iter().flatten() {
        if let Some(list) = setting.as_str().and_then(|setting| setting.strip_prefix("LD_LIBRARY_PATH=")) {
            folders.extend(list.split(':').map(str::to_owned));
        }
    }
    folders.extend(linux_libraries::system_folders(target));
    let loader = Loader { files: BaseFiles::of(&image.layers)?, folders, target };

    let Some(needs) = &layout.needs else { return Ok(()) };
    loader.check_glibc(needs.glibc)?;
    loader.check_start(layout)?;
    for library in &needs.libraries {
        if linux_dependencies::is_basic(library) && !library.starts_with("ld-linux") && loader.find(library).is_none() {
            ui::warn(format_args!("the base image lacks {library}, which a part of the runtime needs"));
        }
    }
    Ok(())
}

impl Loader {
    /// A library of the target's architecture, or a file of that name that could not be looked into.
    fn find(&self, name: &str) -> Option<&Node> {
        let in_folders = self.folders.iter().map(|folder| format!("{folder}/{name}"));
        let in_cache = self.files.loader_cache().iter().filter(|path| tree::file_name(path) == name).cloned();
        let mut unreadable = None;
        for path in in_folders.chain(in_cache) {
            match self.files.get(&path) {
                Some(node @ Node::Library(library)) if library.arch == Some(self.target.arch()) => return Some(node),
                Some(node @ Node::Other) => unreadable = Some(node),
                _ => {}
            }
        }
        unreadable
    }

    fn check_glibc(&self, needed: GlibcVersion) -> Result<()> {
        let program_loader =
            if self.target.is_arm() { "/lib/ld-linux-aarch64.so.1" } else { "/lib64/ld-linux-x86-64.so.2" };
        // musl's stand-ins for glibc have its names, and none of its versions.
        let Some(present) = self.glibc_version() else {
            if self.files.has_musl() {
                fail!("it is built on musl, as Alpine is, and the app needs glibc"; "{WITH_GLIBC}");
            }
            fail!("it has no glibc for {}, which the app needs", self.target; "{WITH_GLIBC}");
        };
        if self.files.get(program_loader).is_none() {
            fail!("it lacks {program_loader}, the part of glibc that starts programs"; "{WITH_GLIBC}");
        }
        if present < needed {
            fail!("it has glibc {present}, and the app needs {needed}";
                  "choose a newer --base-image, or a --jdk that is built for older systems, as Temurin is");
        }
        Ok(())
    }

    fn glibc_version(&self) -> Option<GlibcVersion> {
        let Node::Library(libc) = self.find(LIBC)? else { return None };
        libc.defined_versions.iter().filter_map(|name| GlibcVersion::of_symbol_version(name)).max()
    }

    /// Follows what the launcher and the JVM need, through the app's own libraries and the image's.
    fn check_start(&self, layout: &Layout<'_>) -> Result<()> {
        let runtime = layout.tree.files.iter().filter(|(path, _)| path.starts_with("jre/"));
        let own: BTreeMap<&str, &tree::File> = runtime.map(|(path, file)| (tree::file_name(path), file)).collect();
        let mut pending: Vec<(String, Binary)> = Vec::new();
        for launcher in &layout.launchers {
            if let Some(file) = layout.tree.files.get(&launcher.path) {
                pending.extend(file.content.inspect(Binary::parse)?.map(|binary| ("the launcher".to_owned(), binary)));
            }
        }
        let mut seen: BTreeSet<String> = BTreeSet::new();
        for name in LOADED_AT_START {
            if let Some(file) = own.get(name) {
                seen.insert(name.to_owned());
                pending.extend(file.content.inspect(Binary::parse)?.map(|binary| (name.to_owned(), binary)));
            }
        }

        while let Some((user, binary)) = pending.pop() {
            // The program loader is there already, wherever its file is.
            for name in binary.needed.iter().filter(|name| !name.starts_with("ld-linux")) {
                let library = match (own.get(name.as_str()), self.find(name)) {
                    (Some(_), _) if seen.contains(name) => None,
                    (Some(file), _) => file.content.inspect(Binary::parse)?,
                    (None, Some(Node::Library(library))) => Some(library.clone()),
                    (None, Some(_)) => None,
                    (None, None) => {
                        fail!("it lacks {name}, which {user} needs for the JVM to start";
                              "choose a --base-image that has it, or a --jdk that needs less, as Temurin does");
                    }
                };
                let Some(library) = library else { continue };
                check_versions(&user, &binary, name, &library)?;
                if seen.insert(name.clone()) {
                    pending.push((name.clone(), library));
                }
            }
        }
        Ok(())
    }
}

fn check_versions(user: &str, binary: &Binary, name: &str, library: &Binary) -> Result<()> {
    // The loader takes a library that has no versions at all.
    if library.defined_versions.is_empty() {
        return Ok(());
    }
    for (version, definer) in &binary.needed_versions {
        if definer == name && !library.defined_versions.contains(version) {
            fail!("its {name} is too old: it lacks {version}, which {user} needs for the JVM to start";
                  "choose a newer --base-image, or a --jdk that is built for older systems, as Temurin is");
        }
    }
    Ok(())
}
