//! A JDK or JRE of any platform: its modules and files, however it stores them.

pub mod binary;
pub mod choose;
mod download;
mod installed;
pub mod java_home;
pub mod jimage;
mod jmod;
pub mod licence;
pub mod named;
mod portable;
pub mod records;
mod store;
pub mod version;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use memmap2::Mmap;
use rayon::prelude::*;

use java_home::JavaHome;
use jimage::{Format, Image, Location, TooNew};

use crate::error::Hint;
use crate::host;
use crate::tree::{self, Tree};
use rpack_java_files::class_file::ModuleInfo;

pub struct Jdk {
    pub java_home: JavaHome,
    /// Java 8 has none, and no image.
    pub modules: BTreeMap<String, Module>,
    /// Those of `modules` that the user added.
    pub from_jmods: Vec<String>,
    image: Option<Image<Mmap>>,
}

pub struct Module {
    pub info: ModuleInfo,
    pub resources: Vec<Resource>,
    /// A jmod's libraries and other files. Those of the JDK's own modules lie in its folders.
    pub files: Tree,
}

pub struct Resource {
    pub path: String,
    pub data: Data,
}

pub enum Data {
    InImage(Location),
    Loose(Vec<u8>),
}

impl Resource {
    pub fn size(&self) -> usize {
        match &self.data {
            Data::InImage(location) => location.size,
            Data::Loose(bytes) => bytes.len(),
        }
    }
}

impl Module {
    fn new(mut info: ModuleInfo, resources: Vec<Resource>, files: Tree) -> Self {
        if info.packages.is_empty() {
            let is_package = |folder: &&str| !folder.is_empty() && !folder.contains(['-', '.']);
            let folders: BTreeSet<&str> =
                resources.iter().map(|resource| tree::parent(&resource.path)).filter(is_package).collect();
            info.packages = folders.into_iter().map(|folder| folder.replace('/', ".")).collect();
        }
        Self { info, resources, files }
    }

    pub fn resource(&self, path: &str) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.path == path)
    }
}

impl Jdk {
    pub fn open(java_home: JavaHome, jmods: &[PathBuf]) -> Result<Self> {
        let mut jdk = Self { java_home, modules: BTreeMap::new(), from_jmods: Vec::new(), image: None };
        if jdk.feature() == 8 {
            return Ok(jdk);
        }
        let path = jdk.java_home.path.join("lib/modules");
        let read = || {
            let image = Image::parse(host::map(&path)?)?;
            anyhow::Ok((modules_of(&image)?, Some(image)))
        };
        let read = read().with_context(|| format!("cannot read {}", path.display()));
        (jdk.modules, jdk.image) = with_way_out(read, "install the JDK again, or choose another with --jdk")?;
        for module in jmods.par_iter().map(|jmod| jmod::read(jmod, jdk.java_home.target)).collect::<Result<Vec<_>>>()? {
            jdk.from_jmods.push(module.info.name.clone());
            jdk.modules.entry(module.info.name.clone()).or_insert(module);
        }
        Ok(jdk)
    }

    pub fn feature(&self) -> u32 {
        self.java_home.version.feature()
    }

    pub fn image_format(&self) -> Format {
        self.image.as_ref().map(|image| image.format).unwrap_or_default()
    }

    /// The image's string table, to which compressed resources refer.
    pub fn image_strings(&self) -> &[u8] {
        self.image.as_ref().map_or(&[], Image::strings)
    }

    pub fn has_javafx(&self) -> bool {
        self.modules.contains_key("javafx.graphics") || self.java_home.path.join("lib/ext/jfxrt.jar").exists()
    }

    pub fn read<'a>(&'a self, resource: &'a Resource) -> Result<Cow<'a, [u8]>> {
        match (&resource.data, &self.image) {
            (Data::InImage(location), Some(image)) => image.read(location).with_context(|| {
                format!("cannot read {} from the JDK in {}", resource.path, self.java_home.path.display())
            }),
            _ => Ok(self.stored(resource).into()),
        }
    }

    /// The bytes as they lie in the JDK, perhaps compressed.
    pub fn stored<'a>(&'a self, resource: &'a Resource) -> &'a [u8] {
        match &resource.data {
            Data::InImage(location) => self.image.as_ref().map_or(&[], |image| image.stored(location)),
            Data::Loose(bytes) => bytes,
        }
    }

    /// Lets the memory of resources that were read go, so that the whole image is never resident at once.
    pub fn release<'a>(&self, resources: impl Iterator<Item = &'a Resource>) {
        let stored = resources.filter_map(|resource| match &resource.data {
            Data::InImage(location) => Some(location.stored.clone()),
            Data::Loose(_) => None,
        });
        let all = stored.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end));
        self.image.iter().zip(all).for_each(|(image, range)| host::release(&image.bytes, range));
    }

    pub fn zlib_stream(&self, resource: &Resource) -> Option<&[u8]> {
        let Data::InImage(location) = &resource.data else { return None };
        self.image.as_ref()?.zlib_stream(location)
    }

    /// A resource of `java.base` as text; empty if there is none.
    pub fn base_text(&self, path: &str) -> Result<String> {
        let resource = self.modules.get("java.base").and_then(|base| base.resource(path));
        Ok(String::from_utf8_lossy(&resource.map(|resource| self.read(resource)).transpose()?.unwrap_or_default())
            .into_owned())
    }
}

/// Adds `hint` to a failure, unless the fault is not the JDK's but this rpack's age.
pub fn with_way_out<T>(result: Result<T>, hint: &str) -> Result<T> {
    match &result {
        Err(error) if error.is::<TooNew>() => result.hint("update rpack, or choose an older JDK with --jdk"),
        _ => result.hint(hint),
    }
}

fn modules_of(image: &Image<Mmap>) -> Result<BTreeMap<String, Module>> {
    let mut by_module: BTreeMap<&str, Vec<Resource>> = BTreeMap::new();
    for (module, path, location) in image.resources()? {
        by_module.entry(module).or_default().push(Resource { path, data: Data::InImage(location) });
    }
    anyhow::ensure!(by_module.contains_key("java.base"), "it has no java.base");
    let module = |(name, resources): (&str, Vec<Resource>)| {
        let descriptor = resources.iter().find_map(|resource| match &resource.data {
            Data::InImage(location) if resource.path == "module-info.class" => Some(image.read(location)),
            _ => None,
        });
        let info = descriptor.transpose()?.and_then(|bytes| ModuleInfo::parse(&bytes));
        let info =
            info.filter(|info| info.name == name).with_context(|| format!("the descriptor of {name} is damaged"))?;
        Ok((name.to_owned(), Module::new(info, resources, Tree::default())))
    };
    by_module.into_par_iter().map(module).collect()
}
