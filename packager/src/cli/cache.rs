//! `rpack cache`.

use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use rpack_contract::retry::while_held;
use walkdir::WalkDir;

use crate::{cache, ui};

/// rpack's own downloads. The launcher's code cleans what apps keep.
const DISPOSABLE: [&str; 2] = ["jdks-v1", "images-v1"];

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Print the folder of downloaded JDKs and of packed apps' caches
    Dir,
    /// Remove all in it that no running app needs
    Clean,
}

pub fn run(command: CacheCommand) -> Result<String> {
    let cache = cache::location()?;
    if let CacheCommand::Dir = command {
        return Ok(format!("{}\n", cache.display()));
    }
    let size = || {
        WalkDir::new(&cache)
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.metadata().ok())
            .filter(|file| file.is_file())
            .map(|file| file.len())
            .sum::<u64>()
    };
    ui::start(ui::Verbosity::Normal);
    let _lock = cache::lock_for_cleaning(&cache);
    let before = size();
    for kind in DISPOSABLE {
        remove_at_once(&cache.join(kind))?;
    }
    rpack_contract::cache::clean_app_caches(&cache);
    Ok(format!("Removed {} from {}\n", ui::megabytes(before.saturating_sub(size())), cache.display()))
}

/// The folder is renamed first, so that an interrupted run leaves no half of a JDK for a pack to find.
fn remove_at_once(folder: &Path) -> Result<()> {
    let doomed = folder.with_extension("removed");
    if doomed.exists() {
        while_held(|| fs_err::remove_dir_all(&doomed))?;
    }
    if folder.exists() {
        while_held(|| fs_err::rename(folder, &doomed))?;
        while_held(|| fs_err::remove_dir_all(&doomed))?;
    }
    Ok(())
}
