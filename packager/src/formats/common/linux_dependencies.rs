//! The system libraries that a Linux package depends on, and how much the app needs each.

use std::collections::BTreeMap;

use super::debian_packages;
use crate::layout::Layout;
use crate::link::linux_libraries::SystemNeeds;
use crate::native::elf::GlibcVersion;

/// What a library is needed for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// The JVM itself may need it.
    Jvm,
    /// Only windows and fonts need it.
    Graphics,
    /// Only sound or smart cards need it.
    Device,
}

struct KnownLibrary {
    /// The file's name begins with this, whatever its version.
    name_start: &'static str,
    debian_packages: &'static str,
    purpose: Purpose,
}

const fn library(name_start: &'static str, debian_packages: &'static str, purpose: Purpose) -> KnownLibrary {
    KnownLibrary { name_start, debian_packages, purpose }
}

const KNOWN_LIBRARIES: &[KnownLibrary] = &[
    library("libgcc_s.", "libgcc-s1 | libgcc1", Purpose::Jvm),
    library("libstdc++.", "libstdc++6", Purpose::Jvm),
    library("libz.", "zlib1g", Purpose::Jvm),
    library("libX11.", "libx11-6", Purpose::Graphics),
    library("libXext.", "libxext6", Purpose::Graphics),
    library("libXi.", "libxi6", Purpose::Graphics),
    library("libXinerama.", "libxinerama1", Purpose::Graphics),
    library("libXrandr.", "libxrandr2", Purpose::Graphics),
    library("libXrender.", "libxrender1", Purpose::Graphics),
    library("libXtst.", "libxtst6", Purpose::Graphics),
    library("libXxf86vm.", "libxxf86vm1", Purpose::Graphics),
    library("libfontconfig.", "libfontconfig1", Purpose::Graphics),
    library("libgtk-3.", "libgtk-3-0t64 | libgtk-3-0", Purpose::Graphics),
    library("libasound.", "libasound2t64 | libasound2", Purpose::Device),
    library("libpcsclite.", "libpcsclite1", Purpose::Device),
];

pub struct Dependency {
    /// The library's file name, such as `libz.so.1`.
    pub library: String,
    /// The packages that have it, with `|` between a new name and an old one. This is `None` if they are unknown.
    pub debian_packages: Option<&'static str>,
    /// A package only recommends a library that is not required.
    pub is_required: bool,
}

/// Returns the app's dependencies other than glibc. A console app can do without a display or fonts,
/// so it does not require those.
pub fn beside_glibc(layout: &Layout<'_>) -> Vec<Dependency> {
    let SystemNeeds { mut libraries, of_app, .. } = layout.needs.clone().unwrap_or_default();
    if layout.has_desktop() {
        // The JDK loads this one by name, so no binary lists it.
        libraries.insert("libfontconfig.so.1".to_owned());
    }
    let has_windows = layout.launchers.iter().any(|launcher| launcher.gui);
    let mut is_required_by_library = BTreeMap::new();
    for library in libraries {
        let Some(known) = look_up(&library) else { continue };
        let is_required = match known.purpose {
            Purpose::Jvm => true,
            Purpose::Graphics => has_windows,
            Purpose::Device => false,
        };
        is_required_by_library.insert(library, is_required);
    }
    for library in of_app.optional {
        is_required_by_library.entry(library).or_insert(false);
    }
    for library in of_app.required {
        is_required_by_library.insert(library, true);
    }

    let mut dependencies = Vec::new();
    for (library, is_required) in is_required_by_library {
        if can_be_provided(&library) {
            let known = look_up(&library).map(|known| known.debian_packages);
            let debian_packages = known.or_else(|| debian_packages::with_library(&library));
            dependencies.push(Dependency { library, debian_packages, is_required });
        }
    }
    dependencies
}

/// A binary may link to a path, or to any other text, and no package provides such a thing.
fn can_be_provided(library: &str) -> bool {
    library.starts_with("lib")
        && library.chars().all(|letter| letter.is_ascii_alphanumeric() || "._+-".contains(letter))
}

/// Returns the oldest version of glibc that the app runs on.
pub fn glibc_version(layout: &Layout<'_>) -> GlibcVersion {
    const NEEDED_BY_LAUNCHER: GlibcVersion = GlibcVersion { major: 2, minor: 17 };
    layout.needs.as_ref().map_or(NEEDED_BY_LAUNCHER, |needs| needs.glibc)
}

/// Whether the JVM itself, with no display, sound or smart card, may need this library.
pub fn is_basic(library: &str) -> bool {
    look_up(library).is_none_or(|known| known.purpose == Purpose::Jvm)
}

fn look_up(library: &str) -> Option<&'static KnownLibrary> {
    KNOWN_LIBRARIES.iter().find(|known| library.starts_with(known.name_start))
}
