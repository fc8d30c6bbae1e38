//! Tells the settings that belong to the build machine from those that belong to Java.

use std::fmt;

/// Parts of a key, between its dots, that end in one of these hold a secret or an account's name.
const CREDENTIALS: [&str; 13] = [
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "storepass",
    "secret",
    "secretkey",
    "credentials",
    "token",
    "apikey",
    "accesskey",
    "username",
    "principal",
];
const SHORT_CREDENTIALS: [&str; 3] = ["pass", "pin", "user"];
/// Keys that end in one of these are about a credential, or are a logger's, and hold none.
const NOT_CREDENTIALS: [&str; 3] = ["file", "level", "handlers"];
const PROXY_ENDINGS: [&str; 6] = ["host", "hosts", "port", "user", "url", "proxy"];
/// Stock values, which tell nothing.
const BLANK_VALUES: [&str; 5] = ["", "true", "false", "pin:", "localhost|127.*|[::1]"];
/// Every Unix has these.
const UNIVERSAL_PATHS: [&str; 5] = ["/dev/random", "/dev/urandom", "/dev/./random", "/dev/./urandom", "/tmp"];
/// GNOME's bridge for screen readers is a package of the system. AWT fails where it is named and missing.
const SYSTEM_CLASS: &str = "org.GNOME.Accessibility.AtkWrapper";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    Credential,
    Proxy,
    Outside,
    /// An `include` of a file that is not there.
    Missing,
}

impl fmt::Display for Objection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Credential => "a credential",
            Self::Proxy => "this machine's proxy",
            Self::Outside => "it points outside the app",
            Self::Missing => "no such file is on this machine",
        })
    }
}

/// Why nobody else should see the setting, if so.
pub fn private(key: &str, value: &str) -> Option<Objection> {
    let key = key.to_ascii_lowercase();
    if BLANK_VALUES.contains(&value.trim()) {
        return None;
    }
    let parts: Vec<&str> = key.split(['.', '_', '-']).collect();
    let is_credential =
        |part: &&str| CREDENTIALS.iter().any(|word| part.ends_with(word)) || SHORT_CREDENTIALS.contains(part);
    let is_about_one = parts.last().is_some_and(|last| NOT_CREDENTIALS.contains(last));
    if has_login(value) || (parts.iter().any(is_credential) && !is_about_one) {
        return Some(Objection::Credential);
    }
    if key.contains("proxy") && PROXY_ENDINGS.iter().any(|ending| key.ends_with(ending)) {
        return Some(Objection::Proxy);
    }
    None
}

/// Whether a comment is a private setting that somebody switched off, and not one of the JDK's examples.
pub fn is_private_comment(comment: &str) -> bool {
    if has_login(comment) {
        return true;
    }
    let comment = comment.trim_start_matches(['#', '!', ' ', '\t']);
    let Some((key, rest)) = comment.split_once(['=', ':', ' ', '\t']) else { return false };
    let value = rest.trim_start_matches(['=', ':', ' ', '\t']).trim_end();
    let is_prose = !comment[key.len()..].trim_start().starts_with('=') && (!key.contains('.') || value.contains(' '));
    let is_example =
        value.starts_with('<') || value == "true|false" || key == "hashedPassword" || key.ends_with("Port");
    !is_prose && !is_example && private(key, value).is_some()
}

fn has_login(text: &str) -> bool {
    without_logins(text) != text
}

/// Takes `name:password@` out of each URL in the text.
pub fn without_logins(text: &str) -> String {
    let mut pieces: Vec<&str> = text.split("://").collect();
    for piece in pieces.iter_mut().skip(1) {
        let authority = piece.split(['/', ' ', '"']).next().unwrap_or_default();
        if let Some(at) = authority.rfind('@') {
            *piece = &piece[at + 1..];
        }
    }
    pieces.join("://")
}

/// Whether the value names something that only the build machine is sure to have.
pub fn points_outside(value: &str) -> bool {
    let mut words = value.split([' ', '\t', ',', ';', '"']);
    value.contains(SYSTEM_CLASS) || words.any(is_outside_path)
}

fn is_outside_path(word: &str) -> bool {
    let path = ["file://", "file:", "sql:", "dbm:"].iter().find_map(|scheme| word.strip_prefix(scheme)).unwrap_or(word);
    match path.as_bytes() {
        [b'/', b'$', b'{', ..] => false,
        [b'/', _, ..] => !UNIVERSAL_PATHS.contains(&path),
        [b'\\', b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => path.strip_prefix("${java.home}/").is_some_and(|inside| crate::tree::normalize(inside).is_none()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_and_proxies_are_private_and_settings_about_them_are_not() {
        for key in ["https.proxyPassword", "java.net.socks.username", "fips.nssdb.pin", "db.password.live", "API_TOKEN"]
        {
            assert_eq!(private(key, "x"), Some(Objection::Credential), "{key}");
        }
        assert_eq!(private("ocsp.responderURL", "http://me:x@ocsp/"), Some(Objection::Credential));
        for key in ["http.proxyHost", "socksProxyPort", "ftp.nonProxyHosts", "http.proxyUser"] {
            assert_eq!(private(key, "x"), Some(Objection::Proxy), "{key}");
        }
        for key in ["jdk.http.auth.proxying.disabledSchemes", "com.example.token.level", "keystore.type", "spin"] {
            assert_eq!(private(key, "x"), None, "{key}");
        }
    }

    #[test]
    fn a_comment_is_private_if_it_was_a_private_setting() {
        for comment in ["http.proxyPassword=two words", "# db.password: x", " https.proxyHost proxy", "see ftp://a:b@c"]
        {
            assert!(is_private_comment(comment), "{comment}");
        }
        for comment in [" http.proxyHost=", " http.proxyPort=80", " password: see below", " a.password is a property"] {
            assert!(!is_private_comment(comment), "{comment}");
        }
    }

    #[test]
    fn only_paths_of_one_machine_point_outside() {
        for value in ["/etc/x", "file:///etc/x", "sql:/etc/pki/nssdb", "a, C:\\x", "\\\\host\\x", "${java.home}/../x"] {
            assert!(points_outside(value), "{value}");
        }
        for value in
            ["file:/dev/random", "/tmp", "file:${user.home}/.java.policy", "%h/java%u.log", "http://a/b", "A/B"]
        {
            assert!(!points_outside(value), "{value}");
        }
    }
}
