use napi_derive::napi;

use super::guard;
use super::options::{File, NativeOptions, inputs};
use super::review::Style;
use crate::commands::check::{self, Check};
use crate::report::check::Gate;

#[napi(object)]
pub struct Subject {
    pub stack: String,
    pub project: String,
    pub resources: String,
}

#[napi(object)]
pub struct CheckGate {
    pub allow_undecided: bool,
}

#[napi(object)]
pub struct CheckReport {
    pub text: String,
    pub failed: bool,
    pub warnings: Vec<String>,
}

#[napi]
pub fn read_pack_config(bytes: &[u8]) -> napi::Result<String> {
    guard(|| check::read_pack_config(bytes))
}

#[napi]
pub struct NativeCheck {
    check: Check,
    subjects: Vec<check::Subject>,
}

#[napi]
impl NativeCheck {
    #[napi(constructor)]
    pub fn new(files: Vec<File>, options: &NativeOptions) -> napi::Result<Self> {
        let (check, subjects) = guard(|| Check::open(&inputs(&files), &options.get()))?;
        Ok(Self { check, subjects })
    }

    #[napi]
    pub fn take_subjects(&mut self) -> Vec<Subject> {
        let convert = |check::Subject { stack, project, resources }| Subject { stack, project, resources };
        self.subjects.drain(..).map(convert).collect()
    }

    #[napi]
    pub fn printable_lines(&self, text: String) -> napi::Result<Vec<String>> {
        guard(|| Ok(self.check.printable_lines(&text)))
    }

    #[napi]
    pub fn report(&self, results: String, gate: CheckGate, style: Style) -> napi::Result<CheckReport> {
        let gate = if gate.allow_undecided { Gate::Violated } else { Gate::ViolatedOrUndecided };
        guard(|| {
            let report = self.check.report(&results, gate)?;
            let text = report.print(style.format(), style.color());
            Ok(CheckReport { text, failed: report.fails(), warnings: self.check.warnings.clone() })
        })
    }
}
