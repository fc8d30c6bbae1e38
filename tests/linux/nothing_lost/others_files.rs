//! In the output folder, rpack tells its own files from everybody else's.

use std::fs;

use crate::support::{Jdk, Runnable, Sandbox, args, files_in, fingerprints, sha256, toolbox};

#[test]
fn the_users_lines_stay_in_the_list_of_checksums() {
    let sandbox = Sandbox::new();
    let digest = sha256(b"notes");
    let mine = format!("# Release 1\r\n{digest} *zebra.txt\n\n{digest}  not here.iso\nSHA256 (a.txt) = {digest}");
    sandbox.write("dist/SHA256SUMS", &mine);
    sandbox.pack([sandbox.hello(), "--checksums", "--format", "dir,zip", "--add-launcher", "gone=Hello"]);
    sandbox.write("dist/hello/hello.vmoptions", "-Xmx1g");
    sandbox.pack(["hello.jar", "--checksums"]);

    let list = sandbox.read("dist/SHA256SUMS");
    let ours = list.strip_prefix(&format!("{mine}\n")).unwrap_or_else(|| panic!("{list}"));
    let mut check = sandbox.command("sha256sum");
    let checked = check.current_dir(sandbox.path("dist")).arg("-c").run_with_input(ours.as_bytes()).ok();
    assert_eq!(checked.lines().count() + 1, files_in(&sandbox.path("dist")).len());

    for (text, cause) in [("a poem", "no list of checksums"), ("-----BEGIN PGP SIGNED MESSAGE-----\n", "is signed")] {
        sandbox.write("dist/SHA256SUMS", text);
        sandbox.try_pack(["hello.jar", "--checksums"]).fails(1, cause);
        assert_eq!(sandbox.read("dist/SHA256SUMS"), text);
    }
}

#[test]
#[ignore = "needs zip: run scripts/test"]
fn a_file_that_only_holds_our_mark_or_our_output_is_not_replaced() {
    let sandbox = Sandbox::new();
    let options = [sandbox.hello(), "--format", "zip,tar.gz,single,oci", "--sbom"];
    sandbox.pack(args![options, "-o", "ours"]);
    // Each script writes the file `$0`, which only resembles our output of the name `$1`.
    let imitations = [
        "echo 'Made by rpack' > \"$0\"",
        "echo '{\"note\": \"Made by rpack\"}' > \"$0\"",
        "zip -q0 mine.zip \"ours/$1\" && mv mine.zip \"$0\"",
        "echo 'Made by rpack' | zip -qz mine.zip hello.jar && mv mine.zip \"$0\"",
        "tar -cf \"$0\" \"ours/$1\"",
        "cat /bin/true \"ours/$1\" > \"$0\"",
    ];
    for name in sandbox.names_in("ours") {
        fs::create_dir(sandbox.path("dist")).unwrap();
        for script in imitations {
            sandbox.run("sh", ["-c", script, &format!("dist/{name}"), &name]);
            sandbox.try_pack(options).fails(1, &format!("{name} exists, and rpack did not make it"));
        }
        fs::remove_dir_all(sandbox.path("dist")).unwrap();
    }
}

#[test]
#[ignore = "needs rpack 0.1.0, osslsigncode, rcodesign and JDKs for other platforms: run scripts/test"]
fn what_the_first_release_made_is_replaced_though_it_was_signed() {
    let sandbox = Sandbox::new();
    let mut options = args![sandbox.hello(), "--sbom", "--checksums"];
    options.extend(args!["--format", "dir,zip,tar.gz,single,deb,rpm,oci,msi"]);
    options.extend(args!["--target-option", "macos:format=single", "--target-option", "windows:format=single,msi"]);
    for target in ["linux-x64", "windows-x64", "macos-arm64"] {
        options.extend(args!["--jdk", Jdk::named(target, 25).dir]);
    }
    sandbox.released_rpack().args(&options).run().ok();

    let sign = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
        && for file in dist/*.exe dist/*.msi; do \
            osslsigncode sign -certs cert.pem -key key.pem -in $file -out signed && mv signed $file || exit; \
        done && \"$0\" sign dist/*-macos-arm64";
    sandbox.run("sh", args!["-c", sign, toolbox("rcodesign/bin/rcodesign")]);
    let before = sandbox.names_in("dist");
    sandbox.rpack().args(&options).run().ok();
    assert_eq!(sandbox.names_in("dist"), before);
    sandbox.command("sha256sum").current_dir(sandbox.path("dist")).args(["-c", "SHA256SUMS"]).run().ok();
}

#[test]
fn earlier_output_in_an_included_folder_is_not_packed_again() {
    let sandbox = Sandbox::with_own_runtime_cache();
    sandbox.hello();
    sandbox.write("mine.zip", "Made by rpack");
    let pack = |version: &str| {
        let options = ["--format", "dir,zip,tar.gz,single", "--sbom", "--checksums", "--app-version", version];
        let mut rpack = sandbox.rpack();
        rpack.env("XDG_CACHE_HOME", sandbox.root()).args(args!["hello.jar", "--include", ".=data", "-o", ".", options]);
        sandbox.outputs_of(&mut rpack).remove(0).path
    };
    let first = fingerprints(&pack("1.0"));
    sandbox.write("hello/jre/release", "edited");
    pack("2.0");
    assert_eq!(sandbox.names_in("hello/data"), ["hello.jar", "mine.zip"]);
    assert_eq!(fingerprints(&pack("1.0")), first);
}
