//! The front of a jimage file: its header, hash table, locations and strings, and the tree of
//! folders behind the `jrt:/` file system.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::preview::{self, Occurrence, Previews};
use crate::jdk::jimage::{Format, MAGIC};
use crate::tree;

/// Readers know the first two by their offsets, and since format 1.1 the next two as well. The names of
/// the compressions follow them.
const FIRST_STRINGS: [&str; 6] = ["", "class", "modules", "packages", "zip", "compact-cp"];
pub const ZIP_STRING: u32 = 24;
pub const COMPACT_STRING: u32 = 28;
pub const FIRST_FREE_STRING: usize = 39;
const HASH_SEED: u32 = 0x0100_0193;
const SEED_TRIES: u32 = 1000;

/// A resource whose bytes follow those of the one before it.
pub struct Stored<'a> {
    pub module: &'a str,
    pub path: &'a str,
    pub size: usize,
    /// With its header; 0 if it is not compressed.
    pub compressed_size: usize,
}

/// The names and locations of what each folder holds, by the folder's module and path.
type Folders<'a> = BTreeMap<(&'a str, &'a str), Vec<(&'a str, u32)>>;
/// How each package occurs, by its dotted name and then by module.
type Packages<'a> = BTreeMap<String, BTreeMap<&'a str, Occurrence>>;

#[derive(Default)]
struct Index {
    format: Format,
    strings: Vec<u8>,
    string_offsets: FxHashMap<String, u32>,
    locations: Vec<u8>,
    /// Each entry's full name and the offset of its location.
    entries: Vec<(String, u32)>,
    data_size: usize,
    /// The contents of all `/modules` and `/packages` entries.
    folder_data: Vec<u8>,
}

/// Returns what comes before the resources' bytes, and what comes after them.
pub fn build(format: Format, resources: &[Stored<'_>], shared_texts: &[String]) -> (Vec<u8>, Vec<u8>) {
    let previews = match format {
        Format::V1_0 => Previews::default(),
        Format::V1_1 => Previews::among(resources.iter().map(|resource| (resource.module, resource.path))),
    };
    let mut index = Index { format, locations: vec![0], ..Index::default() };
    for text in FIRST_STRINGS {
        index.string(text);
    }
    index.strings.extend(shared_texts.iter().flat_map(|text| text.bytes().chain([0])));
    let mut folders: FxHashMap<(&str, &str), Vec<(&str, u32)>> = FxHashMap::default();
    for resource in resources {
        let (folder, file) = (tree::parent(resource.path), tree::file_name(resource.path));
        let (base, extension) =
            file.rsplit_once('.').filter(|(_, extension)| !extension.is_empty()).unwrap_or((file, ""));
        let name = format!("/{}/{}", resource.module, resource.path);
        let parts = [resource.module, folder, base, extension];
        let flags = previews.flags(resource.module, resource.path);
        let location = index.add(name, parts, resource.compressed_size, resource.size, flags);
        folders.entry((resource.module, folder)).or_default().push((file, location));
    }
    let folders: Folders<'_> = folders.into_iter().collect();
    let packages = packages_in(format, &folders);
    index.add_module_folders(folders, &previews);
    index.add_package_folders(packages);
    let folder_data = std::mem::take(&mut index.folder_data);
    (index.finish(), folder_data)
}

/// Every folder outside `META-INF` counts as a package, and so do those above it.
fn packages_in<'a>(format: Format, folders_with_files: &Folders<'a>) -> Packages<'a> {
    let mut packages = Packages::new();
    for &(module, folder) in folders_with_files.keys() {
        let (folder, is_preview) = match preview::normal_path(folder) {
            Some(normal) if format == Format::V1_1 => (normal, true),
            _ => (folder, false),
        };
        let mut package = folder;
        while !package.is_empty() && !package.starts_with("META-INF") {
            let occurrence = packages.entry(package.replace('/', ".")).or_default().entry(module).or_default();
            occurrence.in_preview |= is_preview;
            occurrence.in_normal |= !is_preview;
            occurrence.has_files |= package == folder;
            package = tree::parent(package);
        }
    }
    packages
}

