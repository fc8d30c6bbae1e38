//! Unpacks what packing needs of a JDK's archive.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rpack_contract::retry::while_held;
use walkdir::{DirEntry, WalkDir};

use super::java_home::is_java_home;
use super::records;
use crate::{archive, tree};

/// The Java home is looked for up to this many folders below the top of the archive.
const MAX_JAVA_HOME_DEPTH: usize = 5;

/// Unpacks the archive into `root`, and returns the Java home among its folders.
pub fn unpack(file: File, root: &Path) -> Result<PathBuf> {
    // Class archives, sources and jmods are half of a JDK's bytes, and packing needs only the names in the jmods.
    let is_wanted = |name: &str| !tree::has_extension(name, &["jsa"]) && !name.ends_with("/src.zip");
    archive::unpack(file, root, &is_wanted)?;
    let files: Vec<DirEntry> = WalkDir::new(root).into_iter().collect::<Result<_, _>>()?;
    for file in files {
        if file.file_type().is_file() && tree::has_extension(&file.file_name().to_string_lossy(), &["jmod"]) {
            replace_by_listing(file.path())?;
        }
    }

    let java_home = find_java_home(root).context("there is no Java runtime in the archive")?;
    // A JDK 8 describes itself beside its `jre` folder, and only that folder is kept.
    let own_release = java_home.join("release");
    let outer_release = java_home.with_file_name("release");
    if java_home != root && !own_release.exists() && outer_release.is_file() {
        fs_err::copy(outer_release, own_release)?;
    }
    Ok(java_home)
}

fn find_java_home(root: &Path) -> Option<PathBuf> {
    let walk = WalkDir::new(root).max_depth(MAX_JAVA_HOME_DEPTH).sort_by_file_name();
    walk.into_iter().flatten().map(DirEntry::into_path).find(|folder| is_java_home(folder))
}

fn replace_by_listing(jmod: &Path) -> Result<()> {
    let listing = records::listing(fs_err::File::open(jmod)?);
    fs_err::write(jmod.with_extension(records::LISTING_EXTENSION), listing)?;
    while_held(|| fs_err::remove_file(jmod))?;
    Ok(())
}
