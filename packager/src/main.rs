//! The `rpack` program. All its work is in the library, which the tests call too.

/// Linking makes many short-lived buffers on all cores, which this serves with far fewer page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rpack::main()
}
