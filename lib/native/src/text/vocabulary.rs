//! Words as numbers.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

/// Numbers the distinct words in the order in which they are first seen.
#[derive(Default)]
pub struct Vocabulary {
    table: HashTable<Entry>,
    /// The words, end to end.
    letters: String,
    ends: Vec<u32>,
}

struct Entry {
    id: u32,
    start: u32,
    end: u32,
}

impl Vocabulary {
    /// Give a word's number, which is `len()` if the word is new.
    #[inline]
    pub fn id(&mut self, word: &str) -> u32 {
        let hash = xxh3_64(word.as_bytes());
        let letters = self.letters.as_bytes();
        match self.table.find(hash, |entry| &letters[entry.start as usize..entry.end as usize] == word.as_bytes()) {
            Some(entry) => entry.id,
            None => self.add(word, hash),
        }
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

    #[cold]
    fn add(&mut self, word: &str, hash: u64) -> u32 {
        let (id, start) = (self.len() as u32, self.letters.len() as u32);
        self.letters.push_str(word);
        let end = u32::try_from(self.letters.len()).expect("the distinct words take less than 4 GB");
        self.ends.push(end);
        let letters = self.letters.as_bytes();
        let rehash = |entry: &Entry| xxh3_64(&letters[entry.start as usize..entry.end as usize]);
        self.table.insert_unique(hash, Entry { id, start, end }, rehash);
        id
    }
}
