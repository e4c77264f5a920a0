//! The crate's one stable sort. Each call of `sort_by` would be compiled as a whole sort of its own.

/// The indices of `keys`, from the least key to the greatest. Equal ones keep their order.
pub(crate) fn order(keys: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    order
}

/// `items` in the [`order`] of their keys.
pub(crate) fn sorted_by<T: Clone>(items: &[T], key: impl Fn(&T) -> f64) -> Vec<T> {
    let keys: Vec<f64> = items.iter().map(key).collect();
    order(&keys).into_iter().map(|index| items[index].clone()).collect()
}
