package fault

import (
	"fmt"
	"testing"
)

func TestOnlyAgentsGetTheirAdvice(t *testing.T) {
	err := fmt.Errorf("step 2: %w", ForAgents(New(NotFound, "there is no action a; try get_it"), "try get_it"))
	if got := From(err); got.Code != NotFound || got.Message != "step 2: there is no action a; try get_it; try get_it" {
		t.Errorf("an agent gets %+v", got)
	}
	if got := ForPeople(err); got.Code != NotFound || got.Message != "step 2: there is no action a; try get_it" {
		t.Errorf("a person gets %+v", got)
	}
}
