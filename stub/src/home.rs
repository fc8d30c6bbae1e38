//! Finds the app and its runtime from the launcher's real path.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rpack_contract::app::layout::java_command;
pub use rpack_contract::app::layout::resolve;

use crate::code_page::CodePage;
use crate::failure::Failure;
use crate::os;
use crate::settings::{self, Settings};

pub struct App {
    pub home: PathBuf,
    /// What the user started. For a single-file app it lies outside `home`.
    pub launcher: PathBuf,
    /// Which of the app's launchers this is.
    pub index: u32,
    pub settings: Settings,
    /// Set only in the launcher's twin on Windows, whose own code page is UTF-8.
    pub system_code_page: Option<CodePage>,
}

impl App {
    pub fn around(executable: &Path, launcher: PathBuf, index: u32) -> Result<Self, Failure> {
        let homes = possible_homes(executable);
        let home = homes.iter().find(|home| home.join(settings::path(index)).exists()).unwrap_or(&homes[0]);
        Self::at(home.clone(), launcher, index)
    }

    pub fn at(home: PathBuf, launcher: PathBuf, index: u32) -> Result<Self, Failure> {
        let file = resolve(&home, &settings::path(index));
        let settings = fs::read_to_string(&file)
            .map_err(|error| error.to_string())
            .and_then(|text| Settings::parse(&text))
            .map_err(|cause| {
                let mut failure = Failure::unreadable(&file, cause);
                if home.join("jre").exists() {
                    return failure.of_damaged_app();
                }
                failure.status = Failure::NO_RUNTIME;
                failure.message += "\nThe launcher needs the lib and jre folders beside it. \
                                    Move the whole app, or make a link to the launcher.";
                failure
            })?;
        Ok(Self { home, launcher, index, settings, system_code_page: None })
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        resolve(&self.home, relative)
    }

    /// Packed text, with the app's home in place of its variable.
    pub fn expand(&self, text: &str) -> OsString {
        os::text_from_bytes(&text.as_bytes().replace(settings::APPHOME, os::bytes(&self.home)))
    }
}

/// Never empty. The launcher sits in the home, in `bin/`, `bin/<arch>/` or `lib/rpack/`, or in a macOS bundle.
fn possible_homes(executable: &Path) -> Vec<PathBuf> {
    let folder = executable.parent().unwrap_or(executable);
    let mut homes = vec![folder.to_owned()];
    if folder.ends_with("Contents/MacOS") {
        homes.insert(0, folder.with_file_name("Resources"));
    }
    if folder.ends_with(settings::PRIVATE_DIR) {
        homes.extend(folder.ancestors().nth(2).map(Path::to_owned));
    }
    let bins = folder.ancestors().take(2).filter(|ancestor| ancestor.ends_with("bin"));
    homes.extend(bins.filter_map(Path::parent).map(Path::to_owned));
    homes
}

pub struct Runtime {
    pub root: PathBuf,
    /// Holds `libjava` and the VMs' folders.
    pub libraries: PathBuf,
}

impl Runtime {
    pub fn of(app: &App) -> Result<Self, Failure> {
        let roots = [app.home.clone(), app.path("jre")];
        let found = roots.iter().find_map(|root| {
            let mut folders = os::LIBRARY_DIRS.iter().map(|folder| resolve(root, folder));
            let libraries = folders.find(|folder| folder.join(library_file("java")).exists())?;
            Some(Self { root: root.clone(), libraries })
        });
        found.ok_or_else(|| {
            let expected = roots[1].join(os::LIBRARY_DIRS[0]).join(library_file("java"));
            let message = format!("could not find the Java runtime: there is no {}", expected.display());
            Failure::with_status(Failure::NO_RUNTIME, message).of_damaged_app()
        })
    }

    pub fn jvm_cfg(&self, java: u32) -> PathBuf {
        let folder = self.root.join("lib");
        let java_8 = folder.join(os::JAVA_8_ARCH);
        if java == 8 && java_8.is_dir() { java_8 } else { folder }.join("jvm.cfg")
    }

    /// `vm` is a name from `jvm.cfg`, or the path of a folder.
    pub fn libjvm(&self, vm: &Path) -> Result<PathBuf, Failure> {
        let folder = if vm.components().count() > 1 { vm.to_owned() } else { self.libraries.join(vm) };
        let library = folder.join(library_file("jvm"));
        if library.exists() {
            return Ok(library);
        }
        let message = format!("missing `{}' JVM at `{}'", vm.display(), library.display());
        Err(Failure::with_status(Failure::NO_SUCH_VM, message))
    }

    pub fn java(&self) -> PathBuf {
        java_command(&self.root)
    }
}

pub fn library_file(name: &str) -> OsString {
    libloading::library_filename(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_may_be_above_bin_or_in_a_bundle() {
        let homes = |path: &str| possible_homes(Path::new(path));
        assert_eq!(homes("/a/tool"), [Path::new("/a")]);
        assert_eq!(homes("/a/bin/tool"), [Path::new("/a/bin"), Path::new("/a")]);
        assert_eq!(homes("/a/bin/amd64/tool"), [Path::new("/a/bin/amd64"), Path::new("/a")]);
        assert_eq!(homes("/t.app/Contents/MacOS/t")[0], Path::new("/t.app/Contents/Resources"));
    }
}
