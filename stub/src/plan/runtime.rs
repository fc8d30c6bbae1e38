//! Finds the app's runtime and the files in it that a launch needs.

use std::path::{Path, PathBuf};

use libloading::library_filename;
use rpack_contract::app::layout::{self, resolve};

use super::app::App;
use crate::os;
use crate::support::failure::Failure;

pub struct Runtime {
    pub root: PathBuf,
    /// The folder that holds `libjava` and each VM's folder.
    pub libraries: PathBuf,
}

impl Runtime {
    /// The runtime is the app's home itself, or the folder `jre` in it.
    pub fn find(app: &App) -> Result<Self, Failure> {
        let usual_root = app.path(layout::RUNTIME_DIR);
        let libjava = library_filename("java");
        for root in [&app.home, &usual_root] {
            for folder in os::LIBRARY_DIRS {
                let libraries = resolve(root, folder);
                if libraries.join(&libjava).exists() {
                    return Ok(Self { root: root.clone(), libraries });
                }
            }
        }
        let expected = usual_root.join(os::LIBRARY_DIRS[0]).join(libjava);
        let message = format!("could not find the Java runtime: there is no {}", expected.display());
        Err(Failure::with_status(Failure::NO_RUNTIME, message).with_advice_to_reinstall())
    }

    pub fn jvm_cfg(&self, java: u32) -> PathBuf {
        let lib = self.root.join("lib");
        let for_architecture = lib.join(os::JAVA_8_ARCH);
        let folder = if java == 8 && for_architecture.is_dir() { for_architecture } else { lib };
        folder.join("jvm.cfg")
    }

    /// `vm` is a name from `jvm.cfg`, or the path of a folder.
    pub fn libjvm(&self, vm: &Path) -> Result<PathBuf, Failure> {
        let is_path = vm.components().count() > 1;
        let folder = if is_path { vm.to_owned() } else { self.libraries.join(vm) };
        let library = folder.join(library_filename("jvm"));
        if library.exists() {
            return Ok(library);
        }
        let message = format!("missing `{}' JVM at `{}'", vm.display(), library.display());
        Err(Failure::with_status(Failure::NO_SUCH_VM, message))
    }

    pub fn jimage(&self) -> PathBuf {
        self.root.join("lib").join("modules")
    }

    pub fn java_command(&self) -> PathBuf {
        layout::java_command(&self.root)
    }
}
