//! rpack as the tests run it. On Linux, apps for this machine get the launcher that cargo has just built beside
//! this program, so that an edit in `stub/` is tested at once.

use std::env;
use std::process::ExitCode;

/// The real rpack has this allocator too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let wants_committed = env::var_os("RPACK_TEST_LAUNCHER").is_some_and(|value| value == "committed");
    if wants_committed || !cfg!(target_os = "linux") {
        return rpack::main();
    }
    let fresh_launcher = env::current_exe().unwrap().with_file_name("launcher-under-test");
    rpack::main_with_host_launcher(Some(&fresh_launcher))
}
