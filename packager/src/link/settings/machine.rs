//! Tells the settings that belong to the build machine from those that belong to Java.

use super::removals::Objection;
use crate::tree;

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
/// These count only as a whole part of a key, since other words end in them too.
const SHORT_CREDENTIALS: [&str; 3] = ["pass", "pin", "user"];
/// Keys that end in one of these are about a credential, or are a logger's, and hold none.
const NOT_CREDENTIALS: [&str; 3] = ["file", "level", "handlers"];
/// A key that contains `proxy` and ends in one of these says which proxy to use.
const PROXY_ENDINGS: [&str; 6] = ["host", "hosts", "port", "user", "url", "proxy"];
/// These values tell nothing about the machine, whatever their key.
const STOCK_VALUES: [&str; 5] = ["", "true", "false", "pin:", "localhost|127.*|[::1]"];
/// Every Unix has these paths.
const UNIVERSAL_PATHS: [&str; 5] = ["/dev/random", "/dev/urandom", "/dev/./random", "/dev/./urandom", "/tmp"];
/// GNOME's bridge for screen readers is a package of the system. AWT fails where it is named and missing.
const SYSTEM_CLASS: &str = "org.GNOME.Accessibility.AtkWrapper";
/// A path in a setting may have one of these in front of it. The last two are those of NSS databases.
const PATH_SCHEMES: [&str; 4] = ["file://", "file:", "sql:", "dbm:"];
/// In the `.properties` format, these stand between a key and its value.
const SEPARATORS: [char; 4] = ['=', ':', ' ', '\t'];

/// Returns why the setting must not ship, if there is a reason.
pub fn objection_to(key: &str, value: &str) -> Option<Objection> {
    if let Some(objection) = why_private(key, value) {
        return Some(objection);
    }
    if points_outside(value) { Some(Objection::Outside) } else { None }
}

/// Returns why nobody else should see the setting, if there is a reason.
fn why_private(key: &str, value: &str) -> Option<Objection> {
    if STOCK_VALUES.contains(&value.trim()) {
        return None;
    }
    let key = key.to_ascii_lowercase();
    if has_login(value) || is_key_of_credential(&key) {
        return Some(Objection::Credential);
    }
    if key.contains("proxy") && PROXY_ENDINGS.iter().any(|ending| key.ends_with(ending)) {
        return Some(Objection::Proxy);
    }
    None
}

/// `key` is in lower case.
fn is_key_of_credential(key: &str) -> bool {
    let parts: Vec<&str> = key.split(['.', '_', '-']).collect();
    if parts.last().is_some_and(|last| NOT_CREDENTIALS.contains(last)) {
        return false;
    }
    parts.iter().any(|part| SHORT_CREDENTIALS.contains(part) || CREDENTIALS.iter().any(|word| part.ends_with(word)))
}

/// Whether a comment is a private setting that somebody switched off, and not one of the JDK's examples.
pub fn is_private_comment(comment: &str) -> bool {
    if has_login(comment) {
        return true;
    }
    let comment = comment.trim_start_matches(['#', '!', ' ', '\t']);
    let Some(key_length) = comment.find(SEPARATORS) else { return false };
    let (key, rest) = comment.split_at(key_length);
    let value = rest.trim_start_matches(SEPARATORS).trim_end();

    // Without `=`, only a key with dots and a value of one word tell a setting from a sentence.
    let is_setting = rest.trim_start().starts_with('=') || (key.contains('.') && !value.contains(' '));
    let is_example =
        value.starts_with('<') || value == "true|false" || key == "hashedPassword" || key.ends_with("Port");
    is_setting && !is_example && why_private(key, value).is_some()
}

fn has_login(text: &str) -> bool {
    without_logins(text) != text
}

/// Takes `name:password@` out of each URL in the text.
pub fn without_logins(text: &str) -> String {
    let mut pieces: Vec<&str> = text.split("://").collect();
    for after_scheme in pieces.iter_mut().skip(1) {
        let authority = after_scheme.split(['/', ' ', '"']).next().unwrap_or_default();
        if let Some(at_sign) = authority.rfind('@') {
            *after_scheme = &after_scheme[at_sign + 1..];
        }
    }
    pieces.join("://")
}

/// Whether the value names something that only the build machine is sure to have.
fn points_outside(value: &str) -> bool {
    let mut words = value.split([' ', '\t', ',', ';', '"']);
    value.contains(SYSTEM_CLASS) || words.any(is_outside_path)
}

fn is_outside_path(word: &str) -> bool {
    let path = PATH_SCHEMES.iter().find_map(|scheme| word.strip_prefix(scheme)).unwrap_or(word);
    if let Some(in_runtime) = path.strip_prefix("${java.home}/") {
        let leads_above_runtime = tree::normalize(in_runtime).is_none();
        return leads_above_runtime;
    }
    // A path that begins with a property is worked out on the machine where the app runs.
    if path == "/" || path.starts_with("/${") || UNIVERSAL_PATHS.contains(&path) {
        return false;
    }
    let is_on_a_drive = matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let is_on_a_network_share = path.starts_with(r"\\");
    path.starts_with('/') || is_on_a_drive || is_on_a_network_share
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_and_proxies_are_private_and_settings_about_them_are_not() {
        for key in ["https.proxyPassword", "java.net.socks.username", "fips.nssdb.pin", "db.password.live", "API_TOKEN"]
        {
            assert_eq!(why_private(key, "x"), Some(Objection::Credential), "{key}");
        }
        assert_eq!(why_private("ocsp.responderURL", "http://me:x@ocsp/"), Some(Objection::Credential));
        for key in ["http.proxyHost", "socksProxyPort", "ftp.nonProxyHosts", "http.proxyUser"] {
            assert_eq!(why_private(key, "x"), Some(Objection::Proxy), "{key}");
        }
        for key in ["jdk.http.auth.proxying.disabledSchemes", "com.example.token.level", "keystore.type", "spin"] {
            assert_eq!(why_private(key, "x"), None, "{key}");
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
