//! Opens and checks the JDKs that the user named by a folder or an archive.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::java_home::JavaHome;
use super::{licence, portable, store};
use crate::error::Hint;
use crate::ui;

const CHOOSE_PORTABLE: &str =
    "choose one that brings its own libraries, such as Temurin: --jdk with a version finds or downloads one";

/// Each JDK is opened once, since an archive must be read whole to find its copy in the cache.
#[derive(Default)]
pub struct NamedJdks {
    opened: Vec<NamedJdk>,
}

struct NamedJdk {
    /// The folder or archive as the user named it.
    path: PathBuf,
    java_home: JavaHome,
}

impl NamedJdks {
    pub fn open(&mut self, path: &Path) -> Result<JavaHome> {
        if let Some(known) = self.get(path) {
            return Ok(known.clone());
        }
        let jdk_dir = if path.is_file() { store::unpack_archive(path)? } else { path.to_owned() };
        let java_home = JavaHome::at(&jdk_dir)?;
        portable::check(&java_home)
            .with_context(|| format!("an app cannot take its runtime from the JDK in {}", path.display()))
            .hint(CHOOSE_PORTABLE)?;
        if licence::restricts_redistribution(&java_home) {
            ui::warn(format_args!("check that you may ship the JDK in {}: {}", path.display(), licence::RESTRICTED));
        }
        self.opened.push(NamedJdk { path: path.to_owned(), java_home: java_home.clone() });
        Ok(java_home)
    }

    /// Returns the JDK at `path` if it has been opened.
    pub fn get(&self, path: &Path) -> Option<&JavaHome> {
        self.opened.iter().find(|named| named.path == path).map(|named| &named.java_home)
    }

    /// Returns the JDKs in the order in which they were opened.
    pub fn all(&self) -> impl Iterator<Item = &JavaHome> {
        self.opened.iter().map(|named| &named.java_home)
    }
}
