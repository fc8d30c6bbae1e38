//! The output formats. Each is one module that turns a [`Package`] into a file, on any host.

mod archive;
pub mod config;
mod deb;
mod gzip;
mod linux_install;
mod msi;
mod oci;
mod rpm;
mod single;
mod tarball;
pub mod versions;

use std::fmt;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::layout::Package;
use crate::link::image::Compression;
use crate::request::Request;
use crate::request::naming::{self, About};
use crate::target::{Os, Target};

/// Every file that rpack makes has this in plain text, so that it never replaces another's.
pub const MARK: &str = "Made by rpack";

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Dir,
    Zip,
    #[value(name = "tar.gz")]
    #[serde(rename = "tar.gz")]
    TarGz,
    Single,
    Deb,
    Rpm,
    Oci,
    Msi,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| formatter.write_str(value.get_name()))
    }
}

impl Format {
    pub fn serves(self, target: Target) -> bool {
        match self {
            Self::Dir | Self::Zip | Self::TarGz | Self::Single => true,
            Self::Deb | Self::Rpm | Self::Oci => target.os() == Os::Linux,
            Self::Msi => target.os() == Os::Windows,
        }
    }

    /// How the runtime's image is best stored in this format.
    pub fn image_compression(self, request: &Request) -> Compression {
        // A trained archive fits one image, and each signature may cost a prompt or a fee.
        let is_one_for_all = request.training.is_some() || !request.sign_command.is_empty();
        let is_solid = |format: &Self| matches!(format, Self::Single | Self::Deb | Self::Rpm);
        match self {
            _ if is_one_for_all && request.formats.iter().all(is_solid) => Compression::None,
            _ if !is_one_for_all && is_solid(&self) => Compression::None,
            _ if request.compress => Compression::Smallest,
            _ => Compression::Cold,
        }
    }

    /// `None` for `dir`, which is no file.
    pub fn file_name(self, request: &Request, about: &About) -> Option<String> {
        let (target, stem) = (request.target, file_stem(request, about));
        let (package, version) = (linux_install::package_name(about), versions::for_linux(&about.version));
        Some(match self {
            Self::Dir => return None,
            Self::Zip | Self::TarGz | Self::Msi => format!("{stem}.{self}"),
            Self::Single => target.os().executable(&stem),
            Self::Deb => format!("{package}_{version}_{}.deb", target.arch().debian_name()),
            Self::Rpm => format!("{package}-{version}-{}.{}.rpm", rpm::RELEASE, target.arch().gnu_name()),
            Self::Oci => format!("{stem}.oci.tar"),
        })
    }

    /// Makes the file `path`, in a folder that may also take temporary files. `output` writes `dir`.
    pub fn write(self, package: &Package<'_>, path: &Path) -> Result<()> {
        match self {
            Self::Dir => anyhow::bail!("a folder is no file"),
            Self::Zip => archive::write_zip(package, path),
            Self::TarGz => archive::write_tar_gz(package, path),
            Self::Single => single::write(package, path),
            Self::Deb => deb::write(package, path),
            Self::Rpm => rpm::write(package, path),
            Self::Oci => oci::write(package, path),
            Self::Msi => msi::write(package, path),
        }
    }
}

/// `tool-1.2.0-linux-x64`
pub fn file_stem(request: &Request, about: &About) -> String {
    naming::file_name(&format!("{}-{}-{}", about.name, about.version, request.target), request.target.os())
}

fn progress(package: &Package<'_>, path: &Path) -> indicatif::ProgressBar {
    crate::ui::progress(path.file_name().unwrap_or_default().display(), package.tree.size())
}

/// Enough work for all cores, and little enough to hold in memory.
fn batch_bytes() -> u64 {
    (rayon::current_num_threads() as u64 * (16 << 20)).min(256 << 20)
}

/// Compressing such a file again gains next to nothing.
fn is_compressed(path: &str) -> bool {
    crate::tree::has_extension(
        path,
        &["jar", "war", "zip", "gz", "xz", "zst", "png", "jpg", "jpeg", "mp3", "mp4", "ogg", "sym"],
    )
}

pub fn date_time(timestamp: u32) -> time::OffsetDateTime {
    time::OffsetDateTime::UNIX_EPOCH + std::time::Duration::from_secs(timestamp.into())
}

/// The same for the same parts.
pub fn uuid_of(parts: &[&str]) -> uuid::Uuid {
    let mut bytes = [0; 16];
    blake3::Hasher::new().update(parts.join("\0").as_bytes()).finalize_xof().fill(&mut bytes);
    uuid::Builder::from_custom_bytes(bytes).into_uuid()
}
