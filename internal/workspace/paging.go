package workspace

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"

	"rote/internal/store"
)

// Page asks for a part of a list. A cursor names the last row that was seen, so rows that come or go meanwhile shift no other.
type Page struct {
	Limit  int    `json:"limit,omitempty" range:"1 1000"`
	Cursor string `json:"cursor,omitempty"`
}

// More is a part of each list's answer.
type More struct {
	// NextCursor is empty on the last page.
	NextCursor string `json:"nextCursor,omitempty"`
}

const (
	defaultPage    = 50
	maxCursorBytes = 64 << 10
)

type cursor struct {
	List string `json:"l"`
	store.Mark
}

// paged gives one page of the list with that name. fetch gives rows in the order of their marks.
func paged[T any](p Page, list string, fetch func(store.Window) []T, mark func(T) store.Mark) ([]T, More, error) {
	if p.Limit < 0 || p.Limit > MaxPage {
		return nil, More{}, invalid("limit must be from 1 to %d", MaxPage)
	}
	at := cursor{List: list}
	if p.Cursor != "" {
		text, err := base64.RawURLEncoding.DecodeString(p.Cursor[:min(len(p.Cursor), maxCursorBytes)])
		if at.List = ""; err != nil || json.Unmarshal(text, &at) != nil || at.List != list {
			return nil, More{}, invalid("the cursor is not a nextCursor of this list; leave it out to begin again")
		}
	}
	limit := cmp.Or(p.Limit, defaultPage)
	rows := fetch(store.Window{After: at.Mark, Limit: limit + 1})
	if len(rows) <= limit {
		return rows, More{}, nil
	}
	text, err := json.Marshal(cursor{list, mark(rows[limit-1])})
	return rows[:limit], More{base64.RawURLEncoding.EncodeToString(text)}, err
}

// pagedByText is paged for a short list that has been read whole. No two rows have the same key.
func pagedByText[T any](p Page, list string, rows []T, key func(T) string) ([]T, More, error) {
	return paged(p, list, func(w store.Window) []T {
		rows = slices.DeleteFunc(rows, func(row T) bool { return key(row) <= w.After.Text })
		slices.SortFunc(rows, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
		return rows[:min(len(rows), w.Limit)]
	}, func(row T) store.Mark { return store.Mark{Text: key(row)} })
}
