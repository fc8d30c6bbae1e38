//! A module of a JDK, with its classes and other resources.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rpack_java_files::class_file::{ModuleInfo, module_info};
use rpack_java_files::jimage::Location;

use super::jimage::JimageFile;
use crate::tree::{self, Tree};

pub struct Module {
    pub info: ModuleInfo,
    pub resources: Vec<Resource>,
    /// A jmod's libraries and other files. Those of the JDK's own modules lie in its folders, and are not here.
    pub files: Tree,
}

/// A class or other file that goes into a jimage.
pub struct Resource {
    pub path: String,
    pub data: Data,
}

pub enum Data {
    InJimage(Location),
    InMemory(Vec<u8>),
}

impl Resource {
    /// Returns the size of the resource once it is unpacked.
    pub fn size(&self) -> usize {
        match &self.data {
            Data::InJimage(location) => location.size,
            Data::InMemory(bytes) => bytes.len(),
        }
    }

    pub(super) fn location(&self) -> Option<&Location> {
        match &self.data {
            Data::InJimage(location) => Some(location),
            Data::InMemory(_) => None,
        }
    }
}

impl Module {
    pub(super) fn new(mut info: ModuleInfo, resources: Vec<Resource>, files: Tree) -> Self {
        if info.packages.is_empty() {
            info.packages = packages_of(&resources);
        }
        Self { info, resources, files }
    }

    pub fn resource(&self, path: &str) -> Option<&Resource> {
        find(&self.resources, path)
    }
}

fn find<'a>(resources: &'a [Resource], path: &str) -> Option<&'a Resource> {
    resources.iter().find(|resource| resource.path == path)
}

/// Each folder with resources is a package, unless its name cannot be a package's, as `META-INF` cannot.
fn packages_of(resources: &[Resource]) -> Vec<String> {
    let mut folders: BTreeSet<&str> = resources.iter().map(|resource| tree::parent(&resource.path)).collect();
    folders.retain(|folder| !folder.is_empty() && !folder.contains(['-', '.']));
    folders.into_iter().map(|folder| folder.replace('/', ".")).collect()
}

/// Returns the modules in a jimage by their names.
pub fn read_all(jimage: &JimageFile) -> Result<BTreeMap<String, Module>> {
    let mut by_module: BTreeMap<&str, Vec<Resource>> = BTreeMap::new();
    for entry in jimage.entries()? {
        let resource = Resource { path: entry.path, data: Data::InJimage(entry.location) };
        by_module.entry(entry.module).or_default().push(resource);
    }
    ensure!(by_module.contains_key("java.base"), "it has no java.base");
    let modules = by_module.into_par_iter().map(|(name, resources)| {
        let info = read_descriptor(jimage, name, &resources)?;
        Ok((name.to_owned(), Module::new(info, resources, Tree::default())))
    });
    modules.collect()
}

fn read_descriptor(jimage: &JimageFile, module: &str, resources: &[Resource]) -> Result<ModuleInfo> {
    let is_damaged = || format!("the descriptor of {module} is damaged");
    let location = find(resources, module_info::FILE_NAME).and_then(Resource::location).with_context(is_damaged)?;
    let info = ModuleInfo::parse(&jimage.read(location)?).with_context(is_damaged)?;
    ensure!(info.name == module, is_damaged());
    Ok(info)
}
