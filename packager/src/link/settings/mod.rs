//! Takes out of the runtime's settings files what belongs to the build machine: credentials, proxies,
//! and paths outside the app.
//!
//! A file with none of these keeps its bytes. One with some also loses its comments, since whoever edited it may
//! have left notes there.

mod machine;
mod other_syntax;
mod removals;
mod security;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rpack_java_files::properties::{self, Properties, Setting};

pub use self::machine::without_logins;
use self::other_syntax::Syntax;
use self::removals::{Objection, Removals};
use self::security::Inliner;
use crate::jdk::Jdk;
use crate::tree::{self, Tree};
use crate::ui;

/// Files whose names begin with these list the places where systems usually have things, and do without those
/// that are missing. So their paths may stay.
const LISTS_OF_USUAL_PLACES: [&str; 2] = ["fontconfig", "content-types"];

/// Returns the real paths of the files whose settings it made part of `java.security`.
pub fn make_portable(runtime: &mut Tree, jdk: &Jdk, vm_options: &[String]) -> Result<BTreeSet<PathBuf>> {
    let mut inliner = Inliner::new(jdk, vm_options);
    let mut report = String::new();
    for (path, file) in &mut runtime.files {
        if path.starts_with("legal/") {
            continue;
        }
        let name = tree::file_name(path);
        let mut removals = Removals::default();
        let rewritten = if tree::has_extension(name, &["properties", "security"]) {
            rewrite_properties(path, &file.content.bytes()?, &mut inliner, &mut removals)?
        } else if let Some(syntax) = Syntax::of(name) {
            syntax.rewrite(&file.content.bytes()?, &mut removals)
        } else {
            None
        };
        if let Some(bytes) = rewritten {
            file.content = bytes.into();
            report += &removals.report(path);
        }
    }
    if !report.is_empty() {
        ui::warn(format_args!("left out of the settings of {}:{report}", jdk.java_home.path.display()));
    }
    Ok(inliner.into_inlined_files())
}

/// Returns the new bytes of a file in the `.properties` format, or `None` if it needs no change.
fn rewrite_properties(
    path: &str,
    bytes: &[u8],
    inliner: &mut Inliner<'_>,
    removals: &mut Removals,
) -> Result<Option<Vec<u8>>> {
    let name = tree::file_name(path);
    let original = Properties::parse(bytes);
    let mut settings = original.settings.clone();
    if name == "java.security" {
        settings = inliner.inline(settings, path, removals)?;
        settings = security::without_native_providers(settings, removals);
        settings = without_objectionable(settings, name, removals);
        if !removals.is_empty() {
            security::renumber_lists(&mut settings);
        }
    } else {
        settings = without_objectionable(settings, name, removals);
    }
    if original.comments.iter().any(|comment| machine::is_private_comment(comment)) {
        removals.add_private_comment();
    }
    if settings == original.settings && removals.is_empty() {
        return Ok(None);
    }
    Ok(Some(properties::write(&settings).into_bytes()))
}

fn without_objectionable(settings: Vec<Setting>, file_name: &str, removals: &mut Removals) -> Vec<Setting> {
    let may_point_outside = LISTS_OF_USUAL_PLACES.iter().any(|prefix| file_name.starts_with(prefix));
    let mut kept = Vec::new();
    for setting in settings {
        match machine::objection_to(&setting.key, &setting.value) {
            None => kept.push(setting),
            Some(Objection::Outside) if may_point_outside => kept.push(setting),
            Some(objection) => removals.add(setting.key, objection),
        }
    }
    kept
}
