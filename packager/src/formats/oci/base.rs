//! A base image, from a registry or from an OCI layout on disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::registry::Registry;
use super::{Blob, Image, LAYER_TYPE, REF_NAME, fitness};
use crate::error::Hint;
use crate::layout::Layout;
use crate::request::FormatRequest;
use crate::sha256;
use crate::target::Target;
use crate::tree::Content;

/// Small, and with glibc, libstdc++ and zlib.
const DEFAULT: &str = "debian:stable-slim";
const DEEPEST_INDEX: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    #[serde(default)]
    media_type: String,
    pub digest: String,
    pub size: u64,
    #[serde(default)]
    platform: Value,
    #[serde(default)]
    annotations: Value,
}

/// An index or a manifest.
#[derive(Deserialize)]
struct Document {
    manifests: Option<Vec<Descriptor>>,
    config: Option<Descriptor>,
    #[serde(default)]
    layers: Vec<Descriptor>,
}

impl Descriptor {
    /// Checked, since it becomes part of a path.
    pub fn sha256(&self) -> Result<&str> {
        let hex = self
            .digest
            .strip_prefix("sha256:")
            .filter(|hex| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()));
        hex.with_context(|| format!("{} is no SHA-256 digest", self.digest))
    }
}

enum Source {
    Layout(PathBuf),
    Registry(Registry),
}

impl Source {
    fn content(&mut self, descriptor: &Descriptor, is_manifest: bool) -> Result<Content> {
        let content = match self {
            Self::Layout(folder) => Content::from_disk(&folder.join("blobs/sha256").join(descriptor.sha256()?))?,
            Self::Registry(registry) if is_manifest => registry.manifest(&descriptor.digest)?.into(),
            Self::Registry(registry) => Content::from_disk(&registry.blob(descriptor)?)?,
        };
        ensure!(content.sha256()? == descriptor.sha256()?, "its part {} is corrupt", descriptor.digest);
        Ok(content)
    }
}

pub fn load(layout: &Layout<'_>, request: &FormatRequest) -> Result<Image> {
    let name = request.base_image.as_deref().unwrap_or(DEFAULT);
    let failure = || format!("cannot use the base image {name}");
    let image = read(name, request, layout.target)
        .with_context(failure)
        .hint("--base-image takes a registry reference, or the folder of an OCI layout, as `skopeo copy` makes one")?;
    fitness::check(&image, layout).with_context(failure)?;
    Ok(image)
}

fn read(name: &str, request: &FormatRequest, target: Target) -> Result<Image> {
    let local = name.strip_prefix("oci:").unwrap_or(name);
    let (folder, tag) = local
        .rsplit_once(':')
        .filter(|_| !Path::new(local).is_dir())
        .map_or((local, None), |(folder, tag)| (folder, Some(tag)));
    let (mut source, mut document): (_, Document) = if Path::new(folder).join("oci-layout").is_file() {
        let mut index: Document = serde_json::from_slice(&fs_err::read(Path::new(folder).join("index.json"))?)?;
        index
            .manifests
            .iter_mut()
            .for_each(|all| all.retain(|image| tag.is_none_or(|tag| image.annotations[REF_NAME] == tag)));
        (Source::Layout(folder.into()), index)
    } else {
        ensure!(!name.starts_with(['.', '/']) && name == local, "there is no OCI layout at that path");
        ensure!(!request.offline, "--offline forbids pulling it");
        let (mut registry, tag) = Registry::for_reference(name);
        let document = registry.manifest(&tag)?;
        ensure!(
            tag.strip_prefix("sha256:").is_none_or(|pinned| pinned == sha256::of_bytes(&document)),
            "the registry sent another image"
        );
        (Source::Registry(registry), serde_json::from_slice(&document)?)
    };

    let architecture = target.arch().debian_name();
    let fits = |platform: &Value| platform["os"] == "linux" && platform["architecture"] == architecture;
    for _ in 0..DEEPEST_INDEX {
        let Some(images) = &document.manifests else { break };
        let image = images.iter().find(|image| image.platform.is_null() || fits(&image.platform));
        let image = image.with_context(|| format!("it has no such image for linux/{architecture}"))?;
        document = serde_json::from_slice(&source.content(image, true)?.bytes()?)?;
    }
    let Some(config) = &document.config else { bail!("it has no image manifest") };
    let config: Value = serde_json::from_slice(&source.content(config, false)?.bytes()?)?;
    ensure!(
        fits(&config),
        "it is for {}/{}, not linux/{architecture}",
        config["os"].as_str().unwrap_or("?"),
        config["architecture"].as_str().unwrap_or("?")
    );
    ensure!(
        config["rootfs"].is_object() && (config["config"].is_object() || config["config"].is_null()),
        "its configuration is damaged"
    );

    let layer = |layer: &Descriptor| {
        let media_type = if layer.media_type.ends_with("diff.tar.gzip") { LAYER_TYPE } else { &layer.media_type };
        Ok(Blob {
            media_type: media_type.to_owned(),
            sha256: layer.sha256()?.to_owned(),
            content: source.content(layer, false)?,
        })
    };
    Ok(Image { config, layers: document.layers.iter().map(layer).collect::<Result<_>>()?, temporary: Vec::new() })
}
