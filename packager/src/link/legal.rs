//! Completes the runtime's `legal/` folder. Whoever hands out an OpenJDK runtime must hand out its licence, and say
//! where its source is.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use rpack_contract::app::layout::RUNTIME_DIR;

use super::provenance::{self, DEBIAN_LICENCES};
use super::settings::without_logins;
use crate::jdk::java_home::JavaHome;
use crate::jdk::licence;
use crate::tree::{self, Content, Tree};
use crate::ui;

const BASE_FOLDER: &str = "legal/java.base";
const SOURCE_NOTE: &str = "legal/SOURCE.md";
/// Debian and its kin keep the GPL's text under this name.
const DEBIAN_GPL: &str = "GPL-2";
/// A text of up to this size is cheaper to repeat than to look up.
const MAX_REPEATED_BYTES: u64 = 1000;

pub fn complete(runtime: &mut Tree, java_home: &JavaHome) -> Result<()> {
    if !licence::FILES.iter().any(|path| runtime.files.contains_key(*path)) {
        add_missing_licence(runtime, java_home)?;
    }
    // A runtime that rpack made has the note already, and knows less than its JDK did.
    if !runtime.files.contains_key(SOURCE_NOTE) && !licence::restricts_redistribution(java_home) {
        runtime.put(SOURCE_NOTE, source_note(java_home));
    }
    point_at_first_copies(runtime)
}

/// Debian takes the licence out of the JDK. Its `copyright` file has the Classpath Exception, and refers
/// to the system's copy of the GPL.
fn add_missing_licence(runtime: &mut Tree, java_home: &JavaHome) -> Result<()> {
    // The second place is Java 8's, whose Java home is the JRE inside the JDK.
    let docs_folders = [java_home.path.join("docs"), java_home.path.with_file_name("docs")];
    let copyright = docs_folders.iter().find_map(|folder| provenance::of_debian_copyright(&folder.join("copyright")));
    let mut texts = copyright.unwrap_or_default();

    let is_openjdk = runtime.files.keys().any(|path| tree::file_name(path) == "ASSEMBLY_EXCEPTION");
    let system_gpl = Path::new(DEBIAN_LICENCES).join(DEBIAN_GPL);
    if let Some(gpl) = texts.files.remove(DEBIAN_GPL) {
        texts.files.insert("LICENSE".into(), gpl);
    } else if is_openjdk && system_gpl.is_file() {
        texts.put("LICENSE", Content::from_disk(&system_gpl)?);
    } else {
        ui::warn(format_args!(
            "the JDK in {} has no licence text; add it with --include FILE={RUNTIME_DIR}/{BASE_FOLDER}/LICENSE",
            java_home.path.display()
        ));
    }
    for (path, file) in texts.below(BASE_FOLDER).files {
        runtime.files.entry(path).or_insert(file);
    }
    Ok(())
}

fn source_note(java_home: &JavaHome) -> String {
    let version = java_home.version.to_string();
    let build = java_home.full_version().unwrap_or(&version);
    let mut note = format!("# Source code\n\nThis runtime is a part of OpenJDK {build}.\n\n");
    add_item(&mut note, "Built by", java_home.vendor());
    add_item(&mut note, "Repository", java_home.field("SOURCE_REPO"));
    add_item(&mut note, "Revision", java_home.field("SOURCE"));
    if let Some(distribution @ ("Debian" | "Ubuntu")) = java_home.vendor() {
        let package = format!("openjdk-{} of {distribution}", java_home.version.feature());
        add_item(&mut note, "Source package", Some(&package));
    }
    add_item(&mut note, "The OpenJDK project's sources", Some("https://github.com/openjdk"));
    note
}

/// Adds a line to the note's list, unless the JDK does not state the value.
fn add_item(note: &mut String, label: &str, value: Option<&str>) {
    let value = value.unwrap_or_default().trim();
    if !value.is_empty() && value != "N/A" {
        *note += &format!("- {label}: {}\n", without_logins(value));
    }
}

/// Each module repeats the JDK's licence. As on Windows JDKs, the repeats only say where it is.
fn point_at_first_copies(runtime: &mut Tree) -> Result<()> {
    let mut texts: Vec<_> = runtime.files.iter_mut().collect();
    // Readers look in java.base, though a vendor's module may come before it in the alphabet.
    texts.sort_by_key(|(path, _)| tree::parent(path) != BASE_FOLDER);

    let mut first_copies = HashMap::new();
    for (path, file) in texts {
        let Some(path) = path.strip_prefix("legal/") else { continue };
        if file.content.size() <= MAX_REPEATED_BYTES {
            continue;
        }
        let name_and_digest = (tree::file_name(path), file.content.digest()?.to_owned());
        let first_copy = *first_copies.entry(name_and_digest).or_insert(path);
        if first_copy != path {
            file.content = format!("Please see ../{first_copy}\n").into();
        }
    }
    Ok(())
}
