//! Which files are worth compressing, and how much is compressed or written at a time.

use crate::tree;

/// The size of the buffer before a file that is read or written from start to end.
pub const BUFFER_SIZE: usize = 128 << 10;

const COMPRESSED_EXTENSIONS: [&str; 13] =
    ["jar", "war", "zip", "gz", "xz", "zst", "png", "jpg", "jpeg", "mp3", "mp4", "ogg", "sym"];

/// Whether the file is compressed already, so that compressing it again gains next to nothing.
pub fn is_compressed(path: &str) -> bool {
    tree::has_extension(path, &COMPRESSED_EXTENSIONS)
}

/// The number of threads to plan work for. It has a limit, since each needs its share of memory.
pub fn threads() -> usize {
    const MOST_THREADS: usize = 16;
    rayon::current_num_threads().min(MOST_THREADS)
}
