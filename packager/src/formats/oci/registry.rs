//! Pulls from a registry, by the OCI distribution specification.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::base::Descriptor;
use super::{INDEX_TYPE, MANIFEST_TYPE};
use crate::http::{Client, Refused};

const DOCKER_HUB: &str = "registry-1.docker.io";
const DOCKER_TYPES: &str =
    "application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";

pub struct Registry {
    client: Client,
    host: String,
    repository: String,
    authorization: Option<String>,
}

impl Registry {
    /// Also returns the reference's digest or tag.
    pub fn for_reference(reference: &str) -> (Self, String) {
        let (host, repository, tag) = split_reference(reference.strip_prefix("docker://").unwrap_or(reference));
        (Self { client: Client::new(), host, repository, authorization: None }, tag)
    }

    pub fn manifest(&mut self, tag: &str) -> Result<Vec<u8>> {
        self.authorized(&format!("manifests/{tag}"), |client, url, headers| client.get(url, headers))
    }

    /// Returns its file in the user's cache.
    pub fn blob(&mut self, blob: &Descriptor) -> Result<PathBuf> {
        let (folder, sha256) = (crate::cache::folder()?.join("images-v1"), blob.sha256()?);
        let path = folder.join(sha256);
        if !path.metadata().is_ok_and(|file| file.len() == blob.size) {
            fs_err::create_dir_all(&folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
            self.authorized(&format!("blobs/{}", blob.digest), |client, url, headers| {
                client.download(url, headers, blob.size, sha256, draft.as_file_mut())
            })?;
            draft.persist(&path)?;
        }
        Ok(path)
    }

    fn authorized<T>(
        &mut self,
        path: &str,
        mut get: impl FnMut(&Client, &str, &[(&str, &str)]) -> Result<T>,
    ) -> Result<T> {
        let is_loopback = ["localhost", "127.0.0.1", "[::1]"]
            .iter()
            .any(|name| self.host.strip_prefix(name).is_some_and(|port| port.is_empty() || port.starts_with(':')));
        let url =
            format!("{}://{}/v2/{}/{path}", if is_loopback { "http" } else { "https" }, self.host, self.repository);
        let accepted = format!("{MANIFEST_TYPE}, {INDEX_TYPE}, {DOCKER_TYPES}");
        let mut attempt = |registry: &Self| {
            let authorization = registry.authorization.as_deref().map(|value| ("Authorization", value));
            get(
                &registry.client,
                &url,
                &[("Accept", accepted.as_str())].into_iter().chain(authorization).collect::<Vec<_>>(),
            )
        };
        let first = attempt(self);
        let challenge = first.as_ref().err().and_then(|error| error.downcast_ref::<Refused>()?.challenge.clone());
        let Some(challenge) = challenge else { return first };
        self.authorization = self.answer(&challenge)?;
        attempt(self)
    }

    fn answer(&self, challenge: &str) -> Result<Option<String>> {
        let login = self.stored_login().map(|login| format!("Basic {login}"));
        let parameter = |name: &str| challenge.split_once(&format!("{name}=\""))?.1.split('"').next();
        let Some(realm) = parameter("realm").filter(|_| challenge.starts_with("Bearer")) else { return Ok(login) };
        let service = utf8_percent_encode(parameter("service").unwrap_or_default(), NON_ALPHANUMERIC);
        let headers: Vec<_> = login
            .iter()
            .filter(|_| realm.starts_with("https://"))
            .map(|login| ("Authorization", login.as_str()))
            .collect();
        let answer: Value = serde_json::from_slice(
            &self
                .client
                .get(&format!("{realm}?service={service}&scope=repository:{}:pull", self.repository), &headers)?,
        )?;
        let token =
            answer["token"].as_str().or(answer["access_token"].as_str()).context("the registry gave no token")?;
        Ok(Some(format!("Bearer {token}")))
    }

    /// What `docker login` wrote, if it used no credential helper.
    fn stored_login(&self) -> Option<String> {
        let folder =
            env::var_os("DOCKER_CONFIG").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".docker")))?;
        let config: Value = serde_json::from_slice(&fs_err::read(folder.join("config.json")).ok()?).ok()?;
        let key = if self.host == DOCKER_HUB { "https://index.docker.io/v1/" } else { &self.host };
        config["auths"][key]["auth"].as_str().map(str::to_owned)
    }
}

/// Into host, repository, and digest or tag, with Docker's defaults.
fn split_reference(reference: &str) -> (String, String, String) {
    let (name, digest) = reference.split_once('@').map_or((reference, None), |(name, digest)| (name, Some(digest)));
    let (name, tag) = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((name, "latest"));
    let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
    let (host, repository) = name.split_once('/').filter(|(first, _)| is_host(first)).unwrap_or(("docker.io", name));
    let library = if host == "docker.io" && !repository.contains('/') { "library/" } else { "" };
    (
        if host == "docker.io" { DOCKER_HUB } else { host }.to_owned(),
        format!("{library}{repository}"),
        digest.unwrap_or(tag).to_owned(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_get_dockers_defaults() {
        let parts = |host: &str, repository: &str, tag: &str| (host.to_owned(), repository.to_owned(), tag.to_owned());
        assert_eq!(split_reference("debian"), parts(DOCKER_HUB, "library/debian", "latest"));
        assert_eq!(split_reference("team/base:1"), parts(DOCKER_HUB, "team/base", "1"));
        assert_eq!(split_reference("localhost:5000/base:1@sha256:ab"), parts("localhost:5000", "base", "sha256:ab"));
    }
}
