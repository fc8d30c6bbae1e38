//! What a folder with a Java runtime is, found without reading much of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::{Architecture, Object};
use rpack_contract::options::jvm_cfg::JvmCfg;

use super::jimage::Image;
use super::version::Version;
use crate::error::fail;
use crate::jar::Jar;
use crate::target::{Arch, Libc, Os, Target};
use crate::{cache, host};

/// Where the runtime is in what people call a JDK: Java 8's, a macOS bundle, a conda prefix.
const INNER_HOMES: [&str; 7] = ["jre", "", "Contents/Home/jre", "Contents/Home", "Home", "lib/jvm", "Library/lib/jvm"];
const LIBRARY_FOLDERS: [(Os, &str); 5] = [
    (Os::Linux, "lib"),
    (Os::Linux, "lib/amd64"),
    (Os::Linux, "lib/aarch64"),
    (Os::Macos, "lib"),
    (Os::Windows, "bin"),
];

#[derive(Debug, Clone)]
pub struct JavaHome {
    /// For Java 8, the JRE.
    pub path: PathBuf,
    pub target: Target,
    pub version: Version,
    /// The folder of the native libraries, from `path`.
    pub libraries: &'static str,
    /// The default VM's folder in `libraries`.
    pub vm: String,
    /// The lines of the `release` file, which some JDKs lack.
    pub release: Vec<(String, String)>,
}

pub fn is_runtime(folder: &Path) -> bool {
    ["lib/modules", "lib/rt.jar"].iter().any(|classes| folder.join(classes).is_file())
}

impl JavaHome {
    pub fn at(folder: &Path) -> Result<Self> {
        cache::hold_if_inside(folder);
        let Some(path) = INNER_HOMES.iter().map(|inner| folder.join(inner)).find(|inner| is_runtime(inner)) else {
            let what = if folder.exists() { "is not a JDK or JRE: it has no lib/modules" } else { "does not exist" };
            fail!("{} {what}", folder.display();
                  "--jdk takes the folder that holds bin/ and lib/, a downloaded archive, or a version such as 21");
        };
        let home = Self::read(dunce::canonicalize(path)?);
        let home = home.with_context(|| format!("cannot use the JDK in {}", folder.display()));
        super::with_way_out(home, "choose another with --jdk")
    }

    fn read(path: PathBuf) -> Result<Self> {
        let found =
            LIBRARY_FOLDERS.into_iter().find(|(os, folder)| path.join(folder).join(os.library("java")).exists());
        let (os, libraries) =
            found.context("it is not for 64-bit Linux, Windows or macOS, or its native libraries are missing")?;
        let cfg = [libraries, "lib", "lib/amd64"]
            .iter()
            .find_map(|folder| fs_err::read_to_string(path.join(folder).join("jvm.cfg")).ok());
        let default_vm = cfg.and_then(|text| JvmCfg::parse(&text).ok()?.choose(None, || true).ok());
        let vm = default_vm.map_or_else(|| "server".to_owned(), |choice| choice.name);

        let libjvm = host::map(&path.join(libraries).join(&vm).join(os.library("jvm")))?;
        let architecture = object::File::parse(&*libjvm).context("its JVM library is damaged")?.architecture();

        let text = [path.join("release"), path.with_file_name("release")]
            .iter()
            .find_map(|file| fs_err::read_to_string(file).ok())
            .unwrap_or_default();
        let fields = text.lines().filter_map(|line| line.split_once('='));
        let release: Vec<_> =
            fields.map(|(key, value)| (key.to_owned(), value.trim().trim_matches('"').to_owned())).collect();
        let field = |key: &str| release.iter().find(|field| field.0 == key).map(|field| field.1.clone());
        let target = target_of(os, architecture, field("LIBC").as_deref())?;
        let version = match field("JAVA_VERSION") {
            Some(version) => version,
            None => version_of_classes(&path)?.context("its version is not stated anywhere")?,
        };
        let version: Version =
            version.parse().ok().with_context(|| format!("its version, {version}, makes no sense"))?;
        anyhow::ensure!(
            version.feature() == 8 || version.feature() >= 11,
            "it is Java {version}; rpack takes Java 8, or 11 and later"
        );
        Ok(Self { path, target, version, libraries, vm, release })
    }

    /// A value from the `release` file.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.release.iter().find(|field| field.0 == key).map(|field| field.1.as_str())
    }

    pub fn vendor(&self) -> Option<&str> {
        self.field("IMPLEMENTOR")
    }

    pub fn is_early_access(&self) -> bool {
        self.field("JAVA_RUNTIME_VERSION").is_some_and(|version| version.contains("-ea") || version.contains("-beta"))
    }

    pub fn is_openj9(&self) -> bool {
        let libraries = self.path.join(self.libraries);
        let library = self.target.os().library("j9vm29");
        ["default", "compressedrefs"].iter().any(|folder| libraries.join(folder).join(&library).exists())
    }

    /// Fails if the classes are in a format that this rpack cannot read.
    pub fn check_format(&self) -> Result<()> {
        if self.version.feature() > 8 {
            Image::parse(host::map(&self.path.join("lib/modules"))?)?;
        }
        Ok(())
    }
}

/// `stated_libc` is from the `release` file.
fn target_of(os: Os, architecture: Architecture, stated_libc: Option<&str>) -> Result<Target> {
    let no_launcher = || format!("it is for {} on {architecture:?}, for which rpack has no launcher", os.name());
    let arch = match architecture {
        Architecture::X86_64 => Arch::X64,
        Architecture::Aarch64 => Arch::Arm64,
        _ => anyhow::bail!(no_launcher()),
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

fn version_of_classes(home: &Path) -> Result<Option<String>> {
    if !home.join("lib/modules").exists() {
        return Ok(Jar::open(&home.join("lib/rt.jar"))?.manifest()?.get("Implementation-Version"));
    }
    let mut modules = super::modules_of(&Image::parse(host::map(&home.join("lib/modules"))?)?)?;
    Ok(modules.remove("java.base").and_then(|base| base.info.version))
}
