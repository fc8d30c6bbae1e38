//! Makes an app's launcher from the prebuilt one for its target.

use anyhow::{Context, Result};
use rpack_contract::app::layout::UTF8_LAUNCHER;
use rpack_contract::executable::stamp::Stamp;

use super::laid_out::Layout;
use super::windows_resources::{self, Kind};
use crate::error::Hint;
use crate::native::elf::Elf;
use crate::target::{Arch, Libc, Os, Target};
use crate::tree::Tree;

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

/// The result is not yet stamped, and on macOS not yet signed.
pub fn build(layout: &Layout<'_>, name: &str, gui: bool) -> Result<Vec<u8>> {
    let mut bytes = plain_launcher(layout)?;
    match layout.target.os() {
        Os::Windows => {
            let kind = if gui { Kind::Windowed } else { Kind::Console };
            return windows_resources::add(&bytes, layout, name, kind);
        }
        Os::Linux => {
            // Only `DT_RPATH` also serves the JNI libraries that the app loads, and Zig's linker cannot write it.
            if let Some(elf) = Elf::parse(&bytes) {
                elf.turn_runpath_into_rpath(&mut bytes);
            }
        }
        Os::Macos => {}
    }
    Ok(bytes)
}

/// Returns what a Windows app starts in its launcher's place when its folder is beyond the system's code page.
/// Only a manifest can give a program another code page, so this is a second program.
pub fn utf8_twin(layout: &Layout<'_>) -> Result<Tree> {
    let mut files = Tree::default();
    let main = layout.main_launcher();
    if layout.target.os() == Os::Windows && main.settings.java > 8 {
        let twin = windows_resources::add(&plain_launcher(layout)?, layout, &main.name, Kind::Utf8Console)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_has_a_launcher() {
        for &target in Target::ALL {
            assert!(prebuilt(target).is_some(), "{target}");
        }
    }
}
