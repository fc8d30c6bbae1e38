//! Collects what the names and contents of an app's entries say about the runtime that it needs.

use std::cell::LazyCell;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rpack_java_files::class_file::{ClassFile, module_info};
use rpack_java_files::jar::{self, VersionedName};

use super::entry_kind::{EntryKind, is_library_name, without_classes_folder};
use super::interests::Interests;
use super::jar_entry::JarEntry;
use super::jdk_names::is_jdk_name;
use super::mentions::Mentions;
use crate::jar::Jar;
use crate::tree;

/// The key in [`Findings::mentions`] for what is outside the folders of a multi-release jar.
const EVERY_RELEASE: u32 = 0;

#[derive(Clone)]
pub struct NewestClass {
    /// The release of Java that the class needs.
    pub java_release: u32,
    pub entry: JarEntry,
}

/// What was found in a jar with the jars inside it, or in several jars.
#[derive(Default, Clone)]
pub struct Findings {
    /// What the classes name, by the first Java release that loads them.
    pub mentions: BTreeMap<u32, Mentions>,
    /// The class that needs the newest Java. Multi-release folders do not count.
    pub newest_class: Option<NewestClass>,
    /// The entries that [`Interests`] asks for, as far as they are present.
    pub entries_of_interest: BTreeMap<&'static str, JarEntry>,
    /// The packages that are named like the JDK's, and in which the app has classes of its own.
    own_packages: BTreeSet<String>,
    pub native_libraries: Vec<JarEntry>,
    /// The jars that hold those stay at hand, so that an inner one need not be unpacked again to read them.
    pub(crate) jars_with_libraries: Vec<Arc<Jar>>,
    /// Each `pom.properties` is noted as `group:artifact:version`.
    pub maven_artifacts: BTreeSet<String>,
    /// The name of a jar that is signed, if any is.
    pub signed_jar: Option<Arc<str>>,
}

impl Findings {
    /// Notes what an entry's name alone tells.
    pub(super) fn add_name(&mut self, jar: &Arc<str>, name: &str, interests: &Interests) {
        let found_in = || JarEntry { jar: jar.clone(), name: name.into() };
        let path = without_classes_folder(name);
        if let Some(wanted) = interests.entry(path) {
            self.entries_of_interest.entry(wanted).or_insert_with(found_in);
        }
        if name.ends_with(".class") {
            if is_jdk_name(path.as_bytes()) && !self.has_package_of(path) {
                self.own_packages.insert(tree::parent(path).to_owned());
            }
        } else if is_library_name(name) {
            self.native_libraries.push(found_in());
        } else if jar::is_signature(name.as_bytes()) {
            self.signed_jar = Some(jar.clone());
        }
    }

    /// Notes what an entry's content tells. Returns false only if the findings would be the same without that entry.
    pub(super) fn add_content(&mut self, jar: &Arc<str>, name: &str, bytes: &[u8], interests: &Interests) -> bool {
        // Most entries have nothing new to note, so their name is copied only when it is first needed.
        let lazy_entry = LazyCell::new(|| JarEntry { jar: jar.clone(), name: name.into() });
        let found_in = || JarEntry::clone(&lazy_entry);
        match EntryKind::of(name) {
            EntryKind::Class => {
                self.add_class(name, bytes, interests, &found_in);
                return LazyCell::get(&lazy_entry).is_some();
            }
            EntryKind::Providers { service } => self.add_providers(service, bytes, &found_in),
            EntryKind::MavenProperties => self.maven_artifacts.extend(maven_coordinates(bytes)),
            EntryKind::Jar | EntryKind::Other => {}
        }
        true
    }

    fn add_class(&mut self, name: &str, bytes: &[u8], interests: &Interests, found_in: &impl Fn() -> JarEntry) {
        let name = VersionedName::parse(name);
        if name.path == module_info::FILE_NAME {
            return;
        }
        let Some(class) = ClassFile::parse(bytes) else { return };
        let release = name.release.unwrap_or(EVERY_RELEASE);
        self.mentions.entry(release).or_default().add_class(&class, interests, found_in);
        if release == EVERY_RELEASE && self.would_be_newest(class.java_release) {
            self.newest_class = Some(NewestClass { java_release: class.java_release, entry: found_in() });
        }
    }

    fn would_be_newest(&self, java_release: u32) -> bool {
        self.newest_class.as_ref().is_none_or(|newest| java_release > newest.java_release)
    }

    fn add_providers(&mut self, service: &str, file: &[u8], found_in: &impl Fn() -> JarEntry) {
        let mentions = self.mentions.entry(EVERY_RELEASE).or_default();
        for line in file.split(|&byte| byte == b'\r' || byte == b'\n') {
            let comment_start = memchr::memchr(b'#', line).unwrap_or(line.len());
            mentions.add_dotted(line[..comment_start].trim_ascii(), found_in);
        }
        mentions.add_dotted(service.as_bytes(), found_in);
    }

    /// Of two entries that have one thing, the earlier stays, so the result does not depend on how work was shared out.
    pub fn merged(mut self, later: Self) -> Self {
        for (release, mentions) in later.mentions {
            match self.mentions.entry(release) {
                Entry::Occupied(mut present) => present.get_mut().merge(mentions),
                Entry::Vacant(free) => {
                    free.insert(mentions);
                }
            }
        }
        if let Some(class) = later.newest_class
            && self.would_be_newest(class.java_release)
        {
            self.newest_class = Some(class);
        }
        for (name, entry) in later.entries_of_interest {
            self.entries_of_interest.entry(name).or_insert(entry);
        }
        self.own_packages.extend(later.own_packages);
        self.native_libraries.extend(later.native_libraries);
        self.jars_with_libraries.extend(later.jars_with_libraries);
        self.maven_artifacts.extend(later.maven_artifacts);
        self.signed_jar = self.signed_jar.or(later.signed_jar);
        self
    }

    /// Whether the app has classes of its own in the package of this JDK class, whose name has slashes.
    pub fn has_package_of(&self, class: &str) -> bool {
        self.own_packages.contains(tree::parent(class))
    }

    /// Returns what is named by the classes that this Java release would load.
    pub fn mentions_for(&self, java_release: u32) -> Mentions {
        let mut all = Mentions::default();
        for (_, mentions) in self.mentions.range(..=java_release) {
            all.merge(mentions.clone());
        }
        all
    }
}

/// Reads `group:artifact:version` from a `pom.properties`.
fn maven_coordinates(file: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(file);
    let value_of = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('=')).map(str::trim);
    Some(format!("{}:{}:{}", value_of("groupId")?, value_of("artifactId")?, value_of("version")?))
}
