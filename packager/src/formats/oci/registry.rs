//! Pulls from a registry, by the OCI distribution specification.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::http::StatusCode;

use super::base::Descriptor;
use super::logins::{self, DOCKER_HUB, Login, Secret};
use super::{INDEX_TYPE, MANIFEST_TYPE};
use crate::cache::{self, Kind};
use crate::http::{Client, Headers, Refused, Url, basic_authorization};
use crate::ui;

const DOCKER_TYPES: &str =
    "application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";

pub struct Registry {
    client: Client,
    host: String,
    repository: String,
    /// Looked up when the registry first asks, since that may run a credential helper.
    logins: Option<Vec<Login>>,
    authorization: Option<String>,
}

/// Where a registry sends its clients for a token.
struct TokenServer {
    realm: Url,
    service: String,
}

impl Registry {
    /// Also returns the reference's digest or tag.
    pub fn for_reference(reference: &str) -> (Self, String) {
        let (host, repository, tag) = split_reference(reference.strip_prefix("docker://").unwrap_or(reference));
        (Self { client: Client::new(), host, repository, logins: None, authorization: None }, tag)
    }

    pub fn manifest(&mut self, tag: &str) -> Result<Vec<u8>> {
        self.authorized(&format!("manifests/{tag}"), |client, url, headers| client.get(url, headers))
    }

    /// Returns its file in the user's cache.
    pub fn blob(&mut self, blob: &Descriptor) -> Result<PathBuf> {
        let sha256 = blob.sha256()?;
        let is_complete = |path: &Path| path.metadata().is_ok_and(|file| file.len() == blob.size);
        cache::get_or_make(Kind::ImageLayers, sha256, is_complete, |draft| {
            let path = draft.join("blob");
            let mut file = fs_err::File::options().read(true).write(true).create_new(true).open(&path)?.into_file();
            self.authorized(&format!("blobs/{}", blob.digest), |client, url, headers| {
                client.download(url, headers, blob.size, sha256, &mut file)
            })?;
            Ok(path)
        })
    }

    fn url(&self, path: &str) -> Result<Url> {
        let with_scheme = |scheme: &str| Url::parse(&format!("{scheme}://{}/v2/{}/{path}", self.host, self.repository));
        let plain = with_scheme("http")?;
        if plain.is_loopback() { Ok(plain) } else { with_scheme("https") }
    }

    /// Makes a request. If the registry wants a login, it tries each stored one and then none.
    fn authorized<T>(
        &mut self,
        path: &str,
        mut get: impl FnMut(&Client, &Url, &Headers<'_>) -> Result<T>,
    ) -> Result<T> {
        let url = self.url(path)?;
        let accepted = format!("{MANIFEST_TYPE}, {INDEX_TYPE}, {DOCKER_TYPES}");
        let mut attempt = |client: &Client, authorization: &Option<String>| {
            let mut headers = vec![("Accept", accepted.as_str())];
            headers.extend(authorization.as_deref().map(|value| ("Authorization", value)));
            get(client, &url, &headers)
        };
        let mut error = match attempt(&self.client, &self.authorization) {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        let Some(refused) = error.downcast_ref::<Refused>().filter(|refused| !refused.challenges.is_empty()) else {
            return Err(error);
        };
        let token_server = TokenServer::named_in(&refused.challenges)?;

        if self.logins.is_none() {
            self.logins = Some(logins::stored_for(&self.host, &self.repository));
        }
        let logins = self.logins.as_deref().unwrap_or_default();
        for login in logins.iter().map(Some).chain([None]) {
            let authorization = match self.authorization_for(login, token_server.as_ref(), &url) {
                Ok(None) => continue,
                Ok(authorization) => authorization,
                Err(failure) if failure.is::<Refused>() => {
                    error = failure;
                    continue;
                }
                Err(failure) => return Err(failure),
            };
            match attempt(&self.client, &authorization) {
                Err(failure) if is_denial(&failure) => error = failure,
                result => {
                    self.authorization = authorization;
                    return result;
                }
            }
        }
        let host = &self.host;
        let sources: Vec<&str> = logins.iter().map(|login| login.source.as_str()).collect();
        let cause = match sources.is_empty() {
            true => format!("{host} has no such image or wants a login, and none is stored for it"),
            false => format!("{host} has no such image or refuses the login from {}", sources.join(" and from ")),
        };
        Err(error.context(format!("{cause}; `docker login` or `podman login` stores one")))
    }

    /// The `Authorization` header, or `None` if this kind of login is of no use here.
    fn authorization_for(
        &self,
        login: Option<&Login>,
        token_server: Option<&TokenServer>,
        registry: &Url,
    ) -> Result<Option<String>> {
        let secret = login.map(|login| &login.secret);
        let server = match (secret, token_server) {
            (Some(Secret::RegistryToken(token)), _) => return Ok(Some(format!("Bearer {token}"))),
            (Some(Secret::Password(pair)), None) => return Ok(Some(basic_authorization(pair))),
            (_, None) => return Ok(None),
            (_, Some(server)) => server,
        };
        let is_private = server.realm.is_https || (server.realm.is_loopback() && registry.is_loopback());
        if secret.is_some() && !is_private {
            ui::warn(format_args!(
                "the login for {} is not sent to {}, which is not encrypted",
                self.host, server.realm
            ));
            return Ok(None);
        }
        let token = server.token(&self.client, &self.repository, secret)?;
        Ok(Some(format!("Bearer {token}")))
    }
}

fn is_denial(error: &anyhow::Error) -> bool {
    matches!(Refused::status_of(error), Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN))
}

impl TokenServer {
    /// `None` if the registry takes a password itself.
    fn named_in(challenges: &[String]) -> Result<Option<Self>> {
        for challenge in challenges {
            let (scheme, parameters) = challenge.split_once(' ').unwrap_or_default();
            if !scheme.eq_ignore_ascii_case("bearer") {
                continue;
            }
            let Some(realm) = parameter(parameters, "realm") else { continue };
            let realm = Url::parse(realm).context("the registry names a bad token server")?;
            return Ok(Some(Self { realm, service: parameter(parameters, "service").unwrap_or_default().to_owned() }));
        }
        Ok(None)
    }

