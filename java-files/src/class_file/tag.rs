//! The tags that tell the kinds of constants in a constant pool apart.

pub const UTF8: u8 = 1;
pub const INTEGER: u8 = 3;
pub const FLOAT: u8 = 4;
pub const LONG: u8 = 5;
pub const DOUBLE: u8 = 6;
pub const CLASS: u8 = 7;
pub const STRING: u8 = 8;
pub const FIELD_REF: u8 = 9;
pub const METHOD_REF: u8 = 10;
pub const INTERFACE_METHOD_REF: u8 = 11;
pub const NAME_AND_TYPE: u8 = 12;
pub const METHOD_HANDLE: u8 = 15;
pub const METHOD_TYPE: u8 = 16;
pub const DYNAMIC: u8 = 17;
pub const INVOKE_DYNAMIC: u8 = 18;
pub const MODULE: u8 = 19;
pub const PACKAGE: u8 = 20;

/// The text of a `UTF8` constant comes after the tag and two bytes of length.
pub(crate) const UTF8_HEADER_LENGTH: usize = 3;

/// Returns how many bytes follow the tag. It is `None` for an unknown tag, and for `UTF8`, whose length varies.
#[inline]
pub(crate) fn fixed_length(tag: u8) -> Option<usize> {
    match tag {
        CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE => Some(2),
        METHOD_HANDLE => Some(3),
        INTEGER | FLOAT | NAME_AND_TYPE | DYNAMIC | INVOKE_DYNAMIC => Some(4),
        FIELD_REF | METHOD_REF | INTERFACE_METHOD_REF => Some(4),
        LONG | DOUBLE => Some(8),
        _ => None,
    }
}

/// Returns how many indexes of the pool a constant with this tag takes up.
#[inline]
pub(crate) fn slots(tag: u8) -> usize {
    if matches!(tag, LONG | DOUBLE) { 2 } else { 1 }
}
