//! Downloads Temurin through version 3 of the Adoptium API.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use ureq::http::StatusCode;

use super::store;
use super::version::{Version, Wanted};
use crate::http::{Client, Refused, Url};
use crate::target::{Arch, Os, Target};
use crate::ui;

/// The API allows no larger page.
const PAGE_SIZE: usize = 20;
const MAX_PAGES: usize = 10;
const ADOPTIUM: &str = "api.adoptium.net";
/// Adoptium keeps its archives on these domains. A mirror that only copies the API's answers still points there.
const GITHUB: &[&str] = &["github.com", "githubusercontent.com"];
const SHA256_DIGITS: usize = 64;
/// These characters are escaped in one segment of a URL's path.
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// The Adoptium API, or a mirror of it.
pub struct Api<'a> {
    client: Client,
    base: &'a str,
    is_mirror: bool,
}

// The next five types are the parts of the API's answers that rpack reads.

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
        let url = Url::parse(base).ok();
        let is_mirror = url.as_ref().is_none_or(|url| url.host != ADOPTIUM);
        let is_on_github = url.is_some_and(|url| GITHUB.iter().any(|domain| url.is_in_domain(domain)));
        let mut client = Client::new();
        // Whoever names a mirror does not want GitHub to be asked, unless the mirror itself is there.
        if is_mirror && !is_on_github {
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

    /// Installs the latest long-term release, or the feature release `least` if that is later.
    pub fn install_latest_lts(&self, target: Target, least: u32) -> Result<PathBuf> {
        let available: AvailableReleases = self.ask("info/available_releases")?;
        self.install(target, &[Wanted::Feature(available.most_recent_lts.max(least))])
    }

    /// Installs the first of `wanted` that Adoptium has into the cache, and returns its folder.
    pub fn install(&self, target: Target, wanted: &[Wanted]) -> Result<PathBuf> {
        for &wanted in wanted {
            let Some(archive) = self.find(target, wanted)? else { continue };
            let version = archive.version;
            return store::get_or_download(version, target, |folder| {
                ui::note(format_args!("downloading Temurin {version} for {target} ({})", ui::megabytes(archive.size)));
                let mut file = tempfile::tempfile_in(folder)?;
                self.download(&archive, target, &mut file)?;
                Ok(file)
            });
        }
        bail!("Adoptium has no such release")
    }

    /// Returns the archive of the newest release that is wanted and that has a checksum.
    fn find(&self, target: Target, wanted: Wanted) -> Result<Option<Archive>> {
        let os = os_name(target.os());
        let architecture = architecture_name(target.arch());
        let query = format!(
            "assets/feature_releases/{}/ga?os={os}&architecture={architecture}&image_type=jdk&jvm_impl=hotspot\
             &heap_size=normal&vendor=eclipse&project=jdk&sort_order=DESC&page_size={PAGE_SIZE}",
            wanted.feature()
        );
        for page in 0..MAX_PAGES {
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

    /// Returns where to ask for a file that the API links to, in order. `api_path` is the API's own address for it.
    ///
    /// A mirror may serve the file at that address or at the link's path, and is asked before the link itself.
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
        let os = os_name(target.os());
        let architecture = architecture_name(target.arch());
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

fn is_sha256(text: &str) -> bool {
    text.len() == SHA256_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn os_name(os: Os) -> &'static str {
    match os {
        Os::Linux => "linux",
        Os::Windows => "windows",
        Os::Macos => "mac",
    }
}

fn architecture_name(arch: Arch) -> &'static str {
    match arch {
        Arch::X64 => "x64",
        Arch::Arm64 => "aarch64",
    }
}