impl Index {
    fn string(&mut self, text: &str) -> u32 {
        if let Some(&offset) = self.string_offsets.get(text) {
            return offset;
        }
        let offset = self.strings.len() as u32;
        self.strings.extend(text.bytes().chain([0]));
        self.string_offsets.insert(text.to_owned(), offset);
        offset
    }

    /// `parts` are the module, parent, base and extension of the name.
    fn add(&mut self, name: String, parts: [&str; 4], compressed_size: usize, size: usize, flags: usize) -> u32 {
        let location = self.locations.len() as u32;
        let texts = parts.map(|part| self.string(part) as usize);
        let values = texts.into_iter().chain([self.data_size, compressed_size, size, flags]);
        for (kind, value) in (1..).zip(values).filter(|(_, value)| *value != 0) {
            let bytes = &value.to_be_bytes()[value.leading_zeros() as usize / 8..];
            self.locations.push(kind << 3 | (bytes.len() as u8 - 1));
            self.locations.extend(bytes);
        }
        self.locations.push(0);
        self.data_size += if compressed_size == 0 { size } else { compressed_size };
        self.entries.push((name, location));
        location
    }

    /// Adds `/root/rest`, a folder whose content is `values`.
    fn add_folder(&mut self, root: &str, rest: &str, values: &[u32], flags: usize) -> u32 {
        self.folder_data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        let name = format!("/{}", tree::join(root, rest));
        let parts = if rest.is_empty() { ["", "", &name, ""] } else { [root, "", rest, ""] };
        self.add(name.clone(), parts, 0, size_of_val(values), flags)
    }

    /// Adds `/modules` and all below it. `folders` has each folder's files.
    fn add_module_folders<'a>(&mut self, mut folders: Folders<'a>, previews: &Previews<'_>) {
        let locations_by_name = |mut children: Vec<(&str, u32)>| {
            children.sort_unstable();
            children.into_iter().map(|(_, location)| location).collect::<Vec<_>>()
        };
        let mut modules = Vec::new();
        // A folder sorts after its parent, so it is added first.
        while let Some(((module, folder), children)) = folders.pop_last() {
            let children = locations_by_name(children);
            let flags = previews.flags(module, folder);
            let location = self.add_folder("modules", &tree::join(module, folder), &children, flags);
            if folder.is_empty() {
                modules.push((module, location));
            } else {
                folders.entry((module, tree::parent(folder))).or_default().push((tree::file_name(folder), location));
            }
        }
        self.add_folder("modules", "", &locations_by_name(modules), 0);
    }

    /// Adds `/packages`, and below it the modules of each package.
    fn add_package_folders(&mut self, packages: Packages<'_>) {
        let mut locations = Vec::new();
        for (package, modules) in packages {
            let mut modules: Vec<_> = modules.into_iter().collect();
            // A reader that looks for preview versions stops at the first module that has none.
            modules.sort_by_key(|(_, occurrence)| !occurrence.in_preview);
            let mut values = Vec::new();
            for (module, occurrence) in &modules {
                values.push(match self.format {
                    Format::V1_0 => u32::from(!occurrence.has_files),
                    Format::V1_1 => occurrence.flags(),
                });
                values.push(self.string(module));
            }
            locations.push(self.add_folder("packages", &package, &values, preview::package_flags(&modules)));
        }
        self.add_folder("packages", "", &locations, 0);
    }

    fn finish(self) -> Vec<u8> {
        let mut length = self.entries.len();
        let (redirects, offsets) = loop {
            match self.perfect_hash(length) {
                Some(table) => break table,
                None => length = (length + 1) | 1,
            }
        };
        let counts = [self.entries.len(), length, self.locations.len(), self.strings.len()].map(|count| count as u32);
        let words = [MAGIC, self.format as u32, 0]
            .into_iter()
            .chain(counts)
            .chain(redirects.into_iter().map(i32::cast_unsigned))
            .chain(offsets);
        words.flat_map(u32::to_le_bytes).chain(self.locations).chain(self.strings).collect()
    }

    /// A name's hash picks a redirect: either its slot, or the seed of a second hash that gives it.
    fn perfect_hash(&self, length: usize) -> Option<(Vec<i32>, Vec<u32>)> {
        let slot = |entry: usize, seed| hash(&self.entries[entry].0, seed) as usize % length;
        let mut by_bucket: Vec<(usize, usize)> =
            (0..self.entries.len()).map(|entry| (slot(entry, HASH_SEED), entry)).collect();
        by_bucket.sort_unstable();
        let mut buckets: Vec<_> = by_bucket.chunk_by(|a, b| a.0 == b.0).collect();
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));

        let (mut redirects, mut offsets) = (vec![0; length], vec![0; length]);
        let (mut slots, mut next_free) = (Vec::new(), 0);
        for bucket in buckets {
            redirects[bucket[0].0] = if let [_] = bucket {
                next_free += offsets[next_free..].iter().position(|&offset| offset == 0)?;
                slots = vec![next_free];
                -1 - next_free as i32
            } else {
                let fits = |&seed: &u32| {
                    slots.clear();
                    bucket.iter().map(|&(_, entry)| slot(entry, seed)).all(|slot| {
                        let is_free = offsets[slot] == 0 && !slots.contains(&slot);
                        slots.push(slot);
                        is_free
                    })
                };
                (HASH_SEED + 1..HASH_SEED + SEED_TRIES).find(fits)?.cast_signed()
            };
            for (&slot, &(_, entry)) in slots.iter().zip(bucket) {
                offsets[slot] = self.entries[entry].1;
            }
        }
        Some((redirects, offsets))
    }
}

