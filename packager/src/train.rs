//! `--train`: runs the app once, and ships an archive of the classes that it loaded.

use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use memchr::memmem;
use rpack_stub::digest;
use rpack_stub::settings::{self, Settings, Trained};
use rpack_stub::startup_cache::class_list::ClassList;
use rpack_stub::startup_cache::dump::{Dump, Reach};
use rpack_stub::startup_cache::recording::{add_recorded, record_into};
use rpack_stub::startup_cache::{alias_for_home, fit};

use crate::error::{Hint, fail};
use crate::layout::Package;
use crate::request::Training;
use crate::{host, ui};

const ARCHIVE: &str = "lib/rpack/startup.jsa";
const TIME_TO_STOP: Duration = Duration::from_secs(3);
/// The jars' time while the archive is made: any fixed one by which their records can be found in it.
const JAR_TIME: u64 = 1_234_567_890;

pub fn add_archive(package: &mut Package<'_>) -> Result<()> {
    let (request, settings) = (package.request, package.launchers[0].settings.clone());
    let Some(training) = &request.training else { return Ok(()) };
    if !request.target.is_host() {
        ui::warn(format_args!(
            "{} is not trained, since this machine cannot run it; it will warm itself",
            request.target
        ));
        return Ok(());
    }
    let vm_options: Vec<_> = request.launchers[0].vm_options.iter().map(|option| option.as_str().into()).collect();
    let Some(options) = fit::archive_options(&vm_options, settings.java).filter(|_| settings.java >= 11) else {
        fail!("--train cannot make an archive for this app"; "it needs Java 11 or later, and no agent or class-sharing option among the JVM options");
    };

    let scratch = tempfile::Builder::new().prefix("rpack-train-").tempdir()?;
    let folder = &dunce::canonicalize(scratch.path())?;
    let home_in = |root: &str| folder.join(root).join(package.shape.in_home(""));
    let (classes, log) = (folder.join("recorded"), folder.join("run.log"));
    let mut recording =
        Settings { self_warming: false, single_instance: false, ignore_user_options: true, ..settings.clone() };
    recording.jvm_options.extend(record_into(&classes, settings.java).iter().map(ToString::to_string));
    let mut tree = package.tree.clone();
    tree.put(package.shape.in_home(&settings::path(0)), recording.to_text());
    let launcher = &package.launchers[0].path;
    if request.target.os() == crate::target::Os::Macos {
        tree.put_executable(launcher, crate::sign::macho::sign(&tree.files[launcher].content, &settings.name, None)?.0);
    }
    fs_err::create_dir(folder.join("app"))?;
    tree.save(&folder.join("app"), |_, _, _| false)?;
    // Before Java 25, the JVM never checks a time that was 0.
    set_jar_times(&home_in("app"), &settings, if settings.java < 25 { 0 } else { JAR_TIME })?;
    let code_digests = || {
        settings
            .code
            .iter()
            .map(|jar| digest::of_file(&home_in("app").join(jar)).unwrap_or_default())
            .collect::<Vec<_>>()
    };
    let before = code_digests();

    run(&folder.join("app").join(launcher), training, &log)?;
    let mut list = ClassList::default();
    add_recorded(&mut list, &classes, settings.java);
    anyhow::ensure!(list.line_count() > 0, "the training run did not start:\n{}", tail(&log));
    anyhow::ensure!(code_digests() == before, "the app changed its own jars in the training run");

    // A class from an archive reports the jar's path in it as its code source, wherever the app now
    // lies. So the app's own classes can ship only where an alias makes that path right everywhere.
    let (home, runtime) = (home_in("app"), home_in("app").join("jre"));
    let alias =
        if settings.module_path.is_empty() && !settings.has_unusual_urls { alias_for_home(&home, true) } else { None };
    for reach in alias.as_ref().map(|_| Reach::App).into_iter().chain([Reach::Jdk]) {
        let dump = Dump {
            settings: &settings,
            runtime: &runtime,
            home: alias.as_ref().unwrap_or(&home),
            options: &options,
            folder,
            must_give_way: &|| false,
        };
        if !dump.make(&list, reach)? {
            continue;
        }
        let archive = made_portable(fs_err::read(dump.archive())?, folder);
        fs_err::write(dump.archive(), &archive)?;

        // Prove it where a user would have it: at another path, with other times.
        fs_err::rename(folder.join("app"), folder.join("moved"))?;
        set_jar_times(&home_in("moved"), &settings, JAR_TIME + 1000)?;
        let survives = Dump { home: &home_in("moved"), runtime: &home_in("moved").join("jre"), ..dump }.loads()?;
        fs_err::rename(folder.join("moved"), folder.join("app"))?;
        if survives {
            let digest = digest::of_files(settings.code.iter().map(|jar| home.join(jar)).chain([dump.archive()]));
            let has_app_classes = reach == Reach::App;
            ui::step(format_args!(
                "trained an archive of {}",
                if has_app_classes { "the app's and the JDK's classes" } else { "the JDK's classes" }
            ));
            package.tree.put(package.shape.in_home(ARCHIVE), archive);
            for launcher in &mut package.launchers {
                let (archive, digest, options) = (ARCHIVE.to_owned(), digest.clone(), options.clone());
                launcher.settings.trained = Some(Trained { archive, digest, has_app_classes, options });
            }
            return Ok(());
        }
    }
    Err(anyhow::anyhow!("the JVM made no usable archive:\n{}", tail(&folder.join("dump.log"))))
        .hint("leave out --train: the app then warms itself")
}

