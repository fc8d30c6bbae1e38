//! Names that callers are leaving.

use super::reader::ClassFile;
use super::tag;
use crate::byte_reader::Reader;

pub fn constant_size(tag: u8) -> Option<(usize, usize)> {
    Some((tag::fixed_length(tag)?, tag::slots(tag)))
}

impl<'a> ClassFile<'a> {
    pub fn constant(&self, index: u16) -> Option<(u8, Reader<'a>)> {
        Some((self.tag(index)?, self.operands(index)?))
    }

    pub fn member(&self, index: u16) -> Option<(&'a str, &'a str, &'a str)> {
        self.member_ref(index).map(|member| (member.class, member.name, member.descriptor))
    }

    pub fn used_members(&self) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
        self.member_refs().map(|member| (member.class, member.name, member.descriptor))
    }
}
