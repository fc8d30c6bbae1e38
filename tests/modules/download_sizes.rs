//! Compares what `rpack inspect` says of the download with a real zip.

use crate::support::{Jar, Sandbox, args};

#[test]
fn an_option_that_inspect_names_saves_about_what_it_says() {
    let sandbox = Sandbox::new();
    let app = args![Jar::with_main("Naming").save(sandbox.path("app.jar")), "--add-modules", "java.prefs"];
    let report = sandbox.try_pack(args!["inspect", "--json", app]).ok();
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let modules = report["modules"].as_array().unwrap();
    let drop_of = |name: &str| &modules.iter().find(|module| module["name"] == name).unwrap()["drop"];
    assert!(drop_of("java.base").is_null());
    let option = drop_of("java.xml")["option"].as_str().unwrap();
    assert!(option.starts_with("--exclude-modules java.xml,") && option.contains("java.prefs"), "{option}");
    assert!(sandbox.try_pack(args!["inspect", app]).ok().contains(option));

    let zip_size = |more: Vec<&str>| {
        let zip = sandbox.pack(args![app, "--format", "zip", more]).path;
        zip.metadata().unwrap().len() as f64
    };
    let whole = zip_size(Vec::new());
    let saved = whole - zip_size(option.split(' ').collect());
    let estimated_whole: f64 = modules.iter().map(|module| module["download_bytes"].as_f64().unwrap()).sum();
    let estimated_saving = drop_of("java.xml")["saved_download_bytes"].as_f64().unwrap();
    assert!((0.8..1.2).contains(&(estimated_whole / whole)), "{estimated_whole} for {whole}");
    assert!((0.7..1.3).contains(&(estimated_saving / saved)), "{estimated_saving} for {saved}");
}
