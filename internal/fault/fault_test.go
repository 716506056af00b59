package fault

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestFrom(t *testing.T) {
	inner := New(StaleRef, "gone")
	for err, want := range map[error][2]string{
		fmt.Errorf("step 2: %w", inner):       {"STALE_REF", "step 2: gone"},
		fmt.Errorf("x: %w", context.Canceled): {"CANCELLED", "the call was cancelled"},
		context.DeadlineExceeded:              {"TIMEOUT", "time ran out: context deadline exceeded"},
		errors.New("100%"):                    {"INTERNAL", "100%"},
	} {
		if got := From(err); [2]string{string(got.Code), got.Message} != want || !Is(err, Conflict, got.Code) || Is(err, Conflict) {
			t.Errorf("got %+v, want %v", got, want)
		}
	}
	if inner.Message != "gone" || Is(nil, Internal) {
		t.Error("From changed its argument, or nil has a code")
	}
}

func TestContain(t *testing.T) {
	run := func(do func() error) (err error) {
		defer Contain(&err)
		return do()
	}
	if err := run(func() error { panic("on purpose") }); !Is(err, Internal) {
		t.Errorf("a panic gave %v", err)
	}
	if err := run(func() error { return New(Timeout, "late") }); !Is(err, Timeout) {
		t.Errorf("an error became %v", err)
	}
}
