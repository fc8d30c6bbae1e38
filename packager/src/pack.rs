//! The second half of the pipeline: link → layout → formats, for all targets at once. Nothing is
//! published until everything has been made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::analysis::{self, Analysis};
use crate::error::Hint;
use crate::formats::{self, Format};
use crate::layout::icon::Icon;
use crate::layout::{Package, Shape};
use crate::link::image::{Compression, ImagePlan};
use crate::output::OutputFolder;
use crate::output::app_folder::Previous;
use crate::output::checksums::{self, Checksums};
use crate::report::{Output, Report};
use crate::request::{Job, naming};
use crate::tree::{self, Content};
use crate::{host, link, sbom, sha256, ui};

/// A file or folder that waits to be published.
struct Staged {
    path: PathBuf,
    /// From the output folder.
    name: String,
    /// `None` for a bill of materials.
    output: Option<Output>,
    /// For an app's folder: the one that it replaces, and the files of that which must be saved first.
    replaces: Option<(Arc<Previous>, Vec<PathBuf>)>,
    checksums: Vec<(String, String)>,
}

pub fn pack(job: &Job) -> Result<Report> {
    let analyses = analysis::analyse(job)?;
    let folder = OutputFolder::open(&job.output)?;
    let earlier_checksums = job.checksums.then(|| Checksums::read(&folder.path)).transpose()?;
    let packers: Vec<_> = analyses.iter().map(|analysis| Packer::new(job, analysis, &folder)).collect::<Result<_>>()?;
    let staged = packers.into_par_iter().map(Packer::stage).collect::<Result<Vec<_>>>().or_else(with_hint_if_full)?;

    let mut report = Report::new(&analyses);
    let mut digests = BTreeMap::new();
    let mut replaced_files = BTreeSet::new();
    for staged in staged.into_iter().flatten() {
        if let Some((previous, displaced)) = &staged.replaces {
            previous.set_aside(displaced)?;
            replaced_files.extend(previous.written().map(|file| tree::join(&staged.name, file)));
        }
        folder.publish(&staged.path, &staged.name)?;
        match staged.output {
            Some(output) => report.outputs.push(output),
            None => report.extras.push(folder.path.join(&staged.name).display().to_string()),
        }
        digests.extend(staged.checksums);
    }
    if let Some(earlier) = earlier_checksums {
        let staged = folder.staging().join(checksums::NAME);
        Content::from(earlier.text_with(&digests, &replaced_files)).save(&staged, false)?;
        folder.publish(&staged, checksums::NAME)?;
        report.extras.push(folder.path.join(checksums::NAME).display().to_string());
    }
    Ok(report)
}

fn with_hint_if_full<T>(error: anyhow::Error) -> Result<T> {
    let is_full = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
        .any(|cause| cause.kind() == std::io::ErrorKind::StorageFull);
    if is_full {
        Err(error).hint("free some space, or choose another folder with -o; what was there is unchanged")
    } else {
        Err(error)
    }
}

/// The app is fine, and runs once it is moved.
fn warn_if_unreadable(output: &Path) {
    let real = dunce::canonicalize(output).unwrap_or_default();
    for part in real.components() {
        if let Component::Normal(name) = part
            && naming::readable_by_java(&name.to_string_lossy()) != name.to_string_lossy()
        {
            let name = name.display();
            ui::warn(format_args!("Java cannot read jars below a folder named `{name}`; move the app to run it"));
        }
    }
}

/// Makes one target's outputs.
struct Packer<'a> {
    job: &'a Job,
    analysis: &'a Analysis<'a>,
    folder: &'a OutputFolder,
    shape: Shape,
    previous: Option<Arc<Previous>>,
}

impl<'a> Packer<'a> {
    /// Refuses, before any work, to replace what is not rpack's.
    fn new(job: &'a Job, analysis: &'a Analysis<'a>, folder: &'a OutputFolder) -> Result<Self> {
        let request = analysis.request;
        let mut packer = Self { job, analysis, folder, shape: Shape::of(request, &analysis.about), previous: None };
        for &format in &request.formats {
            if format == Format::Dir {
                let previous = Previous::read(&folder.path.join(packer.name_of(format)))?;
                previous.check_holds_no_input(&analysis.app.files, &analysis.jdk.home.path)?;
                warn_if_unreadable(&folder.path);
                packer.previous = Some(previous.into());
            } else {
                folder.check_replaceable(&packer.name_of(format))?;
            }
        }
        if request.sbom {
            folder.check_replaceable(&packer.sbom_name())?;
        }
        Ok(packer)
    }

    fn name_of(&self, format: Format) -> String {
        let Analysis { request, about, .. } = self.analysis;
        format.file_name(request, about).unwrap_or_else(|| self.shape.output_folder(request))
    }

    fn sbom_name(&self) -> String {
        format!("{}.cdx.json", formats::file_stem(self.analysis.request, &self.analysis.about))
    }

