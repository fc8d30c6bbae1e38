//! The app's name, version and identifier, and the forms that they take in files and packages.

use anyhow::Result;
use rpack_stub::digest::Digest;

use super::Request;
use crate::app::App;
use crate::error::misuse;
use crate::target::Os;
use crate::tree;

const DEFAULT_VERSION: &str = "1.0.0";
/// What build tools add to a jar's name.
const CLASSIFIERS: [&str; 9] =
    ["-jar-with-dependencies", "-all", "-shaded", "-fat", "-uber", "-exec", "-runner", "-bin", "-boot"];
/// The folders beside the launcher, and Windows's devices.
const RESERVED: [&str; 7] = ["lib", "jre", "share", "con", "prn", "aux", "nul"];

#[derive(Debug, Clone)]
pub struct About {
    /// As people read it. It may hold any text.
    pub name: String,
    pub version: String,
    pub identifier: String,
    pub vendor: Option<String>,
    pub description: Option<String>,
    pub copyright: Option<String>,
}

impl About {
    pub fn new(request: &Request, app: &App) -> Result<Self> {
        let given = &request.about;
        let (name, version) = match (&request.jar, &app.module) {
            (None, Some(module)) => {
                (module.split('/').next().and_then(|name| name.rsplit('.').next()).unwrap_or(module).to_owned(), None)
            }
            _ => from_file_name(tree::file_name(&app.main_code().path)),
        };
        let name = given.name.clone().unwrap_or(name);
        check_name(&name)?;
        // Manifests often add a commit or a date after the version.
        let manifest = if request.jar.is_some() { &app.main_code().scan.manifest } else { &app.manifest };
        let stated = || Some(manifest.get("Implementation-Version")?.split_whitespace().next()?.to_owned());
        let version = given.version.clone().or(version).or_else(stated);

        let main_class = app.manifest.get("Start-Class").map_or_else(|| app.main_class(&request.launchers[0]), Ok)?;
        let package = main_class
            .rsplit_once('.')
            .map(|(package, _)| package.replace(|letter| !is_identifier_letter(letter), "-") + ".");
        Ok(Self {
            identifier: given.identifier.clone().unwrap_or_else(|| package.unwrap_or_default() + &slug(&name)),
            version: version.unwrap_or_else(|| DEFAULT_VERSION.to_owned()),
            vendor: given.vendor.clone(),
            description: given.description.clone(),
            copyright: given.copyright.clone(),
            name,
        })
    }

    /// The description's first line, or else the name.
    pub fn summary(&self) -> String {
        one_line(
            self.description
                .as_deref()
                .and_then(|text| text.lines().find(|line| !line.trim().is_empty()))
                .unwrap_or(&self.name),
        )
    }
}

/// `tool-1.2.0-all.jar` gives `tool` and `1.2.0`.
pub fn from_file_name(file: &str) -> (String, Option<String>) {
    let mut stem =
        if tree::has_extension(file, &["jar", "war", "ear", "zip"]) { &file[..file.len() - 4] } else { file };
    // As a browser names a second download.
    if let Some((before, number)) = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('))
        && number.parse::<u32>().is_ok()
        && !before.trim().is_empty()
    {
        stem = before.trim_end();
    }
    stem = CLASSIFIERS
        .iter()
        .find_map(|classifier| stem.strip_suffix(classifier).filter(|rest| !rest.is_empty()))
        .unwrap_or(stem);
    let version_at = |(index, _): (usize, &str)| {
        let version = stem[index + 1..].strip_prefix('v').unwrap_or(&stem[index + 1..]);
        let number = version.split(['.', '-', '+']).next()?;
        let is_version = index > 0
            && number.parse::<u64>().is_ok()
            && (version.len() == number.len()
                || stem.as_bytes()[index] == b'-'
                || version[number.len()..].starts_with('.'));
        is_version.then(|| (stem[..index].to_owned(), Some(version.trim_end_matches("-standalone").to_owned())))
    };
    stem.match_indices(['-', '_', ' ']).find_map(version_at).unwrap_or_else(|| (stem.to_owned(), None))
}

pub fn check_name(name: &str) -> Result<()> {
    let problem = match name {
        _ if name.trim().is_empty() => "is empty",
        _ if name.contains(['/', '\\']) || name.trim_start().starts_with('.') => "is a path or a hidden name",
        _ if RESERVED.contains(&name.trim().to_lowercase().as_str()) => "is reserved",
        _ if name.len() > 100 => "is longer than 100 bytes",
        _ => return Ok(()),
    };
    misuse!("the app's name, `{name}`, {problem}"; "choose another with --name")
}

pub fn is_identifier_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-".contains(letter)
}

pub fn one_line(text: &str) -> String {
    text.split(|letter: char| letter.is_control() || letter == ' ')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Text as part of a file's name on `os`. Java cannot run from a path with a list separator.
pub fn file_name(text: &str, os: Os) -> String {
    let forbidden = if os == Os::Windows || cfg!(windows) { "/\\:;<>\"|?*" } else { "/\\:" };
    one_line(text).replace(|letter| forbidden.contains(letter), "_").trim_end_matches(['.', ' ']).to_owned()
}

/// The name of a jar, or of a folder above one, with `_` for what Java cannot read from: a list separator,
/// a letter beyond U+FFFF such as an emoji, and a last `!`, which in a URL would end the jar's path.
pub fn readable_by_java(name: &str) -> String {
    let is_unreadable = |letter: char| letter == ':' || letter.len_utf16() > 1;
    let name = name.replace(is_unreadable, "_");
    match name.strip_suffix('!') {
        Some(start) => format!("{start}_"),
        None => name,
    }
}

/// Lower-case ASCII words with `-` between, as names of packages and images must be.
pub fn slug(name: &str) -> String {
    let lower = deunicode::deunicode(name).to_ascii_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.join("-") {
        // Names of punctuation alone must not all become one.
        slug if slug.is_empty() => format!("app-{}", &Digest::default().add(name).short_hex()[..8]),
        slug => slug,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_versions_come_from_the_file() {
        for (file, name, version) in [
            ("tool-1.2.0-all.jar", "tool", Some("1.2.0")),
            ("My Tool (1).JAR", "My Tool", None),
            ("log4j-2-tool", "log4j", Some("2-tool")),
            ("my-2fa-0.9.0-SNAPSHOT-jar-with-dependencies.jar", "my-2fa", Some("0.9.0-SNAPSHOT")),
            ("compiler-v20240317.jar", "compiler", Some("20240317")),
            ("app_1.0.war", "app", Some("1.0")),
            ("2048.jar", "2048", None),
        ] {
            assert_eq!(from_file_name(file), (name.to_owned(), version.map(str::to_owned)));
        }
    }
}
