//! The structure of macOS apps, which cannot run here.

mod names;
mod rcodesign;

use std::fs;
use std::path::Path;

use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{Endianness, Object, ObjectSegment};
use sha2::{Digest, Sha256};

use crate::support::{Jar, Jdk, Runnable, Sandbox, args, files_in, write_icon};

/// Checks each page's hash in a Mach-O file's signature. Returns the code directory's special slots, from -1 on.
fn verify_signature(path: &Path) -> Vec<Vec<u8>> {
    let bytes = fs::read(path).unwrap();
    let file = MachOFile64::<Endianness>::parse(&*bytes).unwrap();
    let signature =
        file.macho_load_commands().unwrap().map(Result::unwrap).find_map(|command| match command.variant().unwrap() {
            LoadCommandVariant::LinkeditData(data)
                if data.cmd.get(file.endian()) == object::macho::LC_CODE_SIGNATURE =>
            {
                Some(data)
            }
            _ => None,
        });
    let start =
        signature.unwrap_or_else(|| panic!("{} is not signed", path.display())).dataoff.get(file.endian()) as usize;
    assert_eq!(
        file.segments().map(|segment| segment.file_range().0 + segment.file_range().1).max(),
        Some(bytes.len() as u64)
    );

    let word = |offset: usize| u32::from_be_bytes(bytes[offset..][..4].try_into().unwrap()) as usize;
    let blobs = (0..word(start + 8)).map(|index| start + word(start + 16 + 8 * index));
    let directory = blobs.into_iter().find(|&blob| word(blob) == 0xfade_0c02 && bytes[blob + 37] == 2).unwrap();
    let (hashes, page_size) = (directory + word(directory + 16), 1 << bytes[directory + 39]);
    assert_eq!(word(directory + 32), start);
    for (page, hash) in bytes[..start].chunks(page_size).zip(bytes[hashes..].chunks(32)) {
        assert_eq!(Sha256::digest(page)[..], *hash, "{}", path.display());
    }
    (1..=word(directory + 24)).map(|slot| bytes[hashes - 32 * slot..][..32].to_vec()).collect()
}

#[test]
#[ignore = "needs macOS runtimes: run scripts/test"]
fn a_mac_bundle_is_signed_and_sealed() {
    let sandbox = Sandbox::new();
    write_icon(&sandbox.path("icon.png"));
    for target in ["macos-arm64", "macos-x64"] {
        let options = [
            "--gui",
            "--icon",
            "icon.png",
            "--name",
            "A & <B>",
            "--file-association",
            "note",
            "--url-scheme",
            "notes",
            "--add-launcher",
            "tool=Probe",
        ];
        let only_here = ["--target-option", "macos:jvm-option=-XstartOnFirstThread", "--format", "dir,single"];
        let outputs = sandbox.pack_all(
            args![sandbox.probe(), "--jdk", Jdk::named(target, 25).home]
                .into_iter()
                .chain(options.iter().chain(&only_here).map(Into::into)),
        );
        let contents = sandbox.path(format!("dist/A & <B>-{target}/A & <B>.app/Contents"));
        assert_eq!(outputs[0].launcher, contents.join("MacOS/A & <B>"));
        let info = plist::Value::from_file(contents.join("Info.plist")).unwrap().into_dictionary().unwrap();
        assert_eq!(info["CFBundleExecutable"].as_string(), Some("A & <B>"));
        let document = info["CFBundleDocumentTypes"].as_array().unwrap()[0].as_dictionary().unwrap();
        assert_eq!(document["LSHandlerRank"].as_string(), Some("Alternate"));
        assert!(info.contains_key("CFBundleURLTypes"));
        assert!(fs::read(contents.join("Resources/icon.icns")).unwrap().starts_with(b"icns"));
        assert!(
            sandbox
                .read(contents.join("Resources/lib/rpack/launcher-0.cfg"))
                .contains("-Xdock:name=A & <B>\njvm-option=-XstartOnFirstThread\n")
        );

        let hash = |file: &str| Sha256::digest(fs::read(contents.join(file)).unwrap()).to_vec();
        let slots = verify_signature(&outputs[0].launcher);
        assert_eq!((&slots[0], &slots[2]), (&hash("Info.plist"), &hash("_CodeSignature/CodeResources")));
        let seal =
            plist::Value::from_file(contents.join("_CodeSignature/CodeResources")).unwrap().into_dictionary().unwrap();
        let sealed = seal["files2"].as_dictionary().unwrap();
        assert!(sealed["MacOS/tool"].as_dictionary().unwrap().contains_key("cdhash"));
        for file in files_in(&contents).iter().filter(|file| file.starts_with("Resources")) {
            assert_eq!(sealed[file].as_dictionary().unwrap()["hash2"].as_data().unwrap(), hash(file), "{file}");
            assert!(!file.ends_with(".vmoptions"));
        }
        let binaries = files_in(&contents)
            .into_iter()
            .filter(|file| file.ends_with(".dylib") || file.contains("/bin/") || file.starts_with("MacOS"));
        binaries
            .map(|file| contents.join(file))
            .chain([outputs[1].launcher.clone()])
            .for_each(|binary| drop(verify_signature(&binary)));
    }
}

