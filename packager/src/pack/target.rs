//! Makes one target's outputs in the staging folder.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use anyhow::{Context, Result};

use super::report::Output;
use super::runtime;
use super::staged::{Replaced, Staged};
use crate::analysis::Analysis;
use crate::formats::{self, FileFormat, Format, Product, sbom};
use crate::layout::icon::Icon;
use crate::layout::{self, AppFolder, Layout, inventory};
use crate::link::Runtime;
use crate::output::{EarlierApp, OutputFolder};
use crate::request::Request;
use crate::tree::{self, Content};
use crate::{host, job, names, sign, train, ui};

pub struct TargetPacker<'a> {
    request: &'a Request,
    analysis: &'a Analysis,
    output: &'a OutputFolder,
    writes_checksums: bool,
    formats: Vec<&'static Format>,
    app_folder: AppFolder,
    /// The app folder that is there now. It is empty if there is none, or if no folder is to be made.
    earlier_app: EarlierApp,
}

impl<'a> TargetPacker<'a> {
    /// Refuses, before any work, to replace what is not rpack's.
    pub fn new(
        request: &'a Request,
        analysis: &'a Analysis,
        output: &'a OutputFolder,
        writes_checksums: bool,
    ) -> Result<Self> {
        let mut packer = Self {
            request,
            analysis,
            output,
            writes_checksums,
            formats: job::formats_of(request),
            app_folder: AppFolder::new(&analysis.about, request.target, request.launch.main().gui),
            earlier_app: EarlierApp::default(),
        };
        for format in &packer.formats {
            let name = packer.name_of(format);
            match format.product {
                Product::Folder => {
                    packer.earlier_app = EarlierApp::read(&output.path.join(name))?;
                    for inputs in [&analysis.app.files, &analysis.app.copies.originals] {
                        packer.earlier_app.check_holds_no_input(inputs, &analysis.jdk.java_home.path)?;
                    }
                    warn_if_java_cannot_read(&output.path);
                }
                Product::File(_) => output.check_replaceable(&name)?,
            }
        }
        if request.formats.sbom {
            output.check_replaceable(&packer.sbom_name())?;
        }
        Ok(packer)
    }

    /// The path of a format's product, from the output folder.
    fn name_of(&self, format: &Format) -> String {
        let target = self.request.target;
        match &format.product {
            Product::File(file) => (file.file_name)(&self.analysis.about, target),
            Product::Folder if self.request.layout.target_is_named => self.app_folder.in_output(Some(target)),
            Product::Folder => self.app_folder.in_output(None),
        }
    }

    fn sbom_name(&self) -> String {
        sbom::file_name(&self.analysis.about, self.request.target)
    }

    pub fn stage(&self) -> Result<Vec<Staged<'_>>> {
        let request = self.request;
        let load_icon = || request.layout.icon.as_deref().map(|path| Icon::load(path, request.target.os())).transpose();
        let mut purposes: Vec<_> = self.formats.iter().map(|format| runtime::purpose_of(format, request)).collect();
        purposes.sort();
        purposes.dedup();
        let link = || runtime::link(request, self.analysis, &purposes, &self.output.staging());
        let (runtimes, icon) = rayon::join(link, load_icon);
        let runtimes = runtimes?;
        let icon = icon?;
        ui::step(format_args!("linked the runtime for {}", request.target));

        // Formats that want the same runtime share one layout.
        let mut layouts = BTreeMap::new();
        for (purpose, runtime) in purposes.into_iter().zip(runtimes) {
            layouts.insert(purpose, self.lay_out(runtime, icon.as_ref())?);
        }
        let layout_for = |format: &Format| &layouts[&runtime::purpose_of(format, request)];

