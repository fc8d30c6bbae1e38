//! Finds single classes of the app by name, as its class loader would.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::class_path::Code;
use crate::jar::Jar;
use rpack_java_files::class_file::ClassFile;

pub struct Classes<'a> {
    /// A jar is opened when a search first gets as far as it.
    code: Vec<(&'a Code, OnceCell<Jar>)>,
    java: u32,
}

pub struct Found<'a> {
    pub bytes: Vec<u8>,
    pub source: &'a Path,
}

impl<'a> Classes<'a> {
    pub fn new(code: &'a [Code], java: u32) -> Self {
        Self { code: code.iter().map(|code| (code, OnceCell::new())).collect(), java }
    }

    /// `name` has `/` between its parts.
    pub fn find(&self, name: &str) -> Result<Option<Found<'a>>> {
        let entry = format!("{name}.class");
        for (code, opened) in &self.code {
            let jar = match opened.get() {
                Some(jar) => jar,
                None if code.source.is_dir() => match fs_err::read(code.source.join(&entry)) {
                    Ok(bytes) => return Ok(Some(Found { bytes, source: &code.source })),
                    Err(_) => continue,
                },
                None => Jar::open(&code.source).map(|jar| opened.get_or_init(|| jar))?,
            };
            let is_multi_release =
                code.scan.manifest.get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"));
            let releases = code
                .scan
                .findings
                .mentions
                .keys()
                .rev()
                .filter(|release| is_multi_release && (9..=self.java).contains(release));
            for candidate in
                releases.map(|release| format!("META-INF/versions/{release}/{entry}")).chain([entry.clone()])
            {
                if let Some(bytes) = jar.read(&candidate)? {
                    return Ok(Some(Found { bytes, source: &code.source }));
                }
            }
        }
        Ok(None)
    }

    /// The first class that `root` leads to and that is too new, with its jar and the Java that it needs.
    pub fn too_new_from(&self, root: &str) -> Result<Option<(String, &'a Path, u32)>> {
        let mut seen = HashSet::from([root.to_owned()]);
        let mut pending = vec![root.to_owned()];
        while let Some(name) = pending.pop() {
            let Some(found) = self.find(&name)? else { continue };
            let Some(class) = ClassFile::parse(&found.bytes) else { continue };
            if class.java_release > self.java {
                return Ok(Some((name.replace('/', "."), found.source, class.java_release)));
            }
            let unseen =
                class.linked_classes().filter(|name| !name.starts_with("java/") && seen.insert((*name).to_owned()));
            pending.extend(unseen.map(str::to_owned));
        }
        Ok(None)
    }
}
