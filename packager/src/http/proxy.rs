//! Chooses the proxy for an address, by the environment variables that curl reads.

use std::env;
use std::net::IpAddr;

use anyhow::Result;
use ureq::Proxy;

use super::url::Url;
use crate::error::fail;

const FOR_HTTPS: [&str; 4] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
/// curl ignores `HTTP_PROXY`, so here it comes last.
const FOR_HTTP: [&str; 4] = ["http_proxy", "all_proxy", "ALL_PROXY", "HTTP_PROXY"];
const EXCEPTIONS: [&str; 2] = ["no_proxy", "NO_PROXY"];

pub struct ChosenProxy {
    pub proxy: Proxy,
    /// The name of the variable that gave the proxy.
    pub variable: &'static str,
}

struct Variable {
    name: &'static str,
    value: String,
}

/// Returns `None` if the address is to be reached directly.
pub fn for_url(url: &Url) -> Result<Option<ChosenProxy>> {
    if first_set(&EXCEPTIONS).is_some_and(|exceptions| is_excepted(url, &exceptions.value)) {
        return Ok(None);
    }
    let Some(Variable { name, value }) = first_set(if url.is_https { &FOR_HTTPS } else { &FOR_HTTP }) else {
        return Ok(None);
    };
    // The value may have a password in it, so the message does not repeat it.
    let Ok(proxy) = Proxy::new(value.trim()) else {
        fail!("the variable {name} does not hold the address of a proxy";
              "write it as http://host:port, with any special character of a password percent-encoded");
    };
    Ok(Some(ChosenProxy { proxy, variable: name }))
}

/// An empty variable counts as not set.
fn first_set(names: &[&'static str]) -> Option<Variable> {
    for &name in names {
        let value = env::var(name).unwrap_or_default();
        if !value.is_empty() {
            return Some(Variable { name, value });
        }
    }
    None
}

fn is_excepted(url: &Url, list: &str) -> bool {
    let mut exceptions = list.split([',', ' ', '\t']).filter(|exception| !exception.is_empty());
    exceptions.any(|exception| matches(url, &exception.to_ascii_lowercase()))
}

fn matches(url: &Url, exception: &str) -> bool {
    let (pattern, port) = split_port(exception);
    if port.is_some_and(|port| port != url.port) {
        return false;
    }
    if pattern == "*" {
        return true;
    }
    // The form `192.168.*` is usual on Windows.
    if let Some(start) = pattern.strip_suffix('*') {
        return url.host.starts_with(start);
    }
    if let Ok(address) = url.host.parse::<IpAddr>() {
        return is_in_network(address, pattern);
    }
    let domain = pattern.trim_start_matches('*').trim_matches('.');
    !domain.is_empty() && url.is_in_domain(domain)
}

/// Returns the pattern for the host, and the port if there is one.
fn split_port(exception: &str) -> (&str, Option<u16>) {
    if let Some((host, port)) = exception.rsplit_once(':')
        && let Ok(port) = port.parse()
        // The end of a bare IPv6 address looks like a port.
        && (host.ends_with(']') || !host.contains(':'))
    {
        return (host, Some(port));
    }
    (exception, None)
}

/// `network` is one address, or a range such as `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (start, prefix_length) = network.split_once('/').unwrap_or((network, ""));
    let Ok(start) = start.trim_matches(['[', ']']).parse::<IpAddr>() else { return false };
    if prefix_length.is_empty() {
        return address == start;
    }
    let equal_leading_bits = match (address, start) {
        (IpAddr::V4(address), IpAddr::V4(start)) => (address.to_bits() ^ start.to_bits()).leading_zeros(),
        (IpAddr::V6(address), IpAddr::V6(start)) => (address.to_bits() ^ start.to_bits()).leading_zeros(),
        _ => return false,
    };
    prefix_length.parse().is_ok_and(|length: u32| equal_leading_bits >= length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exceptions_cover_subdomains_ports_and_networks() {
        for (url, list, expected) in [
            ("https://a.b.corp.test/", "other, CORP.test", true),
            ("https://corp.test./", ".corp.test", true),
            ("https://a.corp.test/", "*.corp.test", true),
            ("https://notcorp.test/", "corp.test,.", false),
            ("https://corp.test/", "corp.test:443", true),
            ("http://corp.test/", "corp.test:443", false),
            ("http://10.1.2.3/", "10.0.0.0/8", true),
            ("http://10.1.2.3/", "10.1.2.4/31,2.3,10.1.2.3/33", false),
            ("http://10.1.2.3/", "0.0.0.0/0", true),
            ("http://10.1.2.3/", "10.1.*", true),
            ("http://[::1]:81/", "::1", true),
            ("http://[::1]:81/", "[::1]:82", false),
            ("http://[fd00::5]/", "fc00::/7", true),
            ("http://anything.test/", "*", true),
        ] {
            assert_eq!(is_excepted(&Url::parse(url).unwrap(), list), expected, "{url} with {list}");
        }
    }
}
