//! The system libraries that a Linux package depends on, and how much the app needs each.

use crate::layout::Layout;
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
    /// The packages that have it, with `|` between a new name and an old one.
    pub debian_packages: &'static str,
    /// A package only recommends a library that is not required.
    pub is_required: bool,
}

/// Returns the app's dependencies other than glibc. A console app can do without a display or fonts,
/// so it does not require those.
pub fn beside_glibc(layout: &Layout<'_>) -> Vec<Dependency> {
    let mut libraries = layout.needs.clone().unwrap_or_default().libraries;
    if layout.has_desktop() {
        // The JDK loads this one by name, so no binary lists it.
        libraries.insert("libfontconfig.so.1".to_owned());
    }
    let has_windows = layout.launchers.iter().any(|launcher| launcher.gui);
    let mut dependencies = Vec::new();
    for library in libraries {
        let Some(known) = look_up(&library) else { continue };
        let is_required = match known.purpose {
            Purpose::Jvm => true,
            Purpose::Graphics => has_windows,
            Purpose::Device => false,
        };
        dependencies.push(Dependency { library, debian_packages: known.debian_packages, is_required });
    }
    dependencies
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
