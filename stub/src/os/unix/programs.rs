//! Makes this process become another program: a launcher, a start script or the JDK's `java`.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::ptr::null;
use std::{env, io};

use bstr::ByteSlice;
use rpack_contract::os::{EnvChanges, bytes, c_text, text_from_bytes};

use super::environment::change_env;
use crate::os::common::Argument;

/// The `PATH` that a script gets if the caller has none.
pub const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// POSIX has a script with no `#!` line run by the shell.
const DEFAULT_INTERPRETER: &str = "/bin/sh";
/// The dynamic loader and the C library read the variables whose names begin with these before `main`.
const READ_BY_LOADER: [&str; 5] = ["LD_", "DYLD_", "GLIBC_TUNABLES", "MALLOC_", "Malloc"];

/// Whether the variable has its effect only on a program that is started with it.
pub fn is_read_by_loader(variable: &str) -> bool {
    READ_BY_LOADER.iter().any(|start| variable.starts_with(start))
}

/// Becomes `program`, with this process's arguments. It keeps `in_use` open. Returns only on failure.
pub fn run_in_place(program: &Path, variables: EnvChanges, in_use: Option<&File>) -> io::Result<i32> {
    change_env(variables);
    if let Some(in_use) = in_use {
        // SAFETY: the descriptor is open, and this only clears its close-on-exec flag.
        unsafe { libc::fcntl(in_use.as_raw_fd(), libc::F_SETFD, 0) };
    }
    Err(become_program(program, env::args_os().collect(), &[]))
}

/// No process stands in for another here.
pub fn end_with_stand_in() {}

/// Becomes the JDK's `java`, under the name that this process was started by. Returns only on failure.
pub fn run_java(java: &Path, args: &[Argument]) -> io::Result<i32> {
    Err(become_program(java, env::args_os().take(1).collect(), args))
}

/// Becomes the script. Returns only on failure.
pub fn run_script(script: &Path, args: &[Argument]) -> io::Result<i32> {
    become_program(script, vec![script.into()], args);
    // The system refuses a script with no `#!` line, or one that has lost its mode in a zip.
    let mut words = interpreter_of(&fs::read(script)?);
    let interpreter = words[0].clone();
    words.push(script.into());
    let error = become_program(Path::new(&interpreter), words, args);
    Err(io::Error::other(format!("it needs {}: {error}", interpreter.display())))
}

/// The program that the `#!` line names, and then its argument if it has one.
fn interpreter_of(script: &[u8]) -> Vec<OsString> {
    let first_line = script.lines().next().unwrap_or_default();
    let command = first_line.strip_prefix(b"#!").unwrap_or_default().trim_ascii();
    if command.is_empty() {
        return vec![DEFAULT_INTERPRETER.into()];
    }
    command.splitn(2, u8::is_ascii_whitespace).map(|word| text_from_bytes(word.trim_ascii())).collect()
}

/// `words` begin with the name that the program is to see as its own, and `args` follow them.
fn become_program(program: &Path, mut words: Vec<OsString>, args: &[Argument]) -> io::Error {
    words.extend(args.iter().map(|arg| arg.text.clone()));
    let program = c_text(&bytes(program));
    let words: Vec<CString> = words.iter().map(|word| c_text(&bytes(word))).collect();
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([null()]).collect();
    // `Command::exec` would reset the caller's choice for SIGPIPE.
    // SAFETY: the texts are terminated and outlive the call, and their list ends in null.
    unsafe { libc::execv(program.as_ptr(), pointers.as_ptr()) };
    io::Error::last_os_error()
}

#[cfg(test)]
mod tests {
    use super::interpreter_of;

    #[test]
    fn the_first_line_names_the_interpreter() {
        assert_eq!(interpreter_of(b"#! /usr/bin/env  bash \r\necho"), ["/usr/bin/env", "bash"]);
        assert_eq!(interpreter_of(b"#!/bin/bash"), ["/bin/bash"]);
        assert_eq!(interpreter_of(b"echo\n#!/bin/bash"), ["/bin/sh"]);
        assert_eq!(interpreter_of(b""), ["/bin/sh"]);
    }
}
