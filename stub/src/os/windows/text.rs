//! Arguments and their encoding.

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::slice;

use rpack_contract::os::{UP_TO_NUL, c_text, wide};
use windows_sys::Win32::Globalization::{CP_ACP, GetACP, MultiByteToWideChar};
use windows_sys::Win32::System::Environment::GetCommandLineW;

use crate::os::common::{Argument, JavaText};
use crate::os::windows_syntax::command_line::split;

unsafe extern "C" {
    fn wcslen(text: *const u16) -> usize;
}

pub fn command_line() -> &'static [u16] {
    // SAFETY: the command line is a terminated text that lives as long as the process, and nothing changes it.
    unsafe {
        let start = GetCommandLineW();
        slice::from_raw_parts(start, wcslen(start))
    }
}

pub fn arguments() -> Vec<Argument> {
    let after_program = split(command_line()).into_iter().skip(1);
    after_program
        .map(|word| Argument {
            text: OsString::from_wide(&word.text),
            is_pattern: word.is_pattern,
            is_bare: !word.has_quotes,
        })
        .collect()
}

pub fn java_text(text: &OsStr) -> JavaText {
    JavaText::Utf16(text.encode_wide().collect())
}

pub fn code_page() -> Option<u32> {
    // SAFETY: `GetACP` has no preconditions.
    Some(unsafe { GetACP() })
}

/// Whether [`c_text`] keeps all of `text`. It turns what the code page lacks into `?` or a similar letter.
pub fn fits_code_page(text: &OsStr) -> bool {
    if text.is_ascii() {
        return true;
    }
    let original = wide(text);
    let encoded = c_text(text.as_encoded_bytes());
    let mut decoded = vec![0; original.len()];
    let room = decoded.len() as i32;
    // SAFETY: the input is terminated, and the output's length is passed with it.
    unsafe { MultiByteToWideChar(CP_ACP, 0, encoded.as_ptr().cast(), UP_TO_NUL, decoded.as_mut_ptr(), room) };
    decoded == original
}
