//! Asks one of Docker's credential helpers for a login. No message here shows what the helper printed.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::secret::Secret;
use crate::formats::common::json;

/// By this user name a helper says that its secret is an identity token.
const TOKEN_USER: &str = "<token>";
/// A helper prints this if it has no login for a server.
const NOT_FOUND: &str = "credentials not found";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Answer {
    #[serde(deserialize_with = "json::or_default")]
    username: String,
    #[serde(deserialize_with = "json::or_default")]
    secret: String,
}

/// Returns `None` if the helper has no login for `server`.
pub fn ask(program: &str, server: &str) -> Result<Option<Secret>> {
    let output = run_get(program, server)?;
    if !output.status.success() {
        if String::from_utf8_lossy(&output.stdout).contains(NOT_FOUND) {
            return Ok(None);
        }
        bail!("it ended with {}; run it with `get` and that name as its input to see why", output.status);
    }
    let answer: Value = serde_json::from_slice(&output.stdout).ok().context("its answer is not JSON")?;
    let Answer { username, secret } = Answer::deserialize(answer).unwrap_or_default();
    if secret.is_empty() {
        Ok(None)
    } else if username == TOKEN_USER {
        Ok(Some(Secret::IdentityToken(secret)))
    } else {
        Ok(Some(Secret::password(&username, &secret)))
    }
}

/// By Docker's protocol, `get` reads the server's name from stdin, and prints the login as JSON.
fn run_get(program: &str, server: &str) -> Result<Output> {
    ensure!(!program.contains(['/', '\\']), "that is not the name of a program");
    let path = which::which(program).ok().context("it is not on the PATH")?;
    let mut command = Command::new(path);
    command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut helper = command.spawn()?;
    if let Some(mut input) = helper.stdin.take() {
        // A helper that serves only one registry may end without reading this.
        let _ = input.write_all(server.as_bytes());
    }
    Ok(helper.wait_with_output()?)
}
