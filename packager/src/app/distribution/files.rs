//! Reads a distribution's files into the app.

use std::path::Path;

use anyhow::Result;
use rpack_contract::app::layout::{LIB_DIR, PRIVATE_DIR, RUNTIME_DIR, console_twin_name};

use super::folder::Distribution;
use crate::app::loose_files::{LooseFiles, Origin};
use crate::request::project_file;
use crate::tree::{self, Tree};
use crate::{ui, wildcards};

/// A distribution goes into this folder if it cannot lie in the app home itself.
const SUBFOLDER: &str = "app";

/// Returns the place of the distribution's root. That is the app home, unless a file of rpack's needs a name there.
pub fn folder_in_app(distribution: &Distribution, launcher_names: &[String]) -> &'static str {
    let root = &distribution.root;
    let mut needed = vec![RUNTIME_DIR.to_owned(), PRIVATE_DIR.to_owned()];
    for name in launcher_names {
        needed.extend([name.clone(), format!("{name}.exe"), format!("{}.exe", console_twin_name(name))]);
    }
    let is_taken = |path: &String| !wildcards::find(root, &glob::Pattern::escape(path)).is_empty();
    // The launcher would take a folder with a jimage for the runtime itself.
    let is_a_runtime = root.join("lib/modules").is_file();
    if needed.iter().any(is_taken) || root.join(LIB_DIR).is_file() || is_a_runtime { SUBFOLDER } else { "" }
}

pub fn read_files(distribution: &Distribution, folder: &str, loose_files: &mut LooseFiles<'_>) -> Result<Tree> {
    let root = &distribution.root;
    let mut left_out: Vec<_> = fs_err::read_dir(root)?.flatten().map(|entry| entry.path()).collect();
    left_out.retain(|path| is_the_makers_own(path));
    left_out.sort();
    // What comes in an archive has been handed out already.
    if distribution.scratch.is_some() {
        left_out.clear();
    }
    if !left_out.is_empty() {
        let names: Vec<_> =
            left_out.iter().filter_map(|path| path.file_name()).map(|name| name.to_string_lossy()).collect();
        ui::note(format_args!("left out of {}: {}; --include ships them", distribution.shown, names.join(", ")));
    }

    let mut files = loose_files.read(root, folder, Origin::Distribution { left_out: &left_out })?;
    // A zip file that was made on Windows has no modes, and scripts call each other.
    for path in distribution.scripts.iter().filter_map(|script| script.shell.as_ref()) {
        if let Some(file) = files.files.get_mut(&tree::join(folder, path)) {
            file.executable |= file.content.head(2)? == b"#!";
        }
    }
    Ok(files)
}

/// Whether something at the top of a folder belongs to the work on the app, and may hold secrets: a hidden folder
/// such as `.git`, a file of variables, or rpack's own options.
fn is_the_makers_own(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (name.starts_with('.') && path.is_dir())
        || name.starts_with(".env")
        || name.eq_ignore_ascii_case(project_file::NAME)
}
