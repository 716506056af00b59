package macro

// Example shows a step type to someone who writes steps by hand.
type Example struct {
	Type    StepType
	Summary string
	JSON    string
}

// Examples gives one for each step type, but for those that only imports need.
func Examples() (examples []Example) {
	for _, spec := range stepTable {
		if !spec.has(forImports) {
			examples = append(examples, Example{spec.name, spec.summary, spec.example})
		}
	}
	return examples
}
