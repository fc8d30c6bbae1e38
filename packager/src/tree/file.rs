//! A file of a tree: its content, its mode and its date.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::content::Content;
use crate::host;

/// A script, an ELF file and a Mach-O file begin with these bytes.
const PROGRAM_STARTS: [&[u8]; 3] = [b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe"];

#[derive(Clone)]
pub struct File {
    pub content: Content,
    pub executable: bool,
    /// The date in seconds since 1970, if the file keeps its own. The others get the build's fixed one.
    pub modified: Option<u32>,
    /// The linker made it, so many apps have the same. It is worth compressing hard, and keeping the result.
    pub is_from_jdk: bool,
}

impl File {
    pub fn new(content: impl Into<Content>, executable: bool) -> Self {
        Self { content: content.into(), executable, modified: None, is_from_jdk: false }
    }

    pub fn mode(&self) -> u32 {
        if self.executable { 0o755 } else { 0o644 }
    }

    /// Makes the new file `path`. It gets the file's own date if that has one, and else the present.
    pub(super) fn save(&self, path: &Path) -> Result<()> {
        self.content.save(path, self.executable)?;
        let Some(seconds) = self.modified else { return Ok(()) };
        let date = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into());
        Ok(host::set_modified(path, date)?)
    }

    /// Whether the file at `path` has the mode and the date that saving this one would give it.
    pub fn has_metadata_of(&self, path: &Path) -> io::Result<bool> {
        let has_mode = host::is_executable(path)?.is_none_or(|executable| executable == self.executable);
        Ok(has_mode && (self.modified.is_none() || self.modified == Some(date_of(path)?)))
    }

    pub(super) fn from_disk(path: &Path) -> Result<Self> {
        let content = Content::from_disk(path)?;
        let executable = match host::is_executable(path)? {
            Some(executable) => executable,
            // A Windows host keeps no modes, so the file's first bytes decide.
            None => {
                let head = content.head(4).unwrap_or_default();
                PROGRAM_STARTS.iter().any(|start| head.starts_with(start))
            }
        };
        Ok(Self::new(content, executable))
    }

    /// A file from disk gets the date that it has there, or `latest` if that is earlier.
    pub(super) fn keep_date(&mut self, latest: Option<u32>) -> io::Result<()> {
        if let Some(source) = self.content.disk_path() {
            self.modified = Some(date_of(source)?.min(latest.unwrap_or(u32::MAX)));
        }
        Ok(())
    }
}

/// The date in seconds since 1970, kept within the years that packages can state.
fn date_of(path: &Path) -> io::Result<u32> {
    let since_1970 = fs_err::metadata(path)?.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Ok(u32::try_from(since_1970.as_secs()).unwrap_or(u32::MAX))
}
