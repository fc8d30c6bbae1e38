//! Signs an app from the inside out: libraries in jars, then libraries and programs, then the bundle.

pub mod command;
mod in_jars;
pub mod macho;
mod seal;

use anyhow::{Context, Result};
use object::pe::IMAGE_DIRECTORY_ENTRY_SECURITY;
use object::read::pe::PeFile64;

pub use in_jars::jars;

use crate::layout::Package;
use crate::target::Os;
use crate::tree::{self, Content, Tree};
use crate::ui;

fn is_mach_o(content: &Content) -> Result<bool> {
    Ok(macho::is_code(&content.head(macho::HEAD_LENGTH)?))
}

fn is_unsigned_windows_binary(path: &str, content: &Content) -> Result<bool> {
    let is_unsigned = |bytes: &[u8]| {
        PeFile64::parse(bytes).is_ok_and(|file| file.data_directory(IMAGE_DIRECTORY_ENTRY_SECURITY).is_none())
    };
    Ok(tree::has_extension(path, &["exe", "dll"]) && is_unsigned(&content.bytes()?))
}

/// Every library and program, but for the launchers of a bundle, which its seal signs.
pub fn binaries(package: &mut Package<'_>) -> Result<()> {
    let (signer, os) = (&package.request.sign_command, package.request.target.os());
    if os == Os::Linux || (os == Os::Windows && signer.is_empty()) {
        return Ok(());
    }
    let is_launcher = |path: &str| package.launchers.iter().any(|launcher| launcher.path == path);
    let mut files: Vec<_> = package.tree.files.iter_mut().collect();
    files.sort_by_key(|(path, file)| (is_launcher(path), file.executable || tree::has_extension(path, &["exe"])));
    for (path, file) in files {
        let name = tree::file_name(path);
        let is_sealed_later = package.shape.is_bundle && *path == package.launchers[0].path;
        if os == Os::Windows && is_unsigned_windows_binary(path, &file.content)? {
            file.content = command::sign_content(signer, name, &file.content)?.into();
        } else if os == Os::Macos && is_mach_o(&file.content)? && !is_sealed_later {
            let head = file.content.head(1 << 15)?;
            if is_launcher(path) || (head.starts_with(macho::MAGIC) && !macho::is_signed(&head)) {
                match macho::sign(&file.content, name, None) {
                    Ok((signed, _)) => file.content = signed,
                    Err(error) if is_launcher(path) => return Err(error.context(format!("cannot sign {path}"))),
                    Err(error) => ui::warn(format_args!("{path} stays unsigned: {error}")),
                }
            }
            if !signer.is_empty() {
                file.content = command::sign_content(signer, name, &file.content)?.into();
            }
        }
    }
    Ok(())
}

/// The files that [`seal`] may add or change.
pub fn changed_by_seal(package: &Package<'_>) -> Result<Vec<String>> {
    if !package.shape.is_bundle {
        return Ok(Vec::new());
    }
    let mut paths: Vec<String> =
        package.launchers.iter().map(|launcher| launcher.path.clone()).chain([seal::PATH.to_owned()]).collect();
    for (path, file) in package.tree.files.iter().filter(|_| !package.request.sign_command.is_empty()) {
        paths.extend(is_mach_o(&file.content)?.then(|| path.clone()));
    }
    Ok(paths)
}

pub fn seal(package: &mut Package<'_>) -> Result<()> {
    let signer = &package.request.sign_command;
    if !package.shape.is_bundle {
        return Ok(());
    }
    if signer.is_empty() {
        return seal::add(package).context("cannot seal the bundle");
    }
    let folder = tempfile::tempdir()?;
    let bundle = folder.path().join(package.shape.root());
    fs_err::create_dir(&bundle)?;
    package.tree.save(&bundle, |_, _, _| false)?;
    command::sign_path(signer, &bundle)?;
    for (path, signed) in Tree::from_disk(&bundle, "", |_| false)?.files {
        match package.tree.files.get_mut(&path) {
            Some(file) => file.content = signed.content,
            None => package.tree.put(path, signed.content),
        }
    }
    package.signed_files = Some(folder);
    Ok(())
}
