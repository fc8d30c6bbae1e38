#![no_main]

use rpack_stub::payload::Index;
use rpack_stub::settings::Settings;
use rpack_stub::startup_cache::class_list::ClassList;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(settings) = Settings::parse(&text) {
        assert_eq!(Settings::parse(&settings.to_text()), Ok(settings));
    }
    let _ = rpack::request::project_file::parse(&text, "rpack.toml");
    let _ = Index::read(&mut &bytes[..]);
    ClassList::default().add(bytes);
});
