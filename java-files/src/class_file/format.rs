//! The magic number, versions and access flags of class files.

pub(super) const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];

/// A class file's major version is this much higher than its Java release: 52 is Java 8.
pub(super) const MAJOR_VERSION_OFFSET: u16 = 44;

pub const PUBLIC: u16 = 0x1;
pub const PRIVATE: u16 = 0x2;
pub const PROTECTED: u16 = 0x4;
pub const STATIC: u16 = 0x8;
pub const FINAL: u16 = 0x10;
pub(super) const SUPER: u16 = 0x20;
pub const ABSTRACT: u16 = 0x400;
pub const SYNTHETIC: u16 = 0x1000;
