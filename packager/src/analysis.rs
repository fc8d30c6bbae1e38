//! The first half of the pipeline, which writes nothing: request → app → JDK → modules.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::app::App;
use crate::app::entry::EntryPoint;
use crate::app::scan::Scanner;
use crate::error::fail;
use crate::jdk::Jdk;
use crate::jdk::choose::{self, Need};
use crate::modules::{self, Selection};
use crate::output::EarlierOutput;
use crate::request::naming::About;
use crate::request::{Job, Request};
use crate::target::Os;
use crate::{tree, ui};

/// All that is known of one target's app.
pub struct Analysis<'a> {
    pub request: &'a Request,
    pub app: App,
    pub about: About,
    pub jdk: Jdk,
    /// One for each launcher.
    pub entry_points: Vec<EntryPoint>,
    pub modules: Selection,
}

pub fn analyse(job: &Job) -> Result<Vec<Analysis<'_>>> {
    let earlier_output = EarlierOutput::in_folder(&job.output, job.checksums);
    let is_output = |path: &Path| earlier_output.contains(path);
    let mut scanner = Scanner::new(modules::interests());
    let apps: Vec<App> =
        job.requests.iter().map(|request| App::read(request, &mut scanner, &is_output)).collect::<Result<_>>()?;
    ui::step("scanned the jars");

    let mut need = Need { least: 0, preferred: 0 };
    for (request, app) in job.requests.iter().zip(&apps) {
        let for_modules = if app.module_path.is_empty() && request.jmods.is_empty() { 0 } else { 11 };
        for launcher in &request.launchers {
            need.least = need.least.max(app.java_needed(launcher)?).max(for_modules);
        }
        need.preferred =
            need.preferred.max(need.least).max(app.findings.newest_class.as_ref().map_or(0, |(java, _)| *java));
    }
    let homes = choose::choose(&job.requests, need)?;
    for home in &homes {
        ui::note(format_args!("{} gets Java {} from {}", home.target, home.version, home.path.display()));
    }

    let analyse_target = |((request, app), home)| {
        let (request, app): (&Request, App) = (request, app);
        let jdk = Jdk::open(home, &request.jmods)?;
        let entry_point = |launcher| app.entry_point(launcher, jdk.feature(), jdk.has_javafx());
        let entry_points: Vec<_> = request.launchers.iter().map(entry_point).collect::<Result<_>>()?;
        let modules = modules::select(request, &app, &jdk, &entry_points)?;
        let analysis = Analysis { request, about: About::new(request, &app)?, app, jdk, entry_points, modules };
        analysis.check_javafx()?;
        analysis.suggest_gui();
        Ok(analysis)
    };
    let analyses = job.requests.par_iter().zip(apps).zip(homes).map(analyse_target).collect();
    ui::step("chose the modules");
    analyses
}

impl Analysis<'_> {
    /// JavaFX's jars differ between platforms only in their native libraries.
    fn check_javafx(&self) -> Result<()> {
        let (target, app) = (self.request.target, &self.app);
        if self.jdk.has_javafx()
            || !app.carries_javafx()
            || !self.entry_points.iter().any(|entry_point| entry_point.is_javafx)
        {
            return Ok(());
        }
        let natives = app
            .findings
            .native_libraries
            .iter()
            .map(|place| &*place.entry)
            .chain(app.files.files.keys().map(String::as_str));
        let natives: Vec<&str> = natives.map(tree::file_name).collect();
        let has_toolkit = |os: Os| natives.contains(&os.library("glass").as_str());
        if has_toolkit(target.os()) {
            return Ok(());
        } else if !target.is_host() || [Os::Linux, Os::Windows, Os::Macos].into_iter().any(has_toolkit) {
            fail!("the app's JavaFX has no native libraries for {target}";
                  "give that target its own JavaFX, as module-path under [target.{target}] in rpack.toml");
        }
        ui::warn(format_args!(
            "the app's JavaFX has no {}; add JavaFX's native libraries with --include",
            target.os().library("glass")
        ));
        Ok(())
    }

    fn suggest_gui(&self) {
        const WINDOWS: [&str; 5] = [
            "javax/swing/JFrame",
            "javax/swing/JOptionPane",
            "javax/swing/SwingUtilities",
            "java/awt/Frame",
            "java/awt/EventQueue",
        ];
        let main = &self.entry_points[0];
        // Many console apps carry a library with a window that they never open.
        let own_package = tree::parent(&main.class.replace('.', "/")).to_owned();
        let places = self
            .app
            .findings
            .mentions
            .values()
            .flat_map(|mentions| WINDOWS.iter().filter_map(|class| mentions.classes.get(class.as_bytes())));
        let opens_windows = main.is_javafx
            || main.jdk_classes.iter().any(|class| WINDOWS.contains(&class.as_str()))
            || places.into_iter().any(|place| tree::parent(&place.entry) == own_package);
        if opens_windows && !self.request.launchers.iter().any(|launcher| launcher.gui) {
            ui::hint("this app opens windows; with --gui it needs no console, and gets a .app or a menu entry");
        }
    }
}
