//! The logins that `docker login` and `podman login` have stored. No message here shows a part of one.

use std::env;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde_json::Value;

use crate::ui;

pub const DOCKER_HUB: &str = "registry-1.docker.io";
const DOCKER_HUB_ALIASES: [&str; 2] = ["docker.io", "index.docker.io"];
/// The name under which Docker keeps the login for its hub.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";
/// The user name by which a credential helper says that its secret is an identity token.
const TOKEN_USER: &str = "<token>";
/// What a credential helper prints if it has no login for a server.
const NOT_FOUND: &str = "credentials not found";

pub struct Login {
    pub secret: Secret,
    /// For messages: a file or a credential helper.
    pub source: String,
}

#[derive(PartialEq)]
pub enum Secret {
    /// As `user:password`.
    Password(Vec<u8>),
    /// An OAuth refresh token, for the registry's token server.
    IdentityToken(String),
    /// A token for the registry itself.
    RegistryToken(String),
}

pub fn canonical_host(host: &str) -> String {
    let host = host.to_ascii_lowercase();
    if DOCKER_HUB_ALIASES.contains(&host.as_str()) { DOCKER_HUB.to_owned() } else { host }
}

/// In the order in which to try them. A store that cannot be read gets only a warning, as the image may be public.
pub fn stored_for(host: &str, repository: &str) -> Vec<Login> {
    let mut search = Search { host, repository, found: Vec::new() };
    for path in login_files() {
        let text = match fs_err::read(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => {
                ui::warn(format_args!("a file of registry logins is passed over: {error}"));
                continue;
            }
        };
        match serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)) {
            Ok(config) => search.look_in(&config, &path.display().to_string()),
            Err(error) => ui::warn(format_args!(
                "the registry logins in {} are passed over: line {} is not valid JSON",
                path.display(),
                error.line()
            )),
        }
    }
    search.found
}

/// The file that the user named, then Docker's, then Podman's.
fn login_files() -> Vec<PathBuf> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = |folder: &str| env::home_dir().map(|home| home.join(folder));
    let podman_file = |folder: PathBuf| folder.join("containers").join("auth.json");
    let candidates = [
        variable("REGISTRY_AUTH_FILE"),
        variable("DOCKER_CONFIG").or_else(|| in_home(".docker")).map(|folder| folder.join("config.json")),
        variable("XDG_RUNTIME_DIR").map(podman_file).or_else(podman_file_without_session),
        variable("XDG_CONFIG_HOME").map(podman_file),
        in_home(".config").map(podman_file),
    ];
    let mut files = Vec::new();
    for file in candidates.into_iter().flatten() {
        if file.exists() && !files.contains(&file) {
            files.push(file);
        }
    }
    files
}

/// Where Podman keeps logins on Linux if there is no `XDG_RUNTIME_DIR`, as in most CI jobs.
fn podman_file_without_session() -> Option<PathBuf> {
    #[cfg(target_os = "linux")]
    return Some(format!("/run/containers/{}/auth.json", rustix::process::getuid().as_raw()).into());
    #[cfg(not(target_os = "linux"))]
    None
}

struct Search<'a> {
    host: &'a str,
    repository: &'a str,
    found: Vec<Login>,
}

impl Search<'_> {
    fn look_in(&mut self, config: &Value, file: &str) {
        let entries = self.matching(&config["auths"]);
        if let Some((key, helper)) = self.matching(&config["credHelpers"]).first() {
            self.ask(helper, key, file);
        } else {
            // Docker leaves an empty entry under the name that it gave to the store.
            let usual_key = if self.host == DOCKER_HUB { DOCKER_HUB_KEY } else { self.host };
            self.ask(&config["credsStore"], entries.first().map_or(usual_key, |(key, _)| key), file);
        }
        for (_, entry) in entries {
            for secret in secrets_in(entry) {
                self.add(secret, file);
            }
        }
    }

    /// The entries that are for this host and repository, the most specific first.
    fn matching<'v>(&self, table: &'v Value) -> Vec<(&'v str, &'v Value)> {
        let mut matches = Vec::new();
        for (key, value) in table.as_object().into_iter().flatten() {
            let (host, namespace) = split_key(key);
            let below = self.repository.strip_prefix(namespace);
            let is_within = namespace.is_empty() || below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            if canonical_host(host) == self.host && is_within {
                matches.push((key.as_str(), value));
            }
        }
        matches.sort_by_key(|(key, _)| std::cmp::Reverse(split_key(key).1.len()));
        matches
    }

    fn ask(&mut self, helper: &Value, server: &str, file: &str) {
        let Some(helper) = helper.as_str().filter(|helper| !helper.is_empty()) else { return };
        let program = format!("docker-credential-{helper}");
        match run_helper(&program, server) {
            Ok(Some(secret)) => self.add(secret, &program),
            Ok(None) => {}
            Err(error) => ui::warn(format_args!("{program}, which {file} names, gave no login for {server}: {error}")),
        }
    }

    fn add(&mut self, secret: Secret, source: &str) {
        if !self.found.iter().any(|login| login.secret == secret) {
            self.found.push(Login { secret, source: source.to_owned() });
        }
    }
}

