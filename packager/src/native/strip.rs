//! `--strip-natives`: drops the libraries that the target has no use for from the app's jars.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rpack_java_files::jar::{Edit, Edits};

use super::library::{self, Library};
use super::needless::Needless;
use crate::app::App;
use crate::app::scan::{JAR_EXTENSIONS, MAX_NESTING};
use crate::jar::Jar;
use crate::target::Target;
use crate::tree::{self, Content};
use crate::ui;

/// A smaller saving is not worth a hint.
const BYTES_WORTH_A_HINT: u64 = 3_000_000;

/// Tells of the option, if it would save much. `libraries` are all of the app's.
pub fn suggest(app: &App, libraries: &[Library], target: Target) {
    let needless = Needless::new(libraries, target);
    let unsigned = app.findings.jars_with_libraries.iter().filter(|jar| !jar.is_signed());
    let jars: BTreeMap<&str, &Jar> = unsigned.map(|jar| (&*jar.name, &**jar)).collect();
    let mut bytes: u64 = 0;
    for library in libraries {
        if let Some(jar) = library.jar.as_deref().and_then(|name| jars.get(name))
            && needless.includes(library, jar)
            && let Some(entry) = jar.find(&library.path).and_then(|index| jar.entry(index).ok())
        {
            bytes = bytes.saturating_add(entry.compressed_size());
        }
    }
    if bytes >= BYTES_WORTH_A_HINT {
        let size = ui::megabytes(bytes);
        ui::hint(format_args!("--strip-natives would drop {size} of native libraries that {target} cannot load"));
    }
}

/// Replaces each jar that has such libraries with a copy that lacks them. `libraries` are all of the app's.
pub fn strip(app: &mut App, libraries: &[Library], target: Target) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("rpack-").tempdir()?;
    let stripper = Stripper { needless: Needless::new(libraries, target), target };
    let mut jars: Vec<_> = app.files.files.iter_mut().collect();
    jars.retain(|(place, _)| tree::has_extension(place, &JAR_EXTENSIONS));
    let strip_one = |(number, (place, file)): (usize, &(&String, &mut tree::File))| {
        stripper.strip_file(place, &file.content, &folder.path().join(number.to_string()))
    };
    let outcomes: Vec<Outcome> = jars.par_iter().enumerate().with_max_len(1).map(strip_one).collect::<Result<_>>()?;

    let mut saved_bytes = 0;
    let mut dropped = 0;
    let mut signed_jars = BTreeSet::new();
    for ((place, file), outcome) in jars.into_iter().zip(outcomes) {
        signed_jars.extend(outcome.signed_jars);
        let Some(copy) = outcome.copy else { continue };
        app.copies.originals.files.entry(place.clone()).or_insert_with(|| file.clone());
        let content = Content::from_disk(&copy)?;
        saved_bytes += file.content.size().saturating_sub(content.size());
        dropped += outcome.dropped;
        file.content = content;
    }
    app.copies.folders.push(folder.into());

    for jar in signed_jars {
        ui::note(format_args!("{jar} is signed, so it keeps the native libraries of other platforms"));
    }
    let count = if dropped == 1 { "1 native library".to_owned() } else { format!("{dropped} native libraries") };
    ui::note(format_args!("dropped {count} that {target} cannot load, which saves {}", ui::megabytes(saved_bytes)));
    Ok(())
}

/// What became of one jar, with the jars inside it.
#[derive(Default)]
struct Outcome {
    /// The file that takes its place. There is none if nothing is dropped.
    copy: Option<PathBuf>,
    dropped: usize,
    /// The names of the jars that would have changed, were they not signed.
    signed_jars: Vec<String>,
}

struct Stripper<'a> {
    needless: Needless<'a>,
    target: Target,
}

impl Stripper<'_> {
    /// The temporary files for this jar have names that begin with `stem`.
    fn strip_file(&self, place: &str, content: &Content, stem: &Path) -> Result<Outcome> {
        if content.disk_path().is_none() {
            content.save(stem, false)?;
        }
        // The scan has warned of a jar that cannot be read.
        let Ok(jar) = Jar::open_as(content.disk_path().unwrap_or(stem), place) else { return Ok(Outcome::default()) };
        self.strip_jar(&jar, 0, stem)
    }

    /// `depth` is the number of jars that this one is inside.
    fn strip_jar(&self, jar: &Jar, depth: usize, stem: &Path) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let mut edits = Edits::new();
        for library in library::read_jar(jar, self.target) {
            if self.needless.includes(&library, jar)
                && let Some(index) = jar.find(&library.path)
            {
                edits.insert(index, Edit::Remove);
                outcome.dropped += 1;
            }
        }
        for (index, name) in jar.names().enumerate() {
            if depth < MAX_NESTING
                && tree::has_extension(&String::from_utf8_lossy(name), &JAR_EXTENSIONS)
                && let Ok(Some(inner_jar)) = jar.inner(index)
            {
                let inner = self.strip_jar(&inner_jar, depth + 1, &stem.with_added_extension(index.to_string()))?;
                outcome.signed_jars.extend(inner.signed_jars);
                if let Some(copy) = inner.copy {
                    edits.insert(index, Edit::Replace(Box::new(fs_err::File::open(copy)?)));
                    outcome.dropped += inner.dropped;
                }
            }
        }

        if edits.is_empty() {
            return Ok(outcome);
        }
        if jar.is_signed() {
            return Ok(Outcome { signed_jars: vec![jar.name.to_string()], ..Outcome::default() });
        }
        let copy = stem.with_added_extension("jar");
        jar.save_edited(edits, &copy)?;
        Ok(Outcome { copy: Some(copy), ..outcome })
    }
}
