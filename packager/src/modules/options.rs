//! Gathers the JVM options that the app will start with, as far as packing can know them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use rpack_contract::app::layout::OPTIONS_FILE_EXTENSION;
use rpack_contract::app::settings::APPHOME;
use rpack_contract::options::{parser, split};

use crate::app::{App, EntryPoint};
use crate::jdk::Jdk;
use crate::request::LaunchRequest;
use crate::{tree, ui};

/// This resource of `java.base` has the options that the JDK's vendor built in.
const BUILT_IN_OPTIONS: &str = "jdk/internal/vm/options";

/// Each row has a manifest attribute that needs a module, and the start of the option that has the same effect.
const ATTRIBUTES: [(&str, &str); 4] = [
    ("Launcher-Agent-Class", "-javaagent:"),
    ("SplashScreen-Image", "-splash:"),
    ("Add-Opens", "--add-opens="),
    ("Add-Exports", "--add-exports="),
];

/// The kinds of file that an option can name and that hold more options.
#[derive(Clone, Copy)]
enum OptionsFile {
    Argfile,
    VmOptions,
    Flags,
}

impl OptionsFile {
    /// Returns the kind and the path of the file that the option names, if it names one.
    fn named_by(option: &str) -> Option<(Self, &str)> {
        if let Some(path) = option.strip_prefix("-XX:VMOptionsFile=") {
            return Some((Self::VmOptions, path));
        }
        if let Some(path) = option.strip_prefix("-XX:Flags=") {
            return Some((Self::Flags, path));
        }
        let path = option.strip_prefix('@')?;
        // `@@` stands for a plain `@`.
        if path.is_empty() || path.starts_with('@') {
            return None;
        }
        Some((Self::Argfile, path))
    }

    fn words(self, text: &[u8]) -> Vec<String> {
        match self {
            Self::Argfile => to_strings(split::argfile(text)),
            // With an unmatched quote the JVM refuses to start, whatever modules it has.
            Self::VmOptions => to_strings(split::variable(text).unwrap_or_default()),
            Self::Flags => split::argfile(text).iter().map(|flag| format!("-XX:{flag}")).collect(),
        }
    }
}

fn to_strings(words: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    words.into_iter().map(|word| word.to_string()).collect()
}

struct Gatherer<'a> {
    app: &'a App,
    options: Vec<String>,
    /// The options whose file was read are not followed again, since a file may name itself.
    expanded: BTreeSet<String>,
}

/// Returns the app's options, the JDK's built-in ones, and the manifest's attributes written as options. An option
/// and its value are one word.
pub fn gather(request: &LaunchRequest, app: &App, jdk: &Jdk, entry_points: &[EntryPoint]) -> Result<Vec<String>> {
    let mut gatherer = Gatherer { app, options: Vec::new(), expanded: BTreeSet::new() };
    for entry_point in entry_points {
        let words = entry_point.jvm_options.iter().flat_map(|option| split::option(option.as_bytes()));
        gatherer.add(to_strings(words))?;
    }
    if !request.ignore_user_options {
        gatherer.add_included_vmoptions()?;
    }
    gatherer.add(to_strings(jdk.base_text(BUILT_IN_OPTIONS)?.split_whitespace()))?;

    let mut options = gatherer.options;
    if let Some(words) = app.script_words() {
        options.extend(words.jvm_options.iter().cloned());
    }
    for (attribute, option) in ATTRIBUTES {
        let values = app.manifest.get(attribute).unwrap_or_default();
        options.extend(values.split_whitespace().map(|value| format!("{option}{value}")));
    }
    Ok(options)
}

impl Gatherer<'_> {
    fn add(&mut self, words: Vec<String>) -> Result<()> {
        for word in words {
            if let Some((kind, path)) = OptionsFile::named_by(&word) {
                self.add_file(&word, kind, path)?;
            } else if let Some(option) = self.options.last_mut()
                && parser::takes_value(option.as_bytes())
            {
                *option = format!("{option}={word}");
            } else {
                self.options.push(word);
            }
        }
        Ok(())
    }

    /// Adds the options in the file at `path`, which `option` names.
    fn add_file(&mut self, option: &str, kind: OptionsFile, path: &str) -> Result<()> {
        if !self.expanded.insert(option.to_owned()) {
            return Ok(());
        }
        let Some(text) = self.read(path)? else {
            ui::warn(format_args!(
                "the file of the JVM option {option} is neither in the app nor on this machine; \
                 if its options need modules, name those with --add-modules"
            ));
            return Ok(());
        };
        self.add(kind.words(&text))
    }

    /// A launcher reads such files only if they lie in the app home itself.
    fn add_included_vmoptions(&mut self) -> Result<()> {
        for (path, file) in &self.app.files.files {
            if path.contains('/') || !tree::has_extension(path, &[OPTIONS_FILE_EXTENSION]) {
                continue;
            }
            match split::vmoptions(&file.content.bytes()?, path) {
                Ok(words) => self.add(to_strings(words.iter().map(|word| &word.text)))?,
                Err(cause) => ui::warn(format_args!("a launcher will refuse the included {cause}")),
            }
        }
        Ok(())
    }

    /// A relative path counts from wherever the app is started, which may be the app home or the present folder.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let portable = path.replace('\\', "/");
        let from_app_home = portable.strip_prefix(APPHOME).unwrap_or(&portable);
        if !portable.starts_with('/')
            && let Some(place) = tree::normalize(from_app_home.trim_start_matches('/'))
            && let Some(file) = self.app.files.files.get(&place)
        {
            return Ok(Some(file.content.bytes()?.into_owned()));
        }
        if !Path::new(path).is_file() {
            return Ok(None);
        }
        Ok(fs_err::read(path).ok())
    }
}
