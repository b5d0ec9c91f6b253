//! What a word is, for pages, queries, shingles, topics and the crawler alike.
//!
//! A word is a run of letters, marks and digits, in NFKC and case-folded, with the digits of every script as ASCII
//! ones. A single letter keeps an ending as in C++ or C#. Scripts that are written without spaces give overlapping
//! pairs of characters instead.

mod ascii;
mod characters;
mod compounds;
mod dictionary;
mod forms;
mod head;
mod short_words;
mod term_counter;
mod vocabulary;
mod words;

use head::{hash_of, head_of};

pub use characters::{is_unspaced, without_accents};
pub use dictionary::dictionary_words;
pub use forms::for_each_token;
pub use short_words::{ShortWords, whole_word};
pub use term_counter::{TermCounter, TermCounts};
pub use vocabulary::{TokenBatch, Vocabulary};
pub use words::{count_words, for_each_word};

/// A longer word is cut to this length, in pages and queries alike, so it is still found.
pub const MAX_WORD_CHARS: usize = 255;

/// A word, or a further form under which the words from `position` on are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Normalised, but not stemmed. Never empty.
    pub text: &'a str,
    /// The first 16 bytes of `text`, filled up with zeros. It tells short tokens apart without a look at their length.
    pub head: u128,
    pub kind: TokenKind,
    /// How many words of the text come before it.
    pub position: u32,
    /// The bytes `start..end` of the text are what it was read from. Both are character boundaries.
    pub start: usize,
    pub end: usize,
}

impl<'a> Token<'a> {
    /// Hash the text, the same on every machine.
    #[inline]
    pub fn hash(&self) -> u64 {
        hash_of(self.head, self.text.as_bytes())
    }

    fn new(text: &'a str, kind: TokenKind, position: u32, start: usize, end: usize) -> Self {
        Self { text, head: head_of(text.as_bytes(), text.len()), kind, position, start, end }
    }
}

/// Only a `Word` takes up a position and adds to a text's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// Words without the punctuation between them: `wifi` for Wi-Fi, `25000` for 25,000.
    Joined,
    /// A name in code, with its punctuation: `__init__`, `std::vector`, `--force`.
    Name,
    /// One character of a script that is read in pairs.
    Character,
    /// A short word of such a script, where it is no part of a longer one.
    WholeWord,
}

/// How many words a text has, and whether one was cut at `MAX_WORD_CHARS`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordCount {
    pub words: u32,
    pub cut: bool,
}
