package fault

import (
	"errors"
	"strings"
)

type advised struct {
	error
	advice string
}

func (a advised) Error() string { return a.error.Error() + a.advice }
func (a advised) Unwrap() error { return a.error }

// ForAgents ends an error with advice that only an agent can follow, such as to call a tool.
func ForAgents(err error, advice string) error { return advised{err, "; " + advice} }

// ForPeople is From without that advice.
func ForPeople(err error) *Error {
	problem := From(err)
	if a, hasAdvice := errors.AsType[advised](err); hasAdvice {
		problem.Message = strings.Replace(problem.Message, a.Error(), a.error.Error(), 1)
	}
	return problem
}
