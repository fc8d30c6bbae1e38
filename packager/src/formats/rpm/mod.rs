//! The format `rpm` is a package for Red Hat's and SUSE's systems. Its files are compressed with zstd,
//! which rpm reads from version 4.14 on, as in RHEL 8 and SLES 15.

mod payload;

use std::path::Path;

use anyhow::Result;
use rpm::{BuildConfig, CompressionWithLevel, Dependency, FileOptions, PackageBuilder, PackageMetadata};

use super::common::linux_dependencies;
use super::common::linux_install::{Install, package_name};
use super::common::mark::{ExistingFile, MARK};
use super::common::tarball::FOLDER_MODE;
use super::descriptor::{FileFormat, Format, Input, Product};
use crate::app::about::About;
use crate::error::fail;
use crate::layout::Layout;
use crate::names::one_line;
use crate::target::{Os, Target};
use crate::versions;

pub const FORMAT: Format = Format {
    name: "rpm",
    systems: &[Os::Linux],
    product: Product::File(FileFormat { file_name, is_program: false, write, is_made_by_rpack }),
};

const MAGIC: &[u8] = b"\xed\xab\xee\xdb";
/// An rpm numbers the packagings of one version, and rpack always makes the first.
const RELEASE: &str = "1";
/// The header names a level, which only tools that rebuild a payload from a delta would use.
const ZSTD_LEVEL: i32 = 10;

fn file_name(about: &About, target: Target) -> String {
    let version = versions::for_linux(&about.version);
    format!("{}-{version}-{RELEASE}.{}.rpm", package_name(about), target.arch().gnu_name())
}

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let timestamp = input.request.timestamp;
    let install = Install::of(layout)?;
    if install.tree.links.len() < layout.launchers.len() {
        fail!("two launchers would have the same command in /usr/bin"; "give one of them another name");
    }

    let mut builder = describe(layout);
    // The builder moves any later date back to this one.
    let latest_date = install.tree.files.values().filter_map(|file| file.modified).fold(timestamp, u32::max);
    let compression = CompressionWithLevel::Zstd(ZSTD_LEVEL);
    builder.using_config(BuildConfig::v4().compression(compression).source_date(latest_date));
    add_dependencies(&mut builder, layout);
    add_files(&mut builder, &install, timestamp)?;
    if payload::is_large(&install.tree) {
        builder.requires(Dependency::rpmlib("LargeFiles", "4.12.0-1"));
    }
    payload::write(builder.build()?.metadata, &install.tree, &input.compressor(path), path)
}

/// Starts a package that says what the app is.
fn describe(layout: &Layout<'_>) -> PackageBuilder {
    let about = layout.about;
    let version = versions::for_linux(&about.version);
    let license = one_line(about.license.as_deref().unwrap_or("Unspecified"));
    let architecture = layout.target.arch().gnu_name();
    let description = about.description.as_deref().unwrap_or(&about.name).replace('\0', "");
    let mut builder = PackageBuilder::new(&package_name(about), &version, &license, architecture, &about.summary());
    builder.release(RELEASE).cookie(MARK).description(description);
    if let Some(vendor) = &about.vendor {
        builder.vendor(one_line(vendor));
    }
    builder
}

/// The dependencies are libraries, since the names of their packages differ between distributions.
fn add_dependencies(builder: &mut PackageBuilder, layout: &Layout<'_>) {
    let glibc = linux_dependencies::glibc_version(layout);
    builder.requires(Dependency::any(format!("libc.so.6(GLIBC_{glibc})(64bit)")));
    for dependency in linux_dependencies::beside_glibc(layout) {
        let library = Dependency::any(format!("{}()(64bit)", dependency.library));
        if dependency.is_required {
            builder.requires(library);
        } else {
            builder.recommends(library);
        }
    }
}

/// The files are left empty for [`payload`] to fill.
fn add_files(builder: &mut PackageBuilder, install: &Install, timestamp: u32) -> Result<()> {
    for folder in install.tree.folders() {
        // The other folders belong to the system, and the package must not own them.
        if folder.starts_with(&install.app_home) {
            let options = FileOptions::dir(format!("/{folder}")).permissions(FOLDER_MODE as u16);
            builder.with_dir_entry(options.modified_at(timestamp.into()))?;
        }
    }
    for (path, file) in &install.tree.files {
        let mut options = FileOptions::new(format!("/{path}"))
            .permissions(file.mode() as u16)
            .modified_at(file.modified.unwrap_or(timestamp).into());
        if install.config_files.contains(path) {
            options = options.config().noreplace();
        }
        builder.with_file_contents([], options)?;
    }
    for (path, target) in &install.tree.links {
        builder.with_symlink(FileOptions::symlink(format!("/{path}"), target).modified_at(timestamp.into()))?;
    }
    Ok(())
}

/// The mark is the package's cookie, a field that names its build.
fn is_made_by_rpack(file: &mut ExistingFile) -> Result<bool> {
    if !file.head().starts_with(MAGIC) {
        return Ok(false);
    }
    Ok(PackageMetadata::parse(file.reader()?)?.get_cookie()? == MARK)
}
