//! Requests for JDKs and base images. Proxies, redirects and retries work as in curl, and the OS's own CAs are trusted.

mod download;
mod proxy;
mod retry;
mod url;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder};

use retry::{Busy, Retries};
pub use url::{Url, basic_authorization};

const CONNECT_LIMIT: Duration = Duration::from_secs(15);
/// How long a server may send nothing.
const STALL_LIMIT: Duration = Duration::from_secs(30);
/// The time for an answer that is no download, however steadily it comes.
const SMALL_ANSWER_LIMIT: Duration = Duration::from_secs(120);
const MOST_REDIRECTS: usize = 20;
const AUTHORIZATION: &str = "Authorization";

/// Names and values. `Authorization` goes only to the server that was asked, never to one that it redirects to.
pub type Headers<'a> = [(&'a str, &'a str)];

pub struct Client {
    agent: Agent,
    stall_limit: Duration,
    uses_proxies: bool,
    /// Domains that get no request, not even by a redirect.
    pub forbidden_domains: &'static [&'static str],
}

struct Request<'a> {
    url: &'a Url,
    headers: &'a Headers<'a>,
    /// The fields of a POST. Without them the request is a GET.
    form: Option<&'a Headers<'a>>,
    /// Whether the caller checks the answer against a checksum, so that it may come by any way.
    is_verified: bool,
}

/// An answer that asking again will not change.
#[derive(Debug, thiserror::Error)]
#[error("{url} answered {status}")]
pub struct Refused {
    url: String,
    pub status: StatusCode,
    /// The `WWW-Authenticate` headers, unless they came from another server than the one that was asked.
    pub challenges: Vec<String>,
}

impl Refused {
    pub fn status_of(error: &anyhow::Error) -> Option<StatusCode> {
        error.downcast_ref::<Self>().map(|refused| refused.status)
    }
}

/// A request that rpack will not make.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Forbidden(String);

impl Client {
    pub fn new() -> Self {
        Self::with_stall_limit(STALL_LIMIT)
    }

    fn with_stall_limit(stall_limit: Duration) -> Self {
        // Only the first call in a process succeeds, which is all that is needed.
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but needs no CMake to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("rpack/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // `send` follows them, since each address has a proxy of its own.
            .max_redirects(0)
            .proxy(None)
            .timeout_connect(Some(CONNECT_LIMIT))
            .timeout_per_write(Some(stall_limit))
            .timeout_per_read(Some(stall_limit));
        Self { agent: config.build().into(), stall_limit, uses_proxies: true, forbidden_domains: &[] }
    }

    pub fn get(&self, url: &Url, headers: &Headers<'_>) -> Result<Vec<u8>> {
        self.read(&Request { url, headers, form: None, is_verified: false })
    }

    pub fn post_form(&self, url: &Url, form: &Headers<'_>) -> Result<Vec<u8>> {
        self.read(&Request { url, headers: &[], form: Some(form), is_verified: false })
    }

    fn read(&self, request: &Request<'_>) -> Result<Vec<u8>> {
        let mut retries = Retries::new(request.url);
        loop {
            match self.send(request).and_then(|mut response| Ok(response.body_mut().read_to_vec()?)) {
                Ok(body) => return Ok(body),
                Err(error) => retries.after(error)?,
            }
        }
    }

    /// Makes one attempt, through any redirects, and returns only a successful answer.
    fn send(&self, request: &Request<'_>) -> Result<Response<Body>> {
        let mut url = request.url.clone();
        for _ in 0..MOST_REDIRECTS {
            self.check_allowed(request, &url)?;
            let response = self.send_to(request, &url)?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            if status.is_redirection()
                && let Some(location) = response.headers().get("location")
            {
                let location = String::from_utf8_lossy(location.as_bytes());
                url = url.resolve(&location).with_context(|| format!("{url} redirects to a bad address"))?;
                continue;
            }
            if let Some(busy) = Busy::of(status, header(&response, "retry-after")) {
                bail!(busy);
            }
            let mut challenges = Vec::new();
            if url.is_same_server(request.url) {
                let values = response.headers().get_all("www-authenticate").iter();
                challenges.extend(values.filter_map(|value| value.to_str().ok()).map(str::to_owned));
            }
            bail!(Refused { url: url.to_string(), status, challenges });
        }
        bail!(Forbidden(format!("it redirects more than {MOST_REDIRECTS} times")))
    }

    pub fn is_forbidden(&self, url: &Url) -> bool {
        self.forbidden_domains.iter().any(|domain| url.is_in_domain(domain))
    }

    fn check_allowed(&self, request: &Request<'_>, url: &Url) -> Result<(), Forbidden> {
        if self.is_forbidden(url) {
            return Err(Forbidden(format!("it leads to {}, which a mirror is there to avoid", url.host)));
        }
        if request.url.is_https && !url.is_https && !request.is_verified {
            return Err(Forbidden(format!("it redirects to {url}, which is not encrypted")));
        }
        if request.form.is_some() && !url.is_same_server(request.url) {
            return Err(Forbidden(format!("it would pass the login on to {}", url.host)));
        }
        Ok(())
    }

    fn send_to(&self, request: &Request<'_>, url: &Url) -> Result<Response<Body>> {
        let (variable, proxy) = if self.uses_proxies { proxy::for_url(url)?.unzip() } else { (None, None) };
        let response = match request.form {
            None => prepare(self.agent.get(url.for_request()), request, url, proxy).call(),
            Some(form) => prepare(self.agent.post(url.for_request()), request, url, proxy).send_form(form.to_vec()),
        };
        match variable {
            Some(variable) => response.with_context(|| format!("no answer came through the proxy in {variable}")),
            None => Ok(response?),
        }
    }
}

fn prepare<B>(
    mut builder: RequestBuilder<B>,
    request: &Request<'_>,
    url: &Url,
    proxy: Option<ureq::Proxy>,
) -> RequestBuilder<B> {
    let mut authorization = url.login.as_deref();
    for &(name, value) in request.headers {
        if name != AUTHORIZATION {
            builder = builder.header(name, value);
        } else if url.is_same_server(request.url) {
            authorization = Some(value);
        }
    }
    if let Some(authorization) = authorization {
        builder = builder.header(AUTHORIZATION, authorization);
    }
    let limit = if request.is_verified { None } else { Some(SMALL_ANSWER_LIMIT) };
    builder.config().proxy(proxy).timeout_per_call(limit).build()
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
