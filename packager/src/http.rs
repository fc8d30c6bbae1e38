//! Downloads, for JDKs and base images. Proxy variables are honoured, and the OS's own CAs trusted.

use std::io::{self, Read, Seek};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::sha256::Sha256Writer;
use crate::ui;

const ATTEMPTS: u32 = 3;

pub struct Client(Agent);

/// An answer that asking again will not change.
#[derive(Debug, thiserror::Error)]
#[error("{url} answered {status}")]
pub struct Refused {
    url: String,
    pub status: StatusCode,
    /// The `WWW-Authenticate` header.
    pub challenge: Option<String>,
}

impl Client {
    pub fn new() -> Self {
        // Only the first call in a process succeeds, which is all that is needed.
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but needs no CMake to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("rpack/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_recv_response(Some(Duration::from_secs(60)))
            .timeout_recv_body(Some(Duration::from_secs(3600)));
        Self(config.build().into())
    }

    pub fn get(&self, url: &str, headers: &[(&str, &str)]) -> Result<Vec<u8>> {
        self.with_retries(url, headers, |mut response| Ok(response.body_mut().read_to_vec()?))
    }

    /// Fills `file` with exactly the bytes that have this size and SHA-256.
    pub fn download(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        size: u64,
        sha256: &str,
        file: &mut std::fs::File,
    ) -> Result<()> {
        self.with_retries(url, headers, |response| {
            file.rewind()?;
            file.set_len(0)?;
            let bar = ui::progress("downloading", size);
            let mut output = Sha256Writer::new(&mut *file);
            let received =
                io::copy(&mut bar.wrap_read(response.into_body().into_reader().take(size + 1)), &mut output)?;
            ensure!(received >= size, "the download was cut off after {received} of {size} bytes");
            ensure!(
                output.finish().1.eq_ignore_ascii_case(sha256),
                "the download is corrupt: its SHA-256 checksum is wrong"
            );
            Ok(file.rewind()?)
        })
    }

    fn with_retries<T>(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        mut receive: impl FnMut(Response<Body>) -> Result<T>,
    ) -> Result<T> {
        // A mirror's address may hold a password.
        let shown = url.split_once("://").map_or(url.to_owned(), |(scheme, rest)| {
            let host_start = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
            format!("{scheme}://{}", &rest[host_start..])
        });
        let mut attempt = || {
            let response =
                headers.iter().fold(self.0.get(url), |request, (name, value)| request.header(*name, *value)).call()?;
            let status = response.status();
            if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS {
                let challenge =
                    response.headers().get("www-authenticate").and_then(|value| value.to_str().ok()).map(str::to_owned);
                return Err(Refused { url: shown.clone(), status, challenge }.into());
            }
            ensure!(status.is_success(), "the server answered {status}");
            receive(response)
        };
        for number in 1..ATTEMPTS {
            match attempt() {
                Err(error) if !error.is::<Refused>() => {
                    ui::step(format_args!("attempt {number} at {shown} failed: {error}"));
                    std::thread::sleep(Duration::from_millis(300) * number);
                }
                result => return result,
            }
        }
        attempt().with_context(|| format!("cannot get {shown}"))
    }
}
