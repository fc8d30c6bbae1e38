//! `rpm`. Its payload is zstd, which rpm reads from 4.14 on: RHEL 8, SLES 15.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use rpm::{BuildConfig, CompressionWithLevel, Dependency, FileOptions, PackageBuilder};

use super::descriptor::{FileFormat, Format, Input, Product};
use super::linux_install::{self, Install};
use super::{MARK, progress};
use crate::link::elf::GlibcVersion;
use crate::names::one_line;
use crate::target::Os;
use crate::versions;

const RELEASE: &str = "1";
const LEVEL: i32 = 5;

pub const FORMAT: Format = Format {
    name: "rpm",
    systems: &[Os::Linux],
    is_solid: true,
    product: Product::File(FileFormat {
        file_name: |about, target| {
            format!(
                "{}-{}-{RELEASE}.{}.rpm",
                linux_install::package_name(about),
                versions::for_linux(&about.version),
                target.arch().gnu_name()
            )
        },
        is_program: false,
        write,
    }),
};

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let (request, about, install) = (input.request, layout.about, Install::of(layout)?);
    let bar = progress(layout, path);
    let license = one_line(about.license.as_deref().unwrap_or("Unspecified"));
    let (name, version) = (linux_install::package_name(about), versions::for_linux(&about.version));
    // The builder moves any later date back to this one.
    let latest_date = install.tree.files.values().filter_map(|file| file.modified).fold(request.timestamp, u32::max);
    let mut builder = PackageBuilder::new(&name, &version, &license, layout.target.arch().gnu_name(), &about.summary());
    builder
        .using_config(BuildConfig::v4().compression(CompressionWithLevel::Zstd(LEVEL)).source_date(latest_date))
        .release(RELEASE)
        .cookie(MARK)
        .description(about.description.as_deref().unwrap_or(&about.name).replace('\0', ""));
    if let Some(vendor) = &about.vendor {
        builder.vendor(one_line(vendor));
    }

    // By library, since the names of packages differ between distributions.
    let GlibcVersion { major, minor } =
        layout.needs.as_ref().map_or(GlibcVersion { major: 2, minor: 17 }, |needs| needs.glibc);
    builder.requires(Dependency::any(format!("libc.so.6(GLIBC_{major}.{minor})(64bit)")));
    for dependency in linux_install::dependencies(layout) {
        let library = Dependency::any(format!("{}()(64bit)", dependency.library));
        if dependency.is_required {
            builder.requires(library)
        } else {
            builder.recommends(library)
        };
    }

    for folder in install.tree.folders().into_iter().filter(|folder| folder.starts_with(&install.home)) {
        let options = FileOptions::dir(format!("/{folder}")).permissions(0o755);
        builder.with_dir_entry(options.modified_at(request.timestamp.into()))?;
    }
    for (name, file) in &install.tree.files {
        let modified = file.modified.unwrap_or(request.timestamp);
        let options = FileOptions::new(format!("/{name}")).permissions(file.mode() as u16).modified_at(modified.into());
        let options = if install.config_files.contains(name) { options.config().noreplace() } else { options };
        match file.content.disk_path().filter(|_| file.content.size() > 1 << 20) {
            Some(source) => builder.with_file(source, options)?,
            None => builder.with_file_contents(file.content.bytes()?, options)?,
        };
    }
    for (link, target) in &install.links {
        builder.with_symlink(FileOptions::symlink(format!("/{link}"), target).modified_at(request.timestamp.into()))?;
    }
    bar.tick();
    let mut output = BufWriter::new(fs_err::File::create(path)?);
    builder.build()?.write(&mut output)?;
    Ok(output.flush()?)
}