/// Into host and namespace. In a key that is a URL, the path is the API's and names no namespace.
fn split_key(key: &str) -> (&str, &str) {
    match key.split_once("://") {
        Some((_, address)) => (address.split('/').next().unwrap_or(address), ""),
        None => key.trim_end_matches('/').split_once('/').unwrap_or((key.trim_end_matches('/'), "")),
    }
}

fn secrets_in(entry: &Value) -> Vec<Secret> {
    let field = |name: &str| entry[name].as_str().filter(|text| !text.is_empty());
    let mut secrets = Vec::new();
    secrets.extend(field("registrytoken").map(|token| Secret::RegistryToken(token.to_owned())));
    secrets.extend(field("identitytoken").map(|token| Secret::IdentityToken(token.to_owned())));
    if let Some(encoded) = field("auth") {
        // `base64` breaks long lines, and Docker takes them.
        let encoded = encoded.replace(['\r', '\n', '='], "");
        secrets.extend(BASE64_STANDARD_NO_PAD.decode(encoded).ok().map(Secret::Password));
    } else if let Some((user, password)) = field("username").zip(field("password")) {
        secrets.push(Secret::Password(format!("{user}:{password}").into_bytes()));
    }
    secrets
}

/// By Docker's protocol: `get` reads the server's name from stdin, and prints the login as JSON.
fn run_helper(program: &str, server: &str) -> Result<Option<Secret>> {
    ensure!(!program.contains(['/', '\\']), "that is not the name of a program");
    let path = which::which(program).ok().context("it is not on the PATH")?;
    let mut command = Command::new(path);
    let mut helper = command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    if let Some(mut input) = helper.stdin.take() {
        // A helper that serves only one registry may end without reading this.
        let _ = input.write_all(server.as_bytes());
    }
    let output = helper.wait_with_output()?;
    if !output.status.success() {
        if String::from_utf8_lossy(&output.stdout).contains(NOT_FOUND) {
            return Ok(None);
        }
        bail!("it ended with {}; run it with `get` and that name as its input to see why", output.status);
    }
    let answer: Value = serde_json::from_slice(&output.stdout).ok().context("its answer is not JSON")?;
    let [user, secret] = ["Username", "Secret"].map(|key| answer[key].as_str().unwrap_or_default());
    Ok(match (user, secret) {
        (_, "") => None,
        (TOKEN_USER, token) => Some(Secret::IdentityToken(token.to_owned())),
        (user, password) => Some(Secret::Password(format!("{user}:{password}").into_bytes())),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn users(host: &str, repository: &str, keys: &[&str]) -> Vec<String> {
        let entry = |key: &&str| (key.to_string(), serde_json::json!({ "identitytoken": key }));
        let mut search = Search { host, repository, found: Vec::new() };
        search.look_in(&serde_json::json!({ "auths": keys.iter().map(entry).collect::<Value>() }), "a file");
        let token = |login: Login| if let Secret::IdentityToken(token) = login.secret { token } else { unreachable!() };
        search.found.into_iter().map(token).collect()
    }

    #[test]
    fn a_login_serves_only_its_own_host_and_namespace() {
        let others = ["a.test:5000", "a.test.other", "b.a.test", "a.test/te", "a.test/team/base/x", "b.test/a.test"];
        assert!(users("a.test", "team/base", &others).is_empty());
        let own = ["a.test/team/base", "a.test/team", "https://A.test/v2/"];
        assert_eq!(users("a.test", "team/base", &own), own);
        let hub = ["docker.io/library", DOCKER_HUB_KEY];
        assert_eq!(users(DOCKER_HUB, "library/debian", &hub), hub);
    }
}
