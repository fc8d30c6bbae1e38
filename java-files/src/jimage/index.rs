//! Writes all of a jimage but its resources: the header, hash table, locations and strings, and the folders
//! behind the `jrt:/` file system.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::hash_table::{HashTable, NamedLocation};
use super::header::{FormatVersion, Header};
use super::packages::Packages;
use super::paths;
use super::preview::{self, Previews};
use super::shared_texts::SharedTexts;
use super::strings::{MODULES_FOLDER, PACKAGES_FOLDER, StringTable};

/// A resource whose bytes follow those of the one before it.
pub struct StoredResource<'a> {
    pub module: &'a str,
    pub path: &'a str,
    pub size: usize,
    /// This is `None` if the resource is stored as it is.
    pub compressed_size: Option<usize>,
}

/// A jimage is `before_resources`, the bytes of the resources, and `after_resources`.
pub struct Index {
    pub before_resources: Vec<u8>,
    pub after_resources: Vec<u8>,
}

impl Index {
    pub fn new(version: FormatVersion, resources: &[StoredResource<'_>], shared_texts: &SharedTexts) -> Self {
        let previews = match version {
            FormatVersion::V1_0 => Previews::default(),
            FormatVersion::V1_1 => Previews::among(resources.iter().map(|resource| (resource.module, resource.path))),
        };
        let mut writer = Writer::new(version, previews, shared_texts);

        let mut files_by_folder: FxHashMap<Folder<'_>, Vec<Child<'_>>> = FxHashMap::default();
        for resource in resources {
            let folder = Folder { module: resource.module, path: paths::parent(resource.path) };
            let name = paths::file_name(resource.path);
            let location = writer.add_resource(resource, folder.path, name);
            files_by_folder.entry(folder).or_default().push(Child { name, location });
        }
        let mut packages = Packages::default();
        for folder in files_by_folder.keys() {
            packages.add_folder(version, folder.module, folder.path);
        }

        writer.add_module_folders(files_by_folder.into_iter().collect());
        writer.add_package_folders(packages);
        writer.finish()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Folder<'a> {
    module: &'a str,
    /// This is empty for the top of the module.
    path: &'a str,
}

/// A file or folder in a folder.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Child<'a> {
    name: &'a str,
    location: u32,
}

/// A method that adds one resource or folder returns the offset of its location.
struct Writer<'a> {
    version: FormatVersion,
    previews: Previews<'a>,
    strings: StringTable,
    locations: Vec<u8>,
    names: Vec<NamedLocation>,
    /// The size of all resources and folders so far, which is the offset of the next.
    data_size: usize,
    /// The contents of all folders.
    folder_data: Vec<u8>,
}

impl<'a> Writer<'a> {
    fn new(version: FormatVersion, previews: Previews<'a>, shared_texts: &SharedTexts) -> Self {
        // Offset 0 marks an unused slot of the hash table, so it gets an empty location.
        let mut locations = Vec::new();
        Attributes::default().write(&mut locations);
        let strings = StringTable::new(shared_texts.strings());
        Self { version, previews, strings, locations, names: Vec::new(), data_size: 0, folder_data: Vec::new() }
    }

    fn add_resource(&mut self, resource: &StoredResource<'_>, folder: &str, file_name: &str) -> u32 {
        let (base, extension) = match file_name.rsplit_once('.') {
            Some((base, extension)) if !extension.is_empty() => (base, extension),
            _ => (file_name, ""),
        };
        let attributes = Attributes {
            module: self.strings.add(resource.module) as usize,
            parent: self.strings.add(folder) as usize,
            base: self.strings.add(base) as usize,
            extension: self.strings.add(extension) as usize,
            offset: self.data_size,
            compressed_size: resource.compressed_size.unwrap_or(0),
            size: resource.size,
            preview_flags: self.previews.flags(resource.module, resource.path),
        };
        self.add_location(format!("/{}/{}", resource.module, resource.path), &attributes)
    }

    /// Adds the folder `/root/path`, whose content is a list of numbers.
    fn add_folder(&mut self, root: &str, path: &str, content: &[u32], preview_flags: usize) -> u32 {
        let name = format!("/{}", paths::join(root, path));
        let mut attributes =
            Attributes { offset: self.data_size, size: size_of_val(content), preview_flags, ..Attributes::default() };
        if path.is_empty() {
            attributes.base = self.strings.add(&name) as usize;
        } else {
            attributes.module = self.strings.add(root) as usize;
            attributes.base = self.strings.add(path) as usize;
        }
        self.folder_data.extend(content.iter().flat_map(|number| number.to_le_bytes()));
        self.add_location(name, &attributes)
    }

    fn add_location(&mut self, name: String, attributes: &Attributes) -> u32 {
        let offset = self.locations.len() as u32;
        attributes.write(&mut self.locations);
        self.data_size += attributes.stored_size();
        self.names.push(NamedLocation { name, offset });
        offset
    }

    /// Adds `/modules` and all folders below it. Each lists the locations of its children.
    fn add_module_folders<'b>(&mut self, mut folders: BTreeMap<Folder<'b>, Vec<Child<'b>>>) {
        let mut modules = Vec::new();
        // A folder sorts after its parent. Taking the last adds it before the parent, which needs its location.
        while let Some((Folder { module, path }, children)) = folders.pop_last() {
            let flags = self.previews.flags(module, path);
            let content = locations_by_name(children);
            let location = self.add_folder(MODULES_FOLDER, &paths::join(module, path), &content, flags);
            if path.is_empty() {
                modules.push(Child { name: module, location });
            } else {
                let parent = Folder { module, path: paths::parent(path) };
                folders.entry(parent).or_default().push(Child { name: paths::file_name(path), location });
            }
        }
        self.add_folder(MODULES_FOLDER, "", &locations_by_name(modules), preview::NO_FLAGS);
    }

    /// Adds `/packages`, and below it a folder for each package, which lists flags and a name for each module.
    fn add_package_folders(&mut self, packages: Packages<'_>) {
        let mut locations = Vec::new();
        for (name, package) in packages.by_name {
            let flags = package.preview_flags();
            let mut content = Vec::new();
            for (module, occurrence) in package.into_modules() {
                content.push(occurrence.flags(self.version));
                content.push(self.strings.add(module));
            }
            locations.push(self.add_folder(PACKAGES_FOLDER, &name, &content, flags));
        }
        self.add_folder(PACKAGES_FOLDER, "", &locations, preview::NO_FLAGS);
    }

    fn finish(self) -> Index {
        let table = HashTable::new(&self.names);
        let header = Header {
            version: self.version,
            entry_count: self.names.len() as u32,
            table_length: table.length() as u32,
            locations_size: self.locations.len() as u32,
            strings_size: self.strings.bytes().len() as u32,
        };
        let mut before_resources = Vec::new();
        header.write(&mut before_resources);
        table.write(&mut before_resources);
        before_resources.extend(self.locations);
        before_resources.extend(self.strings.bytes());
        Index { before_resources, after_resources: self.folder_data }
    }
}

fn locations_by_name(mut children: Vec<Child<'_>>) -> Vec<u32> {
    children.sort_unstable();
    children.into_iter().map(|child| child.location).collect()
}
