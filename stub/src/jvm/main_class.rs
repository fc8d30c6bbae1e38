//! Loads the app's main class, and gives the manifest its effect where the JDK would not.

use std::ffi::CStr;
use std::path::Path;

use rpack_contract::app::settings::Entry;

use super::helper::{Helper, LaunchMode};
use super::native::references::{Local, Outcome};
use super::native::types::{Class, JavaString};
use super::system;
use crate::plan::Plan;

/// `LauncherHelper` loads the class wherever it can, so that manifests, JavaFX and new forms of
/// `main` work as each Java version defines them.
pub fn load<'env>(helper: &Helper<'env>, plan: &Plan) -> Outcome<Local<'env, Class>> {
    let env = helper.env;
    let entry = &plan.app.settings.entry;
    if *entry != Entry::Jar {
        apply_manifest(helper, plan)?;
    }
    match entry {
        Entry::Jar => helper.load_main_class(LaunchMode::Jar, &main_jar(helper, plan)?),
        Entry::Class(class) | Entry::Script(class) => helper.load_main_class(LaunchMode::Class, &env.string(class)?),
        Entry::Module(module) => helper.load_main_class(LaunchMode::Module, &env.string(module)?),
        Entry::Method { class, .. } | Entry::JavaFx(class) => system::load_app_class(env, class),
    }
}

fn main_jar<'env>(helper: &Helper<'env>, plan: &Plan) -> Outcome<Local<'env, JavaString>> {
    helper.os_string(plan.main_jar().map(Path::as_os_str).unwrap_or_default())
}

/// Does what `LauncherHelper` does with the manifest only when it starts a jar.
fn apply_manifest(helper: &Helper<'_>, plan: &Plan) -> Outcome<()> {
    const MODULES: &CStr = c"jdk/internal/module/Modules";

    let env = helper.env;
    let manifest = &plan.app.settings.manifest;
    if manifest.agent {
        let instrumentation = env.class(c"sun/instrument/InstrumentationImpl")?;
        let jar = main_jar(helper, plan)?;
        env.call_static_void(&instrumentation, c"loadAgent", &[(&jar).into()])?;
    }
    if let Some(packages) = &manifest.add_exports {
        grant_access(helper, packages, Access::Export)?;
    }
    if let Some(packages) = &manifest.add_opens {
        grant_access(helper, packages, Access::Open)?;
    }
    if manifest.native_access {
        env.call_static_void(&env.class(MODULES)?, c"addEnableNativeAccessToAllUnnamed", &[])?;
    }
    if manifest.final_field_mutation {
        env.call_static_void(&env.class(MODULES)?, c"addEnableFinalMutationToAllUnnamed", &[])?;
    }
    Ok(())
}

#[derive(PartialEq)]
enum Access {
    Export,
    Open,
}

fn grant_access(helper: &Helper<'_>, packages: &str, access: Access) -> Outcome<()> {
    let packages = helper.env.string(packages)?;
    let opens = access == Access::Open;
    helper.env.call_static_void(&helper.class, c"addExportsOrOpens", &[(&packages).into(), opens.into()])
}
