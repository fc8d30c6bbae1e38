//! The platforms that rpack packs for.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    LinuxX64,
    LinuxArm64,
    WindowsX64,
    MacosArm64,
    MacosX64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Os {
    Linux,
    Windows,
    Macos,
}

impl Target {
    pub fn host() -> Option<Self> {
        use std::env::consts::{ARCH, OS};
        let is_host =
            |target: &Self| target.os().name() == OS && ARCH == if target.is_arm() { "aarch64" } else { "x86_64" };
        Self::value_variants().iter().copied().find(is_host)
    }

    pub fn is_host(self) -> bool {
        Self::host() == Some(self)
    }

    pub fn os(self) -> Os {
        match self {
            Self::LinuxX64 | Self::LinuxArm64 => Os::Linux,
            Self::WindowsX64 => Os::Windows,
            Self::MacosArm64 | Self::MacosX64 => Os::Macos,
        }
    }

    pub fn is_arm(self) -> bool {
        matches!(self, Self::LinuxArm64 | Self::MacosArm64)
    }

    /// As Debian, OCI and Go spell it.
    pub fn debian_arch(self) -> &'static str {
        if self.is_arm() { "arm64" } else { "amd64" }
    }

    /// As `uname -m` spells it on Linux.
    pub fn gnu_arch(self) -> &'static str {
        if self.is_arm() { "aarch64" } else { "x86_64" }
    }

    /// Whether `selector`, a target's or an operating system's name, includes this target.
    pub fn is_selected_by(self, selector: &str) -> bool {
        selector == self.os().name() || selector == self.to_string()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.os().name(), if self.is_arm() { "arm64" } else { "x64" })
    }
}

impl Os {
    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::Macos => "macos",
        }
    }

    pub fn executable(self, name: &str) -> String {
        if self == Self::Windows { format!("{name}.exe") } else { name.to_owned() }
    }

    pub fn library(self, name: &str) -> String {
        match self {
            Self::Linux => format!("lib{name}.so"),
            Self::Windows => format!("{name}.dll"),
            Self::Macos => format!("lib{name}.dylib"),
        }
    }
}
