//! Getting a JDK, from a loopback server that follows the Adoptium API.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::support::http::{HttpServer, Reply};
use crate::support::servers::Background;
use crate::support::{Runnable, Sandbox, args, sha256};

/// A version that no machine has installed.
const VERSION: &str = "99.0.1";

/// A real runtime, whose `release` file claims [`VERSION`].
static ARCHIVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let runtime = sandbox.pack([sandbox.hello()]).path.join("jre");
    sandbox.write(runtime.join("release"), format!("JAVA_VERSION=\"{VERSION}\"\n"));
    std::os::unix::fs::symlink("aes.md", runtime.join("legal/java.base/linked.md")).unwrap();
    archive(|tar| tar.append_dir_all("jdk-99.0.1+9", runtime).unwrap())
});

fn archive(fill: impl FnOnce(&mut tar::Builder<flate2::write::GzEncoder<Vec<u8>>>)) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    tar.follow_symlinks(false);
    fill(&mut tar);
    tar.into_inner().unwrap().finish().unwrap()
}

/// `download` gets the number of the attempt, from 0.
fn adoptium(download: impl Fn(usize) -> Reply + Send + 'static) -> HttpServer {
    let (attempts, checksum) = (AtomicUsize::new(0), sha256(&ARCHIVE));
    HttpServer::start(move |url, path| {
        let release = |version: &str| {
            let package =
                json!({ "link": format!("{url}/files/{version}.tar.gz"), "checksum": checksum, "size": ARCHIVE.len() });
            json!({ "binaries": [{ "package": package }], "version_data": { "openjdk_version": format!("{version}+9-LTS") } })
        };
        match path {
            "/v3/info/available_releases" => Reply::with(200, json!({ "most_recent_lts": 99 }).to_string()),
            _ if path.starts_with("/v3/assets/feature_releases/99/ga?os=linux&architecture=")
                && path.ends_with("&page=0") =>
            {
                Reply::with(200, json!([release("99.0.2"), release(VERSION)]).to_string())
            }
            _ if path.starts_with("/files/") => download(attempts.fetch_add(1, Ordering::Relaxed)),
            _ => Reply::with(404, ""),
        }
    })
}

#[test]
fn parallel_runs_share_one_download() {
    let (sandbox, server) = (Sandbox::new(), adoptium(|_| Reply::with(200, ARCHIVE.clone())));
    let jar = sandbox.hello();
    let start = |output| {
        Background::start(sandbox.rpack().args([jar, "--jdk", VERSION, "--jdk-mirror", &server.url, "-o", output]))
    };
    ["a", "b", "c"].map(start).iter_mut().for_each(|run| drop(run.finish().ok()));
    assert_eq!((server.count("/files/99.0.1"), server.count("/files/")), (1, 1));

    let packed = sandbox.pack(["hello.jar", "--jdk", "99", "--offline", "--startup-cache", "off"]);
    assert_eq!(
        (packed.java.as_str(), sandbox.command(packed.launcher).run().ok().as_str()),
        (VERSION, "Hello, world!\n")
    );
    assert!(packed.path.join("jre/legal/java.base/linked.md").is_file());
}

#[test]
fn the_latest_lts_is_the_default_and_a_proxy_is_honoured() {
    let (sandbox, server) = (Sandbox::new(), adoptium(|_| Reply::with(200, ARCHIVE.clone())));
    let class = crate::support::Jar::class_bytes_for_java("Hello", 98);
    crate::support::Jar::with_main("Hello").entry("Hello.class", class).save(sandbox.path("new.jar"));
    // Nothing listens at the mirror's own address.
    sandbox.rpack().arg("new.jar").env("HTTP_PROXY", &server.url).run().fails(0, "downloading Temurin 99.0.2");
    assert_eq!(server.count("available_releases"), 1);
}

#[test]
fn a_bad_download_is_retried_and_never_kept() {
    let sandbox = Sandbox::new();
    let corrupt = || Reply::with(200, [&ARCHIVE[..9000], b"x", &ARCHIVE[9001..]].concat());
    let pack = |server: &HttpServer, version| {
        sandbox.try_pack([sandbox.hello(), "--jdk", version, "--jdk-mirror", &server.url])
    };
    pack(&adoptium(move |_| corrupt()), "99").fails(1, "its SHA-256 checksum is wrong");
    pack(&adoptium(|_| Reply::with(503, "")), "98").fails(1, "Adoptium has no such release");
    sandbox.try_pack(["hello.jar", "--jdk", "99"]).fails(1, "pass its folder or archive with --jdk");
    assert!(sandbox.names_in("home/.cache/rpack/jdks-v1").iter().all(|name| name.ends_with(".lock")));

    let flaky = adoptium(|attempt| match attempt {
        0 => Reply { cut_at: Some(5000), ..Reply::with(200, ARCHIVE.clone()) },
        1 => Reply::with(503, ""),
        _ => Reply::with(200, ARCHIVE.clone()),
    });
    pack(&flaky, "99").ok();
}

#[test]
fn an_archive_serves_as_a_jdk_and_writes_nothing_outside_its_folder() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.pack(args![sandbox.hello(), "--jdk", sandbox.write("jdk.tar.gz", &*ARCHIVE)]).java, VERSION);

    let with_file = |name: &str| {
        archive(|tar| {
            let mut header = tar::Header::new_gnu();
            header.set_size(0);
            header.set_entry_type(tar::EntryType::Symlink);
            tar.append_link(&mut header, "link", sandbox.root()).unwrap();
            header.set_entry_type(tar::EntryType::Regular);
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_cksum();
            tar.append(&header, std::io::empty()).unwrap();
        })
    };
    for (name, message) in [
        ("../../../../../outside", "leads out of its folder"),
        ("link/outside", "there is no Java runtime in the archive"),
    ] {
        sandbox.try_pack(args!["hello.jar", "--jdk", sandbox.write("odd.tar.gz", with_file(name))]).fails(1, message);
        assert!(!sandbox.path("outside").exists());
    }
}
