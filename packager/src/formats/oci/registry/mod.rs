//! Pulls an image from a registry, by the OCI distribution specification.

mod credential_helper;
mod login_file;
mod logins;
mod reference;
mod secret;
mod token_server;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use oci_spec::image::{MediaType, Sha256Digest};
use ureq::http::StatusCode;

use logins::Login;
use reference::Reference;
use secret::Secret;
use token_server::TokenServer;

use crate::cache::{self, Kind};
use crate::http::{Client, Headers, Refused, Url, basic_authorization};
use crate::{sha256, ui};

const DOCKER_MANIFEST_TYPE: &str = "application/vnd.docker.distribution.manifest.v2+json";
const DOCKER_INDEX_TYPE: &str = "application/vnd.docker.distribution.manifest.list.v2+json";

/// A client for one image's repository.
pub struct Registry {
    client: Client,
    reference: Reference,
    /// They are looked up only when the registry first asks, since that may run a credential helper.
    logins: Option<Vec<Login>>,
    /// The value of the `Authorization` header that the registry last accepted.
    authorization: Option<String>,
}

impl Registry {
    /// `name` is a reference as `docker pull` takes it.
    pub fn for_image(name: &str) -> Self {
        let reference = Reference::parse(name.strip_prefix("docker://").unwrap_or(name));
        Self { client: Client::new(), reference, logins: None, authorization: None }
    }

    /// Returns the index or the manifest that the reference names.
    pub fn top_manifest(&mut self) -> Result<Vec<u8>> {
        let tag_or_digest = self.reference.tag_or_digest.clone();
        let manifest = self.manifest(&tag_or_digest)?;
        if let Some(pinned) = tag_or_digest.strip_prefix("sha256:") {
            ensure!(pinned == sha256::of_bytes(&manifest), "the registry sent another image");
        }
        Ok(manifest)
    }

    pub fn manifest(&mut self, tag_or_digest: &str) -> Result<Vec<u8>> {
        self.request(&format!("manifests/{tag_or_digest}"), |client, url, headers| client.get(url, headers))
    }

    /// Returns the blob's file in the user's cache, and downloads it first if it is not there.
    pub fn blob(&mut self, sha256: &Sha256Digest, size: u64) -> Result<PathBuf> {
        let sha256 = sha256.digest();
        let is_complete = |path: &Path| path.metadata().is_ok_and(|file| file.len() == size);
        cache::get_or_make(Kind::ImageLayers, sha256, is_complete, |draft| {
            let path = draft.join("blob");
            let mut file = fs_err::File::options().read(true).write(true).create_new(true).open(&path)?.into_file();
            self.request(&format!("blobs/sha256:{sha256}"), |client, url, headers| {
                client.download(url, headers, size, sha256, &mut file)
            })?;
            Ok(path)
        })
    }

    /// Only a registry on this machine is spoken to in plain HTTP.
    fn url(&self, path: &str) -> Result<Url> {
        let Reference { host, repository, .. } = &self.reference;
        let with_scheme = |scheme: &str| Url::parse(&format!("{scheme}://{host}/v2/{repository}/{path}"));
        let plain = with_scheme("http")?;
        if plain.is_loopback() { Ok(plain) } else { with_scheme("https") }
    }

    /// Calls `get` for `path` in the repository, and again with a login if the registry asks for one.
    fn request<T>(&mut self, path: &str, mut get: impl FnMut(&Client, &Url, &Headers<'_>) -> Result<T>) -> Result<T> {
        let url = self.url(path)?;
        let oci_types = format!("{}, {}", MediaType::ImageManifest, MediaType::ImageIndex);
        let accepted_types = format!("{oci_types}, {DOCKER_MANIFEST_TYPE}, {DOCKER_INDEX_TYPE}");
        let mut attempt = |client: &Client, authorization: Option<&str>| {
            let mut headers = vec![("Accept", accepted_types.as_str())];
            if let Some(authorization) = authorization {
                headers.push(("Authorization", authorization));
            }
            get(client, &url, &headers)
        };
        let error = match attempt(&self.client, self.authorization.as_deref()) {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        let token_server = match error.downcast_ref::<Refused>() {
            Some(refused) if !refused.challenges.is_empty() => TokenServer::named_in(&refused.challenges)?,
            _ => return Err(error),
        };
        self.retry_with_logins(&url, token_server.as_ref(), error, attempt)
    }

    /// Tries each stored login, and then none. The one that the registry accepts serves later requests too.
    fn retry_with_logins<T>(
        &mut self,
        url: &Url,
        token_server: Option<&TokenServer>,
        mut last_refusal: anyhow::Error,
        mut attempt: impl FnMut(&Client, Option<&str>) -> Result<T>,
    ) -> Result<T> {
        if self.logins.is_none() {
            self.logins = Some(logins::stored_for(&self.reference));
        }
        let logins = self.logins.as_deref().unwrap_or_default();
        let stored_secrets = logins.iter().map(|login| Some(&login.secret));
        for secret in stored_secrets.chain([None]) {
            let authorization = match self.authorization_for(secret, token_server, url) {
                Ok(Some(authorization)) => authorization,
                Ok(None) => continue,
                Err(error) if error.is::<Refused>() => {
                    last_refusal = error;
                    continue;
                }
                Err(error) => return Err(error),
            };
            match attempt(&self.client, Some(&authorization)) {
                Err(error) if is_denial(&error) => last_refusal = error,
                result => {
                    self.authorization = Some(authorization);
                    return result;
                }
            }
        }
        Err(last_refusal.context(explain_denial(&self.reference.host, logins)))
    }

    /// Returns the value of an `Authorization` header, or `None` if this kind of secret is of no use here.
    fn authorization_for(
        &self,
        secret: Option<&Secret>,
        token_server: Option<&TokenServer>,
        registry_url: &Url,
    ) -> Result<Option<String>> {
        let server = match (secret, token_server) {
            (Some(Secret::RegistryToken(token)), _) => return Ok(Some(format!("Bearer {token}"))),
            (Some(Secret::Password(user_and_password)), None) => {
                return Ok(Some(basic_authorization(user_and_password)));
            }
            (_, None) => return Ok(None),
            (_, Some(server)) => server,
        };
        let stays_private = server.url.is_https || (server.url.is_loopback() && registry_url.is_loopback());
        if secret.is_some() && !stays_private {
            let host = &self.reference.host;
            ui::warn(format_args!("the login for {host} is not sent to {}, which is not encrypted", server.url));
            return Ok(None);
        }
        let token = server.token(&self.client, &self.reference.repository, secret)?;
        Ok(Some(format!("Bearer {token}")))
    }
}

fn is_denial(error: &anyhow::Error) -> bool {
    matches!(Refused::status_of(error), Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN))
}

/// A registry answers alike for an image that it lacks and for one that it hides, so both causes are named.
fn explain_denial(host: &str, logins: &[Login]) -> String {
    let sources: Vec<&str> = logins.iter().map(|login| login.source.as_str()).collect();
    let cause = if sources.is_empty() {
        "wants a login, and none is stored for it".to_owned()
    } else {
        format!("refuses the login from {}", sources.join(" and from "))
    };
    format!("{host} has no such image or {cause}; `docker login` or `podman login` stores one")
}
