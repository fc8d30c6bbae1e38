//! Works out what the app's own libraries need from a Linux system.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::elf::{Elf, GlibcVersion};
use super::library::Library;
use crate::target::Target;

/// The runtime has these libraries.
const IN_RUNTIME: &str = "libjvm libjawt libjava libjli libjsig libverify libawt libawt_xawt libmawt libnet libnio";
/// These are parts of glibc, as its loader is.
const IN_GLIBC: &str = "libc libm libdl libpthread librt libresolv libutil libanl libmvec";
const LOADER: &str = "ld-linux";
/// Toolkits with builds for several versions of GTK load the one for this, unless they are told otherwise.
const USUAL_GTK: &str = "libgtk-3.so.0";

/// The libraries go by the names that the loader looks for, such as `libgtk-3.so.0`.
#[derive(Debug, Default, Clone, PartialEq, Serialize)]
pub struct LibraryNeeds {
    /// The app cannot start without these.
    pub required: BTreeSet<String>,
    /// Only libraries that the app may never load need these.
    pub optional: BTreeSet<String>,
    /// The oldest glibc with which the app starts.
    #[serde(skip)]
    pub glibc: GlibcVersion,
}

impl LibraryNeeds {
    /// `certain` are the families of the libraries that the app loads whenever it runs.
    pub(super) fn of(libraries: &[Library], certain: BTreeSet<&str>) -> Self {
        let mut builds_by_family: BTreeMap<&str, Vec<&Elf>> = BTreeMap::new();
        let mut families_by_name: BTreeMap<&str, &str> = BTreeMap::new();
        for library in libraries {
            let Some(elf) = &library.elf else { continue };
            builds_by_family.entry(&library.family).or_default().push(elf);
            for name in elf.own_name.as_deref().into_iter().chain([library.file_name()]) {
                families_by_name.insert(name, &library.family);
            }
        }
        builds_by_family.values_mut().for_each(keep_usual_gtk);
        let is_from_system = |name: &str| !families_by_name.contains_key(name) && !is_always_there(name);

        let mut needs = Self::default();
        let mut pending = Vec::from_iter(certain.iter().copied());
        let mut seen = certain;
        while let Some(family) = pending.pop() {
            let Some(builds) = builds_by_family.get(family) else { continue };
            // The app picks one of several builds, so only what all of them need is certain.
            needs.glibc = needs.glibc.max(builds.iter().map(|elf| elf.glibc).min().unwrap_or_default());
            for name in builds[0].needed.iter().filter(|name| builds.iter().all(|elf| elf.needed.contains(name))) {
                if is_from_system(name) {
                    needs.required.insert(name.clone());
                } else if let Some(&shipped) = families_by_name.get(name.as_str())
                    && seen.insert(shipped)
                {
                    pending.push(shipped);
                }
            }
        }
        for name in builds_by_family.values().flatten().flat_map(|elf| &elf.needed) {
            if is_from_system(name) && !needs.required.contains(name) {
                needs.optional.insert(name.clone());
            }
        }
        needs
    }

    pub fn is_empty(&self) -> bool {
        self.required.is_empty() && self.optional.is_empty()
    }

    /// Returns the lines for a pack's summary, which are none if nothing is needed.
    pub fn summary(&self, target: Target) -> String {
        let mut text = String::new();
        if !self.required.is_empty() {
            text += &format!("On {target} its native code needs the system's {}\n", short_list(&self.required));
        }
        if !self.optional.is_empty() {
            text += &format!("On {target} its native code may use the system's {}\n", short_list(&self.optional));
        }
        text
    }
}

/// GTK comes first, since it brings most of the others along.
fn short_list(libraries: &BTreeSet<String>) -> String {
    const MOST_LISTED: usize = 6;
    let mut names: Vec<&str> = libraries.iter().map(String::as_str).collect();
    names.sort_by_key(|name| !name.starts_with("libgtk-"));
    if names.len() <= MOST_LISTED {
        return names.join(", ");
    }
    format!("{} and {} more (--json lists all)", names[..MOST_LISTED].join(", "), names.len() - MOST_LISTED)
}

/// Drops the builds for other versions of GTK, which a package should not even recommend.
fn keep_usual_gtk(builds: &mut Vec<&Elf>) {
    let is_for_usual_gtk = |elf: &&Elf| elf.needed.iter().any(|name| name == USUAL_GTK);
    if builds.iter().any(is_for_usual_gtk) {
        builds.retain(is_for_usual_gtk);
    }
}

/// Whether the runtime or glibc has the library.
pub fn is_always_there(name: &str) -> bool {
    let stem = name.split_once(".so").map_or(name, |(stem, _)| stem);
    name.starts_with(LOADER) || IN_RUNTIME.split(' ').chain(IN_GLIBC.split(' ')).any(|listed| listed == stem)
}
