//! Finds out what Java a folder holds, without reading much of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use object::{Architecture, Object};
use rpack_contract::options::jvm_cfg::JvmCfg;

use super::jimage::{JIMAGE_PATH, JimageFile};
use super::module;
use super::too_new::hint_unless_too_new;
use super::version::Version;
use crate::error::fail;
use crate::jar::manifest_of;
use crate::target::{Arch, Libc, Os, Target};
use crate::{cache, host};

/// What people call a JDK has its Java home at one of these places. They cover Java 8, macOS bundles and conda.
const PLACES_OF_JAVA_HOME: [&str; 7] =
    ["jre", "", "Contents/Home/jre", "Contents/Home", "Home", "lib/jvm", "Library/lib/jvm"];
/// Each system has the native libraries in one of these folders. Those with an architecture are Java 8's.
const LIBRARY_FOLDERS: [(Os, &str); 5] = [
    (Os::Linux, "lib"),
    (Os::Linux, "lib/amd64"),
    (Os::Linux, "lib/aarch64"),
    (Os::Macos, "lib"),
    (Os::Windows, "bin"),
];
/// Java 8 has its classes here, where later releases have a jimage.
const JAVA_8_CLASSES: &str = "lib/rt.jar";
const USUAL_VM: &str = "server";

/// A folder with a JDK or JRE, which Java calls `java.home`.
#[derive(Debug, Clone)]
pub struct JavaHome {
    /// The real path. In a JDK 8, it is that of the JRE inside.
    pub path: PathBuf,
    pub target: Target,
    pub version: Version,
    /// The folder of the native libraries, from `path`.
    pub libraries: &'static str,
    /// The name of the default VM's folder in `libraries`.
    pub vm: String,
    /// The lines of the `release` file, which some JDKs lack.
    pub release: Vec<ReleaseField>,
}

#[derive(Debug, Clone)]
pub struct ReleaseField {
    pub key: String,
    pub value: String,
}

pub fn is_java_home(folder: &Path) -> bool {
    folder.join(JIMAGE_PATH).is_file() || folder.join(JAVA_8_CLASSES).is_file()
}

impl JavaHome {
    /// Finds the Java home at or within `jdk_dir`.
    pub fn at(jdk_dir: &Path) -> Result<Self> {
        cache::hold_if_inside(jdk_dir);
        let Some(path) = PLACES_OF_JAVA_HOME.iter().map(|place| jdk_dir.join(place)).find(|path| is_java_home(path))
        else {
            let what = if jdk_dir.exists() { "is not a JDK or JRE: it has no lib/modules" } else { "does not exist" };
            fail!("{} {what}", jdk_dir.display();
                  "--jdk takes the folder that holds bin/ and lib/, a downloaded archive, or a version such as 21");
        };
        let java_home = Self::read(dunce::canonicalize(path)?)
            .with_context(|| format!("cannot use the JDK in {}", jdk_dir.display()));
        hint_unless_too_new(java_home, "choose another with --jdk")
    }

    fn read(path: PathBuf) -> Result<Self> {
        let (os, libraries) = LIBRARY_FOLDERS
            .into_iter()
            .find(|(os, folder)| path.join(folder).join(os.library("java")).exists())
            .context("it is not for 64-bit Linux, Windows or macOS, or its native libraries are missing")?;
        let vm = default_vm(&path, libraries).unwrap_or_else(|| USUAL_VM.to_owned());
        let libjvm = host::map(&path.join(libraries).join(&vm).join(os.library("jvm")))?;
        let architecture = object::File::parse(&*libjvm).context("its JVM library is damaged")?.architecture();

        let release = read_release(&path);
        let target = target_of(os, architecture, value_of(&release, "LIBC"))?;
        let version = read_version(&path, &release)?;
        Ok(Self { path, target, version, libraries, vm, release })
    }

    /// Returns a value from the `release` file.
    pub fn field(&self, key: &str) -> Option<&str> {
        value_of(&self.release, key)
    }

    pub fn vendor(&self) -> Option<&str> {
        self.field("IMPLEMENTOR")
    }

