#![no_main]

use rpack::app::mentions::{Mentions, Place};
use rpack::app::scan::Interests;
use rpack::class_file::ClassFile;
use rpack::class_file::module_info::ModuleInfo;

static INTERESTS: std::sync::LazyLock<Interests> = std::sync::LazyLock::new(rpack::modules::interests);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    ModuleInfo::parse(bytes);
    if let Some(class) = ClassFile::parse(bytes) {
        let place = || Place { jar: "".into(), entry: "".into() };
        Mentions::default().add_class(bytes, &class, &INTERESTS.words, &place);
        assert!(class.linked_classes().count() <= class.tags().count());
    }
});
