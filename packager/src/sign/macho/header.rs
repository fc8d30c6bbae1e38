//! Reads the header and the load commands of a Mach-O file. The offsets are those of Apple's `loader.h`.

/// A 64-bit, little-endian file begins with these bytes.
const MAGIC: &[u8; 4] = b"\xcf\xfa\xed\xfe";
/// [`is_code`] needs this many bytes.
pub const HEAD_LENGTH: u64 = 16;

// These are the header's size and the offsets of its fields.
pub const HEADER_SIZE: usize = 32;
const FILE_TYPE: usize = 12;
pub const COMMAND_COUNT: usize = 16;
pub const COMMANDS_SIZE: usize = 20;

// These are types of file.
const OBJECT_FILE: u32 = 1;
const PROGRAM: u32 = 2;
const CORE_DUMP: u32 = 4;
const DEBUG_SYMBOLS: u32 = 10;

/// Each load command begins with its kind and its size.
const COMMAND_SIZE: usize = 4;
const SMALLEST_COMMAND: u32 = 8;

/// The load command that describes a segment, with its size and the offsets of its fields.
pub mod segment {
    pub const KIND: u32 = 0x19;
    pub const SIZE: usize = 72;
    pub const NAME: usize = 8;
    pub const MEMORY_SIZE: usize = 32;
    pub const FILE_OFFSET: usize = 40;
    pub const FILE_SIZE: usize = 48;
    /// The segment's sections follow the command, and each has its place in the file at offset 48.
    pub const FIRST_SECTION_OFFSET: usize = SIZE + 48;
}

/// The load command that points to the signature, with its size and the offsets of its fields.
pub mod signature_command {
    pub const KIND: u32 = 0x1d;
    pub const SIZE: usize = 16;
    pub const DATA_OFFSET: usize = 8;
    pub const DATA_SIZE: usize = 12;
}

pub fn read_u32(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

pub fn read_u64(bytes: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// The offsets of the load commands of this kind. The list ends where the commands are cut off or damaged.
fn commands(bytes: &[u8], kind: u32) -> Vec<usize> {
    let mut offsets = Vec::new();
    if !bytes.starts_with(MAGIC) {
        return offsets;
    }
    let mut offset = HEADER_SIZE;
    for _ in 0..read_u32(bytes, COMMAND_COUNT).unwrap_or(0) {
        let Some(size @ SMALLEST_COMMAND..) = read_u32(bytes, offset + COMMAND_SIZE) else { break };
        if read_u32(bytes, offset) == Some(kind) {
            offsets.push(offset);
        }
        offset += size as usize;
    }
    offsets
}

/// Returns the offset of the segment's command. `name` ends with a NUL.
pub fn find_segment(bytes: &[u8], name: &[u8]) -> Option<usize> {
    commands(bytes, segment::KIND).into_iter().find(|&offset| {
        let command = bytes.get(offset..offset + segment::SIZE);
        command.is_some_and(|command| command[segment::NAME..].starts_with(name))
    })
}

pub fn find_signature_command(bytes: &[u8]) -> Option<usize> {
    commands(bytes, signature_command::KIND).first().copied()
}

pub fn is_program(bytes: &[u8]) -> bool {
    read_u32(bytes, FILE_TYPE) == Some(PROGRAM)
}

/// Whether a file that begins so is a program or a library for macOS, of any age and architecture.
pub fn is_code(head: &[u8]) -> bool {
    let takes_a_signature = |file_type: u32| ![OBJECT_FILE, CORE_DUMP, DEBUG_SYMBOLS].contains(&file_type);
    let file_type = read_u32(head, FILE_TYPE);
    match head {
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => file_type.is_some_and(takes_a_signature),
        [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => file_type.map(u32::swap_bytes).is_some_and(takes_a_signature),
        // A universal binary begins as a class file does, but with a small count where that has its version.
        [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..20, ..] => true,
        _ => false,
    }
}

/// Whether a file that begins so is of the kind that rpack can sign, and has no signature yet.
pub fn lacks_signature(head: &[u8]) -> bool {
    head.starts_with(MAGIC) && find_signature_command(head).is_none()
}
