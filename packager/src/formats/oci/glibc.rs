//! The files of glibc without which no program starts.

use crate::target::Arch;

pub const LIBC: &str = "libc.so.6";

/// Returns the path by which every program names the dynamic loader, which starts it and loads its libraries.
pub fn loader_path(arch: Arch) -> &'static str {
    match arch {
        Arch::X64 => "/lib64/ld-linux-x86-64.so.2",
        Arch::Arm64 => "/lib/ld-linux-aarch64.so.1",
    }
}

pub fn is_loader(library_name: &str) -> bool {
    library_name.starts_with("ld-linux")
}
