//! Any bytes can be read as a manifest, and replacing one attribute of a valid manifest changes no other.
#![no_main]

use rpack_java_files::manifest::Manifest;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let manifest = Manifest::parse(bytes);
    if manifest.defect.is_none() && manifest.get("Class-Path").is_some() {
        let replaced = Manifest::parse(&Manifest::replace(bytes, "Class-Path", "new.jar"));
        assert_eq!(replaced.get("Class-Path").as_deref(), Some("new.jar"));
        assert_eq!(replaced.get("Main-Class"), manifest.get("Main-Class"));
    }
});
