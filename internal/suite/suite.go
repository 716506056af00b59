// Package suite holds what the parts of the test workspace hand each other: tests, reusable actions, environments and
// the outcomes of executions. It knows no database and no browser, and all of it can travel as JSON.
package suite

import "rote/internal/macro"

// Test is one version of a test. With no commands it is a manual one.
type Test struct {
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Priority    string   `json:"priority,omitempty"`
	Steps       []Step   `json:"steps"`
}

// Step is two sentences for a person, and the commands that automate them.
type Step struct {
	Action   string       `json:"action"`
	Expected string       `json:"expected,omitempty"`
	Commands []macro.Step `json:"commands,omitempty"`
}

// Action is a list of commands that tests share.
type Action struct {
	ID       string       `json:"id,omitempty"`
	Name     string       `json:"name"`
	Commands []macro.Step `json:"commands"`
	// SavesLogin has the action run once, as a precondition, and later tests begin with the cookies and storage it left.
	SavesLogin bool `json:"savesLogin,omitempty"`
}

// Environment is where tests run.
type Environment struct {
	ID      string `json:"id,omitempty"`
	Name    string `json:"name"`
	BaseURL string `json:"baseUrl"`
	// Origins may be given secret variables, as that of BaseURL may.
	Origins   []string   `json:"origins,omitempty"`
	Variables []Variable `json:"variables,omitempty"`
}

// Variable is written {{key}}. It has its value only in a Job.
type Variable struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret"`
}

// Case is a test with all that it needs to be scored or executed.
type Case struct {
	// ID and Version are empty for a test from a file that the workspace does not know.
	ID      string `json:"id,omitempty"`
	Version int    `json:"version,omitempty"`
	// Folder holds the names from the project's top down.
	Folder []string `json:"folder,omitempty"`
	Test
	Preconditions []Action `json:"preconditions,omitempty"`
	Cleanups      []Action `json:"cleanups,omitempty"`
	// Callees holds each action that a call can reach, under the name or id that the call gives.
	Callees map[string]Action `json:"callees,omitempty"`
}

// Part says where in a test a command stands.
type Part string

// The parts. A command of a called action stands where its call does.
const (
	InPrecondition Part = "precondition"
	InStep         Part = "step"
	InCleanup      Part = "cleanup"
)

// Place names a command. Numbers count from 1.
type Place struct {
	Part Part `json:"part"`
	// Step is the number of the test's step, or 0 outside them.
	Step int `json:"step"`
	// Action is the name of the reusable action that holds the command, if one does.
	Action string `json:"action,omitempty"`
	// Command counts within the action if there is one, and else within the step.
	Command int `json:"command"`
}
