//! Shows the splash that `-splash:` or the manifest names, before any Java code runs.

use std::ffi::CString;
use std::path::PathBuf;

use rpack_contract::app::layout;

use crate::jvm::{SplashLibrary, Vm};
use crate::os;
use crate::plan::Plan;

struct Splash {
    file: PathBuf,
    /// The name by which the app knows the splash. If there is a `jar`, this is an entry of it.
    name: CString,
    jar: Option<CString>,
}

/// macOS shows it only once there is a `vm`. As with `java`, a failure is silent.
pub fn show(plan: &Plan, vm: Option<Vm>) -> Option<()> {
    if plan.options.last("-Djava.awt.headless=") == Some(b"true") {
        return None;
    }
    let splash = find(plan)?;
    let library = SplashLibrary::start(&plan.runtime.libraries, plan.app.settings.java, vm)?;
    let file = library.choose_scale(os::c_text(&os::bytes(&splash.file)))?;
    library.show(&file)?;
    library.set_source(&splash.name, splash.jar.as_deref())
}

fn find(plan: &Plan) -> Option<Splash> {
    if let Some(file) = &plan.options.splash {
        return Some(Splash { file: os::text_from_bytes(file).into(), name: os::c_text(file), jar: None });
    }
    // The packager has copied the manifest's splash out of the jar.
    let entry = plan.app.settings.manifest.splash.as_ref()?;
    let file_name = entry.rsplit('/').next()?;
    Some(Splash {
        file: plan.app.path(layout::SPLASH_DIR).join(file_name),
        name: os::c_text(entry.as_bytes()),
        jar: Some(os::c_text(&os::bytes(plan.main_jar()?))),
    })
}
