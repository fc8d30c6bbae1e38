//! The format `tar.gz` is an archive of the app's folder, or of its `.app`.

use std::path::Path;

use anyhow::Result;

use super::common::gzip::{self, GzipWriter};
use super::common::tarball::Tarball;
use super::descriptor::{FileFormat, Format, Input, Product, file_stem};
use crate::target::Os;

pub const FORMAT: Format = Format {
    name: "tar.gz",
    systems: Os::ALL,
    is_solid: false,
    product: Product::File(FileFormat {
        file_name: |about, target| format!("{}.tar.gz", file_stem(about, target)),
        is_program: false,
        write,
        is_made_by_rpack: |file| Ok(gzip::has_mark(file.head())),
    }),
};

fn write(input: &Input<'_>, path: &Path) -> Result<()> {
    let tree = input.layout.tree.clone().below(&input.layout.folder.root());
    let gzip = GzipWriter::new(fs_err::File::create(path)?)?;
    let mut tarball = Tarball::new(gzip, input.request.timestamp, &input.progress_bar(path));
    tarball.add_tree(&tree)?;
    tarball.finish()?.finish()?;
    Ok(())
}
