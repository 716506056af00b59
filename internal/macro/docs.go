package macro

// Schema returns the JSON Schema of a macro file.
func Schema() []byte { return []byte("{}\n") }

// Guide returns the Markdown that teaches an agent to write macros.
func Guide() string { return "# Writing Rote macros\n" }

// Reference returns the Markdown of docs/steps.md.
func Reference() string { return "# Steps\n" }
