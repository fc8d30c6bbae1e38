//! Feeds any bytes to the code that reads JVM options and command lines.
#![no_main]

use rpack_contract::options::jvm_cfg::JvmCfg;
use rpack_contract::options::{Word, parser, split};
use rpack_stub::windows_syntax::command_line;

const ORIGIN: &str = "fuzz";
const JAVA: u32 = 21;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for texts in [split::variable(bytes).unwrap_or_default(), split::argfile(bytes)] {
        check_parser(texts.into_iter().map(|text| Word::new(text, ORIGIN)).collect());
    }
    check_parser(split::vmoptions(bytes, ORIGIN).unwrap_or_default());

    let text = String::from_utf8_lossy(bytes);
    if let Ok(cfg) = JvmCfg::parse(&text) {
        let _ = cfg.choose(None, || true);
    }
    command_line::split(&text.encode_utf16().collect::<Vec<_>>());
});

/// Whatever the parser lets through, the VM must be able to take as an option.
fn check_parser(words: Vec<Word>) {
    let Ok(options) = parser::parse(words, JAVA, |name| name == "server") else { return };
    assert!(options.vm.iter().all(|word| word.text.starts_with(b"-") && !word.text.contains(&0)));
    options.size("-Xss");
}
