//! Writes to standard output from the core, so that a large result is never in memory whole.

use std::io::{self, ErrorKind, Write as _};
use std::time::Duration;

use crate::error::{Code, Error, Result};

/// How long to wait for the reader of a full pipe that does not block.
const PAUSE: Duration = Duration::from_millis(1);

/// Runs some work with a sink that prints. A reader that has had enough is no error.
pub fn printing<T>(work: impl FnOnce(&mut dyn FnMut(&str)) -> Result<T>) -> Result<T> {
    let mut written = Ok(());
    let result = work(&mut |text| {
        if written.is_ok() {
            written = print(text.as_bytes());
        }
    })?;
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(Code::InvalidArgument, format!("cannot write standard output: {error}")))
        }
        _ => Ok(result),
    }
}

fn print(mut bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    while !bytes.is_empty() {
        match patiently(|| out.write(bytes))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            count => bytes = &bytes[count..],
        }
    }
    patiently(|| out.flush())
}

/// Tries again while the stream is full. Node.js makes a pipe non-blocking for all who share it.
fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                std::thread::sleep(PAUSE);
            }
            result => return result,
        }
    }
}
