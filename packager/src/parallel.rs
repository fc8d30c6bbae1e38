//! Works on many items at once, and hands the results on in their order, with little memory for those that wait.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use rayon::prelude::*;

/// Each thread needs its share of memory, so there is a limit.
const MOST_THREADS: usize = 8;
/// When results of this size wait for a slow one before them, no new item is begun.
const WAITING_BYTES_PER_THREAD: usize = 8 << 20;

/// Calls `work` for each item on all cores, and `take` for each item and its result in the order of `items`.
pub fn in_order<Item: Sync, Made: AsRef<[u8]> + Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Result<Made> + Sync,
    take: impl FnMut(&Item, Made) -> Result<()> + Send,
) -> Result<()> {
    let threads = rayon::current_num_threads().min(MOST_THREADS);
    let queue = Mutex::new(Queue { items, take, begun: 0, taken: 0, waiting: BTreeMap::new(), room: 0 });
    let locked = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let work_while_there_is_room = |_| {
        loop {
            let Some(index) = locked().begin() else { return Ok(()) };
            let finished = work(&items[index]).and_then(|made| locked().finish(index, made));
            if finished.is_err() {
                locked().room = 0;
                return finished;
            }
        }
    };
    // No thread ever waits for another. They all stop when the room is used up, and then start anew.
    while locked().taken < items.len() {
        locked().room = WAITING_BYTES_PER_THREAD * threads;
        (0..threads).into_par_iter().with_max_len(1).try_for_each(work_while_there_is_room)?;
    }
    Ok(())
}

struct Queue<'a, Item, Made, Take> {
    items: &'a [Item],
    take: Take,
    begun: usize,
    taken: usize,
    waiting: BTreeMap<usize, Made>,
    /// So many more bytes may wait. Once it is zero, it stays so until all threads have stopped.
    room: usize,
}

impl<Item, Made: AsRef<[u8]>, Take: FnMut(&Item, Made) -> Result<()>> Queue<'_, Item, Made, Take> {
    fn begin(&mut self) -> Option<usize> {
        if self.room == 0 || self.begun == self.items.len() {
            return None;
        }
        self.begun += 1;
        Some(self.begun - 1)
    }

    fn finish(&mut self, index: usize, made: Made) -> Result<()> {
        self.room = self.room.saturating_sub(made.as_ref().len());
        self.waiting.insert(index, made);
        while let Some(next) = self.waiting.remove(&self.taken) {
            if self.room > 0 {
                self.room += next.as_ref().len();
            }
            (self.take)(&self.items[self.taken], next)?;
            self.taken += 1;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    #[test]
    fn results_come_in_order_even_when_they_outgrow_the_room() {
        let sizes: Vec<usize> = (0..60).map(|number| if number % 7 == 0 { 70 << 20 } else { number }).collect();
        let mut taken = Vec::new();
        let take = |&size: &usize, made: Vec<u8>| {
            taken.push((size, made.len()));
            Ok(())
        };
        in_order(&sizes, |&size| Ok(vec![0; size]), take).unwrap();
        assert_eq!(taken, sizes.iter().map(|&size| (size, size)).collect::<Vec<_>>());
    }

    #[test]
    fn an_error_ends_the_work() {
        let fails_at_five = |&number: &u8| {
            ensure!(number != 5, "five");
            Ok([number])
        };
        let numbers: Vec<u8> = (0..100).collect();
        assert_eq!(in_order(&numbers, fails_at_five, |_, _| Ok(())).unwrap_err().to_string(), "five");
    }
}
