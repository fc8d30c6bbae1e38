//! Reads and writes the URLs of a manifest's `Class-Path`, as Java understands them.

use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rpack_contract::app::layout::LIB_DIR;

use crate::app::code::Code;
use crate::tree;

const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// What one URL of a jar's `Class-Path` refers to.
pub struct Reference {
    /// Where the URL leads on this machine.
    pub source: PathBuf,
    /// Where the same URL would lead in the packed app. It is `None` if that is outside the folder of the code.
    pub place: Option<String>,
    /// Java takes a URL for a folder only if it is written as one.
    is_folder: bool,
}

impl Reference {
    /// Returns `None` for a URL that Java ignores. `code_folder` is the place below which the app's code may lie.
    pub fn resolve(jar: &Code, url: &str, code_folder: &str) -> Option<Self> {
        let path = local_path(url)?;
        Some(Self {
            source: without_dots(&jar.source.with_file_name("").join(&path)),
            place: place_in(code_folder, jar, &path),
            is_folder: matches!(tree::file_name(&path), "" | "." | ".."),
        })
    }

    /// Returns `None` if Java would find nothing there, which includes a file in place of a folder and the reverse.
    pub fn real_path(&self) -> Option<PathBuf> {
        dunce::canonicalize(&self.source).ok().filter(|real| real.is_dir() == self.is_folder)
    }

    /// Whether it is the jar's own folder, or one above that.
    pub fn is_folder_of(&self, jar: &Code) -> bool {
        self.is_folder && jar.source.starts_with(&self.source)
    }

    /// Returns the URL that leads from the packed jar to `place`, by way of `lib/` if both lie below that.
    pub fn url_to(&self, jar: &Code, place: &str) -> String {
        let (from, to) = match (tree::strip_folder(&jar.path, LIB_DIR), tree::strip_folder(place, LIB_DIR)) {
            (Some(from), Some(to)) => (from, to),
            _ => (jar.path.as_str(), place),
        };
        let mut path = "../".repeat(from.matches('/').count()) + to;
        if self.is_folder {
            path.push('/');
        }
        utf8_percent_encode(&path, ESCAPED_IN_URL).to_string()
    }
}

fn place_in(code_folder: &str, jar: &Code, path: &str) -> Option<String> {
    if Path::new(path).has_root() {
        return None;
    }
    let place = tree::normalize(&format!("{}/{path}", tree::parent(&jar.path)));
    place.filter(|place| tree::is_within(place, code_folder))
}

/// Returns the path of a relative URL or a `file:` URL. Java ignores all others.
fn local_path(url: &str) -> Option<String> {
    let mut path = url;
    if let Some((scheme, rest)) = url.split_once(':')
        && !scheme.contains('/')
    {
        if !scheme.eq_ignore_ascii_case("file") {
            return None;
        }
        path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    }
    if cfg!(windows) {
        path = without_slash_before_drive(path);
    }
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// A URL writes the path `C:/dir` as `/C:/dir`.
fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', _drive, b':', ..] => &path[1..],
        _ => path,
    }
}

/// As in a URL, `..` drops the part before it even if that is a link.
fn without_dots(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            result.pop();
        } else {
            result.push(part);
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_relative_and_file_urls_have_a_path() {
        assert_eq!(local_path("my%20libs/a:b.jar").as_deref(), Some("my libs/a:b.jar"));
        assert_eq!(local_path("FILE://localhost/opt/a.jar").as_deref(), Some("/opt/a.jar"));
        assert_eq!(local_path("file:a.jar").as_deref(), Some("a.jar"));
        assert_eq!(local_path("https://example.com/a.jar"), None);
    }
}
