//! Feeds any bytes to the code that reads rpack's own files.
#![no_main]

use rpack_contract::app::inventory::Inventory;
use rpack_contract::app::settings::Settings;
use rpack_contract::class_archive::class_list::ClassList;
use rpack_contract::executable::payload::Index;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(settings) = Settings::parse(&text) {
        assert_eq!(Settings::parse(&settings.to_text()), Ok(settings));
    }
    let _ = rpack::request::project_file::parse(&text, "rpack.toml", &["dir", "zip"]);
    let _ = Inventory::parse(&text);
    let _ = Index::read(&mut &bytes[..]);
    ClassList::default().add(bytes);
});
