//! Included files keep their dates, by which servers tell that what they compiled is stale.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::{FIXED_DATE, Jar, Runnable, Sandbox, args, date_of, fingerprints, set_date};

/// This is an odd second, which a zip's own date field cannot state.
const EDITED: u64 = 1_700_000_001;
const BEFORE_1980: u64 = 86_400;
const INPUTS: [&str; 5] = ["app.jar", "--include", "web=web", "--class-path", "classes"];

fn web_app(edited: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    Jar::with_main("Hello").save(sandbox.path("app.jar"));
    set_date(&sandbox.write("web/index.jsp", "new"), edited);
    set_date(&sandbox.write("web/old.png", "old"), BEFORE_1980);
    set_date(&sandbox.write("classes/core.clj", "(ns core)"), edited);
    sandbox
}

#[test]
#[ignore = "needs unzip, dpkg and umoci: run scripts/test"]
fn included_files_keep_their_dates_and_jars_get_the_fixed_one() {
    let sandbox = web_app(EDITED);
    sandbox.pack_all(args![INPUTS, "--format", "dir,zip,tar.gz,deb,oci"]);
    let unpack = "unzip -q dist/*.zip -d zip && mkdir tar layout && tar -xf dist/*.tar.gz -C tar \
        && dpkg-deb -x dist/*.deb deb \
        && tar -xf dist/*.oci.tar -C layout && umoci unpack --rootless --image layout:1.0.0 image";
    sandbox.command("sh").args(["-c", unpack]).env("TZ", "JST-9").run().ok();

    for app_home in ["dist/app", "zip/app", "tar/app", "deb/opt/app", "image/rootfs/opt/app"] {
        let date = |file: &str| date_of(&sandbox.path(app_home).join(file));
        let kept = ["web/index.jsp", "lib/classes/core.clj", "web/old.png"].map(date);
        assert_eq!(kept, [EDITED, EDITED, BEFORE_1980], "{app_home}");
        if app_home != "dist/app" {
            assert_eq!(["lib/app.jar", "jre/release", "app"].map(date), [FIXED_DATE; 3], "{app_home}");
        }
    }
}

#[test]
fn no_date_is_later_than_source_date_epoch() {
    let build = |edited: u64, zone: &str| {
        let sandbox = web_app(edited);
        let mut rpack = sandbox.rpack();
        rpack.args(INPUTS).args(["--format", "dir,zip,tar.gz"]);
        rpack.env("SOURCE_DATE_EPOCH", "1600000000").env("TZ", zone).run().ok();
        let dates = ["index.jsp", "old.png"].map(|file| date_of(&sandbox.path("dist/app/web").join(file)));
        assert_eq!(dates, [1_600_000_000, BEFORE_1980]);
        fingerprints(&sandbox.path("dist"))
    };
    assert_eq!(build(EDITED, "UTC"), build(EDITED + 1000, "JST-9"));
}

#[test]
fn a_repack_follows_a_new_date_and_reuses_the_other_files() {
    let sandbox = web_app(EDITED);
    let app = sandbox.pack(INPUTS).path;
    let inode = |file: &str| fs::metadata(app.join(file)).unwrap().ino();
    let reused = ["web/old.png", "jre/lib/modules"].map(inode);
    fs::hard_link(app.join("web/index.jsp"), sandbox.path("of the old app")).unwrap();

    set_date(&sandbox.path("web/index.jsp"), EDITED + 60);
    sandbox.pack(INPUTS);
    assert_eq!(date_of(&app.join("web/index.jsp")), EDITED + 60);
    assert_eq!(date_of(&sandbox.path("of the old app")), EDITED);
    assert_eq!(["web/old.png", "jre/lib/modules"].map(inode), reused);
}
