package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/lazy"
	"rote/internal/sheet"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// manualCase is the rows of one test case.
type manualCase struct {
	line int
	record
	steps []record
}

// readCases gives the manual tests of a table, and remarks on what it left out.
func readCases(name string, content []byte, o sheet.Options) (tests []workspace.BundledTest, remarks []string, err error) {
	o.Wanted = slices.Concat(headers(title), headers(caseID), headers(priority), headers(preconditions))
	rows, err := sheet.Read(name, bytes.NewReader(content), o)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = rows.Close() }()
	l := layoutOf(rows.Columns())
	if l[title] == nil || l[action] == nil && l[expected] == nil && l[description] == nil {
		return nil, nil, invalid("%s: a table of test cases needs a column such as Title, and one such as Steps or Expected Result, but its columns are %.400q; rename them, in the file or with --columns",
			name, strings.Join(rows.Columns(), ", "))
	}
	cases, unread, err := gather(rows, l)
	for i := 0; err == nil && i < len(cases); i++ {
		test := cases[i].test()
		tests, err = append(tests, test), inRow(cases[i].line, checkCase(test))
	}
	if err == nil && len(tests) == 0 {
		err = invalid("it has a header, and no test case below it")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	if remarks = rows.Notes(); unread != nil {
		remarks = append(remarks, fmt.Sprintf("these columns are left out, as a test has no such field: %.1000s", strings.Join(unread, ", ")))
	}
	return tests, remarks, nil
}

func inRow(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("row %d: %w", line, err)
}

// gather puts the rows of each case together, and names the columns that hold something which no field takes.
func gather(rows sheet.Rows, l layout) (cases []*manualCase, unread []string, _ error) {
	isFilled, lineOf := make([]bool, len(rows.Columns())), map[string]int{}
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		for i, cell := range row {
			isFilled[i] = isFilled[i] || strings.TrimSpace(cell) != ""
		}
		r, line := l.record(row), rows.Line()
		switch {
		case len(cases) > 0 && cases[len(cases)-1].goesOnIn(r):
		case r[title] == "" && r[caseID] == "" && !r.hasStep():
			continue
		case lineOf[r[caseID]] > 0:
			return nil, nil, inRow(line, invalid("the id %.60q is also that of the case in row %d; keep the rows of a case together, under one title", r[caseID], lineOf[r[caseID]]))
		case r[title] == "":
			return nil, nil, inRow(line, invalid("a test case begins here, and has no title"))
		case len(cases) == workspace.MaxSelected:
			return nil, nil, inRow(line, fault.New(fault.LimitExceeded, "a file may hold %d test cases at most", workspace.MaxSelected))
		default:
			if cases = append(cases, &manualCase{line: line}); r[caseID] != "" {
				lineOf[r[caseID]] = line
			}
		}
		cases[len(cases)-1].add(r)
	}
	for i, column := range rows.Columns() {
		if isFilled[i] && !l.reads(i) {
			unread = append(unread, column)
		}
	}
	return cases, unread, nil
}

func (r record) hasStep() bool { return r[action]+r[stepData]+r[expected] != "" }

// goesOnIn reports whether a row is a further step of the case. Its other cells are then empty or repeated.
func (c *manualCase) goesOnIn(r record) bool {
	differs := func(f field) bool { return r[f] != "" && r[f] != c.record[f] }
	if differs(caseID) || differs(title) {
		return false
	}
	if r[caseID] != "" || r[title] == "" {
		return true
	}
	beginsAnew := len(c.steps) > 0 && (r[stepNumber] == "1" || len(numbered(r[action])) > 1)
	return r.hasStep() && !beginsAnew && !differs(folder)
}

