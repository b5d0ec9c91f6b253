//! Words as numbers.

use hashbrown::HashTable;

use super::Token;
use super::head::{HEAD_BYTES, hash_of, head_of};

/// Numbers the distinct words in the order in which they are first seen.
#[derive(Default)]
pub struct Vocabulary {
    table: HashTable<Entry>,
    /// The words, end to end.
    letters: String,
    ends: Vec<u32>,
}

struct Entry {
    head: [u8; HEAD_BYTES],
    id: u32,
}

impl Vocabulary {
    /// Give a word's number, which is `len()` if the word is new.
    #[inline]
    pub fn id(&mut self, word: &str) -> u32 {
        self.find_or_add(word, head_of(word.as_bytes(), word.len()))
    }

    /// Do as `id` does for a token's text, but faster.
    #[inline]
    pub fn id_of(&mut self, token: &Token<'_>) -> u32 {
        self.find_or_add(token.text, token.head)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn word(&self, id: u32) -> &str {
        let start = id.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.letters[start as usize..self.ends[id as usize] as usize]
    }

    /// Give the words in the order of their numbers.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.word(id))
    }

    #[inline(always)]
    fn find_or_add(&mut self, word: &str, head: u128) -> u32 {
        let (hash, head) = (hash_of(head, word.as_bytes()), head.to_le_bytes());
        let is_it = |entry: &Entry| entry.head == head && (word.len() < HEAD_BYTES || self.word(entry.id) == word);
        match self.table.find(hash, is_it) {
            Some(entry) => entry.id,
            None => self.add(word, head, hash),
        }
    }

    #[cold]
    fn add(&mut self, word: &str, head: [u8; HEAD_BYTES], hash: u64) -> u32 {
        let id = self.len() as u32;
        self.letters.push_str(word);
        self.ends.push(u32::try_from(self.letters.len()).expect("the distinct words take less than 4 GB"));
        let mut table = std::mem::take(&mut self.table);
        let rehash = |entry: &Entry| hash_of(u128::from_le_bytes(entry.head), self.word(entry.id).as_bytes());
        table.insert_unique(hash, Entry { head, id }, rehash);
        self.table = table;
        id
    }
}
