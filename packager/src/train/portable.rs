//! Makes a class archive fit any copy of the app.
//!
//! The JVM notes each jar's date in an archive, and refuses the archive if a date has changed, as it does
//! in any copy. So that check is turned off, and the launcher checks the jars' contents instead.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use memchr::memmem;

use crate::host;

/// The jars' date while the archive is made. It is any fixed one by which their records can be found in it.
const MARKER_DATE: u64 = 1_234_567_890;
/// Earlier JVMs never check a date that was 0.
const FIRST_JAVA_THAT_ALWAYS_CHECKS: u32 = 25;
/// In HotSpot's `AOTClassLocation`, the flag `_check_time` lies this far before `_timestamp`.
const FLAG_BEFORE_DATE: usize = 16;
/// The jar's path follows that record, this far after `_timestamp`.
const PATH_AFTER_DATE: usize = 16;

/// Gives the jars the date that they must have while the archive is made.
pub fn date_for_dump(jars: &[PathBuf], java: u32) -> Result<()> {
    set_dates(jars, if java < FIRST_JAVA_THAT_ALWAYS_CHECKS { 0 } else { MARKER_DATE })
}

/// Gives the jars another date than they had while the archive was made.
pub fn date_as_copied(jars: &[PathBuf]) -> Result<()> {
    set_dates(jars, MARKER_DATE + 1000)
}

fn set_dates(jars: &[PathBuf], seconds: u64) -> Result<()> {
    for jar in jars.iter().filter(|jar| jar.is_file()) {
        host::set_modified(jar, SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))?;
    }
    Ok(())
}

/// Turns off the check of each jar's date, and blanks out the path of the folder that the archive was made in.
pub fn without_traces(mut archive: Vec<u8>, folder: &Path) -> Vec<u8> {
    let dates: Vec<usize> = memmem::find_iter(&archive, &MARKER_DATE.to_le_bytes()).collect();
    for date in dates {
        let Some(flag) = date.checked_sub(FLAG_BEFORE_DATE) else { continue };
        // The same bytes may stand elsewhere by chance.
        let is_record = archive[flag] == 1 && archive.get(date + PATH_AFTER_DATE) == Some(&b'/');
        if is_record {
            archive[flag] = 0;
        }
    }

    let path = folder.as_os_str().as_encoded_bytes();
    let path_starts: Vec<usize> = memmem::find_iter(&archive, path).collect();
    for start in path_starts {
        // The first byte stays, so that the path is still absolute.
        archive[start + 1..start + path.len()].fill(b'_');
    }
    archive
}
