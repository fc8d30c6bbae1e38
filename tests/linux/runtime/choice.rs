//! Tests which of the machine's JDKs rpack finds, takes and refuses.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::copy::JdkCopy;
use crate::support::{Jdk, Runnable, Sandbox, args, contains, wait_until};

/// Returns a version that no installed JDK has, so that only the test's own can be found.
fn odd_version() -> String {
    format!("{}.0.777", Jdk::newest().feature)
}

fn copy_with_odd_version(sandbox: &Sandbox, folder: &str, more_fields: &str) -> JdkCopy {
    let copy = JdkCopy::of(&Jdk::newest().dir, sandbox, folder);
    copy.write("release", format!("JAVA_VERSION=\"{}\"\n{more_fields}", odd_version()));
    copy
}

fn inspect(sandbox: &Sandbox, jdk: &str) -> Command {
    let mut rpack = sandbox.rpack();
    rpack.args(["inspect", sandbox.hello(), "--offline", "--json", "--jdk", jdk]);
    rpack
}

#[track_caller]
fn assert_chooses(rpack: &mut Command, jdk_dir: &Path) {
    let inspection: serde_json::Value = serde_json::from_str(&rpack.run().ok()).unwrap();
    assert_eq!(inspection["jdk"].as_str(), jdk_dir.to_str());
}

#[test]
fn jdks_are_found_where_installers_and_version_managers_put_them() {
    let sandbox = Sandbox::new();
    let mut jdk_dir = copy_with_odd_version(&sandbox, "jdk", "").dir;
    for place in [
        "home/.asdf/installs/java/temurin-21.0.5+11.0.LTS",
        "home/.gradle/jdks/eclipse_adoptium-21-amd64-linux/jdk-21.0.5+11",
        "home/.jabba/jdk/zulu@21",
        "home/.jbang/cache/jdks/21",
        "home/scoop/apps/temurin21-jdk/current",
        "home/local/Programs/Eclipse Adoptium/jdk-21.0.5.11-hotspot",
        "programs [x]/BellSoft/LibericaJDK-21",
        "brew/opt/openjdk@21/libexec/openjdk.jdk/Contents/Home",
        "moved/candidates/java/21.0.5-tem",
    ] {
        let place = sandbox.path(place);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        fs::rename(&jdk_dir, &place).unwrap();
        jdk_dir = place;
        let mut rpack = inspect(&sandbox, &odd_version());
        for (variable, folder) in
            [("ProgramFiles", "programs [x]"), ("HOMEBREW_PREFIX", "brew"), ("SDKMAN_DIR", "moved")]
        {
            rpack.env(variable, sandbox.path(folder));
        }
        assert_chooses(&mut rpack, &jdk_dir);
    }
}

#[test]
fn oracles_own_builds_are_taken_only_when_named() {
    let sandbox = Sandbox::new();
    let oracle = "IMPLEMENTOR=\"Oracle Corporation\"\n";
    let copy = copy_with_odd_version(&sandbox, "home/.jdks/oracle", oracle);
    copy.write("legal/java.base/LICENSE", "The GNU General Public License (GPL)\n\nVersion 2, June 1991");
    assert_chooses(&mut inspect(&sandbox, &odd_version()), &copy.dir);

    for (fields, licence) in [
        (oracle, "Oracle No-Fee Terms and Conditions (NFTC)"),
        (oracle, "Terms that Oracle has yet to write"),
        ("", "GraalVM Free Terms and Conditions (GFTC)"),
        ("BUILD_TYPE=\"commercial\"\n", ""),
    ] {
        copy.write("release", format!("JAVA_VERSION=\"{}\"\n{fields}", odd_version()));
        copy.write("legal/java.base/LICENSE", licence);
        inspect(&sandbox, &odd_version()).run().fails(1, "is skipped: Oracle's licence");
        inspect(&sandbox, &odd_version()).env("JAVA_HOME", &copy.dir).run().fails(1, "is ignored: Oracle's licence");
    }
    let named = inspect(&sandbox, "home/.jdks/oracle").run();
    assert!(named.status == 0 && named.stderr.contains("check that you may ship"), "{named:?}");
}

