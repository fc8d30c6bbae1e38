//! Decides which resources of a jimage are compressed, and how.

use rpack_java_files::class_file::module_info;
use rustc_hash::FxHashSet;

use crate::link::locales;

/// For a folder that need not be as small as possible, only one class in this many is searched for texts to share.
const SAMPLE_STEP: usize = 6;

/// The levels of deflate.
const FASTEST_LEVEL: i32 = 1;
const MEDIUM_LEVEL: i32 = 3;
const SMALLEST_LEVEL: i32 = 9;

/// The JDK's class list also covers these packages, which no start reads unless the app itself uses them.
const NOT_AT_EVERY_START: [&str; 12] = [
    "java/lang/runtime/",
    "java/math/",
    "java/nio/channels/",
    "java/text/",
    "java/time/",
    "java/util/logging/",
    "java/util/regex/",
    "java/util/stream/",
    "jdk/internal/math/",
    "sun/nio/ch/",
    "sun/text/",
    "sun/util/",
];

/// What a runtime is to be small in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// It lies on a disk as it is. Its classes share their texts, and are deflated one by one.
    Folder,
    /// It is compressed as a whole. That does far better with classes that only share their texts.
    Download,
}

pub struct Policy<'a> {
    pub purpose: Purpose,
    /// The user has asked for `--compress`.
    pub is_thorough: bool,
    startup_classes: FxHashSet<&'a str>,
}

impl<'a> Policy<'a> {
    /// `class_list` is the JDK's own list of the classes that most apps load.
    pub fn new(purpose: Purpose, is_thorough: bool, class_list: &'a str) -> Self {
        let mut startup_classes = FxHashSet::default();
        for line in class_list.lines() {
            let class = line.split_once(' ').map_or(line, |(class, _)| class);
            if !NOT_AT_EVERY_START.iter().any(|package| class.starts_with(package)) {
                startup_classes.insert(class);
            }
        }
        Self { purpose, is_thorough, startup_classes }
    }

    pub fn compresses(&self, path: &str) -> bool {
        self.is_thorough || !self.is_read_at_every_start(path)
    }

    fn is_read_at_every_start(&self, path: &str) -> bool {
        self.startup_classes.contains(path.strip_suffix(".class").unwrap_or(path))
            || path.starts_with("jdk/internal/module/")
            || path == module_info::FILE_NAME
    }

    /// Speed counts most for a plain folder, which is what people make again and again while they work.
    pub fn is_quick(&self) -> bool {
        self.purpose == Purpose::Folder && !self.is_thorough
    }

    pub fn deflate_level(&self, module: &str) -> Option<i32> {
        match self.purpose {
            Purpose::Download => None,
            Purpose::Folder if self.is_thorough => Some(SMALLEST_LEVEL),
            // Locale data is the one part where a higher level saves much for its time.
            Purpose::Folder if module == locales::MODULE => Some(MEDIUM_LEVEL),
            Purpose::Folder => Some(FASTEST_LEVEL),
        }
    }

    pub fn sample_step(&self) -> usize {
        if self.is_quick() { SAMPLE_STEP } else { 1 }
    }
}
