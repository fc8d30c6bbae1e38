//! Makes an app's launcher from the prebuilt one for its target.

use anyhow::{Context, Result};
use editpe::types::{FixedFileInfo, VersionU16, VersionU32};
use editpe::{ResourceDirectory, VersionInfo, VersionStringTable};
use minijinja::context;
use rpack_contract::app::layout::UTF8_LAUNCHER;
use rpack_contract::executable::stamp::Stamp;

use super::laid_out::Layout;
use crate::error::Hint;
use crate::link::elf::Elf;
use crate::names::one_line;
use crate::target::{Arch, Libc, Os, Target};
use crate::template;
use crate::tree::Tree;
use crate::versions;

fn prebuilt(target: Target) -> Option<&'static [u8]> {
    match (target.os(), target.arch(), target.libc()) {
        (Os::Linux, Arch::X64, Libc::Glibc) => Some(include_bytes!("../../launchers/linux-x64")),
        (Os::Linux, Arch::Arm64, Libc::Glibc) => Some(include_bytes!("../../launchers/linux-arm64")),
        (Os::Windows, Arch::X64, _) => Some(include_bytes!("../../launchers/windows-x64")),
        (Os::Macos, Arch::Arm64, _) => Some(include_bytes!("../../launchers/macos-arm64")),
        (Os::Macos, Arch::X64, _) => Some(include_bytes!("../../launchers/macos-x64")),
        (Os::Linux, _, Libc::Musl | Libc::System) | (Os::Windows, Arch::Arm64, _) => None,
    }
}

/// Not yet stamped, and on macOS not yet signed.
pub fn build(layout: &Layout<'_>, name: &str, gui: bool) -> Result<Vec<u8>> {
    let mut bytes = plain_launcher(layout)?;
    match layout.target.os() {
        Os::Windows => return with_resources(&bytes, layout, name, gui, false),
        // Only `DT_RPATH` also serves the JNI libraries that the app loads, and Zig's linker cannot write it.
        Os::Linux => Elf::parse(&bytes).iter().for_each(|elf| elf.edit(&mut bytes, |_| None)),
        Os::Macos => {}
    }
    Ok(bytes)
}

/// What a Windows app starts in its launcher's place when its folder is beyond the system's code page.
/// Only a manifest can give a program another code page, so this is a second program.
pub fn utf8_twin(layout: &Layout<'_>) -> Result<Tree> {
    let mut files = Tree::default();
    if layout.target.os() == Os::Windows && layout.launchers[0].settings.java > 8 {
        let twin = with_resources(&plain_launcher(layout)?, layout, &layout.launchers[0].name, false, true)?;
        files.put_executable(UTF8_LAUNCHER, twin);
    }
    Ok(files)
}

fn plain_launcher(layout: &Layout<'_>) -> Result<Vec<u8>> {
    match layout.launcher_file {
        Some(file) => Ok(fs_err::read(file)?),
        None => Ok(prebuilt(layout.target).context("rpack has no launcher for this target")?.to_vec()),
    }
}

pub fn stamp(launcher: &mut [u8], stamp: Stamp) -> Result<()> {
    stamp
        .write_into(launcher)
        .context("the --launcher file is not rpack's launcher")
        .hint("build one with scripts/build-launchers")
}

fn with_resources(launcher: &[u8], layout: &Layout<'_>, name: &str, gui: bool, is_utf8: bool) -> Result<Vec<u8>> {
    const GUI_SUBSYSTEM: u16 = 2;
    const US_ENGLISH: u16 = 0x409;
    const UTF_16: u16 = 1200;
    let about = layout.about;
    let mut resources = ResourceDirectory::default();
    resources.set_manifest(&template::render(rpack_templates::WINDOWS_MANIFEST, context! { is_utf8 => is_utf8 })?)?;
    if let Some(icon) = layout.icon {
        resources.set_main_icon(icon.ico()?)?;
    }

    let [major, minor, patch, build] = versions::numbers(&about.version).map(|number| number.min(u16::MAX.into()));
    let version = VersionU32 { major: major << 16 | minor, minor: patch << 16 | build };
    let texts = [
        ("CompanyName", about.vendor.clone()),
        ("FileDescription", Some(about.summary())),
        ("FileVersion", Some(about.version.clone())),
        ("InternalName", Some(name.to_owned())),
        ("LegalCopyright", about.copyright.clone()),
        ("OriginalFilename", Some(Os::Windows.executable(name))),
        ("ProductName", Some(about.name.clone())),
        ("ProductVersion", Some(about.version.clone())),
    ];
    resources.set_version_info(&VersionInfo {
        info: FixedFileInfo { file_version: version, product_version: version, ..FixedFileInfo::default() },
        strings: vec![VersionStringTable {
            key: format!("{US_ENGLISH:04X}{UTF_16:04X}"),
            strings: texts
                .into_iter()
                .filter_map(|(key, text)| Some((key.to_owned(), one_line(&text?).chars().take(1000).collect())))
                .collect(),
        }],
        vars: vec![VersionU16 { major: US_ENGLISH, minor: UTF_16 }],
    })?;

    let mut image = editpe::Image::parse(launcher).context("the launcher is no Windows program")?;
    image.set_resource_directory(resources)?;
    if gui {
        image.set_subsystem(GUI_SUBSYSTEM);
    }
    Ok(image.data().to_vec())
}
