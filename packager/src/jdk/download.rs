//! Gets Temurin through version 3 of the Adoptium API.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use ureq::http::StatusCode;

use super::store;
use super::version::{Version, Wanted};
use crate::http::{Client, Refused, Url};
use crate::target::{Os, Target};
use crate::ui;

/// The most that the API allows.
const PAGE_SIZE: usize = 20;
const MOST_PAGES: usize = 10;
const ADOPTIUM: &str = "api.adoptium.net";
/// Where Adoptium keeps its archives. A mirror that only copies the API's answers still points there.
const GITHUB: &[&str] = &["github.com", "githubusercontent.com"];
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub struct Api<'a> {
    client: Client,
    base: &'a str,
    is_mirror: bool,
}

#[derive(Deserialize)]
struct AvailableReleases {
    most_recent_lts: u32,
}

#[derive(Deserialize)]
struct Release {
    release_name: Option<String>,
    binaries: Vec<Binary>,
    version_data: VersionData,
}

#[derive(Deserialize)]
struct VersionData {
    openjdk_version: String,
}

#[derive(Deserialize)]
struct Binary {
    package: Option<Package>,
}

#[derive(Deserialize)]
struct Package {
    link: String,
    checksum: Option<String>,
    checksum_link: Option<String>,
    size: u64,
}

/// A release's archive for one target, with what it takes to verify it.
struct Archive {
    version: Version,
    release_name: Option<String>,
    link: String,
    sha256: String,
    size: u64,
}

impl<'a> Api<'a> {
    pub fn new(base: &'a str) -> Self {
        let is_mirror = !Url::parse(base).is_ok_and(|url| url.host == ADOPTIUM);
        let mut client = Client::new();
        // A mirror may itself be on GitHub's servers.
        if is_mirror && !Url::parse(base).is_ok_and(|url| GITHUB.iter().any(|domain| url.is_in_domain(domain))) {
            client.forbidden_domains = GITHUB;
        }
        Self { client, base: base.trim_end_matches('/'), is_mirror }
    }

    fn url(&self, path: &str) -> Result<Url> {
        Url::parse(&format!("{}{path}", self.base)).context("the JDK mirror cannot be used")
    }

    fn ask<T: serde::de::DeserializeOwned>(&self, path: &str) -> Result<T> {
        let answer = self.client.get(&self.url(&format!("/v3/{path}"))?, &[("Accept", "application/json")])?;
        serde_json::from_slice(&answer).context("the answer is not that of the Adoptium API")
    }

    pub fn latest_lts(&self) -> Result<u32> {
        Ok(self.ask::<AvailableReleases>("info/available_releases")?.most_recent_lts)
    }

    /// Returns the folder of the first of `wanted` that there is.
    pub fn install(&self, target: Target, wanted: &[Wanted]) -> Result<PathBuf> {
        for &wanted in wanted {
            let Some(archive) = self.find(target, wanted)? else { continue };
            let version = archive.version;
            return store::get_or_unpack(&format!("{}{version}-{target}", store::DOWNLOADED), |folder| {
                ui::note(format_args!("downloading Temurin {version} for {target} ({})", ui::megabytes(archive.size)));
                let mut file = tempfile::tempfile_in(folder)?;
                self.download(&archive, target, &mut file)?;
                Ok(file)
            });
        }
        bail!("Adoptium has no such release")
    }

    fn find(&self, target: Target, wanted: Wanted) -> Result<Option<Archive>> {
        let (os, architecture) = platform(target);
        let query = format!(
            "assets/feature_releases/{}/ga?os={os}&architecture={architecture}&image_type=jdk&jvm_impl=hotspot\
             &heap_size=normal&vendor=eclipse&project=jdk&sort_order=DESC&page_size={PAGE_SIZE}",
            wanted.feature()
        );
        for page in 0..MOST_PAGES {
            let releases: Vec<serde_json::Value> = match self.ask(&format!("{query}&page={page}")) {
                // That is how the API says that there are no more.
                Err(error) if Refused::status_of(&error) == Some(StatusCode::NOT_FOUND) => break,
                releases => releases?,
            };
            // Each is read by itself, so that one with a missing field does not hide the others.
            for release in releases.iter().flat_map(Release::deserialize) {
                if let Some(archive) = self.archive_of(release, wanted) {
                    return Ok(Some(archive));
                }
            }
            if releases.len() < PAGE_SIZE {
                break;
            }
        }
        Ok(None)
    }

    fn archive_of(&self, release: Release, wanted: Wanted) -> Option<Archive> {
        let version = release.version_data.openjdk_version.parse().ok()?;
        if !wanted.accepts(version) {
            return None;
        }
        for package in release.binaries.into_iter().filter_map(|binary| binary.package) {
            if let Some(sha256) = self.checksum_of(&package) {
                let Package { link, size, .. } = package;
                return Some(Archive { version, release_name: release.release_name, link, sha256, size });
            }
        }
        ui::warn(format_args!("Temurin {version} has no checksum to verify it by, so it is not used"));
        None
    }

    /// The API lacks the checksum of some releases, and may then point to a file in the format of `sha256sum`.
    fn checksum_of(&self, package: &Package) -> Option<String> {
        let is_sha256 = |text: &str| text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        if package.checksum.as_deref().is_some_and(is_sha256) {
            return package.checksum.clone();
        }
        for url in self.sources(package.checksum_link.as_deref()?, None).ok()? {
            let Ok(file) = self.client.get(&url, &[]) else { continue };
            let text = String::from_utf8_lossy(&file);
            if let Some(checksum) = text.split_whitespace().next().filter(|word| is_sha256(word)) {
                return Some(checksum.to_owned());
            }
        }
        None
    }

    /// Where to ask for a file that the API links to, in order. `api_path` is the API's own address for it.
    fn sources(&self, link: &str, api_path: Option<String>) -> Result<Vec<Url>> {
        let api = self.url("/")?;
        let link = api.resolve(link).context("the API's link to the file is bad")?;
        if !self.is_mirror || link.is_same_server(&api) {
            return Ok(vec![link]);
        }
        let mut sources = Vec::new();
        if let Some(path) = api_path {
            sources.push(self.url(&path)?);
        }
        sources.push(self.url(&link.path)?);
        if !self.client.is_forbidden(&link) {
            sources.push(link);
        }
        Ok(sources)
    }

    fn download(&self, archive: &Archive, target: Target, file: &mut File) -> Result<()> {
        let (os, architecture) = platform(target);
        let api_path = archive.release_name.as_ref().map(|name| {
            let name = utf8_percent_encode(name, PATH_SEGMENT);
            format!("/v3/binary/version/{name}/{os}/{architecture}/jdk/hotspot/normal/eclipse")
        });
        let mut failures = Vec::new();
        for url in self.sources(&archive.link, api_path)? {
            match self.client.download(&url, &[], archive.size, &archive.sha256, file) {
                Ok(()) => return Ok(()),
                Err(error) => failures.push(error),
            }
        }
        if failures.len() == 1 {
            return Err(failures.remove(0));
        }
        let lines: String = failures.iter().map(|error| format!("\n    {error:#}")).collect();
        bail!("the mirror lists this release, and does not serve its archive:{lines}")
    }
}

/// The API's names for the target's OS and architecture.
fn platform(target: Target) -> (&'static str, &'static str) {
    let os = if target.os() == Os::Macos { "mac" } else { target.os().name() };
    (os, if target.arch() == crate::target::Arch::Arm64 { "aarch64" } else { "x64" })
}
