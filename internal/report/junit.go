package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"rote/internal/suite"
)

// The elements are those of Maven Surefire's schema, which CI servers read. encoding/xml replaces each character
// that XML cannot hold.
type (
	xmlTally struct {
		Name     string  `xml:"name,attr"`
		Tests    int     `xml:"tests,attr"`
		Failures int     `xml:"failures,attr"`
		Errors   int     `xml:"errors,attr"`
		Skipped  int     `xml:"skipped,attr"`
		Time     seconds `xml:"time,attr"`
	}
	xmlSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		xmlTally
		Suites []*xmlSuite `xml:"testsuite"`
	}
	xmlSuite struct {
		xmlTally
		Timestamp  string        `xml:"timestamp,attr"`
		Properties []xmlProperty `xml:"properties>property"`
		Cases      []xmlCase     `xml:"testcase"`
	}
	xmlProperty struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	}
	xmlCase struct {
		Name    string      `xml:"name,attr"`
		Class   string      `xml:"classname,attr"`
		File    string      `xml:"file,attr,omitempty"`
		Time    seconds     `xml:"time,attr"`
		Failure *xmlProblem `xml:"failure"`
		Reruns  []xmlTry    `xml:"rerunFailure"`
		Flakes  []xmlTry    `xml:"flakyFailure"`
		Skipped *xmlProblem `xml:"skipped"`
		Error   *xmlProblem `xml:"error"`
		Out     string      `xml:"system-out,omitempty"`
	}
	xmlProblem struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",chardata"`
	}
	xmlTry struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Trace   string `xml:"stackTrace"`
	}
)

// seconds holds milliseconds, and is written as seconds.
type seconds int64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)/1000), nil }

// SaveJUnit writes the run to a file as JUnit XML, with a suite for each folder.
func SaveJUnit(path string, run Run) error {
	return save(path, func(w io.Writer) error { return writeJUnit(w, run) })
}

func writeJUnit(w io.Writer, run Run) error {
	all := xmlSuites{xmlTally: xmlTally{Name: run.Project}}
	suites, taken := map[string]*xmlSuite{}, map[[2]string]bool{}
	for _, result := range run.Results {
		class := strings.Join(append([]string{run.Project}, result.Case.Folder...), ".")
		s := suites[class]
		if s == nil {
			s = &xmlSuite{xmlTally: xmlTally{Name: class}, Timestamp: run.StartedAt.UTC().Format("2006-01-02T15:04:05")}
			s.Properties = []xmlProperty{{"environment", run.Environment}, {"baseUrl", run.BaseURL}}
			suites[class], all.Suites = s, append(all.Suites, s)
		}
		c := caseOf(result, class)
		// GitLab keeps only the first of two tests with one name.
		for n := 2; taken[[2]string{class, c.Name}]; n++ {
			c.Name = fmt.Sprintf("%s (%d)", result.Case.Title, n)
		}
		taken[[2]string{class, c.Name}] = true
		s.Cases = append(s.Cases, c)
		s.add(c)
		all.add(c)
	}
	all.Time = seconds(run.Duration.Milliseconds())
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func (t *xmlTally) add(c xmlCase) {
	t.Tests++
	t.Time += c.Time
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}

func caseOf(result Result, class string) xmlCase {
	c := xmlCase{Name: result.Case.Title, Class: class, File: result.File, Time: seconds(result.DurationMs)}
	var earlier []xmlTry
	for _, try := range result.Earlier {
		p := problemOf(result, try)
		earlier = append(earlier, xmlTry{p.Message, p.Type, p.Text})
	}
	switch result.Status {
	case suite.Passed:
		c.Flakes = earlier
	case suite.Failed:
		c.Failure, c.Reruns = problemOf(result, result.Execution), earlier
	case suite.Blocked:
		c.Error = problemOf(result, result.Execution)
	default:
		c.Skipped = &xmlProblem{Message: result.Note}
	}
	var lines []string
	for _, warning := range result.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	for _, repair := range result.Repairs {
		lines = append(lines, RepairLine(repair))
	}
	// Jenkins and GitLab publish the file that this mark names, so a page must not be able to write one.
	const mark = "[[ATTACHMENT|"
	for i := range lines {
		lines[i] = strings.ReplaceAll(lines[i], mark, "[[ATTACHMENT |")
	}
	if picture := FirstOf(result.Execution, "failure"); picture != nil {
		lines = append(lines, mark+picture.Path+"]]")
	}
	c.Out = strings.Join(lines, "\n")
	return c
}

func problemOf(result Result, try suite.Execution) *xmlProblem {
	p := &xmlProblem{Message: cmp.Or(result.Note, string(try.Status)), Type: string(try.Status)}
	var texts []string
	for i, problem := range Problems(result.Case, try) {
		if i == 0 {
			p.Message, p.Type = problem.Message, string(problem.Code)
		}
		texts = append(texts, strings.Join(problem.Lines(), "\n"))
	}
	p.Text = strings.Join(texts, "\n\n")
	return p
}
