//! Passes over many of a shard's postings, for the tables and topics that are derived from the index.

use foldhash::HashMap;

use super::Shard;
use super::layout::Position;

/// Give the page and the count of every posting, term after term.
pub fn all_postings(shard: &Shard) -> (Vec<u32>, Vec<u32>) {
    let (mut pages, mut counts) = (Vec::new(), Vec::new());
    for row in 0..shard.term_count() {
        let postings = shard.postings(row);
        for block in 0..postings.block_count() {
            counts.extend_from_slice(&postings.block_counts(block)[..postings.block_pages(block).len()]);
        }
        pages.extend(postings.pages);
    }
    (pages, counts)
}

/// Call `take` with each page that holds a term, and with its positions there.
pub fn for_each_page(shard: &Shard, term_row: usize, mut take: impl FnMut(u32, &[Position])) {
    let (postings, mut positions) = (shard.postings(term_row), Vec::new());
    for row in 0..postings.pages.len() {
        positions.clear();
        postings.positions(shard, row, &mut positions);
        take(postings.pages[row], &positions);
    }
}

/// Count in the main text how often each pair stands side by side, on how many pages, and each of its two terms.
pub fn count_pairs(shard: &Shard, pairs: &[(&str, &str)]) -> Vec<[i64; 4]> {
    // The texts are laid end to end as numbers, with 0 between pages and for every term that is in no pair.
    let mut origins = vec![0];
    for page in 0..shard.pages() {
        origins.push(origins[page] + shard.text_words(page as u32) as usize + 1);
    }
    let mut text = vec![0u32; origins[shard.pages()]];
    let mut terms: HashMap<&str, (u32, i64)> = HashMap::default();
    for term in pairs.iter().flat_map(|&(first, second)| [first, second]) {
        let number = terms.len() as u32 + 1;
        terms.entry(term).or_insert_with(|| {
            let mut count = 0;
            if let Some(row) = shard.term_row(term) {
                for_each_page(shard, row, |page, positions| {
                    let words = &mut text[origins[page as usize]..][..shard.text_words(page) as usize];
                    for position in positions.iter().filter(|position| position.is_word()) {
                        let Some(word) = words.get_mut(position.place() as usize) else { break };
                        *word = number;
                        count += 1;
                    }
                });
            }
            (number, count)
        });
    }

    let key = |(first, second): &(&str, &str)| [terms[first].0, terms[second].0];
    let mut seen: HashMap<[u32; 2], (i64, i64, usize)> = pairs.iter().map(|pair| (key(pair), (0, 0, 0))).collect();
    for page in 0..shard.pages() {
        for two in text[origins[page]..origins[page + 1]].windows(2).filter(|two| two[0] > 0 && two[1] > 0) {
            if let Some((together, pages, next_page)) = seen.get_mut(&[two[0], two[1]]) {
                *together += 1;
                *pages += i64::from(*next_page <= page);
                *next_page = page + 1;
            }
        }
    }
    let counts = |pair: &(&str, &str)| {
        let (together, pages, _) = seen[&key(pair)];
        [together, pages, terms[pair.0].1, terms[pair.1].1]
    };
    pairs.iter().map(counts).collect()
}
