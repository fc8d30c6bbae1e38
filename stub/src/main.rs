//! Rust's usual start-up code ignores SIGPIPE, hooks SIGSEGV and reopens closed standard streams.
//! The JVM must find the process as the caller left it, so this is a C `main`.
#![no_main]

// SAFETY: with `no_main`, nothing else in the program defines this symbol.
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    rpack_stub::main()
}
