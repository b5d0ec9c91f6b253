//! Which texts are worth an exact comparison. The cost is linear in the texts, however large a bucket is.

use std::cmp::Reverse;

use super::Sketch;

/// How buckets are searched.
#[derive(Clone, Copy)]
pub struct Search {
    /// A text is compared with this many before it in a bucket, and with as many of the bucket's likely leaders.
    pub reach: usize,
    /// Sketches that agree in fewer values are no candidates.
    pub least_agreement: u8,
    /// A text that agrees this well with none of a bucket's likely leaders becomes one.
    pub usual_agreement: u8,
    /// Of a text's candidates, so many of the earliest are kept, and so many of the closest among the rest.
    pub earliest: usize,
    pub closest: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    pub earlier: u32,
    pub text: u32,
    pub agreement: u8,
}

/// Give each text its candidates among earlier texts. An entry is a band's key and the row of a text in `sketches`.
pub fn find_candidates(mut entries: Vec<(u64, u32)>, sketches: &[Sketch], search: Search) -> Vec<Candidate> {
    entries.sort_unstable();
    entries.dedup();
    let buckets: Vec<&[(u64, u32)]> = entries.chunk_by(|a, b| a.0 == b.0).filter(|bucket| bucket.len() > 1).collect();
    let mut places: Vec<(u32, u32, u32)> = Vec::new();
    for (number, bucket) in buckets.iter().enumerate() {
        places.extend(bucket.iter().enumerate().map(|(place, &(_, text))| (text, number as u32, place as u32)));
    }
    places.sort_unstable();

    let mut leaders: Vec<Vec<u32>> = vec![Vec::new(); buckets.len()];
    let (mut kept, mut found) = (Vec::new(), Vec::new());
    for own_places in places.chunk_by(|a, b| a.0 == b.0) {
        let text = own_places[0].0;
        let compare = |earlier: u32| Candidate {
            earlier,
            text,
            agreement: sketches[text as usize].agreement(&sketches[earlier as usize]),
        };
        let is_close = |candidate: &Candidate| candidate.agreement >= search.least_agreement;
        found.clear();
        for &(_, number, place) in own_places {
            let (bucket, leaders, place) = (buckets[number as usize], &mut leaders[number as usize], place as usize);
            if bucket.len() > search.reach {
                let from = found.len();
                found.extend(leaders.iter().copied().map(compare).filter(is_close));
                if leaders.len() < search.reach && found[from..].iter().all(|c| c.agreement < search.usual_agreement) {
                    leaders.push(text);
                }
            }
            let before = &bucket[place.saturating_sub(search.reach)..place];
            found.extend(before.iter().map(|&(_, earlier)| compare(earlier)).filter(is_close));
        }
        found.sort_unstable_by_key(|candidate| candidate.earlier);
        found.dedup();
        if let Some(rest) = found.get_mut(search.earliest..) {
            rest.sort_unstable_by_key(|candidate| (Reverse(candidate.agreement), candidate.earlier));
        }
        kept.extend(found.iter().take(search.earliest + search.closest));
    }
    kept
}
