//! Formats that double a special character, or put another before it.

use super::escapes::{Escape, Meaning, one_byte};

/// A quote inside single quotes: `''` in YAML, SQL and PowerShell, and `'\''` or `'"'"'` in a POSIX shell.
pub const SINGLE_QUOTES: Escape = Escape {
    name: "single quotes",
    leads: b"'",
    needs: b"'",
    read: |text| {
        let spellings: [&[u8]; 3] = [br"'\''", br#"'"'"'"#, b"''"];
        one_byte(b'\'', spellings.iter().find(|spelling| text.starts_with(spelling))?.len())
    },
};

/// `""` in CSV.
pub const DOUBLE_QUOTES: Escape = Escape { name: "CSV", leads: b"\"", needs: b"\"", read: doubled };

/// `$$` in Compose files and makefiles, and Terraform's `$${`.
pub const DOLLARS: Escape = Escape { name: "template", leads: b"$", needs: b"$", read: doubled };

/// `%%` in systemd units and batch files, and Terraform's `%%{`.
pub const PERCENTS: Escape = Escape { name: "template", leads: b"%", needs: b"%", read: doubled };

/// PowerShell's escapes inside double quotes.
pub const BACKTICKS: Escape = Escape {
    name: "PowerShell",
    leads: b"`",
    needs: b"`$\"",
    read: |text| one_byte(*text.get(1).filter(|next| b"`$\"".contains(next))?, 2),
};

fn doubled(text: &[u8]) -> Option<(Meaning, usize)> {
    one_byte(*text.get(1).filter(|&&next| next == text[0])?, 2)
}