        // Each format uses all cores itself, and a later one finds in the cache what an earlier one has compressed.
        let mut staged = Vec::new();
        for format in &self.formats {
            staged.push(self.stage_format(format, layout_for(format))?);
        }
        if request.formats.sbom {
            staged.push(self.stage_sbom(layout_for(self.formats[0]))?);
        }
        Ok(staged)
    }

    /// Returns an app that is ready for any format.
    fn lay_out<'b>(&'b self, runtime: Runtime, icon: Option<&'b Icon>) -> Result<Layout<'b>> {
        let request = self.request;
        let mut layout = layout::assemble(layout::Parts {
            request: &request.layout,
            launch: &request.launch,
            analysis: self.analysis,
            icon,
            folder: self.app_folder.clone(),
            runtime,
        })?;
        // Each of these vouches for what the ones before it made: a class archive for the jars, the
        // settings for that archive, the inventory for the signed files, and the seal for everything.
        sign::jars(&mut layout, &request.signing)?;
        if let Some(training) = &request.training {
            train::add_archive(&mut layout, training, &self.analysis.entry_points[0].vm_options)?;
        }
        layout.write_settings();
        sign::binaries(&mut layout, &request.signing)?;
        let signed_later = sign::changed_by_seal(&layout, &request.signing)?;
        inventory::add(&mut layout, signed_later)?;
        sign::seal(&mut layout, &request.signing)?;
        ui::step(format_args!("laid out the app for {}", request.target));
        Ok(layout)
    }

    fn stage_format(&self, format: &Format, layout: &Layout<'_>) -> Result<Staged<'_>> {
        let name = self.name_of(format);
        let final_path = self.output.path.join(&name);
        let staged = match &format.product {
            Product::Folder => self.stage_folder(name, layout),
            Product::File(file) => self.stage_file(name, file, layout),
        };
        let mut staged = staged.with_context(|| format!("cannot make {}", final_path.display()))?;
        ui::step(format_args!("made {}", final_path.display()));

        let mut output = Output::new(self.analysis, layout, format, &final_path);
        match &format.product {
            Product::Folder => {
                output.bytes = layout.tree.size();
                output.launcher = Some(final_path.join(&layout.main_launcher().path).display().to_string());
            }
            Product::File(file) => {
                output.bytes = fs_err::metadata(&staged.path)?.len();
                if file.is_program {
                    output.launcher = Some(output.path.clone());
                }
            }
        }
        staged.output = Some(output);
        Ok(staged)
    }

    fn stage_folder(&self, name: String, layout: &Layout<'_>) -> Result<Staged<'_>> {
        // The name may have several parts, and the target's has only one.
        let path = self.output.staging().join(self.request.target.to_string());
        fs_err::create_dir(&path)?;
        let displaced = self.earlier_app.stage(layout, &path)?;

        let mut checksums = BTreeMap::new();
        if self.writes_checksums {
            for (file, sha256) in layout.tree.sha256_inventory()? {
                checksums.insert(tree::join(&name, file), sha256.to_owned());
            }
            // A configuration file may have kept its edits, so it is read as it lies in the folder.
            for file in &layout.config_files {
                checksums.insert(tree::join(&name, file), Content::from_disk(&path.join(file))?.sha256()?.to_owned());
            }
        }
        let replaces = Some(Replaced { earlier_app: &self.earlier_app, displaced });
        Ok(Staged { path, name, output: None, replaces, checksums })
    }

    fn stage_file(&self, name: String, format: &FileFormat, layout: &Layout<'_>) -> Result<Staged<'_>> {
        let path = self.output.staging().join(&name);
        let input = formats::Input { layout, request: &self.request.formats, signing: &self.request.signing };
        (format.write)(&input, &path)?;
        host::set_mode(&path, format.is_program)?;
        self.staged_file(name)
    }

    fn stage_sbom(&self, layout: &Layout<'_>) -> Result<Staged<'_>> {
        let name = self.sbom_name();
        Content::from(sbom::describe(self.analysis, layout)?).save(&self.output.staging().join(&name), false)?;
        self.staged_file(name)
    }

    /// Describes the file `name`, which lies in the staging folder.
    fn staged_file(&self, name: String) -> Result<Staged<'_>> {
        let path = self.output.staging().join(&name);
        let mut checksums = BTreeMap::new();
        if self.writes_checksums {
            checksums.insert(name.clone(), Content::from_disk(&path)?.sha256()?.to_owned());
        }
        Ok(Staged { path, name, output: None, replaces: None, checksums })
    }
}

/// This is no error, since the app is fine and runs once it is moved.
fn warn_if_java_cannot_read(output: &Path) {
    let real = dunce::canonicalize(output).unwrap_or_default();
    for part in real.components() {
        let Component::Normal(name) = part else { continue };
        let name = name.to_string_lossy();
        if names::readable_by_java(&name) != name {
            ui::warn(format_args!("Java cannot read jars below a folder named `{name}`; move the app to run it"));
        }
    }
}