    fn stage(self) -> Result<Vec<Staged>> {
        let Analysis { request, jdk, modules, .. } = self.analysis;
        let load_icon = || request.icon.as_deref().map(|path| Icon::load(path, request.target.os())).transpose();
        let plan_image = || (jdk.feature() > 8).then(|| ImagePlan::new(jdk, modules, &request.languages)).transpose();
        let (runtime, (icon, plan)) =
            rayon::join(|| link::runtime(jdk, modules, request), || rayon::join(load_icon, plan_image));
        let (runtime, icon, plan) = (runtime?, icon?, plan?);
        if plan.is_none() && !request.languages.is_empty() {
            ui::warn("Java 8's runtime ships whole, so --locales has no effect");
        }

        // Formats that want the same image share one package.
        let mut packages: BTreeMap<Compression, Package<'_>> = BTreeMap::new();
        for format in &request.formats {
            let compression = format.image_compression(request);
            if packages.contains_key(&compression) {
                continue;
            }
            let (mut files, mut recipe) = (runtime.files.clone(), String::new());
            if let Some(plan) = &plan {
                recipe = plan.recipe(compression);
                let reused = self
                    .previous
                    .as_ref()
                    .and_then(|previous| previous.image(&self.shape.in_home(&format!("jre/{}", link::IMAGE)), &recipe));
                files.put(link::IMAGE, reused.map_or_else(|| plan.build(compression), Ok)?);
            }
            ui::step(format_args!("linked the runtime for {}", request.target));
            let package = Package::assemble(self.analysis, icon.as_ref(), files, runtime.needs.clone(), &recipe)?;
            // A mistake in `--config` is an error in every format, and not only in those that use it.
            formats::config::files(&package)?;
            packages.insert(compression, package);
            ui::step(format_args!("laid out the app for {}", request.target));
        }

        let package_for = |format: Format| &packages[&format.image_compression(request)];
        let stage = |&format: &Format| self.stage_format(format, package_for(format));
        let mut staged: Vec<Staged> = request.formats.par_iter().with_max_len(1).map(stage).collect::<Result<_>>()?;
        if request.sbom {
            let (name, text) =
                (self.sbom_name(), Content::from(sbom::describe(self.analysis, package_for(request.formats[0]))?));
            let path = self.folder.staging().join(&name);
            text.save(&path, false)?;
            staged.push(Staged {
                path,
                checksums: vec![(name.clone(), sha256::of_content(&text)?)],
                name,
                output: None,
                replaces: None,
            });
        }
        Ok(staged)
    }

    fn stage_format(&self, format: Format, package: &Package<'_>) -> Result<Staged> {
        let (name, target) = (self.name_of(format), self.analysis.request.target);
        let shown = self.folder.path.join(&name);
        let path = self.folder.staging().join(if format == Format::Dir { target.to_string() } else { name.clone() });
        let write = || match self.previous.as_ref().filter(|_| format == Format::Dir) {
            Some(previous) => {
                fs_err::create_dir(&path)?;
                let files =
                    package.tree.files.iter().map(|(path, file)| (tree::join(&name, path), file.content.clone()));
                anyhow::Ok((Some((previous.clone(), previous.stage(package, &path)?)), files.collect()))
            }
            None => {
                format.write(package, &path)?;
                host::set_mode(&path, format == Format::Single)?;
                Ok((None, vec![(name.clone(), Content::from_disk(&path)?)]))
            }
        };
        let (replaces, files): (_, Vec<(String, Content)>) =
            write().with_context(|| format!("cannot make {}", shown.display()))?;
        ui::step(format_args!("made {}", shown.display()));

        let launcher = match format {
            Format::Dir => Some(shown.join(&package.launchers[0].path)),
            Format::Single => Some(shown.clone()),
            _ => None,
        };
        let output = Output {
            target,
            format,
            path: shown.display().to_string(),
            launcher: launcher.map(|path| path.display().to_string()),
            bytes: files.iter().map(|(_, content)| content.size()).sum(),
            java: self.analysis.jdk.home.version.to_string(),
            modules: self.analysis.modules.keys().cloned().collect(),
            glibc: package.needs.as_ref().map(|needs| format!("{}.{}", needs.glibc.0, needs.glibc.1)),
        };
        let checksums = if self.job.checksums { checksums_of(&name, &path, &files)? } else { Vec::new() };
        Ok(Staged { path, name, output: Some(output), replaces, checksums })
    }
}

/// The digests of `files`, whose paths begin with `name`, as they lie in `staged`: an edited one may have stayed.
fn checksums_of(name: &str, staged: &Path, files: &[(String, Content)]) -> Result<Vec<(String, String)>> {
    let checksum = |(file, _): &(String, Content)| {
        let path = match file[name.len()..].strip_prefix('/') {
            Some(in_folder) => staged.join(in_folder),
            None => staged.to_owned(),
        };
        Ok((file.clone(), sha256::of_content(&Content::from_disk(&path)?)?))
    };
    files.par_iter().map(checksum).collect()
}
