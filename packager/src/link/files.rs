//! Which of a JDK's files a runtime gets. The user is told of those that are no part of a JDK.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::known_files::library_name;
use super::owners::JdkFiles;
use super::settings;
use crate::jdk::Jdk;
use crate::modules::Selection;
use crate::target::Os;
use crate::tree::{self, Content, File, Tree};
use crate::ui;

const PROGRAM_MAGICS: [&[u8]; 4] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
const MOST_NAMED: usize = 30;

/// `vm_options` are the app's, since a security setting may depend on a system property.
pub fn of_modules(jdk: &Jdk, selection: &Selection, vm_options: &[String]) -> Result<Tree> {
    let JdkFiles { owned, mut private, unknown } = JdkFiles::of(jdk, selection)?;
    let mut tree = Tree::default();
    for (path, file) in owned {
        if file.module_in(selection).is_none() {
            continue;
        }
        if path.starts_with("legal/") && !file.content.inspect(could_be_a_licence)? {
            private.insert(path);
        } else {
            tree.put(path, file.content);
        }
    }
    let inlined = settings::make_portable(&mut tree, jdk, vm_options)?;
    let is_inlined = |content: &Content| {
        let real: Option<PathBuf> = content.disk_path().and_then(|path| dunce::canonicalize(path).ok());
        real.is_some_and(|real| inlined.contains(&real))
    };
    let unknown = unknown.into_iter().filter(|(_, content)| !is_inlined(content)).map(|(path, _)| path);
    report_left_out(jdk, private, unknown.collect());

    // The user gave these jmods, so all that they hold is wanted.
    for module in selection.keys() {
        tree.files.extend(jdk.modules[module].files.files.clone());
    }
    if jdk.home.target.os() != Os::Windows {
        for (path, file) in &mut tree.files {
            file.executable = is_program(path, file)?;
        }
    }
    Ok(tree)
}

fn could_be_a_licence(bytes: &[u8]) -> bool {
    memchr::memchr(0, bytes).is_none() && memchr::memmem::find(bytes, b"PRIVATE KEY-----").is_none()
}

/// Modes cannot tell: jmods, zip files and Windows hosts keep none.
fn is_program(path: &str, file: &File) -> Result<bool> {
    let name = tree::file_name(path);
    if library_name(name).is_some() || !(path.starts_with("bin/") || path.starts_with("lib/")) {
        return Ok(false);
    }
    if tree::parent(path) == "bin" || name == "jspawnhelper" {
        return Ok(true);
    }
    let head = file.content.head(4)?;
    Ok(!name.ends_with(".class") && PROGRAM_MAGICS.iter().any(|magic| head.starts_with(magic)))
}

fn report_left_out(jdk: &Jdk, private: BTreeSet<String>, unknown: BTreeSet<String>) {
    let home = jdk.home.path.display();
    // The JVM reads no file that lies in the home itself, so no app can miss one.
    let (at_the_top, in_folders): (BTreeSet<_>, _) = unknown.into_iter().partition(|path| !path.contains('/'));
    let harmless: BTreeSet<String> = private.into_iter().chain(at_the_top).collect();
    if !harmless.is_empty() {
        ui::note(format_args!("left out, as private to {home}:{}", list(&harmless)));
    }
    if !in_folders.is_empty() {
        ui::warn(format_args!("left out of {home}, as no part of a JDK:{}", list(&in_folders)));
        ui::hint("if the app needs one of them, add it with --include FILE=jre/PATH");
    }
}

fn list(paths: &BTreeSet<String>) -> String {
    let count = if ui::shows(ui::Verbosity::Verbose) { paths.len() } else { MOST_NAMED };
    let mut text: String = paths.iter().take(count).flat_map(|path| ["\n  ", path]).collect();
    if paths.len() > count {
        text += &format!("\n  and {} more, which --verbose lists", paths.len() - count);
    }
    text
}
