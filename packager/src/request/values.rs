//! Checks single options, and gives each the type that later steps use.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rpack_stub::options::{Word, parser, split};

use super::discover;
use super::naming::{check_name, is_identifier_letter};
use super::options::{ExtraLauncher, Options};
use crate::error::{Hint, Usage, fail, misuse};
use crate::jdk::home::Home;
use crate::jdk::version::Wanted;
use crate::tree;

pub const MSI_LIMITS: [u32; 3] = [255, 255, 65_535];

pub struct Launcher {
    /// `None` for the app's own.
    pub name: Option<String>,
    pub main_class: Option<String>,
    pub main_method: Option<String>,
    pub gui: bool,
    pub single_instance: bool,
    /// As they were given.
    pub jvm_options: Vec<String>,
    /// The same, one word each, as the VM will get them.
    pub vm_options: Vec<String>,
    pub args: Vec<String>,
}

pub fn launchers(options: &Options) -> Result<Vec<Launcher>> {
    let own = ExtraLauncher {
        main_class: options.main_class.clone(),
        main_method: options.main_method.clone(),
        gui: options.gui == Some(true),
        single_instance: options.single_instance == Some(true),
        arg: options.arg.clone(),
        ..ExtraLauncher::default()
    };
    let launcher = |(index, given): (usize, &ExtraLauncher)| {
        let jvm_options = [&options.jvm_option[..], &given.jvm_option].concat();
        Ok(Launcher {
            name: (index > 0).then(|| check_name(&given.name).map(|()| given.name.clone())).transpose()?,
            main_class: given.main_class.clone().or_else(|| options.main_class.clone()),
            main_method: given.main_method.clone(),
            gui: given.gui,
            single_instance: given.single_instance,
            vm_options: vm_options(&jvm_options)?,
            jvm_options,
            args: given.arg.clone(),
        })
    };
    [&own].into_iter().chain(&options.add_launcher).enumerate().map(launcher).collect()
}

/// Runs the launcher's own parser now, so that a bad option fails here and not on a user's machine.
fn vm_options(given: &[String]) -> Result<Vec<String>> {
    const HINT: &str = "give each JVM option its own --jvm-option, as `java` would take it";
    let mut words = Vec::new();
    for option in given.iter().filter(|option| !option.starts_with('@')) {
        if split::is_several_options(option.as_bytes()) {
            misuse!("--jvm-option: `{option}` is not one option"; "{HINT}");
        }
        words.extend(split::option(option.as_bytes()).into_iter().map(|text| Word::new(text, "--jvm-option")));
    }
    let parsed = parser::parse(words, 0, |name| ["server", "client"].contains(&name))
        .map_err(|failure| Usage(failure.message))
        .hint(HINT)?;
    let splash = parsed.splash.map(|file| format!("-splash:{file}"));
    Ok(parsed.vm.iter().map(|word| word.text.to_string()).chain(splash).collect())
}

pub struct Include {
    pub source: PathBuf,
    /// From the app's home.
    pub destination: String,
}

impl Include {
    pub fn parse(text: &str) -> Result<Self> {
        let (source, destination) =
            text.rsplit_once('=').filter(|_| !Path::new(text).exists()).unwrap_or((text, "lib/"));
        let Ok(real) = dunce::canonicalize(source) else {
            fail!("the included {source} does not exist";
                  "check the path; it is from the working directory, or from rpack.toml")
        };
        let portable = destination.replace('\\', "/");
        let Some(place) = tree::normalize(&portable).filter(|_| !portable.starts_with('/') && !portable.contains(':'))
        else {
            misuse!("--include {text} leads out of the app";
                    "DEST is a path within the app's folder, such as docs or lib/native");
        };
        let is_parent = portable.ends_with('/') || (place.is_empty() || place == "lib") && !real.is_dir();
        let name = Path::new(source).file_name().or(real.file_name()).unwrap_or_default().to_string_lossy();
        Ok(Self { destination: if is_parent { tree::join(&place, &name) } else { place }, source: source.into() })
    }
}

/// As Java takes them, several paths may be joined by the host's separator. Each is from `folder`.
pub fn split_paths(given: &[PathBuf], folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for path in given {
        let parts = if folder.join(path).exists() { vec![path.clone()] } else { std::env::split_paths(path).collect() };
        paths.extend(parts.iter().filter(|part| !part.as_os_str().is_empty()).map(|part| folder.join(part)));
    }
    paths
}

/// What `--jdk` asks for, if that is a version and no path from `folder`. A file or folder that merely
/// has a version for its name does not count, but a JDK does, and so does an archive such as `21-linux.zip`.
pub fn java_version(text: &str, folder: &Path) -> Option<Wanted> {
    let wanted = Wanted::parse(text)?;
    let path = folder.join(text);
    let is_archive = path.is_file() && text.contains(['-', '+']);
    if is_archive || Home::at(&path).is_ok() { None } else { Some(wanted) }
}

