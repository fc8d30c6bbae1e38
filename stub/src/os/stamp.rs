//! Reads the stamp that the packager has written into this launcher's file.

use std::ptr;

use rpack_contract::executable::stamp::{STAMP_BYTES, Stamp};

pub fn own_stamp() -> Stamp {
    // SAFETY: this reads a static that nothing writes while the program runs. The read is volatile so
    // that it gets the bytes in the file, and not those that the compiler saw.
    let bytes = unsafe { ptr::read_volatile(&STAMP_BYTES) };
    Stamp::from_bytes(&bytes)
}