    /// Returns the version with its build, such as `21.0.5+11-LTS`.
    pub fn full_version(&self) -> Option<&str> {
        self.field("JAVA_RUNTIME_VERSION")
    }

    pub fn is_early_access(&self) -> bool {
        self.full_version().is_some_and(|version| version.contains("-ea") || version.contains("-beta"))
    }

    pub fn is_openj9(&self) -> bool {
        let libraries = self.path.join(self.libraries);
        let library = self.target.os().library("j9vm29");
        ["default", "compressedrefs"].iter().any(|folder| libraries.join(folder).join(&library).exists())
    }

    /// Fails if the jimage is in a format that this rpack cannot read.
    pub fn check_jimage_format(&self) -> Result<()> {
        if self.version.has_modules() {
            JimageFile::open(&self.path.join(JIMAGE_PATH))?;
        }
        Ok(())
    }
}

/// Returns the VM that `jvm.cfg` picks on a large machine, or `None` if that file is missing or unusable.
fn default_vm(java_home: &Path, libraries: &str) -> Option<String> {
    let read_in = |folder| fs_err::read_to_string(java_home.join(folder).join("jvm.cfg")).ok();
    let text = [libraries, "lib", "lib/amd64"].into_iter().find_map(read_in)?;
    let is_server_class = || true;
    let choice = JvmCfg::parse(&text).ok()?.choose(None, is_server_class).ok()?;
    Some(choice.name)
}

fn read_release(java_home: &Path) -> Vec<ReleaseField> {
    // A JDK 8 has the file beside its JRE.
    let files = [java_home.join("release"), java_home.with_file_name("release")];
    let text = files.iter().find_map(|file| fs_err::read_to_string(file).ok()).unwrap_or_default();
    let mut fields = Vec::new();
    for (key, quoted) in text.lines().filter_map(|line| line.split_once('=')) {
        fields.push(ReleaseField { key: key.to_owned(), value: quoted.trim().trim_matches('"').to_owned() });
    }
    fields
}

fn value_of<'a>(release: &'a [ReleaseField], key: &str) -> Option<&'a str> {
    release.iter().find(|field| field.key == key).map(|field| field.value.as_str())
}

/// `stated_libc` is from the `release` file.
fn target_of(os: Os, architecture: Architecture, stated_libc: Option<&str>) -> Result<Target> {
    let no_launcher = || format!("it is for {} on {architecture:?}, for which rpack has no launcher", os.name());
    let arch = match architecture {
        Architecture::X86_64 => Arch::X64,
        Architecture::Aarch64 => Arch::Arm64,
        _ => bail!(no_launcher()),
    };
    let libc = match os {
        Os::Linux if stated_libc == Some("musl") => Libc::Musl,
        Os::Linux => Libc::Glibc,
        Os::Windows | Os::Macos => Libc::System,
    };
    Target::find(os, arch, libc).with_context(|| match libc {
        Libc::Musl => "it is built for musl, and rpack's launcher needs glibc".to_owned(),
        Libc::Glibc | Libc::System => no_launcher(),
    })
}

/// Fails for a version that rpack does not take.
fn read_version(java_home: &Path, release: &[ReleaseField]) -> Result<Version> {
    let text = match value_of(release, "JAVA_VERSION") {
        Some(text) => text.to_owned(),
        None => version_of_classes(java_home)?.context("its version is not stated anywhere")?,
    };
    let Ok(version) = text.parse::<Version>() else { bail!("its version, {text}, makes no sense") };
    ensure!(matches!(version.feature(), 8 | 11..), "it is Java {version}; rpack takes Java 8, or 11 and later");
    Ok(version)
}

/// Returns the version that `java.base` states, or in Java 8 the manifest of the classes.
fn version_of_classes(java_home: &Path) -> Result<Option<String>> {
    let jimage = java_home.join(JIMAGE_PATH);
    if !jimage.exists() {
        return Ok(manifest_of(&java_home.join(JAVA_8_CLASSES))?.get("Implementation-Version"));
    }
    let mut modules = module::read_all(&JimageFile::open(&jimage)?)?;
    Ok(modules.remove("java.base").and_then(|base| base.info.version))
}
