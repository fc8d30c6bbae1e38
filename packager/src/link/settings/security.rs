//! Makes `java.security` stand on its own.
//!
//! That file can draw on other files, and Java fails where one of them is missing. So what they say on the build
//! machine is written into the file itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rpack_java_files::properties::{Properties, Setting};

use super::removals::{Objection, Removals};
use crate::error::fail;
use crate::jdk::Jdk;
use crate::ui;

const INCLUDE: &str = "include";
const FIRST_JAVA_WITH_INCLUDE: u32 = 24;
/// Before `include`, the JDKs of Fedora, RHEL and SUSE had this switch for reading the system's policy.
const USE_SYSTEM_POLICY: &str = "security.useSystemPropertiesFile";
const SYSTEM_POLICY: &str = "/etc/crypto-policies/back-ends/java.config";
const PROVIDER_LIST: &str = "security.provider.";
/// The keys of each of these lists end in a number, and Java reads a list up to the first number that is missing.
const NUMBERED_LISTS: [&str; 3] = [PROVIDER_LIST, "policy.url.", "login.config.url."];

/// Puts the settings of other files in place of the references to them.
pub struct Inliner<'a> {
    jdk: &'a Jdk,
    /// The system properties that the path of an included file may name.
    system_properties: BTreeMap<String, String>,
    /// The real paths of the files that are being read, outermost first.
    include_chain: Vec<PathBuf>,
    inlined_files: BTreeSet<PathBuf>,
}

impl<'a> Inliner<'a> {
    pub fn new(jdk: &'a Jdk, vm_options: &[String]) -> Self {
        let java_home = jdk.java_home.path.to_string_lossy();
        let given = vm_options.iter().filter_map(|option| option.strip_prefix("-D")?.split_once('='));
        // Red Hat's JVM sets the last one by its machine's FIPS mode, which needs that machine's NSS.
        let fixed = [("java.home", &*java_home), ("file.separator", "/"), ("/", "/"), ("__redhat_fips__", "false")];
        let system_properties = given.chain(fixed).map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        Self { jdk, system_properties, include_chain: Vec::new(), inlined_files: BTreeSet::new() }
    }

    /// Returns the real path of each file whose settings were taken in.
    pub fn into_inlined_files(self) -> BTreeSet<PathBuf> {
        self.inlined_files
    }

    /// Takes the settings of the JDK's file at `path`, and returns them with those of the files that they refer to.
    pub fn inline(&mut self, settings: Vec<Setting>, path: &str, removals: &mut Removals) -> Result<Vec<Setting>> {
        let mut settings = self.with_included(settings, &self.jdk.java_home.path.join(path), removals)?;
        let switch = settings.iter().rfind(|setting| setting.key == USE_SYSTEM_POLICY);
        if switch.is_some_and(|switch| switch.value.trim().eq_ignore_ascii_case("true")) {
            if self.jdk.java_home.target.is_host() && Path::new(SYSTEM_POLICY).is_file() {
                settings.extend(self.read(Path::new(SYSTEM_POLICY), removals)?);
            }
            settings.retain(|setting| setting.key != USE_SYSTEM_POLICY);
            settings.push(Setting { key: USE_SYSTEM_POLICY.into(), value: "false".into() });
        }
        Ok(settings)
    }

    /// Replaces each `include` among the settings of `file`.
    fn with_included(&mut self, settings: Vec<Setting>, file: &Path, removals: &mut Removals) -> Result<Vec<Setting>> {
        let real_file = dunce::canonicalize(file)?;
        if self.include_chain.contains(&real_file) {
            fail!("{} includes itself", file.display(); "repair that file, or choose another JDK with --jdk");
        }
        self.include_chain.push(real_file.clone());
        let mut all = Vec::new();
        for setting in settings {
            if setting.key != INCLUDE || self.jdk.feature() < FIRST_JAVA_WITH_INCLUDE {
                all.push(setting);
                continue;
            }
            let included = self.expand_properties(&setting.value);
            // Where the including file is a link, Java versions differ on which folder counts.
            let candidates = [file, &real_file].map(|including| including.with_file_name("").join(&included));
            match candidates.iter().find(|candidate| candidate.is_file()) {
                Some(found) => all.extend(self.read(found, removals)?),
                None => removals.add(format!("{INCLUDE} {}", setting.value), Objection::Missing),
            }
        }
        self.include_chain.pop();
        Ok(all)
    }

    fn read(&mut self, file: &Path, removals: &mut Removals) -> Result<Vec<Setting>> {
        if !file.starts_with(&self.jdk.java_home.path) {
            ui::note(format_args!("the runtime's java.security takes in the settings of {}", file.display()));
        }
        let settings = Properties::parse(&fs_err::read(file)?).settings;
        self.inlined_files.insert(dunce::canonicalize(file)?);
        self.with_included(settings, file, removals)
    }

    /// Replaces each `${name}`. As in Java, a property that is not set stands for nothing.
    fn expand_properties(&self, mut text: &str) -> String {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((name, after)) = rest.split_once('}')
        {
            expanded += before;
            expanded += self.system_properties.get(name).map_or("", String::as_str);
            text = after;
        }
        expanded + text
    }
}

/// A PKCS #11 provider with a configuration loads a library of the build machine, such as NSS. Where
/// that is missing, the first use of any cryptography fails.
pub fn without_native_providers(settings: Vec<Setting>, removals: &mut Removals) -> Vec<Setting> {
    let mut kept = Vec::new();
    for setting in settings {
        if setting.key.starts_with(PROVIDER_LIST)
            && let Some((provider, _configuration)) = setting.value.trim().split_once(' ')
            && provider.ends_with("SunPKCS11")
        {
            removals.add(setting.key, Objection::Outside);
        } else {
            kept.push(setting);
        }
    }
    kept
}

/// Numbers the entries of each list from 1, so that removing one entry does not hide those after it.
pub fn renumber_lists(settings: &mut [Setting]) {
    for list in NUMBERED_LISTS {
        let number_of = |setting: &Setting| setting.key.strip_prefix(list)?.parse::<u32>().ok();
        let numbers: BTreeSet<u32> = settings.iter().filter_map(number_of).collect();
        for setting in settings.iter_mut() {
            if let Some(number) = number_of(setting) {
                let new_number = numbers.range(..=number).count();
                setting.key = format!("{list}{new_number}");
            }
        }
    }
}
