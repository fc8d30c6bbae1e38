//! macOS decomposes names when it unpacks an app, and the seal must list them so.

use std::fs;

use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in};

const COMPOSED: &str = "Caf\u{e9}";
const DECOMPOSED: &str = "Cafe\u{301}";

#[test]
#[ignore = "needs a macOS runtime and rpack 0.1.0: run scripts/test"]
fn names_in_a_bundle_are_as_macos_unpacks_them() {
    let sandbox = Sandbox::new();
    let jdk = Jdk::named("macos-arm64", 25);
    let jar = Jar::with_main("Hello").save(sandbox.path(format!("{COMPOSED}.jar")));
    // Apple leaves the ohm sign alone, which form D would turn into an omega.
    sandbox.write(format!("data/{COMPOSED}/\u{2126}\u{30ac}.txt"), "text");
    let helper = format!("{COMPOSED} Helper=Hello");
    let options = args![jar, "--jdk", jdk.dir, "--gui", "--include", "data", "--add-launcher", helper, "--sbom"];
    sandbox.released_rpack().args(&options).run().ok();
    let [bundle, archive] = sandbox.pack_all(args![options, "--format", "dir,zip"]).try_into().unwrap();
    assert_eq!(sandbox.names_in(format!("dist/{COMPOSED}-macos-arm64")), [format!("{COMPOSED}.app")]);

    let zip = zip::ZipArchive::new(fs::File::open(&archive.path).unwrap()).unwrap();
    let names: Vec<&str> = zip.file_names_raw().map(|name| str::from_utf8(name).unwrap()).collect();
    assert!(names.iter().all(|name| name.starts_with(DECOMPOSED) && !name.contains(COMPOSED)), "{names:?}");

    let contents = bundle.path.join("Contents");
    let dictionary = |file: &str| plist::Value::from_file(contents.join(file)).unwrap().into_dictionary().unwrap();
    let seal = dictionary("_CodeSignature/CodeResources");
    let sealed = seal["files2"].as_dictionary().unwrap();
    assert!(sealed.contains_key(&format!("Resources/lib/data/{DECOMPOSED}/\u{2126}\u{30ab}\u{3099}.txt")));
    let mut unsealed = files_in(&contents);
    unsealed.retain(|file| !sealed.contains_key(file));
    assert_eq!(unsealed, ["Info.plist", &format!("MacOS/{DECOMPOSED}"), "_CodeSignature/CodeResources"]);
    let info = dictionary("Info.plist");
    assert_eq!(info["CFBundleExecutable"].as_string(), Some(DECOMPOSED));
    assert_eq!(info["CFBundleName"].as_string(), Some(COMPOSED));
    let settings = sandbox.read(contents.join("Resources/lib/rpack/launcher-0.cfg"));
    assert!(settings.contains(&format!("class-path=lib/{DECOMPOSED}.jar\n")), "{settings}");
    assert!(bundle.launcher.is_file());

    sandbox.write(format!("data/{DECOMPOSED}/other.txt"), "text");
    sandbox.try_pack(&options).fails(1, "would be one file or folder on macos-arm64");
}
