//! Tests what rpack keeps of the runtimes that it has linked and compressed.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::support::{RUNTIME_CACHE, Runnable, Sandbox, args, fingerprints, toolbox};

/// Returns the cache's entries, the largest first.
fn entries(sandbox: &Sandbox) -> Vec<PathBuf> {
    let names = sandbox.names_in(RUNTIME_CACHE);
    let mut paths: Vec<_> = names.iter().map(|name| sandbox.path(RUNTIME_CACHE).join(name)).collect();
    paths.sort_by_key(|path| std::cmp::Reverse(path.metadata().unwrap().len()));
    paths
}

fn inodes(paths: &[PathBuf]) -> Vec<u64> {
    paths.iter().map(|path| path.metadata().unwrap().ino()).collect()
}

fn open_to_write(path: &PathBuf) -> File {
    File::options().write(true).open(path).unwrap()
}

#[test]
fn the_output_is_the_same_with_a_whole_a_damaged_or_no_cache() {
    let sandbox = Sandbox::with_own_runtime_cache();
    let pack_into = |folder: &str, cache_home: &str| {
        let mut rpack = sandbox.rpack();
        rpack.args([sandbox.hello(), "--ignore-user-options", "--format", "dir,rpm,single", "-o", folder]);
        rpack.env("XDG_CACHE_HOME", sandbox.path(cache_home)).run().ok();
        fingerprints(&sandbox.path(folder))
    };
    let first = pack_into("first", "home/.cache");
    let kept = entries(&sandbox);
    let first_inodes = inodes(&kept);
    assert!(kept.len() > 4 && kept.iter().all(|path| path.metadata().unwrap().mode() & 0o077 == 0), "{kept:?}");

    assert_eq!(pack_into("cached", "home/.cache"), first);
    assert_eq!(inodes(&entries(&sandbox)), first_inodes, "nothing is made again");

    let whole = fingerprints(&sandbox.path(RUNTIME_CACHE));
    open_to_write(&kept[0]).write_all_at(b"damage", 1 << 20).unwrap();
    open_to_write(&kept[1]).set_len(1000).unwrap();
    open_to_write(&kept[2]).write_all_at(b"damage", 0).unwrap();
    open_to_write(&kept[3]).set_len(0).unwrap();
    assert_eq!(pack_into("damaged", "home/.cache"), first);
    assert_eq!(fingerprints(&sandbox.path(RUNTIME_CACHE)), whole);

    // No folder can be made below a file.
    assert_eq!(pack_into("without", "hello.jar/cache"), first);

    sandbox.try_pack(["cache", "clean"]).ok();
    assert_eq!(entries(&sandbox), Vec::<PathBuf>::new());
}

#[test]
fn a_jdk_that_changes_in_place_gives_a_new_runtime() {
    let sandbox = Sandbox::with_own_runtime_cache();
    // This copy is the test's own, and has the classes of every start as they are.
    let jdk = sandbox.base_runtime();
    let jimage = jdk.join("lib/modules");
    let find = |path: &PathBuf, text: &[u8]| memchr::memmem::find(&fs::read(path).unwrap(), text);
    let pack = || sandbox.pack(args![sandbox.hello(), "--ignore-user-options", "--jdk", jdk]).runtime();
    pack();

    let date = jimage.metadata().unwrap().modified().unwrap();
    let file = open_to_write(&jimage);
    file.write_all_at(b"Nanosecond", find(&jimage, b"nanosecond timeout value").unwrap() as u64).unwrap();
    file.set_modified(date).unwrap();
    assert!(find(&pack().join("lib/modules"), b"Nanosecond timeout value").is_some());
}

#[test]
fn the_entries_that_were_unused_longest_go_unless_another_pack_reads_them() {
    let sandbox = Sandbox::with_own_runtime_cache();
    let add_entry = |name: &str, seconds_since_1970: u64| {
        let file = open_to_write(&sandbox.write(format!("{RUNTIME_CACHE}/{name}"), ""));
        // The file is sparse, and takes no room.
        file.set_len(600 << 20).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(seconds_since_1970)).unwrap();
        file
    };
    add_entry("recent", 3);
    add_entry("old", 2);
    let in_use = add_entry("in-use", 1);
    in_use.lock_shared().unwrap();

    sandbox.pack([sandbox.hello(), "--ignore-user-options"]);
    let mut names = sandbox.names_in(RUNTIME_CACHE);
    assert_eq!(names.len(), 3, "{names:?}");
    names.retain(|name| name.len() < 10);
    assert_eq!(names, ["in-use", "recent"]);
}

#[test]
#[ignore = "needs real apps: run scripts/test"]
fn a_jar_that_was_scanned_before_gives_the_same_findings() {
    let sandbox = Sandbox::with_own_runtime_cache();
    let inspect = || sandbox.try_pack(args!["inspect", "--json", toolbox("apps/wiremock.jar")]).ok();
    let first = inspect();
    let kept = inodes(&entries(&sandbox));
    assert!(!kept.is_empty());
    assert_eq!(inspect(), first);
    assert_eq!(inodes(&entries(&sandbox)), kept);
}
