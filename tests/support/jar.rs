//! Builds jars in memory, from the fixtures' classes and any other entries.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use super::files::{files_in, project};
use super::jdks::{Jdk, SHORT_RUN_OPTIONS};
use super::run::Runnable;

/// The classes of `fixtures/` and of the README's example, compiled for Java 8.
static FIXTURES: LazyLock<Jar> = LazyLock::new(|| {
    let classes = tempfile::tempdir().unwrap();
    let mut javac = Command::new(Jdk::newest().tool("javac"));
    javac.args(SHORT_RUN_OPTIONS).args(["--release", "8", "-encoding", "UTF-8", "-d"]).arg(classes.path());
    javac.arg(project("examples/hello/Hello.java"));
    for entry in fs::read_dir(project("tests/fixtures")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "java") {
            javac.arg(path);
        }
    }
    javac.run().ok();
    Jar::default().folder(classes.path())
});

#[derive(Default, Clone)]
pub struct Jar {
    manifest: String,
    entries: BTreeMap<String, Vec<u8>>,
}

impl Jar {
    pub fn with_main(fixture: &str) -> Self {
        Self::default().attribute("Main-Class", fixture).fixture(fixture)
    }

    /// Makes a jar of a folder of classes, with this main class.
    pub fn of_classes(main_class: &str, folder: &Path) -> Self {
        Self::default().attribute("Main-Class", main_class).folder(folder)
    }

    /// Adds a line to the manifest, wrapped as the format demands.
    pub fn attribute(mut self, name: &str, value: &str) -> Self {
        const LINE_LENGTH: usize = 70;
        let line = format!("{name}: {value}");
        let parts: Vec<&str> = line.as_bytes().chunks(LINE_LENGTH).map(|part| str::from_utf8(part).unwrap()).collect();
        self.manifest += &parts.join("\r\n ");
        self.manifest += "\r\n";
        self
    }

    /// Adds a fixture's class with its inner classes.
    pub fn fixture(mut self, class: &str) -> Self {
        for (name, bytes) in &FIXTURES.entries {
            if name.strip_prefix(class).is_some_and(|rest| rest.starts_with(['.', '$'])) {
                self.entries.insert(name.clone(), bytes.clone());
            }
        }
        self
    }

    pub fn class_bytes(class: &str) -> Vec<u8> {
        FIXTURES.entries[&format!("{class}.class")].clone()
    }

    /// Returns the same class, claiming to be compiled for that Java.
    pub fn class_bytes_for_java(class: &str, java: u8) -> Vec<u8> {
        const LOW_BYTE_OF_MAJOR_VERSION: usize = 7;
        const MAJOR_VERSION_OF_JAVA_0: u8 = 44;
        let mut bytes = Self::class_bytes(class);
        bytes[LOW_BYTE_OF_MAJOR_VERSION] = MAJOR_VERSION_OF_JAVA_0 + java;
        bytes
    }

    pub fn entry(mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.entries.insert(name.to_owned(), bytes.into());
        self
    }

    pub fn folder(mut self, folder: &Path) -> Self {
        for name in files_in(folder) {
            self = self.entry(&name, fs::read(folder.join(&name)).unwrap());
        }
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        if !self.manifest.is_empty() {
            zip.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default()).unwrap();
            zip.write_all(format!("Manifest-Version: 1.0\r\n{}\r\n", self.manifest).as_bytes()).unwrap();
        }
        for (name, bytes) in &self.entries {
            // Spring Boot wants its inner jars stored. Those in `WEB-INF` are compressed.
            let is_stored = bytes.is_empty() || name.starts_with("BOOT-INF/lib");
            let method = if is_stored { CompressionMethod::Stored } else { CompressionMethod::Deflated };
            zip.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    pub fn save(&self, path: PathBuf) -> PathBuf {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, self.bytes()).unwrap();
        path
    }
}
