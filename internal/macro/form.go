package macro

// Form says what a step type takes, for an editor that has a field for each part.
type Form struct {
	// Verb begins the step in words, and Summary says what it does.
	Verb, Summary           string
	TakesTarget, TakesValue bool
	// Value says what the value is.
	Value   string
	Options []string
}

// Form is empty for a type that there is not.
func (t StepType) Form() Form {
	spec, isKnown := specs[t]
	if !isKnown {
		return Form{}
	}
	return Form{spec.verb, spec.summary, spec.target != none, spec.value.need != none, spec.value.about, spec.allOptions()}
}
