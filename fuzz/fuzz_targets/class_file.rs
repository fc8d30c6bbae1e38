//! No bytes may make the readers of class files, or the scan of a class, panic or hang.

#![no_main]

use std::sync::LazyLock;

use rpack::app::scan::{Interests, JarEntry, Mentions};
use rpack_java_files::class_file::{ClassFile, ModuleInfo};

static INTERESTS: LazyLock<Interests> = LazyLock::new(rpack::modules::interests);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    ModuleInfo::parse(bytes);
    if let Some(class) = ClassFile::parse(bytes) {
        let found_in = || JarEntry { jar: "".into(), name: "".into() };
        Mentions::default().add_class(&class, &INTERESTS, &found_in);
        assert!(class.linked_classes().count() <= class.tags().count());
    }
});