fn run(launcher: &Path, training: &Training, log: &Path) -> Result<()> {
    ui::note(format_args!("training: running the app for up to {} s", training.limit.as_secs()));
    let output = fs_err::File::create(log)?.into_file();
    let mut command = Command::new(launcher);
    command.args(&training.args).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let mut app = command.spawn().context("cannot start the training run")?;
    match wait(&mut app, training.limit)? {
        Some(status) if status.success() => {}
        // Not an error, since checkers and the like report their findings this way.
        Some(status) => ui::warn(format_args!(
            "the training run ended with {status}, so it may not have loaded what a real run does:\n{}",
            tail(log)
        )),
        None => {
            ui::note("training: stopping the app, which is still running");
            host::ask_to_stop(&mut app)?;
            if wait(&mut app, TIME_TO_STOP)?.is_none() {
                app.kill()?;
                app.wait()?;
            }
        }
    }
    Ok(())
}

fn wait(app: &mut Child, limit: Duration) -> Result<Option<ExitStatus>> {
    let started = Instant::now();
    while app.try_wait()?.is_none() && started.elapsed() < limit {
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(app.try_wait()?)
}

fn tail(log: &Path) -> String {
    let bytes = fs_err::read(log).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(2000)..]).into_owned();
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

fn set_jar_times(home: &Path, settings: &Settings, seconds: u64) -> Result<()> {
    for jar in settings.code.iter().map(|jar| home.join(jar)).filter(|jar| jar.is_file()) {
        fs_err::OpenOptions::new()
            .write(true)
            .open(jar)?
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))?;
    }
    Ok(())
}

/// Blanks out the training folder's path, and turns off the JVM's check of each jar's time, which
/// any copy would fail. The launcher checks the jars' contents instead.
fn made_portable(mut archive: Vec<u8>, folder: &Path) -> Vec<u8> {
    // In HotSpot's `AOTClassLocation`, the flag `_check_time` lies this far before `_timestamp`.
    const FLAG_BEFORE_TIME: usize = 16;
    const PATH_AFTER_TIME: usize = 16;
    for time in memmem::find_iter(&archive, &JAR_TIME.to_le_bytes()).collect::<Vec<_>>() {
        let is_record = |flag: &usize| archive[*flag] == 1 && archive.get(time + PATH_AFTER_TIME) == Some(&b'/');
        if let Some(flag) = time.checked_sub(FLAG_BEFORE_TIME).filter(is_record) {
            archive[flag] = 0;
        }
    }
    let path = folder.as_os_str().as_encoded_bytes();
    for start in memmem::find_iter(&archive, path).collect::<Vec<_>>() {
        archive[start + 1..start + path.len()].fill(b'_');
    }
    archive
}
