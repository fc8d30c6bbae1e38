//! Links one target's runtime, for each purpose that its formats have.

use std::path::Path;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::formats::{Format, Product};
use crate::jdk::jimage::JIMAGE_PATH;
use crate::job;
use crate::link::jimage::{JimagePlan, Purpose};
use crate::link::{self, Runtime, compiler_symbols};
use crate::request::Request;
use crate::ui;

/// The result may refer to files in `temp_dir`.
pub fn link(request: &Request, analysis: &Analysis, purposes: &[Purpose], temp_dir: &Path) -> Result<Vec<Runtime>> {
    let Analysis { jdk, modules, .. } = analysis;
    let link_files = || link::runtime(jdk, modules, &request.runtime, &analysis.entry_points[0].vm_options);
    let link_jimages = || {
        if !jdk.has_modules() {
            return Ok(Vec::new());
        }
        let plan = JimagePlan::new(jdk, modules, &request.runtime)?;
        purposes.iter().map(|&purpose| plan.find_or_build(purpose, temp_dir)).collect::<Result<_>>()
    };
    let (jimages, without_jimage) = rayon::join(link_jimages, link_files);
    let without_jimage = without_jimage?;
    let mut jimages = jimages?.into_iter();
    if !jdk.has_modules() && !request.runtime.languages.is_empty() {
        ui::warn("Java 8's runtime ships whole, so --locales has no effect");
    }

    let mut runtimes = Vec::new();
    for &purpose in purposes {
        let mut runtime = without_jimage.clone();
        if let Some(jimage) = jimages.next() {
            runtime.files.put(JIMAGE_PATH, jimage);
        }
        if purpose == Purpose::Download {
            compiler_symbols::store_plain(&mut runtime.files, temp_dir)?;
        }
        runtime.files.files.values_mut().for_each(|file| file.is_from_jdk = true);
        runtimes.push(runtime);
    }
    Ok(runtimes)
}

/// What the runtime in `format` is made for.
pub fn purpose_of(format: &Format, request: &Request) -> Purpose {
    let is_download = |format: &Format| matches!(format.product, Product::File(_));
    // A trained class archive fits one jimage, and each signature may cost a prompt or a fee.
    let is_one_for_all_formats = request.training.is_some() || !request.signing.command.is_empty();
    if is_download(format) || (is_one_for_all_formats && job::formats_of(request).into_iter().any(is_download)) {
        Purpose::Download
    } else {
        Purpose::Folder
    }
}
