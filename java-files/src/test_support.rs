//! What this crate's unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::class_file::{ClassWriter, PUBLIC, STATIC};

/// Makes a property test try the same cases in every run.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Writes the class `p.Made`, which implements `p.Face` and whose method `texts` returns these texts.
pub fn class_with(texts: &[String]) -> Vec<u8> {
    let mut class = ClassWriter::new("p/Made", &["p/Face"]);
    class.method(PUBLIC | STATIC, "texts", "()[Ljava/lang/String;", |code| {
        code.array("java/lang/String", texts, |code, text| code.string(text));
    });
    class.finish()
}