func (c *manualCase) add(r record) {
	for f := range stepNumber {
		// The bound keeps the search short. What is that long is refused anyway.
		if cell := strings.TrimSpace(r[f]); c.record[f] == "" {
			c.record[f] = cell
		} else if (f == tags || f == description || f == preconditions) && len(c.record[f]) <= 4*workspace.MaxDescription && !strings.Contains(c.record[f], cell) {
			c.record[f] += "\n" + cell
		}
	}
	if r.hasStep() {
		c.steps = append(c.steps, r)
	}
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func split(text, separators string) (parts []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if part = oneLine(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// SplitFolder reads a folder's path, with >, / or \ between its names.
func SplitFolder(path string) []string { return split(path, `>/\`) }

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + ": " + text
}

func joined(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}

func (c *manualCase) test() workspace.BundledTest {
	r := c.record
	test := suite.Test{
		Title: oneLine(r[title]), Priority: oneLine(r[priority]), Tags: slices.Compact(slices.Sorted(slices.Values(split(r[tags], ",;\n")))),
		Description: joined("\n\n", r[description], labelled("Preconditions", r[preconditions]), labelled("Former id", r[caseID])),
	}
	steps := c.steps
	if len(steps) == 1 {
		steps = unfold(steps[0])
	}
	for _, step := range steps {
		deed := joined("\n", step[action], labelled("Data", step[stepData]))
		if last := len(test.Steps) - 1; deed == "" && last >= 0 {
			test.Steps[last].Expected = joined("\n", test.Steps[last].Expected, step[expected])
		} else {
			test.Steps = append(test.Steps, suite.Step{Action: cmp.Or(deed, test.Title), Expected: step[expected]})
		}
	}
	return workspace.BundledTest{Folder: SplitFolder(r[folder]), Test: test}
}

// item is an entry of a numbered list.
type item struct {
	number int
	text   string
}

var itemStart = lazy.Regexp(`(?mi)^[ \t]*(?:step[ \t]*)?(\d{1,4})(?:[.:](?:[ \t]+|$|(\pL))|\)[ \t]*)`)

// numbered gives the entries of a cell that is a list with rising numbers, and else nil.
func numbered(cell string) (items []item) {
	starts := itemStart().FindAllStringSubmatchIndex(cell, -1)
	for i, start := range starts {
		number, _ := strconv.Atoi(cell[start[2]:start[3]])
		if i == 0 && start[0] > 0 || i > 0 && number <= items[i-1].number {
			return nil
		}
		from, to := start[1], len(cell)
		if start[4] >= 0 {
			from = start[4]
		}
		if i+1 < len(starts) {
			to = starts[i+1][0]
		}
		items = append(items, item{number, strings.TrimSpace(cell[from:to])})
	}
	return items
}

// unfold makes steps of a numbered list in one cell. Results and data go to the steps with their numbers. Without
// numbers, the data is for the first step and the result for the last.
func unfold(whole record) []record {
	deeds := numbered(whole[action])
	if len(deeds) < 2 {
		return []record{whole}
	}
	steps, at := make([]record, len(deeds)), map[int]int{}
	for i, deed := range deeds {
		steps[i][action], at[deed.number] = deed.text, i
	}
	for f, otherwise := range map[field]int{stepData: 0, expected: len(steps) - 1} {
		items := numbered(whole[f])
		if items == nil || slices.ContainsFunc(items, func(it item) bool { return deeds[at[it.number]].number != it.number }) {
			steps[otherwise][f] = whole[f]
			continue
		}
		for _, it := range items {
			steps[at[it.number]][f] = it.text
		}
	}
	return steps
}

// checkCase comes before the workspace's own checks, which cannot name the row.
func checkCase(test workspace.BundledTest) error {
	var errs []error
	bound := func(what string, size, limit int, unit string) {
		if size > limit {
			errs = append(errs, fault.New(fault.LimitExceeded, "%s has %d %s, over the limit of %d", what, size, unit, limit))
		}
	}
	texts := func(what string, limit int, all ...string) {
		for _, text := range all {
			bound(what, utf8.RuneCountInString(text), limit, "characters")
		}
	}
	texts("the title", workspace.MaxName, test.Title)
	texts("the description", workspace.MaxDescription, test.Description)
	texts("the priority", workspace.MaxTag, test.Priority)
	texts("a tag", workspace.MaxTag, test.Tags...)
	texts("a folder's name", workspace.MaxName, test.Folder...)
	bound("the case", len(test.Tags), workspace.MaxTags, "tags")
	bound("the folder", len(test.Folder), workspace.MaxFolderDepth, "levels")
	steps, err := json.Marshal(test.Steps)
	if err == nil {
		_, err = suite.ParseSteps(steps)
	}
	return cmp.Or(append(errs, err)...)
}
