//! Writes jimages and reads them back.

use proptest::prelude::*;

use super::compressor::{Compressor, append_zlib_stream};
use super::error::Error;
use super::hash_table::look_up;
use super::header::FormatVersion;
use super::index::{Index, StoredResource};
use super::reader::Jimage;
use super::shared_texts::{SharedTexts, TextCounts};
use crate::test_support::{class_with, seeded};

const PATH: &str = "(META-INF/preview/)?([a-c]/){0,3}[A-Dé]{1,2}(\\.[a-b]{0,2}){0,2}";

fn assemble(resources: &[StoredResource<'_>], data: Vec<u8>, shared_texts: &SharedTexts) -> Vec<u8> {
    let index = Index::new(FormatVersion::V1_1, resources, shared_texts);
    [index.before_resources, data, index.after_resources].concat()
}

/// Writes a jimage in which each resource holds its own path.
fn jimage_of(paths: &[String]) -> Vec<u8> {
    let stored = |path| StoredResource { module: "m", path, size: str::len(path), compressed_size: None };
    let resources: Vec<_> = paths.iter().map(|path| stored(path)).collect();
    assemble(&resources, paths.concat().into_bytes(), &SharedTexts::default())
}

/// Writes a jimage with a class, a long text and a short one, and checks that they read back.
fn compressed_jimage(level: Option<i32>) -> Jimage<Vec<u8>> {
    // These texts reach far enough into the string table to need references of all lengths.
    let texts: Vec<String> = (0..2000).map(|number| format!("{number:é>600}")).collect();
    let class = class_with(&texts);
    let mut counts = TextCounts::default();
    counts.add(&class);
    counts.add(&class);
    let shared_texts = counts.into_shared_texts();

    let contents = [("Class.class", &class[..]), ("long.txt", &[b'a'; 500]), ("short.txt", b"abc")];
    let mut compressor = Compressor::new(&shared_texts, level);
    let mut data = Vec::new();
    let mut resources = Vec::new();
    for (path, content) in contents {
        let compressed_size = compressor.append(content, &mut data);
        resources.push(StoredResource { module: "m", path, size: content.len(), compressed_size });
    }
    let jimage = Jimage::parse(assemble(&resources, data, &shared_texts)).unwrap();

    for (entry, (_, content)) in jimage.entries().unwrap().iter().zip(contents) {
        assert_eq!(jimage.read(&entry.location).unwrap(), content);
    }
    jimage
}

#[test]
fn without_a_level_only_classes_are_compressed() {
    let jimage = compressed_jimage(None);
    let compressed: Vec<bool> = jimage.entries().unwrap().iter().map(|entry| entry.location.is_compressed).collect();
    assert_eq!(compressed, [true, false, false]);
}

#[test]
fn deflated_resources_read_back() {
    let jimage = compressed_jimage(Some(1));
    let [class_entry, long, short] = &jimage.entries().unwrap()[..] else { panic!("there are three resources") };
    assert!(class_entry.location.is_compressed && jimage.zlib_stream(&class_entry.location).is_none());
    assert!(!short.location.is_compressed);
    let mut copy = Vec::new();
    append_zlib_stream(jimage.zlib_stream(&long.location).unwrap(), long.location.size, &mut copy);
    assert_eq!(copy, jimage.stored(&long.location));
}

#[test]
fn a_later_version_is_told_from_damage() {
    let mut bytes = jimage_of(&["a".into()]);
    let minor_version_offset = 4;
    bytes[minor_version_offset] = 7;
    assert!(matches!(Jimage::parse(&bytes), Err(Error::UnknownVersion { major: 1, minor: 7 })));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_resource_is_found_and_reads_back(paths in prop::collection::btree_set(PATH, 1..200)) {
        let paths: Vec<String> = paths.into_iter().collect();
        let bytes = jimage_of(&paths);
        let locations: Vec<u32> = paths.iter().map(|path| look_up(&bytes, &format!("/m/{path}"))).collect();
        prop_assert!(locations[0] == 1 && locations.is_sorted_by(|a, b| a < b));
        let jimage = Jimage::parse(&bytes).unwrap();
        let entries = jimage.entries().unwrap();
        prop_assert_eq!(entries.len(), paths.len());
        for (entry, path) in entries.iter().zip(&paths) {
            prop_assert_eq!(&entry.path, path);
            prop_assert_eq!(jimage.read(&entry.location).unwrap(), path.as_bytes());
        }
    }

    #[test]
    fn a_cut_off_jimage_is_refused(cut in any::<prop::sample::Index>()) {
        let bytes = jimage_of(&["a/B.class".into(), "c".into()]);
        let cut_off = &bytes[..cut.index(bytes.len())];
        prop_assert!(Jimage::parse(cut_off).and_then(|jimage| jimage.entries().map(drop)).is_err());
    }
}
