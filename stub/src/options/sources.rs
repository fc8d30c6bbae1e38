//! Gathers the words of every source of JVM options, in the order in which later ones win.

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use bstr::{BString, ByteSlice};

use super::parser::JDK_VARIABLE;
use super::{Word, split};
use crate::failure::Failure;
use crate::home::App;
use crate::os::{self, Argument};
use crate::settings::APPHOME;
use crate::trace::trace;

pub const PACKED: &str = "the app's packed options";

/// Takes the `-J` options out of `args`, if the app allows them.
pub fn gather(app: &App, args: &mut Vec<Argument>) -> Result<Vec<Word>, Failure> {
    let settings = &app.settings;
    let with_home = |word: Word| Word::new(word.text.replace(APPHOME, os::bytes(&app.home)), word.origin);
    let packed = settings.jvm_options.iter().flat_map(|option| split::option(option.as_bytes()));
    let packed = packed.map(|text| with_home(Word::new(text, PACKED)));
    if settings.ignore_user_options {
        return expand_argfiles(packed.collect());
    }

    let mut words = Vec::new();
    // Java 8's launcher does not know this variable.
    if settings.java > 8
        && let Some(value) = env::var_os(JDK_VARIABLE)
    {
        // The launcher that started a twin has said so already.
        if app.system_code_page.is_none() {
            os::print_error(&[b"NOTE: Picked up JDK_JAVA_OPTIONS: ", &os::bytes(&value)[..]].concat());
        }
        words.extend(from_variable(JDK_VARIABLE)?);
    }
    words.extend(packed);
    for folder in [Some(app.home.clone()), crate::dirs::app_config(&settings.identifier)].into_iter().flatten() {
        words.extend(from_file(&folder.join(settings.options_file_name()))?.into_iter().map(with_home));
    }
    words.extend(from_variable(&settings.options_variable())?);
    if settings.allow_jvm_args {
        let end = args.iter().position(|arg| arg.text == "--").unwrap_or(args.len());
        let taken = args.extract_if(..end, |arg| arg.text.as_encoded_bytes().starts_with(b"-J"));
        let texts = taken.flat_map(|arg| split::option(&os::bytes(&arg.text)[2..]));
        words.extend(texts.map(|text| Word::new(text, "a -J argument")));
    }
    expand_argfiles(words)
}

fn from_variable(name: &str) -> Result<Vec<Word>, Failure> {
    let value = env::var_os(name).unwrap_or_default();
    let texts = split::variable(&os::bytes(&value)).map_err(|cause| Failure::new(format!("{name}: {cause}")))?;
    Ok(texts.into_iter().map(|text| Word::new(text, name)).collect())
}

fn from_file(path: &Path) -> Result<Vec<Word>, Failure> {
    trace!("options file {}", path.display());
    match fs::read(path) {
        Ok(text) => split::vmoptions(&text, &path.display().to_string()).map_err(Failure::new),
        // A folder that this user cannot enter, as after `su`, holds no options of theirs.
        Err(error) if error.kind() == ErrorKind::NotFound || !path.exists() => Ok(Vec::new()),
        Err(error) => Err(Failure::unreadable(path, error)),
    }
}

fn expand_argfiles(words: Vec<Word>) -> Result<Vec<Word>, Failure> {
    let mut expanded = Vec::with_capacity(words.len());
    let mut enabled = true;
    for word in words {
        enabled &= word.text != "--disable-@files";
        match word.text.strip_prefix(b"@").filter(|rest| enabled && !rest.is_empty()) {
            None => expanded.push(word),
            Some(literal) if literal.starts_with(b"@") => expanded.push(Word::new(BString::from(literal), word.origin)),
            Some(file) => {
                let path = file.to_path_lossy();
                let text = fs::read(&path).map_err(|error| {
                    Failure::new(format!("{}: could not open `{}': {error}", word.origin, path.display()))
                })?;
                // The variable's own limits hold for the files that it names.
                let origin = if word.origin == JDK_VARIABLE { word.origin } else { path.display().to_string() };
                expanded.extend(split::argfile(&text).into_iter().map(|text| Word::new(text, &origin)));
            }
        }
    }
    Ok(expanded)
}
