//! Collects the files of a JDK that a runtime gets, and tells the user of those that are left out.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rpack_contract::app::layout::RUNTIME_DIR;

use super::known_files::library_name;
use super::owners::JdkFiles;
use super::settings;
use crate::jdk::Jdk;
use crate::modules::Selection;
use crate::target::Os;
use crate::tree::{self, Content, Tree};
use crate::ui;

/// A script, an ELF file, a Mach-O file and a universal Mach-O file begin with these. The last is a class's too.
const PROGRAM_MAGICS: [&[u8]; 4] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
const LONGEST_MAGIC: u64 = 4;
/// Without `--verbose`, a list names no more files than this.
const MAX_LISTED: usize = 30;

pub fn of_modules(jdk: &Jdk, selection: &Selection, vm_options: &[String]) -> Result<Tree> {
    let JdkFiles { owned, mut private, mut unknown } = JdkFiles::of(jdk, selection)?;
    let mut runtime = Tree::default();
    for (path, file) in owned {
        if file.module_in(selection).is_none() {
            continue;
        }
        if path.starts_with("legal/") && !file.content.inspect(could_be_a_licence)? {
            private.insert(path);
        } else {
            runtime.put(path, file.content);
        }
    }

    let inlined = settings::make_portable(&mut runtime, jdk, vm_options)?;
    // A file whose settings became part of `java.security` is not lost to the app.
    unknown.retain(|_, content| !is_one_of(content, &inlined));
    report_left_out(jdk, private, unknown.into_keys());

    // Only the modules from the user's jmods have files of their own, and all of those are wanted.
    for module in selection.keys() {
        runtime.files.extend(jdk.modules[module].files.files.clone());
    }
    if jdk.java_home.target.os() != Os::Windows {
        for (path, file) in &mut runtime.files {
            file.executable = is_program(path, &file.content)?;
        }
    }
    Ok(runtime)
}

/// A licence is text, and holds no key.
fn could_be_a_licence(bytes: &[u8]) -> bool {
    memchr::memchr(0, bytes).is_none() && memchr::memmem::find(bytes, b"PRIVATE KEY-----").is_none()
}

fn is_one_of(content: &Content, real_paths: &BTreeSet<PathBuf>) -> bool {
    let Some(path) = content.disk_path() else { return false };
    dunce::canonicalize(path).is_ok_and(|real_path| real_paths.contains(&real_path))
}

/// A file's mode cannot tell, since jmods, zip files and Windows hosts keep none.
fn is_program(path: &str, content: &Content) -> Result<bool> {
    let name = tree::file_name(path);
    let is_in_program_folder = path.starts_with("bin/") || path.starts_with("lib/");
    if !is_in_program_folder || library_name(name).is_some() {
        return Ok(false);
    }
    if tree::parent(path) == "bin" || name == "jspawnhelper" {
        return Ok(true);
    }
    let head = content.head(LONGEST_MAGIC)?;
    Ok(!name.ends_with(".class") && PROGRAM_MAGICS.iter().any(|magic| head.starts_with(magic)))
}

fn report_left_out(jdk: &Jdk, private: BTreeSet<String>, unknown: impl Iterator<Item = String>) {
    let mut harmless = private;
    let mut perhaps_needed = BTreeSet::new();
    for path in unknown {
        // The JVM reads no file that lies at the top of the JDK, so no app can miss one.
        if path.contains('/') {
            perhaps_needed.insert(path);
        } else {
            harmless.insert(path);
        }
    }

    let jdk_dir = jdk.java_home.path.display();
    if !harmless.is_empty() {
        ui::note(format_args!("left out, as private to {jdk_dir}:{}", list(&harmless)));
    }
    if !perhaps_needed.is_empty() {
        ui::warn(format_args!("left out of {jdk_dir}, as no part of a JDK:{}", list(&perhaps_needed)));
        ui::hint(format_args!("if the app needs one of them, add it with --include FILE={RUNTIME_DIR}/PATH"));
    }
}

/// Returns an indented line for each path.
fn list(paths: &BTreeSet<String>) -> String {
    let limit = if ui::shows(ui::Verbosity::Verbose) { paths.len() } else { MAX_LISTED };
    let mut text: String = paths.iter().take(limit).map(|path| format!("\n  {path}")).collect();
    if paths.len() > limit {
        text += &format!("\n  and {} more, which --verbose lists", paths.len() - limit);
    }
    text
}
