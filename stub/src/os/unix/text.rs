//! Arguments and their encoding. Here the JVM takes any bytes, since only Windows has code pages.

use std::env;
use std::ffi::OsStr;

use rpack_contract::os::bytes;

use crate::os::common::{Argument, JavaText};

pub fn arguments() -> Vec<Argument> {
    env::args_os().skip(1).map(Argument::literal).collect()
}

pub fn java_text(text: &OsStr) -> JavaText {
    JavaText::Platform(bytes(text))
}

pub fn code_page() -> Option<u32> {
    None
}

pub fn fits_code_page(_text: &OsStr) -> bool {
    true
}
