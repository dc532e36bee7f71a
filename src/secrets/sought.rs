//! The byte strings that a search looks for, and what the decoders need to know about them.

use super::forms::EscapeSet;
use super::index::Index;
use super::origin::Origin;

/// Text with white space inside is also sought without it, if this many bytes are left.
const SHORTEST_FOLDED: usize = 8;

/// How a needle spells its secret, where decoding the searched text would not get there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The secret or a part of it, as it is.
    Verbatim,
    /// With every escape in it resolved, as a search resolves those of its text.
    Unescaped,
    /// The bytes that it stands for, which are no text.
    Bytes,
    /// In another character set, which this names.
    Charset(&'static str),
}

/// What is known of one sought byte string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needle {
    /// Which of the finder's sources it came from.
    pub source: usize,
    pub spelling: Spelling,
    /// The id of the text that this is another spelling of.
    pub spells: Option<usize>,
    /// The strongest origin under which its parts and spellings were learnt.
    pub origin: Option<Origin>,
    /// Whether excerpts of it are taken out of messages.
    pub has_excerpts: bool,
}

impl Needle {
    pub fn verbatim(source: usize) -> Self {
        Self { source, spelling: Spelling::Verbatim, spells: None, origin: None, has_excerpts: false }
    }
}

#[derive(Clone, Default)]
pub struct Sought {
    pub exact: Index<Needle>,
    /// The needles that have white space, without it.
    pub folded: Index<Needle>,
    /// The escapes that could spell a needle.
    pub escapes: EscapeSet,
    /// Whether a needle is text beyond ASCII.
    pub has_wide_text: bool,
    /// The length of the longest needle that has white space.
    pub longest_spaced: usize,
}

impl Sought {
    /// Adds a needle, and gives its id in [`Self::exact`].
    pub fn insert(&mut self, bytes: &[u8], needle: Needle) -> Option<usize> {
        let id = self.exact.insert(bytes, needle)?;
        if needle.spelling != Spelling::Bytes {
            self.escapes = self.escapes.union(EscapeSet::needed_for(bytes));
            self.has_wide_text |= !bytes.is_ascii();
            if bytes.iter().any(u8::is_ascii_whitespace) {
                self.longest_spaced = self.longest_spaced.max(bytes.len());
                let folded = fold(bytes);
                if folded.len() >= SHORTEST_FOLDED {
                    self.folded.insert(&folded, needle);
                }
            }
        }
        Some(id)
    }

    /// No text of fewer bytes holds a copy.
    pub fn shortest(&self) -> usize {
        self.exact.shortest().min(self.folded.shortest())
    }
}

/// The bytes without their white space.
pub fn fold(bytes: &[u8]) -> Vec<u8> {
    // Writing every byte and keeping only some has no branch to mispredict.
    let (mut folded, mut kept) = (vec![0; bytes.len()], 0);
    for &byte in bytes {
        folded[kept] = byte;
        kept += usize::from(!byte.is_ascii_whitespace());
    }
    folded.truncate(kept);
    folded
}
