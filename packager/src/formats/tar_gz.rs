//! The format `tar.gz` is an archive of the app's folder, or of its `.app`.

use std::path::Path;

use anyhow::Result;

use super::common::gzip;
use super::common::tarball::Tarball;
use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use crate::target::Os;

pub const FORMAT: Format = Format {
    name: "tar.gz",
    systems: Os::ALL,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.tar.gz", file_stem(about, target)),
        is_program: false,
        write,
        is_made_by_rpack: |file| Ok(gzip::has_mark(file.head())),
    }),
};

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let tree = input.layout.tree.clone().below(&input.layout.folder.root());
    let tarball = Tarball::of_tree(&tree, input.request.timestamp)?;
    gzip::write(&tarball, &input.compressor(path), &mut fs_err::File::create(path)?)
}
