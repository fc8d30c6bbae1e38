#![no_main]

use rpack_stub::jvm_cfg::JvmCfg;
use rpack_stub::options::{Word, parser, split};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words = |texts: Vec<_>| texts.into_iter().map(|text| Word::new(text, "fuzz")).collect();
    let from_variable = split::variable(bytes).unwrap_or_default();
    for words in
        [words(from_variable), words(split::argfile(bytes)), split::vmoptions(bytes, "fuzz").unwrap_or_default()]
    {
        if let Ok(options) = parser::parse(words, 21, |name| name == "server") {
            assert!(options.vm.iter().all(|word| word.text.starts_with(b"-") && !word.text.contains(&0)));
            options.size("-Xss");
        }
    }
    let text = String::from_utf8_lossy(bytes);
    let _ = JvmCfg::parse(&text).map(|cfg| cfg.choose(None, || true));
    rpack_stub::windows_args::split(&text.encode_utf16().collect::<Vec<_>>());
});
