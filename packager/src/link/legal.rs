//! Whoever hands out an OpenJDK runtime must hand out its licence, and say where its source is.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::machine_settings::without_logins;
use super::provenance;
use crate::jdk::home::Home;
use crate::jdk::licence;
use crate::tree::{self, Content, Tree};
use crate::ui;

const FOLDER: &str = "legal/java.base";
const SOURCE_NOTE: &str = "legal/SOURCE.md";
/// Where Debian and its kin keep the text.
const SYSTEM_GPL: &str = "/usr/share/common-licenses/GPL-2";
/// A shorter text is cheaper to repeat than to look up.
const SHORTEST_SHARED: u64 = 1000;

pub fn complete(runtime: &mut Tree, home: &Home) -> Result<()> {
    if !licence::FILES.iter().any(|path| runtime.files.contains_key(*path)) {
        add_missing_licence(runtime, home)?;
    }
    // A runtime that rpack made has the note already, and knows less than its JDK did.
    if !runtime.files.contains_key(SOURCE_NOTE) && !licence::restricts_redistribution(home) {
        runtime.put(SOURCE_NOTE, source_note(home));
    }
    point_at_first_copies(runtime)
}

/// Debian takes the licence out of the JDK. Its `copyright` file has the Classpath Exception, and refers
/// to the system's copy of the GPL.
fn add_missing_licence(runtime: &mut Tree, home: &Home) -> Result<()> {
    let places = [home.path.join("docs/copyright"), home.path.with_file_name("docs").join("copyright")];
    let mut texts = places.iter().find_map(|file| provenance::of_debian_copyright(file)).unwrap_or_default();
    let is_openjdk = runtime.files.keys().any(|path| tree::file_name(path) == "ASSEMBLY_EXCEPTION");
    if let Some(gpl) = texts.files.remove("GPL-2") {
        texts.files.insert("LICENSE".into(), gpl);
    } else if is_openjdk && Path::new(SYSTEM_GPL).is_file() {
        texts.put("LICENSE", Content::from_disk(Path::new(SYSTEM_GPL))?);
    } else {
        ui::warn(format_args!(
            "the JDK in {} has no licence text; add it with --include FILE=jre/{FOLDER}/LICENSE",
            home.path.display()
        ));
    }
    for (path, file) in texts.below(FOLDER).files {
        runtime.files.entry(path).or_insert(file);
    }
    Ok(())
}

fn source_note(home: &Home) -> String {
    let feature = home.version.feature();
    let version = home.field("JAVA_RUNTIME_VERSION").map_or_else(|| home.version.to_string(), str::to_owned);
    let mut note = format!("# Source code\n\nThis runtime is a part of OpenJDK {version}.\n\n");
    let mut add = |label: &str, value: Option<&str>| {
        if let Some(value) = value.map(str::trim).filter(|value| !["", "N/A"].contains(value)) {
            note += &format!("- {label}: {}\n", without_logins(value));
        }
    };
    add("Built by", home.vendor());
    add("Repository", home.field("SOURCE_REPO"));
    add("Revision", home.field("SOURCE"));
    if let Some(distribution @ ("Debian" | "Ubuntu")) = home.vendor() {
        add("Source package", Some(&format!("openjdk-{feature} of {distribution}")));
    }
    add("The OpenJDK project's sources", Some("https://github.com/openjdk"));
    note
}

/// Each module repeats the JDK's licence. As on Windows JDKs, the repeats only say where it is.
fn point_at_first_copies(runtime: &mut Tree) -> Result<()> {
    let mut first: HashMap<(String, String), String> = HashMap::new();
    let mut texts: Vec<_> = runtime.files.iter_mut().filter(|(path, _)| path.starts_with("legal/")).collect();
    // Readers look in java.base, though a vendor's module may come before it in the alphabet.
    texts.sort_by_key(|(path, _)| tree::parent(path) != FOLDER);
    for (path, file) in texts {
        if file.content.size() <= SHORTEST_SHARED {
            continue;
        }
        let key = (tree::file_name(path).to_owned(), file.content.digest()?.to_owned());
        let original = first.entry(key).or_insert_with(|| path.clone());
        if original != path {
            file.content = format!("Please see ../{}\n", &original["legal/".len()..]).into();
        }
    }
    Ok(())
}
