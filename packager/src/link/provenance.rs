//! Where a carried library came from: the package that installed it has its licence.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;
use serde::Deserialize;

use crate::tree::{self, Tree};
use crate::ui;

#[derive(Deserialize)]
struct CondaPackage {
    name: String,
    version: String,
    license: Option<String>,
    extracted_package_dir: Option<PathBuf>,
}

/// A folder for each library, given by name and real path.
pub fn licences(libraries: &[(String, PathBuf)]) -> Result<Tree> {
    let mut records: Vec<PathBuf> = libraries.iter().flat_map(|(_, path)| package_records(path)).collect();
    records.sort_unstable();
    records.dedup();
    let owners_in = |record: &'_ PathBuf| {
        let listing = fs_err::read(record).unwrap_or_default();
        let lists = |path: &Path| {
            let tail = path.iter().skip(path.iter().count().saturating_sub(2)).collect::<PathBuf>();
            memmem::find(&listing, tail.as_os_str().as_encoded_bytes()).is_some()
        };
        libraries.iter().filter(|(_, path)| lists(path)).map(|(name, _)| (name, record.clone())).collect::<Vec<_>>()
    };
    let owners: Vec<_> = records.par_iter().flat_map_iter(owners_in).collect();

    let mut licences = Tree::default();
    for (name, path) in libraries {
        let stem = name.split(".so").next().unwrap_or(name);
        let found = match owners.iter().find(|(library, _)| *library == name) {
            Some((_, record)) if tree::has_extension(&record.to_string_lossy(), &["json"]) => of_conda_package(record),
            Some((_, record)) => of_debian_package(record),
            None => of_rpm_package(stem),
        };
        match found.filter(|found| !found.files.is_empty()) {
            Some(found) => licences.graft(stem, found)?,
            None => ui::warn(format_args!(
                "the app carries {}, whose licence was not found; add it with --include",
                path.display()
            )),
        }
    }
    Ok(licences)
}

fn conda_prefix(library: &Path) -> Option<&Path> {
    library.ancestors().find(|folder| folder.join("conda-meta").is_dir())
}

/// The files that each list one package's contents.
fn package_records(library: &Path) -> Vec<PathBuf> {
    let (folder, pattern) = conda_prefix(library)
        .map_or(("/var/lib/dpkg/info".into(), "*:*.list"), |prefix| (prefix.join("conda-meta"), "*.json"));
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&pattern)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|record| !record.to_string_lossy().contains("-dev:"))
        .collect()
}

fn files_in(source: &Path, name: &str) -> Option<Tree> {
    Tree::from_disk(source, name, |_| false).ok()
}

fn of_debian_package(record: &Path) -> Option<Tree> {
    let package = record.file_name()?.to_str()?.split(':').next()?;
    of_debian_copyright(&Path::new("/usr/share/doc").join(package).join("copyright"))
}

/// The file with the well-known licences that it refers to, whose texts Debian keeps in one place.
pub fn of_debian_copyright(file: &Path) -> Option<Tree> {
    let mut licence = files_in(file, "copyright")?;
    let text = String::from_utf8_lossy(&licence.files["copyright"].content.bytes().ok()?).into_owned();
    for reference in text.split("/usr/share/common-licenses/").skip(1) {
        let name = reference
            .split(|letter: char| !letter.is_ascii_alphanumeric() && !"-.".contains(letter))
            .next()?
            .trim_end_matches('.');
        licence.files.extend(
            files_in(&Path::new("/usr/share/common-licenses").join(name), name)
                .filter(|_| !name.is_empty())
                .unwrap_or_default()
                .files,
        );
    }
    Some(licence)
}

fn of_conda_package(record: &Path) -> Option<Tree> {
    let package: CondaPackage = serde_json::from_slice(&fs_err::read(record).ok()?).ok()?;
    let mut licence = package
        .extracted_package_dir
        .and_then(|folder| files_in(&folder.join("info/licenses"), ""))
        .unwrap_or_default();
    licence.put("README", format!("{} {}\nLicence: {}\n", package.name, package.version, package.license?));
    Some(licence)
}

/// By name, since reading rpm's database takes rpm.
fn of_rpm_package(library: &str) -> Option<Tree> {
    let stem = library.trim_start_matches("lib").trim_end_matches(|letter: char| !letter.is_ascii_alphabetic());
    let mut folders = [format!("{stem}*"), format!("lib{stem}*")]
        .into_iter()
        .flat_map(|name| glob::glob(&format!("/usr/share/licenses/{name}")))
        .flatten();
    files_in(&folders.next()?.ok()?, "")
}

/// The library's bytes. Conda writes the place of its prefix into some, and that is blanked out.
pub fn without_install_path(library: &Path) -> Result<Vec<u8>> {
    let mut bytes = fs_err::read(library)?;
    if let Some(prefix) =
        conda_prefix(library).map(|prefix| prefix.as_os_str().as_encoded_bytes()).filter(|prefix| prefix.len() > 4)
    {
        for start in memmem::find_iter(&bytes, prefix).collect::<Vec<_>>() {
            bytes[start..start + prefix.len()].fill(b'/');
        }
    }
    Ok(bytes)
}
