//! Puts new layers on top of an image.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;
use oci_spec::image::MediaType;
use tempfile::{NamedTempFile, TempPath};

use super::image::{Blob, Image};
use crate::formats::common::gzip::GzipWriter;
use crate::formats::common::tarball::Tarball;
use crate::sha256::Sha256Writer;
use crate::tree::Content;

/// A layer is hashed twice: the configuration names it by its plain bytes, and the manifest by its compressed ones.
pub type LayerWriter = Tarball<Sha256Writer<GzipWriter<Sha256Writer<std::fs::File>>>>;

pub struct LayerStack {
    image: Image,
    temp_dir: PathBuf,
    /// The new layers lie in these files, which are removed with the stack.
    temp_files: Vec<TempPath>,
    timestamp: u32,
    bar: ProgressBar,
}

impl LayerStack {
    pub fn on(base: Image, temp_dir: PathBuf, timestamp: u32, bar: ProgressBar) -> Self {
        Self { image: base, temp_dir, temp_files: Vec::new(), timestamp, bar }
    }

    /// Adds a layer with all that `fill` writes. The image's history shows `description` for it.
    pub fn add(&mut self, description: &str, fill: impl FnOnce(&mut LayerWriter) -> Result<()>) -> Result<()> {
        let (file, path) = NamedTempFile::new_in(&self.temp_dir)?.into_parts();
        let gzip = GzipWriter::new(Sha256Writer::new(file))?;
        let mut tarball = Tarball::new(Sha256Writer::new(gzip), self.timestamp, &self.bar);
        fill(&mut tarball)?;
        let (gzip, plain_sha256) = tarball.finish()?.finish();
        let (_file, compressed_sha256) = gzip.finish()?.finish();

        self.image.configuration.add_layer(&plain_sha256, description)?;
        self.image.layers.push(Blob {
            media_type: MediaType::ImageLayerGzip,
            sha256: compressed_sha256.parse()?,
            content: Content::from_disk(&path)?,
        });
        self.temp_files.push(path);
        Ok(())
    }

    pub fn image(&self) -> &Image {
        &self.image
    }
}
