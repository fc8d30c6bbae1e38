//! Which proxy serves an address, by the variables that curl reads.

use std::env;
use std::net::IpAddr;

use anyhow::Result;
use ureq::Proxy;

use super::Url;
use crate::error::fail;

const FOR_HTTPS: [&str; 4] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
/// curl ignores `HTTP_PROXY`, so here it comes last.
const FOR_HTTP: [&str; 4] = ["http_proxy", "all_proxy", "ALL_PROXY", "HTTP_PROXY"];
const EXCEPTIONS: [&str; 2] = ["no_proxy", "NO_PROXY"];

/// The proxy, with the name of the variable that chose it.
pub fn for_url(url: &Url) -> Result<Option<(&'static str, Proxy)>> {
    if first_set(&EXCEPTIONS).is_some_and(|(_, list)| is_excepted(url, &list)) {
        return Ok(None);
    }
    let Some((variable, value)) = first_set(if url.is_https { &FOR_HTTPS } else { &FOR_HTTP }) else {
        return Ok(None);
    };
    // The value may have a password in it, so the message does not repeat it.
    let Ok(proxy) = Proxy::new(value.trim()) else {
        fail!("the variable {variable} does not hold the address of a proxy";
              "write it as http://host:port, with any special character of a password percent-encoded");
    };
    Ok(Some((variable, proxy)))
}

fn first_set(variables: &[&'static str]) -> Option<(&'static str, String)> {
    for &variable in variables {
        let value = env::var(variable).unwrap_or_default();
        if !value.is_empty() {
            return Some((variable, value));
        }
    }
    None
}

fn is_excepted(url: &Url, list: &str) -> bool {
    let mut entries = list.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    entries.any(|entry| matches(url, &entry.to_ascii_lowercase()))
}

fn matches(url: &Url, entry: &str) -> bool {
    let (pattern, port) = split_port(entry);
    if port.is_some_and(|port| port != url.port) {
        return false;
    }
    if pattern == "*" {
        return true;
    }
    // The form `192.168.*`, which is usual on Windows.
    if let Some(start) = pattern.strip_suffix('*') {
        return url.host.starts_with(start);
    }
    if let Ok(address) = url.host.parse::<IpAddr>() {
        return is_in_network(address, pattern);
    }
    let domain = pattern.trim_start_matches('*').trim_matches('.');
    !domain.is_empty() && url.is_in_domain(domain)
}

fn split_port(entry: &str) -> (&str, Option<u16>) {
    if let Some((host, port)) = entry.rsplit_once(':')
        && let Ok(port) = port.parse()
        // The end of a bare IPv6 address looks like a port.
        && (host.ends_with(']') || !host.contains(':'))
    {
        return (host, Some(port));
    }
    (entry, None)
}

/// `network` is one address, or a range such as `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (start, prefix_length) = network.split_once('/').unwrap_or((network, ""));
    let (differing, width) = match (address, start.trim_matches(['[', ']']).parse()) {
        (IpAddr::V4(address), Ok(IpAddr::V4(start))) => (u128::from(address.to_bits() ^ start.to_bits()), 32),
        (IpAddr::V6(address), Ok(IpAddr::V6(start))) => (address.to_bits() ^ start.to_bits(), 128),
        _ => return false,
    };
    let equal_bits = differing.leading_zeros() - (u128::BITS - width);
    if prefix_length.is_empty() {
        return equal_bits == width;
    }
    prefix_length.parse().is_ok_and(|length: u32| equal_bits >= length)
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
