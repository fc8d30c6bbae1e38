//! Signs an app from the inside out: libraries in jars, then libraries and programs, then the bundle.

pub mod command;
pub mod macho;
mod seal;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use object::pe::IMAGE_DIRECTORY_ENTRY_SECURITY;
use object::read::pe::PeFile64;

use crate::app::App;
use crate::app::jar::Jar;
use crate::app::scan::JAR_EXTENSIONS;
use crate::error::fail;
use crate::layout::Package;
use crate::target::Os;
use crate::tree::{self, Content, Tree};
use crate::ui;

const MAC_LIBRARIES: [&str; 2] = ["dylib", "jnilib"];

/// Apple's notary looks into jars too.
pub fn jars(package: &mut Package<'_>, app: &App) -> Result<()> {
    let request = package.request;
    if request.target.os() != Os::Macos || request.sign_command.is_empty() {
        return Ok(());
    }
    let natives =
        app.findings.native_libraries.iter().filter(|place| tree::has_extension(&place.entry, &MAC_LIBRARIES));
    let listed: String = natives.map(|place| format!("\n  {place}")).collect();
    if listed.is_empty() {
        return Ok(());
    } else if !request.sign_jar_natives {
        ui::warn(format_args!("notarizing needs these signed too, which --sign-jar-natives does:{listed}"));
        return Ok(());
    }
    let is_apps_jar =
        |path: &str| tree::has_extension(path, &JAR_EXTENSIONS) && !path.starts_with(&package.shape.in_home("jre/"));
    for (path, file) in package.tree.files.iter_mut().filter(|(path, _)| is_apps_jar(path)) {
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join(tree::file_name(path));
        file.content.save(&copy, false)?;
        if let Some(signed) = sign_in_jar(&Jar::open(&copy)?, path, &request.sign_command)? {
            file.content = signed.into();
        }
    }
    Ok(())
}

/// `None` if the jar holds nothing to sign.
fn sign_in_jar(jar: &Jar, path: &str, signer: &[String]) -> Result<Option<Vec<u8>>> {
    let mut replaced = BTreeMap::new();
    for (index, name) in jar.names().map(String::from_utf8_lossy).enumerate() {
        if tree::has_extension(&name, &MAC_LIBRARIES) {
            let library = jar.reader().read(index)?.to_vec().into();
            replaced.insert(index, command::sign_content(signer, tree::file_name(&name.replace('\\', "/")), &library)?);
        } else if tree::has_extension(&name, &JAR_EXTENSIONS)
            && let Some(inner) = jar.inner(index)?
        {
            replaced.extend(sign_in_jar(&inner, &format!("{path}!/{name}"), signer)?.map(|bytes| (index, bytes)));
        }
    }
    if !replaced.is_empty() && jar.is_signed() {
        fail!("{path} is a signed jar, and signing the macOS libraries in it would break that signature";
              "sign those libraries before the jar is signed, and leave out --sign-jar-natives");
    }
    (!replaced.is_empty()).then(|| jar.with_entries(&replaced)).transpose()
}

fn is_mach_o(content: &Content) -> Result<bool> {
    let head = content.head(8)?;
    // A universal binary begins as a class file does, but with a small count where that has its version.
    Ok(head.starts_with(macho::MAGIC) || matches!(head[..], [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, ..20]))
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
