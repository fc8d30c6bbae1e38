//! `deb`, as deb(5) describes it: an `ar` archive of a version, the control files and the data.

mod conffiles;

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use liblzma::stream::{Check, Filters, LzmaOptions, MtStreamBuilder};
use liblzma::write::XzEncoder;

use super::descriptor::{FileFormat, Format, Input, Product};
use super::gzip::GzipWriter;
use super::linux_install::{self, Install};
use super::progress;
use super::tarball::Tarball;
use crate::layout::Layout;
use crate::link::elf::GlibcVersion;
use crate::names::one_line;
use crate::target::Os;
use crate::tree::Tree;
use crate::versions;

/// xz, since dpkg reads zstd only from Debian 12 on. The next preset gains 3% for 60% more time.
const PRESET: u32 = 1;
const BLOCK: u64 = 12 << 20;
const MEMBER_HEADER: u64 = 60;

pub const FORMAT: Format = Format {
    name: "deb",
    systems: &[Os::Linux],
    is_solid: true,
    product: Product::File(FileFormat {
        file_name: |about, target| {
            format!(
                "{}_{}_{}.deb",
                linux_install::package_name(about),
                versions::for_linux(&about.version),
                target.arch().debian_name()
            )
        },
        is_program: false,
        write,
    }),
};

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let layout = input.layout;
    let (install, timestamp) = (Install::of(layout)?, input.request.timestamp);
    let mut control = Tree::default();
    control.put("control", control_file(layout, &install));
    conffiles::add(&mut control, &install)?;

    let mut deb = fs_err::File::create(path)?;
    deb.write_all(b"!<arch>\n")?;
    member(&mut deb, "debian-binary", timestamp, |output| Ok(output.write_all(b"2.0\n")?))?;
    member(&mut deb, "control.tar.gz", timestamp, |output| {
        let mut tarball = Tarball::new(GzipWriter::new(output)?, timestamp, &ProgressBar::hidden());
        tarball.tree(&control)?;
        Ok(tarball.finish()?.finish().map(drop)?)
    })?;
    member(&mut deb, "data.tar.xz", timestamp, |output| {
        let mut filters = Filters::new();
        if !layout.target.is_arm() {
            filters.x86();
        }
        filters.lzma2(&LzmaOptions::new_preset(PRESET)?);
        let threads = rayon::current_num_threads().min(16) as u32;
        let stream =
            MtStreamBuilder::new().threads(threads).block_size(BLOCK).check(Check::Crc32).filters(filters).encoder()?;
        let mut tarball = Tarball::new(XzEncoder::new_stream(output, stream), timestamp, &progress(layout, path));
        tarball.tree(&install.tree)?;
        install.links.iter().try_for_each(|(link, target)| tarball.link(link, target))?;
        Ok(tarball.finish()?.finish().map(drop)?)
    })
}

/// The header holds the size, so it is written last.
fn member(
    deb: &mut fs_err::File,
    name: &str,
    timestamp: u32,
    body: impl FnOnce(&mut fs_err::File) -> Result<()>,
) -> Result<()> {
    let start = deb.seek(SeekFrom::Current(MEMBER_HEADER as i64))?;
    body(deb)?;
    let size = deb.stream_position()? - start;
    io::copy(&mut io::Read::take(io::repeat(b'\n'), size % 2), deb)?;
    deb.seek(SeekFrom::Start(start - MEMBER_HEADER))?;
    deb.write_all(format!("{name:<16}{timestamp:<12}0     0     100644  {size:<10}`\n").as_bytes())?;
    deb.seek(SeekFrom::End(0))?;
    Ok(())
}

fn control_file(layout: &Layout<'_>, install: &Install) -> String {
    let about = layout.about;
    let dependencies = linux_install::dependencies(layout);
    let packages = |required| {
        dependencies
            .iter()
            .filter(move |dependency| dependency.is_required == required)
            .map(|dependency| dependency.debian_packages)
    };
    let GlibcVersion { major, minor } =
        layout.needs.as_ref().map_or(GlibcVersion { major: 2, minor: 17 }, |needs| needs.glibc);
    let glibc = format!("libc6 (>= {major}.{minor})");
    // Further lines begin with a space, and an empty one is a dot.
    let details = about.description.iter().flat_map(|text| text.trim().lines().skip(1)).map(one_line);
    let details: String = details.map(|line| format!("\n {}", if line.is_empty() { "." } else { &line })).collect();
    let fields = [
        ("Package", linux_install::package_name(about)),
        ("Version", versions::for_linux(&about.version)),
        ("Architecture", layout.target.arch().debian_name().to_owned()),
        (
            "Maintainer",
            about
                .vendor
                .as_deref()
                .map(one_line)
                .filter(|vendor| !vendor.is_empty())
                .unwrap_or_else(|| "Unknown".into()),
        ),
        ("Installed-Size", install.tree.size().div_ceil(1024).to_string()),
        ("Depends", [glibc.as_str()].into_iter().chain(packages(true)).collect::<Vec<_>>().join(", ")),
        ("Recommends", packages(false).collect::<Vec<_>>().join(", ")),
        ("Section", "misc".into()),
        ("Priority", "optional".into()),
        ("Description", about.summary() + &details),
    ];
    fields.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\n")).collect()
}
