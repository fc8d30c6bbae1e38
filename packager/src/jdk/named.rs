//! The JDKs that the user named by a folder or an archive.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::java_home::JavaHome;
use super::{licence, portable, store};
use crate::error::Hint;
use crate::ui;

pub const RESTRICTED: &str = "Oracle's licence for it restricts handing it out";

/// Each is opened once, since an archive must be read whole to find its copy in the cache.
#[derive(Default)]
pub struct NamedJdks(Vec<(PathBuf, JavaHome)>);

impl NamedJdks {
    pub fn open(&mut self, path: &Path) -> Result<JavaHome> {
        if let Some(known) = self.get(path) {
            return Ok(known.clone());
        }
        let jdk = if path.is_file() { JavaHome::at(&store::unpack_archive(path)?)? } else { JavaHome::at(path)? };
        portable::check(&jdk)
            .with_context(|| format!("an app cannot take its runtime from the JDK in {}", path.display()))
            .hint(
                "choose one that brings its own libraries, such as Temurin: --jdk with a version finds or downloads one",
            )?;
        if licence::restricts_redistribution(&jdk) {
            ui::warn(format_args!("check that you may ship the JDK in {}: {RESTRICTED}", path.display()));
        }
        self.0.push((path.to_owned(), jdk.clone()));
        Ok(jdk)
    }

    /// Returns the JDK at `path` if it has been opened.
    pub fn get(&self, path: &Path) -> Option<&JavaHome> {
        self.0.iter().find(|(opened, _)| opened == path).map(|(_, jdk)| jdk)
    }

    /// They come in the order in which they were opened.
    pub fn all(&self) -> impl Iterator<Item = &JavaHome> {
        self.0.iter().map(|(_, jdk)| jdk)
    }
}