    fn token(&self, client: &Client, repository: &str, secret: Option<&Secret>) -> Result<String> {
        let scope = format!("repository:{repository}:pull");
        let mut with_query = self.realm.clone();
        let separator = if with_query.path.contains('?') { '&' } else { '?' };
        let service = utf8_percent_encode(&self.service, NON_ALPHANUMERIC);
        with_query.path += &format!("{separator}service={service}&scope={scope}");
        let answer = match secret {
            Some(Secret::IdentityToken(token)) => {
                let form = [
                    ("grant_type", "refresh_token"),
                    ("refresh_token", token),
                    ("client_id", "rpack"),
                    ("service", &self.service),
                    ("scope", &scope),
                ];
                client.post_form(&self.realm, &form)?
            }
            Some(Secret::Password(pair)) => {
                client.get(&with_query, &[("Authorization", &basic_authorization(pair))])?
            }
            _ => client.get(&with_query, &[])?,
        };
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        for key in ["token", "access_token"] {
            if let Some(token) = answer[key].as_str().filter(|token| !token.is_empty()) {
                return Ok(token.to_owned());
            }
        }
        bail!("{} gave no token", self.realm)
    }
}

/// A value from a list such as `realm="https://a/token",service=a`. A quoted one may have commas in it.
fn parameter<'a>(mut list: &'a str, wanted: &str) -> Option<&'a str> {
    loop {
        let (name, rest) = list.split_once('=')?;
        let (value, rest) = match rest.trim_start().strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_once(',').unwrap_or((rest, "")),
        };
        if name.trim_matches([',', ' ']).eq_ignore_ascii_case(wanted) {
            return Some(value.trim());
        }
        list = rest;
    }
}

/// Into host, repository, and digest or tag, with Docker's defaults.
fn split_reference(reference: &str) -> (String, String, String) {
    let (name, digest) = reference.split_once('@').map_or((reference, None), |(name, digest)| (name, Some(digest)));
    let (name, tag) = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((name, "latest"));
    let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
    let (host, repository) = name.split_once('/').filter(|(first, _)| is_host(first)).unwrap_or((DOCKER_HUB, name));
    let host = logins::canonical_host(host);
    let library = if host == DOCKER_HUB && !repository.contains('/') { "library/" } else { "" };
    (host, format!("{library}{repository}"), digest.unwrap_or(tag).to_owned())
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
        assert_eq!(split_reference("index.docker.io/debian"), parts(DOCKER_HUB, "library/debian", "latest"));
    }

    #[test]
    fn a_challenges_values_may_be_quoted_or_bare() {
        let list = r#"scope="a:pull,push,realm=wrong", Realm="https://a/token?x=1",service=the-service"#;
        let values = ["realm", "service", "error"].map(|name| parameter(list, name));
        assert_eq!(values, [Some("https://a/token?x=1"), Some("the-service"), None]);
    }
}
