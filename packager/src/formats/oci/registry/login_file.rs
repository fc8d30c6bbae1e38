//! The files in which `docker login` and `podman login` keep logins. No message here shows a part of one.

use std::collections::BTreeMap;
use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::Deserialize;
use serde_json::Value;

use super::secret::Secret;
use crate::formats::common::json;
use crate::ui;

/// Docker's `config.json`, or Podman's `auth.json`. A text that the file lacks is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LoginFile {
    /// The logins that lie in the file itself, by their registries.
    #[serde(rename = "auths", deserialize_with = "json::each_or_default")]
    pub entries: BTreeMap<String, Entry>,
    /// The names of credential helpers, by the registries that they serve.
    #[serde(rename = "credHelpers", deserialize_with = "json::each_or_default")]
    pub helpers: BTreeMap<String, String>,
    /// The name of the credential helper for all other registries.
    #[serde(rename = "credsStore", deserialize_with = "json::or_default")]
    pub default_helper: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    #[serde(rename = "registrytoken", deserialize_with = "json::or_default")]
    registry_token: String,
    #[serde(rename = "identitytoken", deserialize_with = "json::or_default")]
    identity_token: String,
    /// This is `user:password` in Base64.
    #[serde(deserialize_with = "json::or_default")]
    auth: String,
    #[serde(deserialize_with = "json::or_default")]
    username: String,
    #[serde(deserialize_with = "json::or_default")]
    password: String,
}

impl LoginFile {
    /// A file that cannot be read gets only a warning, since the image may be public.
    pub fn read(path: &Path) -> Option<Self> {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        let text = match fs_err::read(path) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => return None,
            Err(error) => {
                ui::warn(format_args!("a file of registry logins is passed over: {error}"));
                return None;
            }
        };
        match serde_json::from_slice::<Value>(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text)) {
            Ok(document) => Self::deserialize(document).ok(),
            Err(error) => {
                ui::warn(format_args!(
                    "the registry logins in {} are passed over: line {} is not valid JSON",
                    path.display(),
                    error.line()
                ));
                None
            }
        }
    }
}

impl Entry {
    /// Returns the secrets in the order in which to try them.
    pub fn secrets(&self) -> Vec<Secret> {
        let mut secrets = Vec::new();
        if !self.registry_token.is_empty() {
            secrets.push(Secret::RegistryToken(self.registry_token.clone()));
        }
        if !self.identity_token.is_empty() {
            secrets.push(Secret::IdentityToken(self.identity_token.clone()));
        }
        if !self.auth.is_empty() {
            // The `base64` command breaks long lines, and Docker takes them.
            let encoded = self.auth.replace(['\r', '\n', '='], "");
            if let Ok(user_and_password) = BASE64_STANDARD_NO_PAD.decode(encoded) {
                secrets.push(Secret::Password(user_and_password));
            }
        } else if !self.username.is_empty() && !self.password.is_empty() {
            secrets.push(Secret::password(&self.username, &self.password));
        }
        secrets
    }
}

/// Returns the files that exist: first the one that the user named, then Docker's, then Podman's.
pub fn paths() -> Vec<PathBuf> {
    let in_user_home = |folder: &str| env::home_dir().map(|user_home| user_home.join(folder));
    let podman_file_in = |folder: PathBuf| folder.join("containers").join("auth.json");
    let docker_folder = path_variable("DOCKER_CONFIG").or_else(|| in_user_home(".docker"));
    let candidates = [
        path_variable("REGISTRY_AUTH_FILE"),
        docker_folder.map(|folder| folder.join("config.json")),
        path_variable("XDG_RUNTIME_DIR").map(podman_file_in).or_else(podman_file_without_runtime_dir),
        path_variable("XDG_CONFIG_HOME").map(podman_file_in),
        in_user_home(".config").map(podman_file_in),
    ];
    let mut paths = Vec::new();
    for path in candidates.into_iter().flatten() {
        if path.exists() && !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

/// An empty variable counts as not set.
fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Podman keeps logins here on Linux if there is no `XDG_RUNTIME_DIR`, as in most CI jobs.
fn podman_file_without_runtime_dir() -> Option<PathBuf> {
    #[cfg(target_os = "linux")]
    return Some(format!("/run/containers/{}/auth.json", rustix::process::getuid().as_raw()).into());
    #[cfg(not(target_os = "linux"))]
    None
}
