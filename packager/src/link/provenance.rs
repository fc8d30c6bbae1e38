//! Finds the package that installed a carried library on this machine, since that package has its licence.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;
use serde::Deserialize;

use crate::tree::{self, Tree};
use crate::ui;

/// Debian and its kin keep the texts of the well-known licences in this folder.
pub const DEBIAN_LICENCES: &str = "/usr/share/common-licenses/";
const DEBIAN_DOCS: &str = "/usr/share/doc";
const DEBIAN_RECORDS: &str = "/var/lib/dpkg/info";
const RPM_LICENCES: &str = "/usr/share/licenses";
/// A conda prefix has this folder, with a record for each installed package.
const CONDA_RECORDS: &str = "conda-meta";
/// A prefix that is shorter than this could occur in a library by chance.
const SHORTEST_BLANKED_PREFIX: usize = 5;

/// A library of this machine that ships with the app.
pub struct CarriedLibrary {
    /// The name under which binaries ask for it, such as `libharfbuzz.so.0`.
    pub name: String,
    /// Its real path, with no link in it.
    pub source: PathBuf,
}

/// The part of a conda package's record that tells of its licence.
#[derive(Deserialize)]
struct CondaPackage {
    name: String,
    version: String,
    license: Option<String>,
    extracted_package_dir: Option<PathBuf>,
}

/// Returns a folder with the licence of each library, and warns of those whose licence is not found.
pub fn licences(libraries: &[CarriedLibrary]) -> Result<Tree> {
    let record_paths: BTreeSet<PathBuf> = libraries.iter().flat_map(|library| records_near(&library.source)).collect();
    let records: Vec<Record<'_>> = record_paths.par_iter().map(|path| Record::read(path, libraries)).collect();

    let mut licences = Tree::default();
    for CarriedLibrary { name, source } in libraries {
        let stem = name.split_once(".so").map_or(name.as_str(), |(stem, _)| stem);
        let licence = match records.iter().find(|record| record.libraries.contains(&name.as_str())) {
            Some(record) => record.licence(),
            None => of_rpm_package(stem),
        };
        match licence {
            Some(licence) if !licence.files.is_empty() => licences.graft(stem, licence)?,
            _ => ui::warn(format_args!(
                "the app carries {}, whose licence was not found; add it with --include",
                source.display()
            )),
        }
    }
    Ok(licences)
}

/// A file in which dpkg or conda lists what one package installed.
struct Record<'a> {
    path: &'a Path,
    /// The names of the carried libraries that it lists.
    libraries: Vec<&'a str>,
}

impl<'a> Record<'a> {
    fn read(path: &'a Path, carried: &'a [CarriedLibrary]) -> Self {
        let listing = fs_err::read(path).unwrap_or_default();
        let mut libraries = Vec::new();
        for library in carried {
            // A record may have another path for the file, such as one from the prefix, or with `/lib` for `/usr/lib`.
            let tail = folder_and_file_name(&library.source);
            if memmem::find(&listing, tail.as_os_str().as_encoded_bytes()).is_some() {
                libraries.push(library.name.as_str());
            }
        }
        Self { path, libraries }
    }

    fn licence(&self) -> Option<Tree> {
        if tree::has_extension(&self.path.to_string_lossy(), &["json"]) {
            of_conda_package(self.path)
        } else {
            of_debian_package(self.path)
        }
    }
}

fn folder_and_file_name(path: &Path) -> PathBuf {
    let parts_before = path.iter().count().saturating_sub(2);
    path.iter().skip(parts_before).collect()
}

pub fn is_conda_prefix(folder: &Path) -> bool {
    folder.join(CONDA_RECORDS).is_dir()
}

fn conda_prefix_of(library: &Path) -> Option<&Path> {
    library.ancestors().find(|folder| is_conda_prefix(folder))
}

/// Returns the records of all packages that may have installed the library.
fn records_near(library: &Path) -> Vec<PathBuf> {
    let mut records = match conda_prefix_of(library) {
        Some(prefix) => matching_files(&prefix.join(CONDA_RECORDS), "*.json"),
        // The record of a package of libraries is named `package:architecture.list`.
        None => matching_files(Path::new(DEBIAN_RECORDS), "*:*.list"),
    };
    records.retain(|record| !record.to_string_lossy().contains("-dev:"));
    records
}

/// Returns the matches in the order of their names. What cannot be read does not match.
fn matching_files(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    let Ok(matches) = glob::glob(&format!("{folder}/{pattern}")) else { return Vec::new() };
    matches.flatten().collect()
}

/// Returns a file under the name `path`, or a folder's files below `path`.
fn read_tree(source: &Path, path: &str) -> Option<Tree> {
    Tree::from_disk(source, path, |_| false).ok()
}

fn of_debian_package(record: &Path) -> Option<Tree> {
    let (package, _architecture) = record.file_name()?.to_str()?.split_once(':')?;
    of_debian_copyright(&Path::new(DEBIAN_DOCS).join(package).join("copyright"))
}

/// Returns a package's `copyright` file, with the texts of the well-known licences that it refers to.
pub fn of_debian_copyright(file: &Path) -> Option<Tree> {
    let mut licence = read_tree(file, "copyright")?;
    let text = String::from_utf8_lossy(&licence.files["copyright"].content.bytes().ok()?).into_owned();
    for after_folder in text.split(DEBIAN_LICENCES).skip(1) {
        let name = leading_file_name(after_folder);
        if !name.is_empty()
            && let Some(referenced) = read_tree(&Path::new(DEBIAN_LICENCES).join(name), name)
        {
            licence.files.extend(referenced.files);
        }
    }
    Some(licence)
}

/// Returns the name with which a text begins, such as `GPL-2`, without the full stop that may follow it.
fn leading_file_name(text: &str) -> &str {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '-' || letter == '.';
    let length = text.find(|letter| !is_in_name(letter)).unwrap_or(text.len());
    text[..length].trim_end_matches('.')
}

fn of_conda_package(record: &Path) -> Option<Tree> {
    let package: CondaPackage = serde_json::from_slice(&fs_err::read(record).ok()?).ok()?;
    let readme = format!("{} {}\nLicence: {}\n", package.name, package.version, package.license?);
    let texts = package.extracted_package_dir.and_then(|folder| read_tree(&folder.join("info/licenses"), ""));
    let mut licence = texts.unwrap_or_default();
    licence.put("README", readme);
    Some(licence)
}

/// Guesses the package from the library's name, since reading rpm's database takes rpm.
fn of_rpm_package(library: &str) -> Option<Tree> {
    let stem = library.trim_start_matches("lib").trim_end_matches(|letter: char| !letter.is_ascii_alphabetic());
    let patterns = [format!("{stem}*"), format!("lib{stem}*")];
    let folder = patterns.iter().flat_map(|pattern| matching_files(Path::new(RPM_LICENCES), pattern)).next()?;
    read_tree(&folder, "")
}

/// Returns the library's bytes. Conda writes the path of its prefix into some libraries, and that is blanked out.
pub fn without_install_path(library: &Path) -> Result<Vec<u8>> {
    let mut bytes = fs_err::read(library)?;
    let Some(prefix) = conda_prefix_of(library) else { return Ok(bytes) };
    let prefix = prefix.as_os_str().as_encoded_bytes();
    if prefix.len() >= SHORTEST_BLANKED_PREFIX {
        let starts: Vec<usize> = memmem::find_iter(&bytes, prefix).collect();
        for start in starts {
            bytes[start..start + prefix.len()].fill(b'/');
        }
    }
    Ok(bytes)
}
