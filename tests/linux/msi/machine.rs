//! A Windows system under Wine, on which a test installs and removes msi files.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::wine::{Wine, windows_jdk};
use crate::support::{Run, Runnable, Sandbox, args};

pub struct Windows {
    pub sandbox: Sandbox,
    pub wine: Wine,
}

impl Windows {
    pub fn start() -> Self {
        Self { sandbox: Sandbox::new(), wine: Wine::start() }
    }

    /// Runs the rpack command for an msi, and returns that file.
    pub fn pack(&self, rpack: &mut Command) -> PathBuf {
        rpack.args(args!["--format", "msi", "--jdk", windows_jdk().dir]);
        self.sandbox.outputs_of(rpack).remove(0).path
    }

    pub fn run(&self, program: impl AsRef<Path>, args: &[&str]) -> Run {
        self.wine.command(&self.sandbox, program.as_ref()).args(args).run()
    }

    pub fn install(&self, msi: &Path) -> Run {
        self.run("msiexec", &["/i", &Wine::path(msi), "/qn"])
    }

    pub fn uninstall(&self, msi: &Path) -> Run {
        self.run("msiexec", &["/x", &Wine::path(msi), "/qn"])
    }

    pub fn app_home(&self, name: &str) -> PathBuf {
        self.wine.profile(&format!("AppData/Local/Programs/{name}"))
    }

    /// Returns all that is in and below a key of the user's registry.
    pub fn registry(&self, key: &str) -> String {
        self.run("reg", &["query", &format!(r"HKCU\{key}"), "/s"]).stdout
    }

    /// Returns all that is in and below the key of a file type or a URL scheme.
    pub fn class(&self, key: &str) -> String {
        self.registry(&format!(r"Software\Classes\{key}"))
    }

    pub fn set_class(&self, key: &str, default: &str) {
        self.run("reg", &["add", &format!(r"HKCU\Software\Classes\{key}"), "/ve", "/d", default, "/f"]).ok();
    }
}
