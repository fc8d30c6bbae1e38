use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use zip::write::SimpleFileOptions;

use super::{Jdk, Runnable, files_in};

/// The classes of `fixtures/` and of the README's example, for Java 8.
static FIXTURES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let (project, classes) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let sources = fs::read_dir(project.join("tests/fixtures")).unwrap().map(|entry| entry.unwrap().path());
    let mut javac = Command::new(Jdk::newest().tool("javac"));
    javac
        .args(["--release", "8", "-encoding", "UTF-8", "-d"])
        .arg(classes.path())
        .arg(project.join("examples/hello/Hello.java"));
    javac.args(sources.filter(|path| path.extension().is_some_and(|extension| extension == "java"))).run().ok();
    files_in(classes.path())
        .into_iter()
        .map(|name| (name.clone(), fs::read(classes.path().join(name)).unwrap()))
        .collect()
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

    pub fn attribute(mut self, name: &str, value: &str) -> Self {
        let line = format!("{name}: {value}");
        self.manifest +=
            &line.as_bytes().chunks(70).map(|part| str::from_utf8(part).unwrap()).collect::<Vec<_>>().join("\r\n ");
        self.manifest += "\r\n";
        self
    }

    /// A fixture's class with its inner classes.
    pub fn fixture(mut self, class: &str) -> Self {
        let is_part = |name: &&String| name.strip_prefix(class).is_some_and(|rest| rest.starts_with(['.', '$']));
        self.entries.extend(FIXTURES.keys().filter(is_part).map(|name| (name.clone(), FIXTURES[name].clone())));
        self
    }

    pub fn class_bytes(class: &str) -> Vec<u8> {
        FIXTURES[&format!("{class}.class")].clone()
    }

    /// The same class, claiming to be compiled for that Java.
    pub fn class_bytes_for_java(class: &str, java: u8) -> Vec<u8> {
        let mut bytes = Self::class_bytes(class);
        bytes[7] = 44 + java;
        bytes
    }

    pub fn entry(mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.entries.insert(name.to_owned(), bytes.into());
        self
    }

    pub fn folder(self, folder: &Path) -> Self {
        files_in(folder).iter().fold(self, |jar, name| jar.entry(name, fs::read(folder.join(name)).unwrap()))
    }

    /// Inner jars are stored, as Spring Boot wants them, unless they lie in `WEB-INF`.
    pub fn bytes(&self) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let manifest =
            ("META-INF/MANIFEST.MF".to_owned(), format!("Manifest-Version: 1.0\r\n{}\r\n", self.manifest).into_bytes());
        for (name, bytes) in
            (!self.manifest.is_empty()).then_some((&manifest.0, &manifest.1)).into_iter().chain(&self.entries)
        {
            let is_stored = bytes.is_empty() || name.starts_with("BOOT-INF/lib");
            let options = SimpleFileOptions::default();
            zip.start_file(
                name,
                if is_stored { options.compression_method(zip::CompressionMethod::Stored) } else { options },
            )
            .unwrap();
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
