//! What has been made and waits in the staging folder, and how it is moved into place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::report::{Output, Report};
use crate::output::{EarlierApp, OutputFolder};

use crate::output::checksums::{self, Checksums};
use crate::tree::{self, Content};

/// A file or folder that waits to be published.
pub struct Staged<'a> {
    pub path: PathBuf,
    /// The path that it is to have, from the output folder.
    pub name: String,
    /// Its entry in the report. A bill of materials has none, and is listed among the extras.
    pub output: Option<Output>,
    pub replaces: Option<Replaced<'a>>,
    /// The SHA-256 of each of its files by the path from the output folder, if checksums are asked for.
    pub checksums: BTreeMap<String, String>,
}

/// The earlier app folder that a new one replaces.
pub struct Replaced<'a> {
    pub earlier_app: &'a EarlierApp,
    /// The user's files in it that have no place in the new one, and so must be saved first.
    pub displaced: Vec<PathBuf>,
}

/// `earlier_checksums` is the list to bring up to date, if one is asked for.
pub fn publish(
    all_staged: Vec<Staged<'_>>,
    earlier_checksums: Option<Checksums>,
    folder: &OutputFolder,
    report: &mut Report,
) -> Result<()> {
    let mut new_checksums = BTreeMap::new();
    let mut replaced_files = BTreeSet::new();
    for staged in all_staged {
        if let Some(Replaced { earlier_app, displaced }) = &staged.replaces {
            earlier_app.set_aside(displaced)?;
            replaced_files.extend(earlier_app.written().map(|file| tree::join(&staged.name, file)));
        }
        folder.publish(&staged.path, &staged.name)?;
        match staged.output {
            Some(output) => report.outputs.push(output),
            None => report.extras.push(folder.path.join(&staged.name).display().to_string()),
        }
        new_checksums.extend(staged.checksums);
    }

    if let Some(earlier) = earlier_checksums {
        let path = folder.staging().join(checksums::NAME);
        Content::from(earlier.text_with(&new_checksums, &replaced_files)).save(&path, false)?;
        folder.publish(&path, checksums::NAME)?;
        report.extras.push(folder.path.join(checksums::NAME).display().to_string());
    }
    Ok(())
}
