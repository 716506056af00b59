package importer

import (
	"fmt"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/sheet"
)

// outline gives each case as "folder/title [tags] priority: action>expected | …".
func outline(content string) (string, error) {
	tests, _, err := readCases("cases.csv", []byte(content), sheet.Options{})
	var lines []string
	for _, test := range tests {
		var steps []string
		for _, step := range test.Steps {
			steps = append(steps, step.Action+">"+step.Expected)
		}
		lines = append(lines, fmt.Sprintf("%s %v %s: %s", strings.Join(append(test.Folder, test.Title), "/"), test.Tags, test.Priority, strings.Join(steps, " | ")))
	}
	return strings.Join(lines, "\n"), err
}

func TestLayoutsOfCases(t *testing.T) {
	for name, c := range map[string][2]string{
		"a step in each row, with repeated headers": {
			"ID,Title,Section,Section Hierarchy,Steps,Steps,Steps (Step),Steps (Expected Result),Priority\nC1,Pay,Cart,Shop > Cart,all,all,Open,Shown,High\n,,,,,,Pay,Paid,\nC2,Leave,,,Go,,,,\n",
			"Shop/Cart/Pay [] High: Open>Shown | Pay>Paid\nLeave [] : Go>",
		},
		"a row for the case, and numbers in Test Step": {
			"ID,Work Item Type,Title,Test Step,Step Action,Step Expected,Area Path\n7,Test Case,Pay,,,,Shop\\Cart\n,,,1,Open,,\n,,,2,Pay,Paid,\n",
			"Shop/Cart/Pay [] : Open> | Pay>Paid",
		},
		"the id in each row, and a column for each label": {
			"Key;Summary;Labels;Labels;Action;Data;Expected Result\nT-1;Pay;smoke;web, cart;Open;;Shown\nT-1;Pay;smoke;;Pay;4242;Paid\nT-2;Pay;;;Again;;\n",
			"Pay [cart smoke web] : Open>Shown | Pay\nData: 4242>Paid\nPay [] : Again>",
		},
		"lists in one row": {
			"Test Case,Test Steps,Expected Results\nPay,\"1. Open\r\n2) Wait\n1.5 s or so\nStep 3: Pay\",\"1. Shown\n3. Paid\"\nPay,\"1.Open\n2.Pay\",Paid\n",
			"Pay [] : Open>Shown | Wait\n1.5 s or so> | Pay>Paid\nPay [] : Open> | Pay>Paid",
		},
		"as a spreadsheet saves it": {
			"\uFEFFRegression plan\t\t\r\n\t\t\r\nTITLE \tsteps\texpected_result\r\n\"Pay\nnow\"\tOpen\tShown\r\n\t\t\r\n\t\tAnd quick\r\n",
			"Pay now [] : Open>Shown\nAnd quick",
		},
	} {
		if got, err := outline(c[0]); err != nil || got != c[1] {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, c[1])
		}
	}
}

func TestErrorsNameTheRow(t *testing.T) {
	for content, want := range map[string]string{
		"Title,Steps\n,Open\n":                                          "row 2: a test case begins here",
		"ID,Title,Steps\n1,A,Open\n2,B,Open\n1,,Pay\n":                  `row 4: the id "1" is also that of the case in row 2`,
		"Title,Steps\nA,Open\n" + strings.Repeat("x", 201) + ",Open\n":  "row 3: the title has 201 characters",
		"Title,Steps,Folder\nA,Open," + strings.Repeat("a/", 11) + "\n": "row 2: the folder has 11 levels",
		"Title,Steps\nA,Open\n" + strings.Repeat(",Again\n", 1000):      "row 2: ",
		"Name,Email\nAda,a@b.test\n":                                    "needs a column such as Title",
	} {
		if _, err := outline(content); !fault.Is(err, fault.InvalidArgument, fault.LimitExceeded) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", content, err, want)
		}
	}
}

func FuzzCases(f *testing.F) {
	f.Add("ID,Title,Steps,Expected,Tags,Folder\n1,A,\"1. a\n2. b\",2. c,\"x,y\",a/b\n,,d,,,\n")
	f.Fuzz(func(t *testing.T, content string) {
		if got, err := outline(content); err == nil && got == "" || err != nil && !fault.Is(err, fault.InvalidArgument, fault.LimitExceeded) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
