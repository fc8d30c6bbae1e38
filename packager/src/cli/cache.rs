//! `rpack cache`: shows or empties the cache folder.

use anyhow::Result;
use clap::Subcommand;

use crate::{cache, ui};

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Print the folder of downloaded JDKs and of packed apps' caches
    Dir,
    /// Remove all in it that no running app needs
    Clean,
}

pub fn run(command: CacheCommand) -> Result<String> {
    let location = cache::location()?;
    match command {
        CacheCommand::Dir => Ok(format!("{}\n", location.display())),
        CacheCommand::Clean => {
            ui::start(ui::Verbosity::Normal);
            Ok(format!("Removed {} from {}\n", ui::megabytes(cache::clean()?), location.display()))
        }
    }
}
