package importer

import (
	"slices"
	"strings"
	"unicode"

	"rote/internal/lazy"
)

// field is what a column of a table of test cases holds.
type field int

const (
	caseID field = iota
	title
	description
	preconditions
	folder
	tags
	priority
	stepNumber
	action
	stepData
	expected
	fieldCount
)

// headers has each field's usual names. Where a row fills several columns of a field, the earlier name wins.
func headers(f field) []string {
	return strings.Split([...]string{
		caseID:        "Test Case ID|Case ID|Test ID|TC ID|ID|Key|Issue Key|Issue ID|Test Key|External ID|Test Case Identifier|Test Case No",
		title:         "Title|Test Case Title|Test Title|Test Case Name|Test Name|Case Name|Name|Summary|Test Summary|Test Case|Test Scenario|Scenario|Test Case Description",
		description:   "Description|Test Description|Objective|Test Objective",
		preconditions: "Preconditions|Precondition|Prerequisites|Prerequisite",
		folder:        "Section Hierarchy|Folder Path|Folder|Test Repository Path|Test Repository Folder|Section|Test Suite|Suite|Subject|Area Path|Module",
		tags:          "Tags|Tag|Labels|Label|Keywords",
		priority:      "Priority|Importance",
		stepNumber:    "Step Number|Step No|Step #|Step Name|Step Name (Design Steps)",
		action: "Steps (Step)|Test Script (Step-by-Step) - Step|Description (Design Steps)|Step Action|Step Actions|Steps Actions|Step Description|Action|Actions|" +
			"Test Steps|Steps|Test Step|Step|Test Script (Plain Text)|Procedure",
		stepData: "Test Script (Step-by-Step) - Test Data|Step Data|Steps Data|Test Data|Data",
		expected: "Steps (Expected Result)|Test Script (Step-by-Step) - Expected Result|Expected (Design Steps)|Step Expected|Step Expected Result|Steps Result|" +
			"Expected Result|Expected Results|Expected Outcome|Expected",
	}[f], "|")
}

// foldHeader also takes off the number that tells a repeated header from the first, as Jira has one for each label.
func foldHeader(name string) string {
	if at := strings.LastIndex(name, " ("); at > 0 && strings.Trim(name[at:], " (0123456789)") == "" {
		name = name[:at]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// layout holds the columns of each field.
type layout [fieldCount][]int

func layoutOf(columns []string) (l layout) {
	byName := map[string][]int{}
	for i, column := range columns {
		byName[foldHeader(column)] = append(byName[foldHeader(column)], i)
	}
	for f := range fieldCount {
		for _, name := range headers(f) {
			l[f] = append(l[f], byName[foldHeader(name)]...)
		}
	}
	return l
}

func (l layout) reads(column int) bool {
	return slices.ContainsFunc(l[:], func(columns []int) bool { return slices.Contains(columns, column) })
}

// record is a row's cells by field.
type record [fieldCount]string

var bareNumber = lazy.Regexp(`^(?i:step\s*)?(\d+)\.?$`)

func (l layout) record(row []string) (r record) {
	for f, columns := range l {
		for _, column := range columns {
			cell := strings.TrimSpace(strings.ReplaceAll(row[column], "\r\n", "\n"))
			switch number := bareNumber().FindStringSubmatch(cell); {
			case field(f) == tags:
				r[tags] += cell + "\n"
			// Some tools call the step's number "Step", and others its text.
			case number != nil && (field(f) == stepNumber || field(f) == action && len(columns) > 1):
				r[stepNumber] = number[1]
			case r[f] == "":
				r[f] = cell
			}
		}
	}
	return r
}
