//! Copies a JDK, so that a test may change it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::support::{Sandbox, files_in};

pub struct JdkCopy {
    /// For Java 8, this holds only the JRE.
    pub dir: PathBuf,
    is_java_8: bool,
}

impl JdkCopy {
    /// Copies what a runtime is made from. The file of classes is only linked to, as it is large.
    pub fn of(jdk: &Path, sandbox: &Sandbox, folder: &str) -> Self {
        let is_java_8 = jdk.join("jre").exists();
        let source = if is_java_8 { jdk.join("jre") } else { jdk.to_owned() };
        let copy = Self { dir: sandbox.path(folder), is_java_8 };
        for path in files_in(&source) {
            let is_skipped = ["jmods/", "include/", "man/", "demo/"].iter().any(|start| path.starts_with(start))
                || [".jsa", ".zip", ".sym"].iter().any(|end| path.ends_with(end));
            if is_skipped || !source.join(&path).is_file() {
                continue;
            }
            let destination = copy.vacate(&path);
            if ["lib/modules", "lib/rt.jar"].contains(&path.as_str()) {
                symlink(source.join(&path), destination).unwrap();
            } else {
                fs::copy(source.join(&path), destination).unwrap();
            }
        }
        if source.join("docs/copyright").is_file() {
            copy.write("docs/copyright", fs::read(source.join("docs/copyright")).unwrap());
        }
        copy
    }

    /// Returns where this JDK has a file that Java 11 has in `conf/`.
    pub fn conf(&self, name: &str) -> String {
        format!("{}/{name}", if self.is_java_8 { "lib" } else { "conf" })
    }

    /// Makes room for a new file, so that nothing is ever written through a link.
    fn vacate(&self, path: &str) -> PathBuf {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        path
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.dir.join(path)).unwrap()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.vacate(path), contents).unwrap();
    }

    pub fn append(&self, path: &str, lines: &str) {
        let present = fs::read(self.dir.join(path)).unwrap_or_default();
        self.write(path, [&present, &b"\n"[..], lines.as_bytes(), b"\n"].concat());
    }

    /// Overwrites the first `old` in a binary with `new`, which must be as long.
    pub fn patch(&self, path: &str, old: &str, new: &str) {
        let mut bytes = self.read(path);
        let start = memchr::memmem::find(&bytes, old.as_bytes()).unwrap_or_else(|| panic!("{path} has no {old}"));
        bytes[start..start + old.len()].copy_from_slice(new.as_bytes());
        self.write(path, bytes);
    }
}
