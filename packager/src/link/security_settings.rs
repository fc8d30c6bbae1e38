//! `java.security` can draw on other files, and Java fails where one of them is missing. So what they
//! say on the build machine is written into the file itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::machine_settings::Objection;
use super::properties::{Properties, Setting};
use super::settings::Removed;
use crate::error::fail;
use crate::jdk::Jdk;
use crate::ui;

const INCLUDE: &str = "include";
const FIRST_WITH_INCLUDE: u32 = 24;
/// Before `include`, the JDKs of Fedora, RHEL and SUSE had this switch for reading the system's policy.
const USE_SYSTEM_POLICY: &str = "security.useSystemPropertiesFile";
const SYSTEM_POLICY: &str = "/etc/crypto-policies/back-ends/java.config";
/// Java reads each of these lists up to the first missing number.
const NUMBERED_LISTS: [&str; 3] = ["security.provider.", "policy.url.", "login.config.url."];

pub struct Includes<'a> {
    jdk: &'a Jdk,
    /// The system properties that a path may name.
    properties: BTreeMap<String, String>,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    /// The real path of each file that was read.
    pub inlined: BTreeSet<PathBuf>,
}

impl<'a> Includes<'a> {
    pub fn new(jdk: &'a Jdk, vm_options: &[String]) -> Self {
        let home = jdk.home.path.to_string_lossy();
        let given = vm_options.iter().filter_map(|option| option.strip_prefix("-D")?.split_once('='));
        // Red Hat's JVM sets the last one by its machine's FIPS mode, which needs that machine's NSS.
        let fixed = [("java.home", &*home), ("file.separator", "/"), ("/", "/"), ("__redhat_fips__", "false")];
        let properties = given.chain(fixed).map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        Self { jdk, properties, open: Vec::new(), inlined: BTreeSet::new() }
    }

    /// The settings of `file`, with those of other files in place of the references to them.
    pub fn inline(&mut self, settings: Vec<Setting>, file: &Path, removed: &mut Removed) -> Result<Vec<Setting>> {
        let mut settings = self.with_included(settings, file, removed)?;
        let switch = settings.iter().rfind(|setting| setting.key == USE_SYSTEM_POLICY);
        if switch.is_some_and(|switch| switch.value.trim().eq_ignore_ascii_case("true")) {
            if self.jdk.home.target.is_host() && Path::new(SYSTEM_POLICY).is_file() {
                settings.extend(self.read(Path::new(SYSTEM_POLICY), removed)?);
            }
            settings.retain(|setting| setting.key != USE_SYSTEM_POLICY);
            settings.push(Setting { key: USE_SYSTEM_POLICY.into(), value: "false".into() });
        }
        Ok(settings)
    }

    fn with_included(&mut self, settings: Vec<Setting>, file: &Path, removed: &mut Removed) -> Result<Vec<Setting>> {
        let real = dunce::canonicalize(file)?;
        if self.open.contains(&real) {
            fail!("{} includes itself", file.display(); "repair that file, or choose another JDK with --jdk");
        }
        self.open.push(real.clone());
        let mut all = Vec::new();
        for setting in settings {
            if setting.key != INCLUDE || self.jdk.feature() < FIRST_WITH_INCLUDE {
                all.push(setting);
                continue;
            }
            // Where the including file is a link, Java versions differ on which folder counts.
            let named = self.expand(&setting.value);
            let places = [file, &real].map(|including| including.with_file_name("").join(&named));
            match places.iter().find(|place| place.is_file()) {
                Some(place) => all.extend(self.read(place, removed)?),
                None => {
                    removed.insert((format!("{INCLUDE} {}", setting.value), Objection::Missing));
                }
            }
        }
        self.open.pop();
        Ok(all)
    }

    fn read(&mut self, file: &Path, removed: &mut Removed) -> Result<Vec<Setting>> {
        if !file.starts_with(&self.jdk.home.path) {
            ui::note(format_args!("the runtime's java.security takes in the settings of {}", file.display()));
        }
        let settings = Properties::parse(&fs_err::read(file)?).settings;
        self.inlined.insert(dunce::canonicalize(file)?);
        self.with_included(settings, file, removed)
    }

    /// As in Java, a property that is not set stands for nothing.
    fn expand(&self, mut text: &str) -> String {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((property, after)) = rest.split_once('}')
        {
            expanded += before;
            expanded += self.properties.get(property).map_or("", String::as_str);
            text = after;
        }
        expanded + text
    }
}

/// A PKCS #11 provider with a configuration loads a library of the build machine, such as NSS. Where
/// that is missing, the first use of any cryptography fails.
pub fn remove_native_providers(settings: &mut Vec<Setting>, removed: &mut Removed) {
    for setting in std::mem::take(settings) {
        let is_configured = |(provider, _): (&str, &str)| provider.ends_with("SunPKCS11");
        if setting.key.starts_with(NUMBERED_LISTS[0]) && setting.value.trim().split_once(' ').is_some_and(is_configured)
        {
            removed.insert((setting.key, Objection::Outside));
        } else {
            settings.push(setting);
        }
    }
}

/// Renumbers the lists, so that removing one entry does not hide those after it.
pub fn close_gaps(settings: &mut [Setting]) {
    for list in NUMBERED_LISTS {
        let number_of = |setting: &Setting| setting.key.strip_prefix(list)?.parse::<u32>().ok();
        let numbers: BTreeSet<u32> = settings.iter().filter_map(number_of).collect();
        for setting in settings.iter_mut() {
            if let Some(number) = number_of(setting) {
                setting.key = format!("{list}{}", numbers.range(..=number).count());
            }
        }
    }
}