fn hash(name: &str, seed: u32) -> u32 {
    name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(HASH_SEED) ^ u32::from(byte)) & 0x7FFF_FFFF
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jdk::jimage::Image;
    use proptest::prelude::*;

    #[test]
    fn the_hash_is_the_jdks() {
        assert_eq!(hash("/java.base/java/lang/Object.class", HASH_SEED), 0x7B31_F51F);
    }

    const PATH: &str = "(META-INF/preview/)?([a-c]/){0,3}[A-Dé]{1,2}(\\.[a-b]{0,2}){0,2}";

    fn image_of(paths: &[String]) -> Vec<u8> {
        let resources: Vec<_> =
            paths.iter().map(|path| Stored { module: "m", path, size: path.len(), compressed_size: 0 }).collect();
        let (front, back) = build(Format::V1_1, &resources, &[]);
        [front, paths.concat().into_bytes(), back].concat()
    }

    /// As the JVM does it.
    fn look_up(image: &[u8], name: &str) -> u32 {
        let word = |index: usize| u32::from_le_bytes(image[4 * index..][..4].try_into().unwrap());
        let length = word(4);
        let slot = match word(7 + (hash(name, HASH_SEED) % length) as usize).cast_signed() {
            redirect @ ..0 => (-1 - redirect) as u32,
            seed => hash(name, seed as u32) % length,
        };
        word((7 + length + slot) as usize)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_resource_is_found_and_reads_back(paths in prop::collection::btree_set(PATH, 1..200)) {
            let paths: Vec<String> = paths.into_iter().collect();
            let bytes = image_of(&paths);
            let locations: Vec<u32> = paths.iter().map(|path| look_up(&bytes, &format!("/m/{path}"))).collect();
            prop_assert!(locations[0] == 1 && locations.is_sorted_by(|a, b| a < b));
            let image = Image::parse(&bytes).unwrap();
            let resources = image.resources().unwrap();
            prop_assert_eq!(resources.len(), paths.len());
            for ((_, path, location), expected) in resources.iter().zip(&paths) {
                prop_assert_eq!((path, &*image.read(location).unwrap()), (expected, expected.as_bytes()));
            }
        }

        #[test]
        fn a_cut_off_image_is_refused(cut in any::<prop::sample::Index>()) {
            let bytes = image_of(&["a/B.class".into(), "c".into()]);
            let cut_off = &bytes[..cut.index(bytes.len())];
            prop_assert!(Image::parse(cut_off).and_then(|image| image.resources().map(drop)).is_err());
        }
    }
}
