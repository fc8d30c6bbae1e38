//! Links one target's runtime, with a jimage for each way in which its formats want that stored.

use anyhow::Result;

use crate::analysis::Analysis;
use crate::formats::Format;
use crate::jdk::jimage::JIMAGE_PATH;
use crate::job;
use crate::link::jimage::{Compression, JimagePlan};
use crate::link::{self, Runtime};
use crate::request::Request;
use crate::tree::Content;
use crate::ui;

/// The part of linking that all formats share.
pub struct LinkedRuntime<'a> {
    without_jimage: Runtime,
    /// Java 8 has no jimage.
    jimage: Option<JimagePlan<'a>>,
}

impl<'a> LinkedRuntime<'a> {
    pub fn new(request: &Request, analysis: &'a Analysis) -> Result<Self> {
        let Analysis { jdk, modules, .. } = analysis;
        let languages = &request.runtime.languages;
        let link_files = || link::runtime(jdk, modules, &request.runtime, &analysis.entry_points[0].vm_options);
        if !jdk.has_modules() {
            let without_jimage = link_files()?;
            if !languages.is_empty() {
                ui::warn("Java 8's runtime ships whole, so --locales has no effect");
            }
            return Ok(Self { without_jimage, jimage: None });
        }
        let (without_jimage, jimage) = rayon::join(link_files, || JimagePlan::new(jdk, modules, languages));
        Ok(Self { without_jimage: without_jimage?, jimage: Some(jimage?) })
    }

    /// Returns the whole runtime and its jimage's key. `reuse` may find an earlier pack's jimage by that key.
    pub fn complete(
        &self,
        compression: Compression,
        reuse: impl FnOnce(&str) -> Option<Content>,
    ) -> Result<(Runtime, String)> {
        let mut runtime = self.without_jimage.clone();
        let Some(plan) = &self.jimage else { return Ok((runtime, String::new())) };
        let key = plan.input_digest(compression);
        let jimage = match reuse(&key) {
            Some(earlier) => earlier,
            None => plan.build(compression)?,
        };
        runtime.files.put(JIMAGE_PATH, jimage);
        Ok((runtime, key))
    }
}

/// How the jimage is best stored in `format`.
pub fn compression_for(format: &Format, request: &Request) -> Compression {
    // A trained class archive fits one jimage, and each signature may cost a prompt or a fee.
    let is_one_for_all_formats = request.training.is_some() || !request.signing.command.is_empty();
    let is_solid = if is_one_for_all_formats {
        job::formats_of(request).iter().all(|format| format.is_solid)
    } else {
        format.is_solid
    };
    if is_solid {
        Compression::None
    } else if request.runtime.compress {
        Compression::Smallest
    } else {
        Compression::Cold
    }
}
