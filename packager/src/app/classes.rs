//! Finds single classes of the app by name, as its class loader would. Names have `/` between their parts.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use rpack_java_files::class_file::ClassFile;
use rpack_java_files::jar::VersionedName;

use super::code::Code;
use crate::jar::Jar;

/// Earlier releases of Java ignore the folders of a multi-release jar.
const FIRST_MULTI_RELEASE: u32 = 9;

pub struct Classes<'a> {
    search_path: Vec<SearchedCode<'a>>,
    java_release: u32,
}

/// A jar or class folder.
struct SearchedCode<'a> {
    code: &'a Code,
    /// A jar is opened when a search first gets as far as it.
    jar: OnceCell<Jar>,
}

pub struct FoundClass<'a> {
    pub bytes: Vec<u8>,
    /// The jar or class folder that has the class.
    pub source: &'a Path,
}

/// A class that needs a newer Java than the app gets.
pub struct TooNewClass<'a> {
    /// This name is for messages, and so has dots.
    pub name: String,
    pub source: &'a Path,
    pub java_release: u32,
}

impl<'a> Classes<'a> {
    /// Sees the classes that this Java release would see.
    pub fn new(code: &'a [Code], java_release: u32) -> Self {
        let search_path = code.iter().map(|code| SearchedCode { code, jar: OnceCell::new() }).collect();
        Self { search_path, java_release }
    }

    /// Sees no class in the folders of a multi-release jar. This serves until the JDK has been chosen.
    pub fn unversioned(code: &'a [Code]) -> Self {
        Self::new(code, FIRST_MULTI_RELEASE - 1)
    }

    pub fn find(&self, name: &str) -> Result<Option<FoundClass<'a>>> {
        let path = format!("{name}.class");
        for searched in &self.search_path {
            if let Some(bytes) = searched.read(&path, self.java_release)? {
                return Ok(Some(FoundClass { bytes, source: &searched.code.source }));
            }
        }
        Ok(None)
    }

    /// Follows the links from the class `root`, and returns the first class that is too new.
    pub fn first_too_new(&self, root: &str) -> Result<Option<TooNewClass<'a>>> {
        let mut seen = HashSet::from([root.to_owned()]);
        let mut pending = vec![root.to_owned()];
        while let Some(name) = pending.pop() {
            let Some(found) = self.find(&name)? else { continue };
            let Some(class) = ClassFile::parse(&found.bytes) else { continue };
            if class.java_release > self.java_release {
                let name = name.replace('/', ".");
                return Ok(Some(TooNewClass { name, source: found.source, java_release: class.java_release }));
            }
            for linked in class.linked_classes() {
                if !linked.starts_with("java/") && seen.insert(linked.to_owned()) {
                    pending.push(linked.to_owned());
                }
            }
        }
        Ok(None)
    }
}

impl SearchedCode<'_> {
    fn read(&self, path: &str, java_release: u32) -> Result<Option<Vec<u8>>> {
        let Some(jar) = self.jar()? else {
            return Ok(fs_err::read(self.code.source.join(path)).ok());
        };
        let scan = &self.code.scan;
        if scan.manifest.is_multi_release() {
            // The scan has noted which releases have a folder. The newest that applies wins.
            for &release in scan.findings.mentions.keys().rev() {
                if (FIRST_MULTI_RELEASE..=java_release).contains(&release)
                    && let Some(bytes) = jar.read(&VersionedName { release: Some(release), path }.entry_name())?
                {
                    return Ok(Some(bytes));
                }
            }
        }
        jar.read(path)
    }

    /// Returns `None` for a class folder.
    fn jar(&self) -> Result<Option<&Jar>> {
        if let Some(jar) = self.jar.get() {
            return Ok(Some(jar));
        }
        if self.code.source.is_dir() {
            return Ok(None);
        }
        let jar = self.code.open_jar()?;
        Ok(Some(self.jar.get_or_init(|| jar)))
    }
}
