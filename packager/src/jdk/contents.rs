//! An opened JDK, which gives the bytes of its modules' resources however it stores them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rpack_java_files::jimage::FormatVersion;

use super::java_home::JavaHome;
use super::jimage::{JIMAGE_PATH, JimageFile};
use super::jmod;
use super::module::{self, Data, Module, Resource};
use super::too_new::{REINSTALL, hint_unless_too_new};

pub struct Jdk {
    pub java_home: JavaHome,
    /// The modules by their names. Java 8 has none.
    pub modules: BTreeMap<String, Module>,
    /// The names of the modules that the user gave as jmods.
    pub from_jmods: Vec<String>,
    /// Java 8 has no jimage either.
    jimage: Option<JimageFile>,
}

impl Jdk {
    /// The modules in `jmods` are added, unless the JDK has its own of the same name.
    pub fn open(java_home: JavaHome, jmods: &[PathBuf]) -> Result<Self> {
        let mut jdk = Self { java_home, modules: BTreeMap::new(), from_jmods: Vec::new(), jimage: None };
        if !jdk.has_modules() {
            return Ok(jdk);
        }
        let path = jdk.java_home.path.join(JIMAGE_PATH);
        let read = JimageFile::open(&path).and_then(|jimage| jdk.add_jimage(jimage));
        hint_unless_too_new(read.with_context(|| format!("cannot read {}", path.display())), REINSTALL)?;
        jdk.add_jmods(jmods)?;
        Ok(jdk)
    }

    fn add_jimage(&mut self, jimage: JimageFile) -> Result<()> {
        self.modules = module::read_all(&jimage)?;
        self.jimage = Some(jimage);
        Ok(())
    }

    fn add_jmods(&mut self, jmods: &[PathBuf]) -> Result<()> {
        let target = self.java_home.target;
        let modules: Vec<Module> = jmods.par_iter().map(|path| jmod::read(path, target)).collect::<Result<_>>()?;
        for module in modules {
            self.from_jmods.push(module.info.name.clone());
            self.modules.entry(module.info.name.clone()).or_insert(module);
        }
        Ok(())
    }

    /// Returns the feature release of Java, such as 21.
    pub fn feature(&self) -> u32 {
        self.java_home.version.feature()
    }

    pub fn has_modules(&self) -> bool {
        self.java_home.version.has_modules()
    }

    pub fn has_javafx(&self) -> bool {
        // The jar is where Java 8 has it.
        self.modules.contains_key("javafx.graphics") || self.java_home.path.join("lib/ext/jfxrt.jar").exists()
    }

    pub fn jimage_version(&self) -> FormatVersion {
        self.jimage.as_ref().map(JimageFile::version).unwrap_or_default()
    }

    /// Returns the jimage's string table, to which compressed resources refer.
    pub fn jimage_strings(&self) -> &[u8] {
        self.jimage.as_ref().map(JimageFile::strings).unwrap_or_default()
    }

    /// Returns the unpacked resource.
    pub fn read<'a>(&'a self, resource: &'a Resource) -> Result<Cow<'a, [u8]>> {
        let (Some(jimage), Some(location)) = (&self.jimage, resource.location()) else {
            return Ok(self.stored(resource).into());
        };
        let jdk_dir = self.java_home.path.display();
        jimage.read(location).with_context(|| format!("cannot read {} from the JDK in {jdk_dir}", resource.path))
    }

    /// Returns the resource as the JDK has it, which may be compressed.
    pub fn stored<'a>(&'a self, resource: &'a Resource) -> &'a [u8] {
        match &resource.data {
            Data::InJimage(location) => self.jimage.as_ref().map(|jimage| jimage.stored(location)).unwrap_or_default(),
            Data::InMemory(bytes) => bytes,
        }
    }

    /// Returns the resource as a zlib stream, if the JDK has it as just that.
    pub fn zlib_stream(&self, resource: &Resource) -> Option<&[u8]> {
        self.jimage.as_ref()?.zlib_stream(resource.location()?)
    }

    /// Returns a resource of `java.base` as text, which is empty if there is no such resource.
    pub fn base_text(&self, path: &str) -> Result<String> {
        let Some(resource) = self.modules.get("java.base").and_then(|base| base.resource(path)) else {
            return Ok(String::new());
        };
        Ok(String::from_utf8_lossy(&self.read(resource)?).into_owned())
    }

    /// Gives back the memory into which these resources were read, so that the jimage is never resident as a whole.
    /// They can still be read afterwards.
    pub fn free_memory<'a>(&self, resources: impl Iterator<Item = &'a Resource>) {
        let ranges = resources.filter_map(Resource::location).map(|location| location.stored.clone());
        if let Some(span) = ranges.reduce(|span, next| span.start.min(next.start)..span.end.max(next.end))
            && let Some(jimage) = &self.jimage
        {
            jimage.free_memory(span);
        }
    }
}
