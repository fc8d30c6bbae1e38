//! Writes the files of an unpacked Spring Boot jar into a temporary folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rpack_contract::app::layout::LIB_DIR;
use rpack_java_files::jar::Edits;
use rpack_java_files::manifest::{CLASS_PATH, MAIN_CLASS, Manifest};
use tempfile::TempDir;

use super::contents::Contents;
use super::layers::Layers;
use super::libraries::{self, Library, Nested};
use super::own_code;
use crate::app::class_path::{PlacedCode, Places};
use crate::app::code::Code;
use crate::app::scan::{JarScanner, Scanner};
use crate::jar::Jar;
use crate::tree::{self, Content};

/// These name folders and files of the nested layout. `Start-Class` stays, since `ApplicationHome` looks for it.
const NESTED_LAYOUT_ATTRIBUTES: [&str; 4] =
    ["Spring-Boot-Classes", "Spring-Boot-Lib", "Spring-Boot-Classpath-Index", "Spring-Boot-Layers-Index"];

/// A jar that has been opened, and whose manifest names a `Start-Class`.
pub struct BootJar<'a> {
    /// Its path as the user gave it, which has the name that it ships under.
    pub given: &'a Path,
    pub real_path: &'a Path,
    pub jar: &'a Jar,
    pub manifest: &'a Manifest,
    pub start_class: &'a str,
}

pub struct UnpackedJar {
    /// The app's own jar comes first, and then its libraries in their order.
    pub code: Vec<Code>,
    pub empty_places: Vec<String>,
    /// The places of the libraries that change with the app.
    changing_code: Vec<String>,
    folder: Arc<TempDir>,
}

impl UnpackedJar {
    pub fn new(boot: &BootJar<'_>, scanner: &Scanner) -> Result<Self> {
        let Contents { libraries, edits } = Contents::read(boot.jar, boot.manifest)?;
        let mut places = Places::default();
        let own_place = places.reserve_in(LIB_DIR, boot.given)?;
        let nested = libraries::place_all(boot.jar, &libraries, &mut places)?;

        let folder = tempfile::Builder::new().prefix("rpack-").tempdir()?;
        let scanner = scanner.for_parts_of(boot.jar);
        let mut jars = vec![write_own_jar(boot, edits, own_place, &nested, &scanner, folder.path())?];
        own_code::check(boot.jar)?;
        let copy_out = |(position, library): (usize, &Nested)| {
            library.copy_out(boot.jar, &nested[position + 1..], &scanner, folder.path())
        };
        let copies: Vec<_> = nested.par_iter().enumerate().with_max_len(1).map(copy_out).collect();
        for copy in copies {
            jars.push(copy?);
        }
        libraries::check_signed_packages(&jars)?;

        let mut code = Vec::new();
        let mut empty_places = Vec::new();
        for jar in jars {
            code.push(jar.code);
            empty_places.extend(jar.empty_places);
        }
        empty_places.retain(|place| !code.iter().any(|code| code.path.eq_ignore_ascii_case(place)));
        empty_places.sort();
        empty_places.dedup();
        own_code::check_start_class(&code, boot.start_class)?;

        let layers = Layers::read(boot.jar, boot.manifest)?;
        let changing = nested.into_iter().filter(|library| layers.changes_with_the_app(&library.entry));
        let changing_code = changing.map(|library| library.place).collect();
        Ok(Self { code, empty_places, changing_code, folder: folder.into() })
    }

    /// Returns the app's class path. It names every jar, since Spring Boot looks for web resources only in those.
    pub fn placed(&self) -> Result<PlacedCode> {
        let mut placed = PlacedCode {
            code: self.code.clone(),
            empty_places: self.empty_places.clone(),
            changing_code: self.changing_code.clone(),
            ..PlacedCode::default()
        };
        for code in &self.code {
            placed.class_path.push(code.path.clone());
            placed.files.put(&code.path, Content::from_disk(code.file())?);
        }
        placed.copies.originals.put(&self.code[0].path, Content::from_disk(&self.code[0].source)?);
        placed.copies.folders.push(self.folder.clone());
        Ok(placed)
    }
}

/// The jar gets a `Class-Path`, so that an app that starts a copy of itself with `java -jar` still can.
fn write_own_jar(
    boot: &BootJar<'_>,
    mut edits: Edits<'_>,
    place: String,
    libraries: &[Nested],
    scanner: &JarScanner<'_>,
    folder: &Path,
) -> Result<Library> {
    let urls: Vec<&str> = libraries.iter().filter_map(|library| tree::strip_folder(&library.place, LIB_DIR)).collect();
    let class_path = urls.join(" ");
    let mut attributes = vec![(MAIN_CLASS, boot.start_class), (CLASS_PATH, &class_path)];
    attributes.extend(NESTED_LAYOUT_ATTRIBUTES.map(|name| (name, "")));
    edits.extend(boot.jar.manifest_edit(&attributes)?);

    let copy = folder.join("app.jar");
    boot.jar.save_edited(edits, &copy)?;
    let jar = Arc::new(Jar::open_as(&copy, &boot.jar.name)?);
    let scan = scanner.scan_whole(&jar)?.into();
    let code = Code { source: boot.real_path.to_owned(), copy: Some(copy), path: place, scan };
    Ok(Library { code, packages: libraries::packages_of(&jar), empty_places: Vec::new() })
}
