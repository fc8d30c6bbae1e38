//! How an app is installed on Linux, for deb, rpm and oci alike. It is all plain files: the
//! system's own triggers pick up menu entries and file types.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::app::about::About;
use crate::layout::{Layout, desktop};
use crate::names::{is_identifier_letter, slug};
use crate::tree::Tree;

/// Libraries that only some features load: by how their names begin, with Debian's packages for them.
const OPTIONAL_LIBRARIES: [(&str, &str); 12] = [
    ("libX11.", "libx11-6"),
    ("libXext.", "libxext6"),
    ("libXi.", "libxi6"),
    ("libXinerama.", "libxinerama1"),
    ("libXrandr.", "libxrandr2"),
    ("libXrender.", "libxrender1"),
    ("libXtst.", "libxtst6"),
    ("libXxf86vm.", "libxxf86vm1"),
    ("libasound.", "libasound2t64 | libasound2"),
    ("libfontconfig.", "libfontconfig1"),
    ("libgtk-3.", "libgtk-3-0t64 | libgtk-3-0"),
    ("libpcsclite.", "libpcsclite1"),
];
const BASIC_LIBRARIES: [(&str, &str); 3] =
    [("libgcc_s.", "libgcc-s1 | libgcc1"), ("libstdc++.", "libstdc++6"), ("libz.", "zlib1g")];

pub struct Install {
    /// The app's home, with no leading `/`, as all paths here.
    pub home: String,
    pub tree: Tree,
    /// Each with its target.
    pub links: Vec<(String, String)>,
    /// The files whose edits an upgrade must keep.
    pub config_files: BTreeSet<String>,
}

pub struct Dependency {
    pub library: String,
    pub debian_packages: &'static str,
    pub is_required: bool,
}

/// Debian wants two characters at least.
pub fn package_name(about: &About) -> String {
    let name = slug(&about.name);
    if name.len() < 2 { format!("{name}-app") } else { name }
}

impl Install {
    pub fn of(layout: &Layout<'_>) -> Result<Self> {
        let home = format!("opt/{}", package_name(layout.about));
        let command = |name: &str| if name.chars().all(is_identifier_letter) { name.to_owned() } else { slug(name) };
        let links = layout
            .launchers
            .iter()
            .map(|launcher| (format!("usr/bin/{}", command(&launcher.name)), format!("/{home}/{}", launcher.path)))
            .collect();
        let config_files = layout.config_files.iter().map(|file| format!("{home}/{file}")).collect();
        let mut tree = layout.tree.clone().below(&home);
        tree.empty_folders.insert("usr/bin".into());
        tree.graft("usr/share", desktop::files(layout, |launcher| format!("/usr/bin/{}", command(&launcher.name)))?)?;
        Ok(Self { home, tree, links, config_files })
    }
}

/// Beside glibc. A console app can do without a display or fonts, so those are only recommended.
pub fn dependencies(layout: &Layout<'_>) -> Vec<Dependency> {
    let mut libraries = layout.needs.clone().unwrap_or_default().libraries;
    // The JDK loads this one by name, so no binary lists it.
    libraries.extend(layout.has_desktop().then(|| "libfontconfig.so.1".to_owned()));
    let is_gui = layout.launchers.iter().any(|launcher| launcher.gui);
    let dependency = |library: String| {
        let find = |table: &[(&str, &'static str)]| {
            table.iter().find(|(start, _)| library.starts_with(start)).map(|row| row.1)
        };
        let for_windows = is_gui && !["libasound.", "libpcsclite."].iter().any(|start| library.starts_with(start));
        let (debian_packages, is_required) = find(&BASIC_LIBRARIES)
            .map(|names| (names, true))
            .or(find(&OPTIONAL_LIBRARIES).map(|names| (names, for_windows)))?;
        Some(Dependency { library, debian_packages, is_required })
    };
    libraries.into_iter().filter_map(dependency).collect()
}

/// Whether the JVM itself, with no display, sound or smart card, may need this library.
pub fn is_basic(library: &str) -> bool {
    !OPTIONAL_LIBRARIES.iter().any(|(start, _)| library.starts_with(start))
}