#[test]
#[ignore = "needs a JDK for macOS: run scripts/test"]
fn a_mac_jdk_that_links_to_homebrews_libraries_is_skipped_and_refused() {
    let sandbox = Sandbox::new();
    let original = Jdk::named("macos-arm64", 25).dir;
    let copy = JdkCopy::of(&original, &sandbox, "home/Library/Java/JavaVirtualMachines/openjdk.jdk/Contents/Home");
    let search = || {
        let mut rpack = inspect(&sandbox, "25");
        rpack.args(["--target", "macos-arm64"]);
        rpack
    };
    assert_chooses(&mut search(), &copy.dir);

    for foreign in ["/opt/homebrew/lib/libft2", "/usr/local/lib/libft2.6\0", "@rpath/libharfbuzz.dylib"] {
        copy.write("lib/libfontmanager.dylib", fs::read(original.join("lib/libfontmanager.dylib")).unwrap());
        copy.patch("lib/libfontmanager.dylib", "@rpath/libfreetype.dylib", foreign);
        let cause = format!("its libfontmanager.dylib needs {}", foreign.trim_end_matches('\0'));
        search().run().fails(1, &format!("is skipped: {cause}"));
        sandbox.try_pack(args![sandbox.hello(), "--jdk", copy.dir]).fails(1, &cause);
    }
}

#[test]
fn a_linux_jdk_with_a_loader_of_its_own_is_refused() {
    let sandbox = Sandbox::new();
    let copy = JdkCopy::of(&Jdk::newest().dir, &sandbox, "jdk");
    let loader = if cfg!(target_arch = "aarch64") { "/lib/ld-linux" } else { "/lib64/ld-lin" };
    copy.patch("lib/jspawnhelper", loader, "/nix/store/ld");
    sandbox.try_pack([sandbox.hello(), "--jdk", "jdk"]).fails(1, "its jspawnhelper needs /nix/store/ld");
}

#[test]
fn a_jdk_in_a_future_format_asks_for_a_newer_rpack() {
    let sandbox = Sandbox::new();
    let copy = copy_with_odd_version(&sandbox, "home/.jdks/future", "");
    // A jimage's header has seven numbers, of which the first two are its magic and its version.
    const MAGIC: u32 = 0xCAFE_DADA;
    const VERSION_2_3: u32 = 0x0002_0003;
    copy.write("lib/modules", [MAGIC, VERSION_2_3, 0, 0, 0, 0, 0].map(u32::to_le_bytes).concat());
    inspect(&sandbox, &odd_version()).run().fails(1, "update rpack");
    for release in [copy.read("release"), Vec::new()] {
        copy.write("release", release);
        let run = sandbox.try_pack(args![sandbox.hello(), "--jdk", copy.dir]);
        run.fails(1, "version 2.3 of the jimage format");
        assert!(run.stderr.contains("update rpack") && !run.stderr.contains("again"), "{}", run.stderr);
    }
}

#[test]
fn a_jdk_that_wants_more_of_its_linker_asks_for_a_newer_rpack() {
    let sandbox = Sandbox::new();
    let base = sandbox.base_runtime();
    let copy = JdkCopy::of(&base, &sandbox, "jdk");
    while contains(&copy.read("lib/modules"), "moduleReads") {
        copy.patch("lib/modules", "moduleReads", "moduleWants");
    }
    let run = sandbox.try_pack([sandbox.hello(), "--jdk", "jdk"]);
    run.fails(1, "the method moduleWants");
    run.fails(1, "update rpack");
}

#[test]
fn cleaning_the_cache_waits_for_a_pack_that_uses_it() {
    let sandbox = Sandbox::new();
    let downloaded = copy_with_odd_version(&sandbox, "home/.cache/rpack/jdks-v1/temurin-odd", "");
    // While the test holds the output folder, the pack stands still after it has chosen its JDK.
    fs::create_dir(sandbox.path("dist")).unwrap();
    let output_lock = fs::File::open(sandbox.path("dist")).unwrap();
    output_lock.lock().unwrap();
    let start = |arguments: &[&str], log: &str| {
        let log = fs::File::create(sandbox.path(log)).unwrap();
        sandbox.rpack().args(arguments).stdout(Stdio::null()).stderr(log).spawn().unwrap()
    };
    let mut pack = start(&[sandbox.hello(), "--jdk", &odd_version()], "pack.log");
    wait_until("the pack has its JDK", || sandbox.read("pack.log").contains("temurin-odd"));

    let mut clean = start(&["cache", "clean"], "clean.log");
    wait_until("cleaning waits or ends", || {
        sandbox.read("clean.log").contains("waiting") || clean.try_wait().unwrap().is_some()
    });
    assert!(downloaded.dir.exists());

    drop(output_lock);
    assert!(pack.wait().unwrap().success());
    assert!(clean.wait().unwrap().success());
    sandbox.assert_says_hello("dist/hello/hello");
    assert!(sandbox.names_in("home/.cache/rpack").is_empty());
}
