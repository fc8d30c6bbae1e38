//! Reads what a library's name says: which other files are builds of the same code, and whether that code belongs to
//! one system. The platform of a build never follows from its name.

use crate::app::scan::NATIVE_EXTENSIONS;
use crate::tree;

/// These words tell the builds of one library apart. They are compared without their digits.
const SYSTEM_WORDS: &str = "linux windows win winnt mac macos macosx osx darwin freebsd openbsd netbsd sunos solaris \
    aix android";
const PROCESSOR_WORDS: &str = "x i amd arm armhf armel armv aarch ppc ppcle riscv s sx mips loongarch sparc ia \
    universal";
const VARIANT_WORDS: &str = "gnu glibc musl msvc mingw unknown pc apple gtk cocoa";
/// A library with one of these words in its name binds something that only some systems have.
const FACILITY_WORDS: &str = "epoll kqueue uring iouring inotify fsevents curses ncurses dns unix posix udev systemd \
    dbus wayland registry wmi dpapi sspi keychain msvcr msvcp vcruntime";

/// Returns the name that all builds of a library share. It is `skiko` for `libskiko-linux-x64.so` and for
/// `skiko-windows-x64.dll`.
pub fn family(path: &str) -> String {
    let mut words = words_of_file(path);
    let is_about_the_build =
        |word: &str| [SYSTEM_WORDS, PROCESSOR_WORDS, VARIANT_WORDS].iter().any(|list| is_in(list, word));
    if !words.iter().all(|word| is_about_the_build(word)) {
        words.retain(|word| !is_about_the_build(word));
    }
    let name = words.join("-");
    // Some builds have the processor right after the name, as `libgdxarm64.so` has.
    name.strip_suffix("arm").unwrap_or(&name).to_owned()
}

/// Whether the code is by its nature for the systems that it has builds for, so that no other system misses it.
pub fn is_bound_to_its_system(path: &str) -> bool {
    let words = words_of_file(path);
    let has_word_of = |list: &str| words.iter().any(|word| is_in(list, word));
    // A folder for the platform leaves the name no need to tell builds apart. So a system there is the code's subject.
    let is_in_platform_folder = words_of(tree::parent(path)).iter().any(|word| is_in(SYSTEM_WORDS, word));
    let is_about_a_system = is_in_platform_folder && has_word_of(SYSTEM_WORDS) && !has_word_of(PROCESSOR_WORDS);
    let is_about_windows = tree::has_extension(path, &["dll"]) && family(path).starts_with("win");
    has_word_of(FACILITY_WORDS) || is_about_a_system || is_about_windows
}

/// Whether the library's name or a folder above it has the name of an operating system.
pub fn names_a_system(path: &str) -> bool {
    words_of(path).iter().any(|word| is_in(SYSTEM_WORDS, word))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn words_of_file(path: &str) -> Vec<String> {
    let name = tree::file_name(path).to_lowercase();
    let parts = name.split('.').take_while(|part| !NATIVE_EXTENSIONS.contains(part));
    let stem = parts.collect::<Vec<_>>().join(".");
    words_of(stem.strip_prefix("lib").unwrap_or(&stem))
}

/// Returns the words in lower case and without their digits. One that begins with a digit is a version, and no word.
fn words_of(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric()) {
        if word.starts_with(char::is_alphabetic) {
            words.push(word.to_lowercase().replace(|letter: char| letter.is_ascii_digit(), ""));
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_builds_of_one_library_share_a_family() {
        let families = [
            ("skiko", "libskiko-linux-x64.so skiko-windows-x64.dll libskiko-macos-arm64.dylib"),
            ("swt", "libswt-gtk-4971r15.so swt-win32-4971r15.dll libswt-cocoa-4971r15.jnilib"),
            ("rocksdbjni", "librocksdbjni-linux-ppc64le-musl.so librocksdbjni-linux-s390x.so librocksdbjni-win64.dll"),
            ("netty-tcnative", "libnetty_tcnative_osx_aarch_64.jnilib a/netty_tcnative_windows_x86_64.dll"),
            ("gdx", "libgdx64.so libgdxarm64.dylib gdx.dll"),
            ("ssl", "libssl.so.3 libssl.3.dylib LIBSSL-3-X64.DLL"),
            ("gtk", "libgtk-3.so.0"),
        ];
        for (expected, files) in families {
            for file in files.split(' ') {
                assert_eq!(family(file), expected, "{file}");
            }
        }
    }

    #[test]
    fn code_for_one_system_differs_from_a_build_for_one_system() {
        for bound in ["libnetty_transport_native_epoll_x86_64.so", "win32-x86-64/attach_windows.dll", "winp.x64.dll"] {
            assert!(is_bound_to_its_system(bound), "{bound}");
        }
        for build in ["libskiko-linux-x64.so", "linux/libskiko-linux-x64.so", "linux/libfoo.so", "foo-win32.dll"] {
            assert!(!is_bound_to_its_system(build), "{build}");
        }
    }
}
