//! The platforms that rpack packs for.

use std::fmt;
use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An operating system, an architecture and a C library. Only those of [`Target::ALL`] exist.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    os: Os,
    arch: Arch,
    libc: Libc,
    /// The name in options and in the names of files.
    name: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Os {
    Linux,
    Windows,
    Macos,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arch {
    X64,
    Arm64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Libc {
    Glibc,
    Musl,
    /// Windows and macOS each have only their own.
    System,
}

impl Target {
    pub const LINUX_X64: Self = Self::new("linux-x64", Os::Linux, Arch::X64, Libc::Glibc);
    pub const LINUX_ARM64: Self = Self::new("linux-arm64", Os::Linux, Arch::Arm64, Libc::Glibc);
    pub const WINDOWS_X64: Self = Self::new("windows-x64", Os::Windows, Arch::X64, Libc::System);
    pub const MACOS_ARM64: Self = Self::new("macos-arm64", Os::Macos, Arch::Arm64, Libc::System);
    pub const MACOS_X64: Self = Self::new("macos-x64", Os::Macos, Arch::X64, Libc::System);

    pub const ALL: &[Self] =
        &[Self::LINUX_X64, Self::LINUX_ARM64, Self::WINDOWS_X64, Self::MACOS_ARM64, Self::MACOS_X64];

    const fn new(name: &'static str, os: Os, arch: Arch, libc: Libc) -> Self {
        Self { os, arch, libc, name }
    }

    /// Returns `None` for a platform that rpack has no launcher for.
    pub fn find(os: Os, arch: Arch, libc: Libc) -> Option<Self> {
        Self::ALL.iter().copied().find(|target| target.os == os && target.arch == arch && target.libc == libc)
    }

    /// The C library is not compared, since a static build of rpack cannot tell which one the machine has.
    pub fn host() -> Option<Self> {
        use std::env::consts::{ARCH, OS};
        Self::ALL.iter().copied().find(|target| target.os.name() == OS && target.arch.gnu_name() == ARCH)
    }

    pub fn is_host(self) -> bool {
        Self::host() == Some(self)
    }

    pub fn os(self) -> Os {
        self.os
    }

    pub fn arch(self) -> Arch {
        self.arch
    }

    pub fn libc(self) -> Libc {
        self.libc
    }

    /// Whether `selector`, a target's or an operating system's name, includes this target.
    pub fn is_selected_by(self, selector: &str) -> bool {
        selector == self.os.name() || selector == self.name
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name))
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Target::ALL.iter().map(|target| target.name).collect());
        let name = String::deserialize(deserializer)?;
        Self::from_str(&name, false).map_err(|_| serde::de::Error::unknown_variant(&name, &NAMES))
    }
}

impl Os {
    pub const ALL: &[Self] = &[Self::Linux, Self::Windows, Self::Macos];

    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::Macos => "macos",
        }
    }

    /// The file name of the program `name`.
    pub fn executable(self, name: &str) -> String {
        match self {
            Self::Windows => format!("{name}.exe"),
            Self::Linux | Self::Macos => name.to_owned(),
        }
    }

    /// The file name of the shared library `name`.
    pub fn library(self, name: &str) -> String {
        match self {
            Self::Linux => format!("lib{name}.so"),
            Self::Windows => format!("{name}.dll"),
            Self::Macos => format!("lib{name}.dylib"),
        }
    }
}

impl Arch {
    /// The name that Debian, OCI and Go use.
    pub fn debian_name(self) -> &'static str {
        match self {
            Self::X64 => "amd64",
            Self::Arm64 => "arm64",
        }
    }

    /// The name that `uname -m` prints on Linux, which rpm and Rust use too.
    pub fn gnu_name(self) -> &'static str {
        match self {
            Self::X64 => "x86_64",
            Self::Arm64 => "aarch64",
        }
    }
}
