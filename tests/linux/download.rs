//! rpack gets a JDK from a loopback server that follows the Adoptium API.

mod proxies;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::background::Background;
use crate::support::http::{HttpServer, Reply, Request};
use crate::support::{Jar, Run, Runnable, Sandbox, args, sha256};

/// This is a version that no machine has installed.
const VERSION: &str = "99.0.1";

/// This holds a real runtime, whose `release` file claims [`VERSION`].
static ARCHIVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let runtime = sandbox.base_runtime();
    sandbox.write(runtime.join("release"), format!("JAVA_VERSION=\"{VERSION}\"\n"));
    std::os::unix::fs::symlink("icu.md", runtime.join("legal/java.base/linked.md")).unwrap();
    archive(|tar| tar.append_dir_all("jdk-99.0.1+9", runtime).unwrap())
});

fn archive(fill: impl FnOnce(&mut tar::Builder<flate2::write::GzEncoder<Vec<u8>>>)) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    tar.follow_symlinks(false);
    fill(&mut tar);
    tar.into_inner().unwrap().finish().unwrap()
}

static CHECKSUM: LazyLock<String> = LazyLock::new(|| sha256(&ARCHIVE));

/// Describes a release as the API lists it, with its archive below the URL `files`.
fn release(version: &str, files: &str) -> Value {
    let package = json!({ "link": format!("{files}/{version}.tar.gz"), "checksum": *CHECKSUM, "size": ARCHIVE.len() });
    json!({
        "binaries": [{ "package": package }], "release_name": format!("jdk-{version}+9"),
        "version_data": { "openjdk_version": format!("{version}+9-LTS") },
    })
}

fn is_list_of_releases(request: &Request) -> bool {
    let path = request.path();
    path.starts_with("/v3/assets/feature_releases/99/ga?os=linux&architecture=") && path.ends_with("&page=0")
}

/// Starts a server with two releases. `download` answers for their archives, and gets the attempt's number, from 0.
fn adoptium(download: impl Fn(usize) -> Reply + Send + 'static) -> HttpServer {
    adoptium_with_ranges(move |attempt, _| download(attempt))
}

/// As [`adoptium`], but `download` also gets the first byte that is asked for.
fn adoptium_with_ranges(download: impl Fn(usize, usize) -> Reply + Send + 'static) -> HttpServer {
    let attempts = AtomicUsize::new(0);
    LazyLock::force(&CHECKSUM);
    HttpServer::start(move |url, request| {
        let files = format!("{url}/files");
        let range = request.header("range").unwrap_or("bytes=0-");
        let start = range.strip_prefix("bytes=").unwrap().trim_end_matches('-').parse().unwrap();
        match request.path() {
            "/v3/info/available_releases" => Reply::with(200, json!({ "most_recent_lts": 99 }).to_string()),
            _ if is_list_of_releases(request) => {
                Reply::with(200, json!([release("99.0.2", &files), release(VERSION, &files)]).to_string())
            }
            path if path.starts_with("/files/") => download(attempts.fetch_add(1, Ordering::Relaxed), start),
            _ => Reply::with(404, ""),
        }
    })
}

/// Gets a JDK as packing would, into an empty cache.
fn fetch(mirror: &str, version: &str, variables: &[(&str, &str)]) -> Run {
    let sandbox = Sandbox::new();
    let args = ["inspect", sandbox.hello(), "--verbose", "--jdk", version, "--jdk-mirror", mirror];
    sandbox.rpack().args(args).envs(variables.iter().copied()).run()
}

fn rest_from(start: usize) -> Reply {
    let range = format!("bytes {start}-{}/{}", ARCHIVE.len() - 1, ARCHIVE.len());
    Reply::with(206, &ARCHIVE[start..]).header("Content-Range", &range)
}

#[test]
fn a_download_resumes_for_as_long_as_it_gets_further() {
    let part = ARCHIVE.len() / 5 + 1;
    let breaking = adoptium_with_ranges(move |_, start| Reply { cut_at: Some(part), ..rest_from(start) });
    fetch(&breaking.url, "99", &[]).ok();
    assert_eq!(breaking.count("/files/"), 5);

    let bad_resumptions = [|| Reply::with(416, ""), || rest_from(7)];
    for bad_resumption in bad_resumptions {
        let server = adoptium_with_ranges(move |attempt, start| match (attempt, start) {
            (0, _) => Reply { cut_at: Some(5000), ..rest_from(0) },
            (_, 0) => Reply::with(200, ARCHIVE.clone()),
            _ => bad_resumption(),
        });
        fetch(&server.url, "99", &[]).ok();
    }

    let stuck = adoptium(|_| Reply { cut_at: Some(5000), ..Reply::with(200, ARCHIVE.clone()) });
    fetch(&stuck.url, "99", &[]).fails(1, "the download ended after 5000 of");
}

