//! The JDKs that the tests run on.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use super::files::toolbox;
use super::run::Runnable;

/// With these, a tool of the JDK that ends within seconds takes less processor time.
pub const SHORT_RUN_OPTIONS: [&str; 2] = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"];

#[derive(Debug, Clone)]
pub struct Jdk {
    pub dir: PathBuf,
    /// This is the first number of the version, such as 21.
    pub feature: u32,
}

/// `RPACK_TEST_JAVA` lists releases in the toolbox, as in `8,11,17`. `scripts/test` sets it.
static ALL: LazyLock<Vec<Jdk>> = LazyLock::new(|| match env::var("RPACK_TEST_JAVA") {
    Ok(releases) => releases.split(',').map(|feature| Jdk::linux(feature.parse().unwrap())).collect(),
    Err(_) => vec![Jdk::installed()],
});

impl Jdk {
    /// Returns the host's JDKs from this release on, oldest first. A failing test's output names the one it was at.
    pub fn since(feature: u32) -> impl Iterator<Item = &'static Self> {
        ALL.iter().filter(move |jdk| jdk.feature >= feature).inspect(|jdk| println!("on Java {}", jdk.feature))
    }

    /// Returns the oldest JDK from this release on, and the newest if that is another. This is for slow tests.
    pub fn oldest_and_newest_since(feature: u32) -> Vec<&'static Self> {
        let mut jdks = vec![Self::since(feature).next().unwrap(), Self::newest()];
        jdks.dedup_by_key(|jdk| jdk.feature);
        jdks
    }

    pub fn newest() -> &'static Self {
        ALL.last().unwrap()
    }

    /// Returns a JDK in the toolbox, so this is only for tests that `scripts/test` runs.
    pub fn named(target: &str, feature: u32) -> Self {
        let link = toolbox(&format!("jdks/{target}-{feature}"));
        let Ok(dir) = fs::canonicalize(&link) else { panic!("{} is missing: run scripts/setup", link.display()) };
        Self { dir, feature }
    }

    pub fn linux(feature: u32) -> Self {
        Self::named("linux-x64", feature)
    }

    /// Returns the JDK of `JAVA_HOME`, or else the one on the `PATH`.
    fn installed() -> Self {
        let java = match env::var_os("JAVA_HOME") {
            Some(java_home) => PathBuf::from(java_home).join("bin/java"),
            None => PathBuf::from("java"),
        };
        let settings = Command::new(java).args(["-XshowSettings:properties", "-version"]).run().stderr;
        let property =
            |name: &str| settings.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = ")).unwrap();
        let feature = property("java.specification.version").parse().unwrap_or(0);
        assert!(feature >= 17, "the tests need a JDK, 17 or later");

        // The test harness would hide what `eprintln!` prints.
        let note = format!("note: testing on Java {feature} only; scripts/test covers Java 8 and later\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
        Self { dir: property("java.home").into(), feature }
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.dir.join("bin").join(name)
    }
}
