//! Moves a launch on Windows to the launcher's UTF-8 twin, if the system's code page cannot spell its paths.

use rpack_contract::app::layout;

use crate::os;
use crate::plan::Plan;
use crate::support::code_page::CodePage;
use crate::support::failure::Failure;
use crate::support::handoff::{self, ForTwin};
use crate::support::trace::trace;

/// Returns the twin's exit status, or `None` if this process is to run the app itself.
pub fn run_if_needed(plan: &Plan) -> Result<Option<i32>, Failure> {
    let app = &plan.app;
    let Some(system_code_page) = os::code_page().map(CodePage) else { return Ok(None) };
    if app.runs_in_twin() || plan.essential_texts().iter().all(|text| os::fits_code_page(text)) {
        return Ok(None);
    }
    // Java 8 takes the code page from the locale, so a twin cannot help it.
    if app.settings.java == 8 {
        if os::fits_code_page(app.home.as_os_str()) {
            return Ok(None);
        }
        return Err(Failure::new(format!(
            "Java 8 cannot run from {}, since this system's code page lacks some of its letters.\n\
             Move the app to another folder.",
            app.home.display()
        )));
    }

    let twin = app.path(layout::UTF8_LAUNCHER);
    trace!("handing over to {}", twin.display());
    let for_twin = ForTwin { launcher_index: app.launcher_index, is_windowed: os::is_windowed(), system_code_page };
    match os::run_in_place(&twin, handoff::to_twin(&app.started_file, for_twin), None) {
        Ok(status) => Ok(Some(status)),
        Err(error) => Err(Failure::cannot_run(&twin, error).with_advice_to_reinstall()),
    }
}
