//! Wakes a process when another has put a file into a folder, through a named pipe in that folder.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rpack_contract::os::{bytes, c_text};

const PIPE_NAME: &str = "doorbell";

pub struct Doorbell(File);

impl Doorbell {
    pub fn install(folder: &Path) -> io::Result<Self> {
        let path = folder.join(PIPE_NAME);
        let c_path = c_text(&bytes(&path));
        // If the pipe exists already, this fails and the old one serves.
        // SAFETY: the path is terminated.
        unsafe { libc::mkfifo(c_path.as_ptr(), libc::S_IRUSR | libc::S_IWUSR) };
        // Holding the writing end too keeps reads blocking while nobody else has the pipe open.
        File::options().read(true).write(true).open(path).map(Self)
    }

    pub fn wait(&mut self) -> io::Result<()> {
        self.0.read_exact(&mut [0])
    }

    pub fn ring(folder: &Path) {
        let pipe = File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(folder.join(PIPE_NAME));
        if let Ok(mut pipe) = pipe {
            let _ = pipe.write_all(&[1]);
        }
    }
}
