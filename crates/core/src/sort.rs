//! Stable sorts that share one body. Each use of the standard library's compiles a whole sort of its own.

use std::cmp::Ordering;

/// Sorts `items` by `compare`.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    exchange(items, swaps);
}

/// Each item's key is worked out once.
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect();
    exchange(items, swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])));
}

fn exchange<T>(items: &mut [T], swaps: Vec<usize>) {
    swaps.into_iter().enumerate().for_each(|(place, other)| items.swap(place, other));
}

/// For each place in turn, the one whose item must change places with it.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // An item that started in an earlier place has been swapped on from there.
        while order[place] < place {
            order[place] = order[order[place]];
        }
    }
    order
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn equal_keys_keep_their_order(mut items: Vec<(u8, u8)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0 % 8);
            super::by_key(&mut items, |item| item.0 % 8);
            assert_eq!(items, expected);
        }
    }
}
