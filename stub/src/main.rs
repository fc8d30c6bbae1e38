//! The launcher's entry point, which is a C `main`.
//!
//! Rust's usual start-up code ignores SIGPIPE, hooks SIGSEGV and reopens closed standard streams,
//! but the JVM must find the process as the caller left it.
#![no_main]

// SAFETY: with `no_main`, nothing else in the program defines this symbol.
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    rpack_stub::main()
}