#[test]
#[ignore = "needs a macOS runtime: run scripts/test"]
fn the_users_signer_gets_a_bundle_from_the_inside_out() {
    let (sandbox, jdk) = (Sandbox::new(), Jdk::named("macos-arm64", 25));
    let library = fs::read(jdk.home.join("lib/libverify.dylib")).unwrap();
    let inner = Jar::default().entry("native/libinner.jnilib", library).bytes();
    let jar = Jar::with_main("Hello").entry("BOOT-INF/lib/inner.jar", inner).save(sandbox.path("app.jar"));
    sandbox.write(
        "signer.sh",
        "grep -q allow-jit \"$2\" && echo \"$1 ${3##*/}\" >> signed.txt && { [ -d \"$3\" ] || echo signed >> \"$3\"; }",
    );
    let pack = |signer: &str, more: &[&str]| {
        sandbox.rpack().args(args![jar, "--jdk", jdk.home, "--gui", "--sign-command", signer]).args(more).run()
    };
    let signer = "sh signer.sh '$HOME;x' {entitlements}";
    pack(signer, &[]).fails(0, "--sign-jar-natives does:\n  native/libinner.jnilib in");

    fs::remove_file(sandbox.path("signed.txt")).unwrap();
    pack(signer, &["--sign-jar-natives"]).ok();
    let signed = sandbox.read("signed.txt");
    assert!(
        signed.starts_with("$HOME;x libinner.jnilib\n")
            && signed.contains(" libjvm.dylib\n")
            && signed.ends_with(" app.app\n"),
        "{signed}"
    );
    let shipped = sandbox.path("dist/app-macos-arm64/app.app/Contents/Resources/lib/app.jar");
    let before = fs::read(&shipped).unwrap();
    assert_ne!(before, fs::read(&jar).unwrap());
    pack("false", &[]).fails(1, "false could not sign");
    assert_eq!(fs::read(&shipped).unwrap(), before);
}

#[test]
#[ignore = "needs a macOS runtime: run scripts/test"]
fn mac_code_in_jars_is_found_by_its_content() {
    let (sandbox, jdk) = (Sandbox::new(), Jdk::named("macos-arm64", 25));
    let program = fs::read(jdk.home.join("bin/java")).unwrap();
    let universal = [&b"\xca\xfe\xba\xbe\0\0\0\x02"[..], &[0; 40]].concat();
    let tools = Jar::default().entry("_speedups.so", universal).bytes();
    let jar = Jar::with_main("Hello")
        .entry("macos/aapt2", program.clone())
        .entry("tools.zip", tools)
        .entry("link.dylib", "libother.1.dylib")
        .entry("linux/libother.so", fs::read("/bin/true").unwrap());
    jar.save(sandbox.path("app.jar"));
    Jar::default().entry("addon.node", program.clone()).save(sandbox.path("plugin.hpi"));
    sandbox.write("signer.sh", "echo \"${1##*/}\" >> signed.txt && echo signed >> \"$1\"");
    let pack = || {
        let mut rpack = sandbox.rpack();
        rpack.args(args!["app.jar", "--include", "plugin.hpi", "--jdk", jdk.home, "--sign-command", "sh signer.sh"]);
        rpack
    };

    let listed = "does:\n  macos/aapt2 in lib/app.jar\n  _speedups.so in lib/app.jar!/tools.zip\n  \
        addon.node in lib/plugin.hpi\n";
    pack().run().fails(0, listed);
    fs::remove_file(sandbox.path("signed.txt")).unwrap();
    let app = sandbox.outputs_of(pack().arg("--sign-jar-natives")).remove(0).path;
    let signed = sandbox.read("signed.txt");
    assert!(signed.starts_with("aapt2\n_speedups.so\naddon.node\n") && !signed.contains("link.dylib"), "{signed}");
    let mut shipped = zip::ZipArchive::new(fs::File::open(app.join("lib/app.jar")).unwrap()).unwrap();
    assert_eq!(shipped.by_name("macos/aapt2").unwrap().size() as usize, program.len() + "signed\n".len());
}

#[test]
fn a_signed_app_is_entitled_to_what_jpackage_gives() {
    let printed = Sandbox::new().try_pack(["entitlements"]).ok();
    let entitlements: plist::Dictionary = plist::from_bytes(printed.as_bytes()).unwrap();
    let expected = [
        "cs.allow-jit",
        "cs.allow-unsigned-executable-memory",
        "cs.disable-library-validation",
        "cs.allow-dyld-environment-variables",
        "cs.debugger",
        "device.audio-input",
    ];
    let expected = expected.map(|name| (format!("com.apple.security.{name}"), plist::Value::from(true)));
    assert_eq!(entitlements, plist::Dictionary::from_iter(expected));
}
