//! Copies a Spring Boot jar's libraries out of it, so that they act on the class path as they did in the jar.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rpack_contract::app::layout::LIB_DIR;
use rpack_java_files::manifest::CLASS_PATH;

use super::obstacle::keep_nested;
use crate::app::class_path::Places;
use crate::app::code::Code;
use crate::app::scan::{JAR_EXTENSIONS, JarScanner};
use crate::jar::Jar;
use crate::tree;

/// These tools switch themselves on when they find Java's own class loader.
const DEVELOPER_TOOLS: &str = "spring-boot-devtools";

/// A library that is still in the Spring Boot jar.
pub struct Nested {
    index: usize,
    /// The name of its entry.
    pub entry: String,
    pub place: String,
}

/// A library that has been copied out.
pub struct Library {
    pub code: Code,
    pub packages: BTreeSet<String>,
    /// Its `Class-Path` names these places, at which nothing ships.
    pub empty_places: Vec<String>,
}

/// Gives each library a place beside the app's own jar. So code that asks for its jar's folder gets the same one.
pub fn place_all(jar: &Jar, indexes: &[usize], places: &mut Places) -> Result<Vec<Nested>> {
    let mut libraries = Vec::new();
    let mut bytes: u64 = 0;
    for &index in indexes {
        let header = jar.entry(index)?;
        let entry = String::from_utf8_lossy(header.name_raw()).into_owned();
        let file_name = tree::file_name(&entry).replace(|letter| !is_plain(letter), "_");
        if !tree::has_extension(&file_name, &JAR_EXTENSIONS) && !tree::has_extension(&file_name, &["zip"]) {
            keep_nested!("{entry} is not a jar");
        }
        if !jar.is_stored(index)? {
            keep_nested!("{entry} is compressed, which Spring Boot does not allow");
        }
        if file_name.starts_with(DEVELOPER_TOOLS) {
            keep_nested!("{entry} would switch itself on without Spring Boot's loader");
        }
        bytes = bytes.saturating_add(header.compressed_size());
        libraries.push(Nested { index, place: places.reserve_in(LIB_DIR, Path::new(&file_name))?, entry });
    }
    if bytes > jar.size() {
        keep_nested!("its entries overlap");
    }
    Ok(libraries)
}

/// Such a letter means the same in a file's name on every system, in any locale, and in a URL.
fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-+".contains(letter)
}

impl Nested {
    /// Scans the library, and copies it into `folder`. `later` are those that follow it on the class path.
    pub fn copy_out(&self, outer: &Jar, later: &[Self], scanner: &JarScanner<'_>, folder: &Path) -> Result<Library> {
        let Some(jar) = outer.inner(self.index)? else { keep_nested!("{} is not a jar", self.entry) };
        let jar = Arc::new(jar);
        let scan = scanner.scan_whole(&jar)?;
        if let Some(defect) = &scan.manifest.defect {
            keep_nested!("Java cannot read the manifest of {}: {defect}", self.entry);
        }

        // The loader ignores a library's `Class-Path`, and Java follows it.
        let copy = folder.join(format!("{}.jar", self.index));
        let class_path = scan.manifest.get(CLASS_PATH).unwrap_or_default();
        let empty_places = self.harmless_places(&class_path, later);
        match empty_places {
            Some(_) => jar.save(&copy)?,
            None if scan.is_signed => keep_nested!("{} is signed, and Java would follow its {CLASS_PATH}", self.entry),
            None => jar.save_edited(jar.manifest_edit(&[(CLASS_PATH, "")])?, &copy)?,
        }
        let code = Code { source: (*jar.name).into(), copy: Some(copy), path: self.place.clone(), scan: scan.into() };
        Ok(Library { code, packages: packages_of(&jar), empty_places: empty_places.unwrap_or_default() })
    }

    /// Returns the places that a `Class-Path` names, or `None` if following it could change what Java finds first.
    fn harmless_places(&self, class_path: &str, later: &[Self]) -> Option<Vec<String>> {
        let mut places = Vec::new();
        for url in class_path.split_ascii_whitespace() {
            let is_plain_part = |part: &str| !["", ".."].contains(&part) && part.chars().all(is_plain);
            if !url.ends_with(".jar") || !url.split('/').all(is_plain_part) {
                return None;
            }
            let place = tree::normalize(&tree::join(tree::parent(&self.place), url))?;
            if later.iter().any(|library| library.place.eq_ignore_ascii_case(&place)) {
                return None;
            }
            places.push(place);
        }
        Some(places)
    }
}

/// Returns the named packages in which the jar has classes, with slashes.
pub fn packages_of(jar: &Jar) -> BTreeSet<String> {
    let classes = jar.names().filter(|name| name.ends_with(b".class") && !name.starts_with(b"META-INF/"));
    let packages: HashSet<&[u8]> = classes.filter_map(|name| Some(&name[..memchr::memrchr(b'/', name)?])).collect();
    packages.into_iter().map(|package| String::from_utf8_lossy(package).into_owned()).collect()
}

/// Java refuses a package that has both signed and unsigned classes. Under the loader, no class counts as signed.
pub fn check_signed_packages(jars: &[Library]) -> Result<()> {
    let mut signed_packages = HashMap::new();
    for jar in jars.iter().filter(|jar| jar.code.scan.is_signed) {
        signed_packages.extend(jar.packages.iter().map(|package| (package, &jar.code)));
    }
    for jar in jars.iter().filter(|jar| !jar.code.scan.is_signed) {
        if let Some((package, signed)) = jar.packages.iter().find_map(|package| signed_packages.get_key_value(package))
        {
            let (signed, unsigned) = (tree::file_name(&signed.path), tree::file_name(&jar.code.path));
            keep_nested!("the signed {signed} shares the package {} with {unsigned}", package.replace('/', "."));
        }
    }
    Ok(())
}
