//! Reads `rpack.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::discover;
use super::options::Options;
use crate::error::{Hint, closest, misuse};
use crate::target::Target;

pub const NAME: &str = "rpack.toml";
/// These hold for a whole run.
const NOT_PER_TARGET: [&str; 10] = [
    "output",
    "targets",
    "target-option",
    "json",
    "quiet",
    "verbose",
    "checksums",
    "name",
    "app-version",
    "identifier",
];

/// The project file in `folder`. Its name may be in any letter case, as on Windows and macOS.
pub fn in_folder(folder: &Path) -> Option<PathBuf> {
    let in_other_case = || discover::matches(folder, "*.toml").into_iter();
    let is_named_so = |path: &PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(NAME));
    let exact = folder.join(NAME);
    if exact.is_file() { Some(exact) } else { in_other_case().find(|path| is_named_so(path) && path.is_file()) }
}

pub fn read(path: &Path) -> Result<Options> {
    let text = String::from_utf8(fs_err::read(path)?).ok().filter(|text| !text.contains('\0'));
    let text = text.with_context(|| format!("{} is not UTF-8 text", path.display())).hint("save it as UTF-8")?;
    let mut options = parse(&text, &path.display().to_string())?;
    let folder = path.parent().unwrap_or(Path::new(""));
    options.output.get_or_insert_with(|| super::DEFAULT_OUTPUT.into());
    options.rebase(folder);
    Ok(options)
}

pub fn parse(text: &str, file: &str) -> Result<Options> {
    let mut options: Options = toml::from_str(text).or_else(|error| explain(&error, text, file))?;
    options.targets.append(&mut options.target.list);
    for (selector, table) in &options.target.tables {
        check_target_table(selector, table).with_context(|| format!("in [target.{selector}] of {file}"))?;
    }
    Ok(options)
}

pub fn check_target_table(selector: &str, options: &Options) -> Result<()> {
    let targets = Target::value_variants();
    if !targets.iter().any(|target| target.is_selected_by(selector)) {
        let names: Vec<String> = targets.iter().map(Target::to_string).collect();
        misuse!("`{selector}` is no target"; "use linux, windows, macos, or one of {}", names.join(", "));
    }
    let mut keys = options.to_table()?.into_iter().map(|(key, _)| key);
    let has_target_key = !options.target.tables.is_empty() || !options.target.list.is_empty();
    if let Some(key) =
        keys.find(|key| NOT_PER_TARGET.contains(&key.as_str())).or(has_target_key.then(|| "target".into()))
    {
        misuse!("`{key}` cannot differ between targets"; "set it for all of them, above the first table");
    }
    Ok(())
}

/// Shows the line, and for a word that is not known, the nearest that is.
fn explain<T>(error: &toml::de::Error, text: &str, file: &str) -> Result<T> {
    let start = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let number = text[..start].matches('\n').count() + 1;
    let line = text.lines().nth(number - 1).unwrap_or_default().trim_start_matches('\u{feff}').trim();
    let message = error.message();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let (problem, hint) = match (message.split(" `").next(), quoted.next()) {
        (Some(kind @ ("unknown field" | "unknown variant")), Some(word)) => {
            let known: Vec<&str> = quoted.collect();
            let (what, otherwise) = match kind {
                "unknown field" if known.len() > 10 => {
                    ("key", "keys are the long options of `rpack --help`".to_owned())
                }
                "unknown field" => ("key", format!("use one of {}", known.join(", "))),
                _ => ("value", format!("use one of {}", known.join(", "))),
            };
            let longer = known.iter().copied().find(|name| name.ends_with(&format!("-{word}")));
            (
                format!("unknown {what} `{word}`"),
                longer.or(closest(word, known)).map_or(otherwise, |similar| format!("did you mean `{similar}`?")),
            )
        }
        _ if line.starts_with("[target.") => {
            (message.to_owned(), "beside [target.<name>] tables, list the targets as `targets = [...]`".to_owned())
        }
        _ if line.contains('\\') => (message.to_owned(), "write paths with / or in 'single quotes'".to_owned()),
        _ => (message.to_owned(), "a line is key = \"text\", key = true or key = [\"a\", \"b\"]".to_owned()),
    };
    misuse!("{file}, line {number}: {problem}\n  {number} | {line}"; "{hint}")
}

/// `TARGET:KEY=VALUE`, as the table that it stands for.
pub fn parse_target_option(text: &str) -> Result<(String, Options)> {
    let Some((selector, (key, value))) =
        text.split_once(':').and_then(|(selector, rest)| Some((selector, rest.split_once('=')?)))
    else {
        misuse!("--target-option {text} is not TARGET:KEY=VALUE";
                "for example: --target-option macos:jvm-option=-XstartOnFirstThread");
    };
    let as_text = || parse(&format!("{key} = {}", toml::Value::from(value)), "--target-option");
    let options = as_text().or_else(|error| parse(&format!("{key} = {value}"), "").map_err(|_| error))?;
    check_target_table(selector, &options)?;
    Ok((selector.to_owned(), options))
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Args;

    #[test]
    fn every_flag_is_a_key() {
        let command = Options::augment_args(clap::Command::new("rpack"));
        for flag in command.get_arguments().filter_map(|arg| arg.get_long()) {
            let error = parse(&format!("{flag} = 1.5"), "f").unwrap_err();
            assert!(!format!("{error:#}").contains("unknown key"), "{flag}");
        }
    }

    #[test]
    fn values_take_the_forms_that_people_write() {
        let text = "\u{feff}jdk = 21\r\nformat = 'zip, deb'\r\ntarget = 'linux-x64'\r\n\
            add-launcher = ['a=b.C,gui', { name = 'd', arg = 'e,f' }]";
        let options = parse(text, "f").unwrap();
        assert_eq!(
            (&options.jdk[..], options.format.len(), &options.targets[..]),
            (&["21".to_owned()][..], 2, &[Target::LINUX_X64][..])
        );
        assert!(options.add_launcher[0].gui);
        assert_eq!(options.add_launcher[1].arg, ["e,f"]);
    }
}
