//! Runs the user's own signer, with no shell.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use rpack_contract::retry::while_held;

use crate::error::{Hint, fail};
use crate::tree::Content;
use crate::ui;

const FILE: [&str; 2] = ["{file}", "{}"];
const OUT: &str = "{out}";
const ENTITLEMENTS: &str = "{entitlements}";

/// Signs the file or bundle at `path`, in place.
pub fn sign_path(words: &[String], path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ui::step(format_args!("signing {name}"));
    let scratch = tempfile::Builder::new().prefix(".rpack-sign-").tempdir_in(path.with_file_name(""))?;
    let (out, entitlements) = (scratch.path().join(&*name), scratch.path().join("entitlements.plist"));
    fs_err::write(&entitlements, rpack_templates::ENTITLEMENTS)?;

    let places = [(FILE[0], path), (FILE[1], path), (OUT, &out), (ENTITLEMENTS, &entitlements)];
    // One replacement a word, so that braces in a path stay as they are.
    let fill = |word: &String| match places.iter().find(|(mark, _)| word.contains(mark)) {
        Some((mark, path)) => word.replace(mark, &path.to_string_lossy()),
        None => word.clone(),
    };
    let mentions = |mark: &str| words.iter().any(|word| word.contains(mark));
    // By itself, Windows finds only an exe. Given a batch file's whole name, `Command` quotes each word for it.
    let program = which::which(&words[0]).unwrap_or_else(|_| words[0].clone().into());
    let mut command = Command::new(program);
    command
        .args(words[1..].iter().map(fill))
        .args((!FILE.into_iter().any(mentions)).then_some(path))
        .stdin(Stdio::inherit());
    // The other words are never shown: they may hold a password.
    let output = command
        .output()
        .with_context(|| format!("cannot run the signer {}", words[0]))
        .hint("--sign-command runs a program on PATH, with no shell")?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim_end().to_owned();
        fail!("{} could not sign {name} ({})\n{said}", words[0], output.status;
              "run the command by hand on one file to see what it needs");
    }
    if mentions(OUT) {
        if path.is_dir() {
            while_held(|| fs_err::remove_dir_all(path))?;
        }
        while_held(|| fs_err::rename(&out, path)).with_context(|| format!("{} wrote no {OUT} for {name}", words[0]))?;
    }
    Ok(())
}

pub fn sign_content(words: &[String], name: &str, content: &Content) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    content.save(&path, true)?;
    sign_path(words, &path)?;
    Ok(fs_err::read(path)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signer_that_is_a_script_is_found_and_its_arguments_stay_text() {
        let folder = tempfile::tempdir().unwrap();
        let (name, script) = if cfg!(windows) {
            ("signer.cmd", "@echo %1> %2\r\n")
        } else {
            ("signer", "#!/bin/sh\necho \"\\\"$1\\\"\" > \"$2\"\n")
        };
        Content::from(script).save(&folder.path().join(name), true).unwrap();
        let words = [folder.path().join("signer").display().to_string(), "a & echo b | c".to_owned()];
        let signed = sign_content(&words, "app.exe", &"".into()).unwrap();
        assert_eq!(signed.trim_ascii(), b"\"a & echo b | c\"");
    }
}
