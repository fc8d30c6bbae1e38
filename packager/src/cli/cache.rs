//! `rpack cache`.

use anyhow::Result;
use clap::Subcommand;
use walkdir::WalkDir;

use crate::ui;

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
    let cache = crate::cache::folder()?;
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
    let before = size();
    for folder in DISPOSABLE.iter().map(|kind| cache.join(kind)).filter(|folder| folder.exists()) {
        fs_err::remove_dir_all(folder)?;
    }
    rpack_stub::clean_app_caches(&cache);
    Ok(format!("Removed {} from {}\n", ui::megabytes(before.saturating_sub(size())), cache.display()))
}
