package page

// ring keeps the latest items of a stream.
type ring[T any] struct {
	items []T
	most  int
	// added counts all items ever, and evicted those that were pushed out since the last clear.
	added, evicted int
}

func (r *ring[T]) add(item T) {
	if len(r.items) == r.most {
		var none T
		r.items[0], r.items = none, r.items[1:]
		r.evicted++
	}
	r.items = append(r.items, item)
	r.added++
}

// since gives the items that came after so many had been added.
func (r *ring[T]) since(added int) []T {
	return r.items[max(0, len(r.items)-(r.added-added)):]
}

func (r *ring[T]) clear() { r.items, r.evicted = nil, 0 }
