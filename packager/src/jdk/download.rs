//! Gets Temurin through version 3 of the Adoptium API.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::store;
use super::version::{Version, Wanted};
use crate::http::{Client, Refused};
use crate::target::{Os, Target};
use crate::ui;

/// The most that the API allows.
const PAGE_SIZE: usize = 20;
const MOST_PAGES: usize = 10;

pub struct Api<'a> {
    client: Client,
    base: &'a str,
}

#[derive(Deserialize)]
struct AvailableReleases {
    most_recent_lts: u32,
}

#[derive(Deserialize)]
struct Release {
    binaries: Vec<Binary>,
    version_data: VersionData,
}

#[derive(Deserialize)]
struct VersionData {
    openjdk_version: String,
}

#[derive(Deserialize)]
struct Binary {
    package: Package,
}

#[derive(Deserialize)]
struct Package {
    link: String,
    checksum: String,
    size: u64,
}

impl<'a> Api<'a> {
    pub fn new(base: &'a str) -> Self {
        Self { client: Client::new(), base: base.trim_end_matches('/') }
    }

    fn ask<T: serde::de::DeserializeOwned>(&self, path: &str) -> Result<T> {
        let answer = self.client.get(&format!("{}/v3/{path}", self.base), &[("Accept", "application/json")])?;
        serde_json::from_slice(&answer).context("the answer is not that of the Adoptium API")
    }

    pub fn latest_lts(&self) -> Result<u32> {
        Ok(self.ask::<AvailableReleases>("info/available_releases")?.most_recent_lts)
    }

    /// Returns the folder of the first of `wanted` that there is.
    pub fn install(&self, target: Target, wanted: &[Wanted]) -> Result<PathBuf> {
        for &wanted in wanted {
            let Some((version, package)) = self.find(target, wanted)? else { continue };
            return store::get_or_unpack(&format!("{}{version}-{target}", store::DOWNLOADED), |folder| {
                ui::note(format_args!("downloading Temurin {version} for {target} ({})", ui::megabytes(package.size)));
                let mut archive = tempfile::tempfile_in(folder)?;
                self.client.download(&package.link, &[], package.size, &package.checksum, &mut archive)?;
                Ok(archive)
            });
        }
        bail!("Adoptium has no such release")
    }

    fn find(&self, target: Target, wanted: Wanted) -> Result<Option<(Version, Package)>> {
        let os = if target.os() == Os::Macos { "mac" } else { target.os().name() };
        let architecture = if target.is_arm() { "aarch64" } else { "x64" };
        let query = format!(
            "assets/feature_releases/{}/ga?os={os}&architecture={architecture}&image_type=jdk&jvm_impl=hotspot\
             &heap_size=normal&vendor=eclipse&project=jdk&sort_order=DESC&page_size={PAGE_SIZE}",
            wanted.feature()
        );
        for page in 0..MOST_PAGES {
            let releases: Vec<Release> = match self.ask(&format!("{query}&page={page}")) {
                // That is how the API says that there are no more.
                Err(error) if error.downcast_ref::<Refused>().is_some_and(|refused| refused.status == 404) => break,
                releases => releases?,
            };
            let is_last_page = releases.len() < PAGE_SIZE;
            let found = releases.into_iter().find_map(|release| {
                let version =
                    release.version_data.openjdk_version.parse().ok().filter(|&version| wanted.accepts(version))?;
                Some((version, release.binaries.into_iter().next()?.package))
            });
            if found.is_some() || is_last_page {
                return Ok(found);
            }
        }
        Ok(None)
    }
}