#[test]
fn a_busy_server_gets_the_time_that_it_asks_for() {
    let ready = std::sync::OnceLock::new();
    let server = adoptium(move |_| {
        if Instant::now() < *ready.get_or_init(|| Instant::now() + Duration::from_secs(2)) {
            return Reply::with(429, "").header("Retry-After", "2");
        }
        Reply::with(200, ARCHIVE.clone())
    });
    fetch(&server.url, "99", &[]).ok();
    assert_eq!(server.count("/files/"), 2);

    let closed = adoptium(|_| Reply::with(503, "").header("Retry-After", "Fri, 31 Dec 2100 23:59:59 GMT"));
    fetch(&closed.url, "99", &[]).fails(1, "for the next");
    assert_eq!(closed.count("/files/"), 1);
}

#[test]
fn a_release_with_no_checksum_is_passed_over() {
    let server = HttpServer::start(|url, request| {
        let files = format!("{url}/files");
        let mut unreadable = release("99.0.4", &files);
        unreadable["version_data"] = Value::Null;
        let mut without_checksum = release("99.0.3", &files);
        without_checksum["binaries"][0]["package"]["checksum"] = Value::Null;
        let mut with_checksum_link = release(VERSION, &files);
        with_checksum_link["binaries"][0]["package"]["checksum"] = Value::Null;
        with_checksum_link["binaries"][0]["package"]["checksum_link"] = format!("{url}/sum.txt").into();
        let releases = [unreadable, without_checksum, release("99.0.2", &files), with_checksum_link];
        match request.path() {
            _ if is_list_of_releases(request) => Reply::with(200, json!(releases).to_string()),
            "/sum.txt" => Reply::with(200, format!("{}  jdk.tar.gz\n", *CHECKSUM)),
            _ => Reply::with(200, ARCHIVE.clone()),
        }
    });
    LazyLock::force(&CHECKSUM);
    fetch(&server.url, "99", &[]).ok();
    fetch(&server.url, VERSION, &[]).ok();
    fetch(&server.url, "99.0.3", &[]).fails(1, "Temurin 99.0.3 has no checksum");
    assert_eq!(["99.0.3", "99.0.2", VERSION].map(|version| server.count(&format!("/files/{version}"))), [0, 1, 1]);
}

#[test]
fn a_mirror_serves_the_archive_too_and_github_is_never_asked() {
    const GITHUB: &str = "https://github.com/adoptium/temurin99-binaries/releases/download";
    const BY_API: &str = "/v3/binary/version/jdk-99.0.1%2B9/linux/";
    // A request for GitHub would end here.
    let outside = HttpServer::start(|_, _| Reply::with(403, ""));
    let fetch_from = |archive_path: &'static str| {
        LazyLock::force(&CHECKSUM);
        let mirror = HttpServer::start(move |_, request| match request.path() {
            _ if request.header("authorization") != Some("Basic bWU6cEBzcw==") => Reply::with(401, ""),
            _ if is_list_of_releases(request) => Reply::with(200, json!([release(VERSION, GITHUB)]).to_string()),
            path if path.starts_with(archive_path) => Reply::with(200, ARCHIVE.clone()),
            path if path.starts_with(BY_API) => Reply::redirect(&format!("{GITHUB}/{VERSION}.tar.gz")),
            _ => Reply::with(404, ""),
        });
        let url = format!("http://me:p%40ss@{}", mirror.address());
        let run = fetch(&url, "99", &[("ALL_PROXY", &outside.url), ("NO_PROXY", "127.0.0.1")]);
        assert!(!run.stderr.contains("p%40ss") && outside.take_requests().is_empty(), "{run:#?}");
        run
    };
    fetch_from(BY_API).ok();
    fetch_from("/adoptium/temurin99-binaries/releases/download/").ok();
    fetch_from("/nowhere").fails(1, "it leads to github.com");
}

#[test]
fn parallel_runs_share_one_download() {
    let sandbox = Sandbox::new();
    let server = adoptium(|_| Reply::with(200, ARCHIVE.clone()));
    let jar = sandbox.hello();
    let start = |output| {
        Background::start(sandbox.rpack().args([jar, "--jdk", VERSION, "--jdk-mirror", &server.url, "-o", output]))
    };
    for mut run in ["a", "b", "c"].map(start) {
        run.finish().ok();
    }
    assert_eq!(server.count("/files/99.0.1"), 1);
    assert_eq!(server.count("/files/"), 1);

    let packed = sandbox.pack(["hello.jar", "--jdk", "99", "--offline", "--startup-cache", "off"]);
    assert_eq!(packed.java, VERSION);
    sandbox.assert_says_hello(&packed.launcher);
    assert!(packed.path.join("jre/legal/java.base/linked.md").is_file());
}

#[test]
fn the_latest_lts_is_the_default_and_a_proxy_is_honoured() {
    let sandbox = Sandbox::new();
    let server = adoptium(|_| Reply::with(200, ARCHIVE.clone()));
    let class = Jar::class_bytes_for_java("Hello", 98);
    Jar::with_main("Hello").entry("Hello.class", class).save(sandbox.path("new.jar"));
    // Nothing listens at the mirror's own address.
    sandbox.rpack().arg("new.jar").env("HTTP_PROXY", &server.url).run().succeeds_saying("downloading Temurin 99.0.2");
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

    // Each archive has a link to the sandbox, and then an empty file of this name.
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
