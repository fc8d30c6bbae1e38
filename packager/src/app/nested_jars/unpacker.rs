//! Decides for each target whether the app's jar is unpacked, and tells the user.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::obstacle::Obstacle;
use super::unpack::{BootJar, UnpackedJar};
use super::{contents, options};
use crate::app::class_path::PlacedCode;
use crate::app::scan::Scanner;
use crate::app::sources::Sources;
use crate::request::{CodeRequest, Launcher};
use crate::ui;

/// All targets share one, so that a jar is unpacked once.
#[derive(Default)]
pub struct Unpacker {
    /// What came of each jar, by the path that was given.
    done: HashMap<PathBuf, Result<UnpackedJar, Obstacle>>,
}

impl Unpacker {
    /// Returns the app's class path, or `None` if its jar ships as it is.
    pub(in crate::app) fn class_path(
        &mut self,
        request: &CodeRequest,
        sources: &Sources,
        launchers: &[Launcher],
        scanner: &mut Scanner,
    ) -> Result<Option<PlacedCode>> {
        let Some(given) = &sources.jar else { return Ok(None) };
        if request.keep_nested_jars || sources.module.is_some() {
            return Ok(None);
        }
        // What is wrong with a jar is reported when it is placed.
        let Ok(real_path) = dunce::canonicalize(given) else { return Ok(None) };
        let Ok(jar) = scanner.open_ahead(&real_path) else { return Ok(None) };
        let manifest = jar.manifest()?;
        let Some(start_class) = contents::start_class(&jar, &manifest) else { return Ok(None) };
        if manifest.defect.is_some() || jar.is_zip64_after_a_prefix() {
            return Ok(None);
        }

        let boot = BootJar { given, real_path: &real_path, jar: &jar, manifest: &manifest, start_class: &start_class };
        let mut place = || -> Result<PlacedCode> {
            options::check(&jar, sources, launchers)?;
            let unpacked = self.unpack_once(&boot, scanner)?;
            options::check_includes(unpacked, &request.includes)?;
            unpacked.placed()
        };
        let name = given.file_name().unwrap_or_default().display();
        match place() {
            Ok(placed) => {
                ui::note(format_args!(
                    "{name} ships unpacked, with its libraries beside it, so that it starts faster; \
                     --keep-nested-jars ships it as it is"
                ));
                Ok(Some(placed))
            }
            Err(error) => {
                let obstacle = error.downcast::<Obstacle>()?;
                ui::note(format_args!("{name} ships as it is, and starts more slowly than unpacked, since {obstacle}"));
                Ok(None)
            }
        }
    }

    fn unpack_once(&mut self, boot: &BootJar<'_>, scanner: &Scanner) -> Result<&UnpackedJar> {
        if !self.done.contains_key(boot.given) {
            let outcome = match UnpackedJar::new(boot, scanner) {
                Ok(unpacked) => Ok(unpacked),
                Err(error) => Err(error.downcast::<Obstacle>()?),
            };
            self.done.insert(boot.given.to_owned(), outcome);
        }
        Ok(self.done[boot.given].as_ref().map_err(Obstacle::clone)?)
    }
}
