//! An HTTP address, kept apart from the password that it may have been written with.

use std::fmt;
use std::net::IpAddr;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use ureq::http::Uri;

/// What servers put into a `Location` although an address may not have it.
const UNSAFE_IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// It displays without the login and the query, either of which may be a secret.
#[derive(Clone)]
pub struct Url {
    pub is_https: bool,
    /// In lower case, and without the brackets of an IPv6 address.
    pub host: String,
    pub port: u16,
    /// The host and the port, as they were written.
    authority: String,
    /// With the query.
    pub path: String,
    /// The `Authorization` header for the `user:password@` of the address.
    pub login: Option<String>,
}

pub fn basic_authorization(user_and_password: &[u8]) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(user_and_password))
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let is_https = match scheme.to_ascii_lowercase().as_str() {
            "https" => true,
            "http" => false,
            _ => bail!("the address does not begin with https:// or http://"),
        };
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (user_info, authority) = authority.rsplit_once('@').unwrap_or(("", authority));
        let mut login = None;
        if !user_info.is_empty() {
            let mut decoded: Vec<u8> = percent_decode_str(user_info).collect();
            if !user_info.contains(':') {
                decoded.push(b':');
            }
            login = Some(basic_authorization(&decoded));
        }

        // No message repeats the text: with a stray `/` in a password, a part of that would be the host.
        const BAD_HOST: &str = "the address has no valid host and port";
        let parsed: Uri = format!("http://{authority}/").parse().ok().context(BAD_HOST)?;
        let host = parsed.host().filter(|host| !host.is_empty()).context(BAD_HOST)?;
        let port = match authority[host.len()..].strip_prefix(':') {
            Some(port) => port.parse().ok().context(BAD_HOST)?,
            None if is_https => 443,
            None => 80,
        };
        let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
        Ok(Self { is_https, host, port, authority: authority.to_owned(), path: clean_path(path), login })
    }

    /// Where a `Location` header in the answer to this address leads. The login stays only with the same server.
    pub fn resolve(&self, location: &str) -> Result<Self> {
        let has_scheme = location.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':'));
        if has_scheme || location.starts_with("//") {
            let scheme = if has_scheme { String::new() } else { format!("{}:", self.scheme()) };
            let mut next = Self::parse(&format!("{scheme}{location}"))?;
            if next.login.is_none() && next.is_same_server(self) {
                next.login = self.login.clone();
            }
            return Ok(next);
        }
        let own = self.path_without_query();
        let base = match location.chars().next() {
            Some('/') => "",
            Some('?') => own,
            _ => &own[..=own.rfind('/').unwrap_or(0)],
        };
        Ok(Self { path: clean_path(&format!("{base}{location}")), ..self.clone() })
    }

    pub fn is_same_server(&self, other: &Self) -> bool {
        (self.is_https, &self.host, self.port) == (other.is_https, &other.host, other.port)
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// Whether the host is this domain or one below it.
    pub fn is_in_domain(&self, domain: &str) -> bool {
        let before = self.host.trim_end_matches('.').strip_suffix(domain);
        before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
    }

    /// What is asked of the server: all but the login.
    pub fn for_request(&self) -> String {
        format!("{}://{}{}", self.scheme(), self.authority, self.path)
    }

    fn scheme(&self) -> &'static str {
        if self.is_https { "https" } else { "http" }
    }

    fn path_without_query(&self) -> &str {
        self.path.split('?').next().unwrap_or_default()
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}{}", self.scheme(), self.authority, self.path_without_query())
    }
}

/// Drops the fragment, resolves `.` and `..`, and escapes what a request line cannot hold.
fn clean_path(text: &str) -> String {
    let text = text.split('#').next().unwrap_or_default();
    let (path, query) = text.split_at(text.find('?').unwrap_or(text.len()));
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    utf8_percent_encode(&format!("/{}{query}", segments.join("/")), UNSAFE_IN_PATH).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_location_counts_from_the_address_that_gave_it() {
        let url = Url::parse("https://me:p%40ss@Mirror.test/a/b/c?key=secret").unwrap();
        assert_eq!(url.to_string(), "https://Mirror.test/a/b/c");
        assert_eq!(url.login, Some(basic_authorization(b"me:p@ss")));
        for (location, expected, keeps_login) in [
            ("d e#part", "https://Mirror.test/a/b/d%20e", true),
            ("../d?next=http://x/../y", "https://Mirror.test/a/d?next=http://x/../y", true),
            ("?page=2", "https://Mirror.test/a/b/c?page=2", true),
            ("https://mirror.test:443", "https://mirror.test:443/", true),
            ("//other.test/d", "https://other.test/d", false),
            ("http://mirror.test/d", "http://mirror.test/d", false),
            ("https://mirror.test:8443/d", "https://mirror.test:8443/d", false),
        ] {
            let next = url.resolve(location).unwrap();
            assert_eq!((next.for_request().as_str(), next.login.is_some()), (expected, keeps_login));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_a_server_sends_gives_an_error_or_a_path(location in "(https?://)?[a.:/@?#%é \\[\\]1]{0,12}") {
            if let Ok(next) = Url::parse("http://[::1]:8080/a").unwrap().resolve(&location) {
                prop_assert!(next.path.starts_with('/') && next.path.is_ascii());
            }
        }
    }
}
