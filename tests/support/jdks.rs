use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use super::Runnable;

#[derive(Debug, Clone)]
pub struct Jdk {
    pub home: PathBuf,
    pub feature: u32,
}

/// A path in the folder that `scripts/setup` fills.
pub fn toolbox(relative: &str) -> PathBuf {
    let cache = || env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    env::var_os("RPACK_TOOLBOX").map_or_else(|| cache().join("rpack-dev"), PathBuf::from).join(relative)
}

/// The releases of Java in the toolbox that the tests run on, as in `8,11,17`. `scripts/test` sets it.
const RELEASES_VARIABLE: &str = "RPACK_TEST_JAVA";

static ALL: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
    if let Ok(releases) = env::var(RELEASES_VARIABLE) {
        return releases.split(',').map(|feature| Jdk::linux(feature.parse().unwrap())).collect();
    }
    let java = env::var_os("JAVA_HOME").map_or("java".into(), |home| PathBuf::from(home).join("bin/java"));
    let settings = Command::new(java).args(["-XshowSettings:properties", "-version"]).run().stderr;
    let property =
        |name: &str| settings.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = ")).unwrap();
    let feature = property("java.specification.version").parse().ok().filter(|&feature| feature >= 17);
    let jdk = Jdk { home: property("java.home").into(), feature: feature.expect("the tests need a JDK, 17 or later") };
    // Past the test harness, which would hide it.
    let note = format!("note: testing on Java {} only; scripts/test covers Java 8 and later\n", jdk.feature);
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    vec![jdk]
});

impl Jdk {
    /// The host's JDKs from this release on, oldest first.
    pub fn since(feature: u32) -> impl Iterator<Item = &'static Self> {
        ALL.iter().filter(move |jdk| jdk.feature >= feature).inspect(|jdk| println!("on Java {}", jdk.feature))
    }

    pub fn newest() -> &'static Self {
        ALL.last().unwrap()
    }

    /// Only for tests that `scripts/test` runs.
    pub fn named(target: &str, feature: u32) -> Self {
        let home = toolbox(&format!("jdks/{target}-{feature}"));
        Self {
            home: fs::canonicalize(&home)
                .unwrap_or_else(|_| panic!("{} is missing: run scripts/setup", home.display())),
            feature,
        }
    }

    pub fn linux(feature: u32) -> Self {
        Self::named("linux-x64", feature)
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}
