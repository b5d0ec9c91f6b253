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

/// Tokens that wait to be numbered together. Most lookups miss the cache, and in a tight loop their waits overlap.
#[derive(Default)]
pub struct TokenBatch {
    /// Each token's head and its length in bytes.
    tokens: Vec<([u8; HEAD_BYTES], u32)>,
    /// The tokens that fill their heads, end to end.
    long: String,
}

impl TokenBatch {
    #[inline]
    pub fn push(&mut self, token: &Token<'_>) {
        self.tokens.push((token.head.to_le_bytes(), token.text.len() as u32));
        if token.text.len() >= HEAD_BYTES {
            self.long.push_str(token.text);
        }
    }
}

impl Vocabulary {
    /// Give a word's number, which is `len()` if the word is new.
    #[inline]
    pub fn id(&mut self, word: &str) -> u32 {
        self.find_or_add(word.as_bytes(), head_of(word.as_bytes(), word.len()))
    }

    /// Do as `id` does for a token's text, but faster.
    #[inline]
    pub fn id_of(&mut self, token: &Token<'_>) -> u32 {
        self.find_or_add(token.text.as_bytes(), token.head)
    }

    /// Empty a batch, and put its tokens' numbers in `ids`.
    pub fn number<'a>(&mut self, batch: &mut TokenBatch, ids: impl Iterator<Item = &'a mut u32>) {
        let mut long = batch.long.as_bytes();
        for ((head, length), id) in batch.tokens.iter().zip(ids) {
            let length = *length as usize;
            let word =
                if length < HEAD_BYTES { &head[..length] } else { long.split_off(..length).expect("it was pushed") };
            *id = self.find_or_add(word, u128::from_le_bytes(*head));
        }
        batch.tokens.clear();
        batch.long.clear();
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
    fn find_or_add(&mut self, word: &[u8], head: u128) -> u32 {
        let (hash, head) = (hash_of(head, word), head.to_le_bytes());
        let is_it =
            |entry: &Entry| entry.head == head && (word.len() < HEAD_BYTES || self.word(entry.id).as_bytes() == word);
        match self.table.find(hash, is_it) {
            Some(entry) => entry.id,
            None => self.add(word, head, hash),
        }
    }

    #[cold]
    fn add(&mut self, word: &[u8], head: [u8; HEAD_BYTES], hash: u64) -> u32 {
        let id = self.len() as u32;
        self.letters.push_str(str::from_utf8(word).expect("a word is text"));
        self.ends.push(u32::try_from(self.letters.len()).expect("the distinct words take less than 4 GB"));
        let mut table = std::mem::take(&mut self.table);
        let rehash = |entry: &Entry| hash_of(u128::from_le_bytes(entry.head), self.word(entry.id).as_bytes());
        table.insert_unique(hash, Entry { head, id }, rehash);
        self.table = table;
        id
    }
}