/// Whether `--base-image` names an OCI layout from `folder`, perhaps with a tag, and no image in a registry.
pub fn is_image_layout(text: &str, folder: &Path) -> bool {
    let untagged = text.rsplit_once(':').map_or(text, |(path, _)| path);
    text.starts_with('.') || [text, untagged].iter().any(|path| folder.join(path).join("oci-layout").is_file())
}

pub fn class_path(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in split_paths(given, Path::new("")) {
        let (folder, name) = (path.with_file_name(""), path.file_name().unwrap_or_default().to_string_lossy());
        if !name.contains('*') || path.exists() {
            paths.push(path);
            continue;
        }
        let jars = discover::matches(&folder, if name == "*" { "*.jar" } else { &name });
        if jars.is_empty() && !folder.join(".").is_dir() {
            fail!("the folder of --class-path {} does not exist", path.display();
                  "check the path, or build the app first");
        }
        paths.extend(jars);
    }
    Ok(paths)
}

/// Returns the jmods, and the modules that ship as they are.
pub fn module_path(given: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let is_module = |path: &PathBuf| {
        path.join("module-info.class").exists() || tree::has_extension(&path.to_string_lossy(), &["jar", "jmod"])
    };
    let expand = |path: PathBuf| match path.is_dir() && !is_module(&path) {
        true => discover::matches(&path, "*").into_iter().filter(is_module).collect(),
        false => vec![path],
    };
    Ok(class_path(given)?
        .into_iter()
        .flat_map(expand)
        .partition(|path| tree::has_extension(&path.to_string_lossy(), &["jmod"])))
}

pub struct Association {
    /// With no dot.
    pub extension: String,
    pub mime_type: Option<String>,
    pub description: Option<String>,
}

impl Association {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parts = text.splitn(3, ':').map(|part| Some(part.to_owned()).filter(|part| !part.is_empty()));
        let (extension, mime_type, description) =
            (parts.next().flatten(), parts.next().flatten(), parts.next().flatten());
        let extension = extension.unwrap_or_default().trim_start_matches(['*', '.']).to_owned();
        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|letter| is_identifier_letter(letter) || letter == '+');
        let is_mime_type =
            |text: &String| text.split_once('/').is_some_and(|(kind, name)| is_word(kind) && is_word(name));
        if !is_word(&extension) || !mime_type.as_ref().is_none_or(is_mime_type) {
            misuse!("--file-association {text} is not EXT[:MIME[:TEXT]]";
                    "for example: --file-association 'note:text/x-note:A note'");
        }
        Ok(Self { extension, mime_type, description })
    }
}

pub fn url_scheme(text: &str) -> Result<String> {
    let scheme = text.trim_end_matches([':', '/']).to_lowercase();
    if !scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        || !scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+.-".contains(letter))
    {
        misuse!("--url-scheme {text} is no URL scheme"; "it is the part before the colon, such as myapp");
    }
    Ok(scheme)
}

pub fn identifier(text: String) -> Result<String> {
    if !text.starts_with(|first: char| first.is_ascii_alphanumeric())
        || !text.chars().all(is_identifier_letter)
        || text.len() > 150
    {
        misuse!("--identifier {text} is not valid"; "use letters, digits, dots and dashes, as in com.example.tool");
    }
    Ok(text)
}

pub fn version(text: String) -> Result<String> {
    if text.trim().is_empty() || text.contains(char::is_control) || text.len() > 100 {
        misuse!("--app-version {text:?} is not valid"; "use one short line, such as 1.2.0 or 2.0-SNAPSHOT");
    }
    Ok(text)
}

pub fn msi_version(text: &str) -> Result<[u32; 3]> {
    let mut numbers: Vec<Option<u32>> = text.split('.').map(|part| part.parse().ok()).collect();
    numbers.resize(numbers.len().max(3), Some(0));
    match numbers[..] {
        [Some(a), Some(b), Some(c)] if [a, b, c].into_iter().zip(MSI_LIMITS).all(|(number, limit)| number <= limit) => {
            Ok([a, b, c])
        }
        _ => misuse!("--msi-version {text} is not valid"; "Windows Installer takes three numbers, up to 255.255.65535"),
    }
}

/// Splits at white space outside quotes. No shell is involved, and a backslash is just that.
pub fn words(text: &str, option: &str) -> Result<Vec<String>> {
    let words = split::variable(text.as_bytes())
        .map_err(|cause| Usage(format!("{option}: {cause}")))
        .hint("close the quote")?;
    Ok(words.iter().map(ToString::to_string).collect())
}

pub fn source_date_epoch() -> Result<Option<u32>> {
    let Some(text) = std::env::var_os("SOURCE_DATE_EPOCH").filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    match text.to_string_lossy().trim().parse() {
        Ok(seconds) => Ok(Some(seconds)),
        Err(_) => misuse!("SOURCE_DATE_EPOCH is {}", text.display(); "it takes a number of seconds since 1970"),
    }
}

pub fn unique<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut unique, item| {
        if !unique.contains(&item) {
            unique.push(item);
        }
        unique
    })
}
