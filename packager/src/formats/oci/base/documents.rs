//! The indexes and manifests of a base image, as far as rpack reads them.
//!
//! `oci_spec` has these types too, but refuses a whole index if any entry lacks a field. Only the entry
//! that is chosen must be sound here.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use oci_spec::image::{ANNOTATION_REF_NAME, Arch, MediaType, Os, Sha256Digest};
use serde::Deserialize;

use crate::formats::common::json;
use crate::formats::oci::configuration::architecture_of;
use crate::target::Target;

/// An index, which has `manifests`, or an image's manifest, which has the other two fields.
#[derive(Deserialize)]
pub struct Document {
    pub manifests: Option<Vec<Descriptor>>,
    pub config: Option<Descriptor>,
    #[serde(default)]
    pub layers: Vec<Descriptor>,
}

/// A document's pointer to a blob or to another document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    #[serde(default)]
    media_type: String,
    pub digest: String,
    pub size: u64,
    platform: Option<Platform>,
    #[serde(default, deserialize_with = "json::each_or_default")]
    annotations: BTreeMap<String, String>,
}

/// An index states this for each image, and so does the image's own configuration.
#[derive(Deserialize, PartialEq)]
pub struct Platform {
    os: Option<Os>,
    architecture: Option<Arch>,
}

impl Descriptor {
    /// The digest is checked, since it becomes part of a path.
    pub fn sha256(&self) -> Result<Sha256Digest> {
        let sha256 = self.digest.strip_prefix("sha256:").and_then(|hex| hex.parse().ok());
        sha256.with_context(|| format!("{} is no SHA-256 digest", self.digest))
    }

    /// Docker's gzipped layers are the same as OCI's but for the name of their type.
    pub fn oci_media_type(&self) -> MediaType {
        if self.media_type.ends_with("diff.tar.gzip") {
            return MediaType::ImageLayerGzip;
        }
        MediaType::from(self.media_type.as_str())
    }

    /// An entry that states no platform may be for any.
    pub fn may_be_for(&self, platform: &Platform) -> bool {
        self.platform.as_ref().is_none_or(|stated| stated == platform)
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.annotations.get(ANNOTATION_REF_NAME).is_some_and(|name| name == tag)
    }
}

impl Platform {
    pub fn of(target: Target) -> Self {
        Self { os: Some(Os::Linux), architecture: Some(architecture_of(target)) }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let os = self.os.as_ref().map_or("?".to_owned(), Os::to_string);
        let architecture = self.architecture.as_ref().map_or("?".to_owned(), Arch::to_string);
        write!(formatter, "{os}/{architecture}")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn odd_entries_do_not_hide_the_image_for_a_target() {
        let index = json!({ "manifests": [
            { "digest": "attestation", "size": 1, "platform": { "os": "unknown", "architecture": "unknown" } },
            { "digest": "half", "size": 1, "platform": { "os": "linux" }, "annotations": { "count": 1 } },
            { "digest": "arm", "size": 1, "platform": { "os": "linux", "architecture": "arm64", "variant": "v8" } },
            { "digest": "any", "size": 1, "platform": null, "annotations": null },
        ]});
        let entries = Document::deserialize(index).unwrap().manifests.unwrap();
        let first_for = |target| &entries.iter().find(|entry| entry.may_be_for(&Platform::of(target))).unwrap().digest;
        assert_eq!(first_for(Target::LINUX_ARM64), "arm");
        assert_eq!(first_for(Target::LINUX_X64), "any");
    }
}
