package maven

import "slices"

// lastOfEach keeps one item for each key: the last, in the place of the first.
func lastOfEach[T any, K comparable](items []T, key func(*T) K) []T {
	var kept []T
	places := make(map[K]int, len(items))
	for _, item := range items {
		k := key(&item)
		if place, seen := places[k]; seen {
			kept[place] = item
		} else {
			places[k], kept = len(kept), append(kept, item)
		}
	}
	return slices.Clip(kept)
}

func distinct[T comparable](items []T) []T {
	return lastOfEach(items, func(item *T) T { return *item })
}

// mergeInOrder inserts each missing item of more before the next item of more that merged contains, or else at the end.
func mergeInOrder[T comparable](merged, more []T) []T {
	position := len(merged)
	for _, item := range slices.Backward(more) {
		if index := slices.Index(merged, item); index >= 0 {
			position = min(position, index)
		} else {
			merged = slices.Insert(merged, position, item)
		}
	}
	return merged
}
