package export

import (
	_ "embed"
	"regexp"
	"strings"
)

// Each paragraph of these files declares one helper. An export ends with those that it needs.
var (
	//go:embed helpers/values.ts
	valueHelpers string
	//go:embed helpers/page.ts
	pageHelpers string
	//go:embed helpers/http.ts
	httpHelpers string
)

func helperSource() string { return pageHelpers + "\n" + httpHelpers + "\n" + valueHelpers }

var (
	declaration = regexp.MustCompile(`(?m)^export ((?:async function|function|const|type) (\w+))`)
	comments    = regexp.MustCompile(`(?s)/\*\*.*?\*/`)
	anyWord     = regexp.MustCompile(`\w+`)
)

func helpersFor(used map[string]bool) string {
	var names []string
	code := map[string]string{}
	for paragraph := range strings.SplitSeq(helperSource(), "\n\n") {
		if found := declaration.FindStringSubmatch(paragraph); found != nil {
			names, code[found[2]] = append(names, found[2]), declaration.ReplaceAllString(strings.TrimSpace(paragraph), "$1")
		}
	}
	needed := map[string]bool{}
	var need func(string)
	need = func(name string) {
		if code[name] != "" && !needed[name] {
			needed[name] = true
			for _, word := range anyWord.FindAllString(comments.ReplaceAllString(code[name], ""), -1) {
				need(word)
			}
		}
	}
	for name := range used {
		need(name)
	}
	var out strings.Builder
	for _, name := range names {
		out.WriteString(when(needed[name], "\n"+code[name]+"\n"))
	}
	return out.String()
}

func importsFor(code string) string {
	names := []string{"expect as baseExpect"}
	for _, name := range []string{"Dialog", "Frame", "Locator", "Page"} {
		names = append(names, when(regexp.MustCompile(`(: |\| |<|as )`+name+`\b`).MatchString(code), "type "+name))
	}
	return "// Exported from Rote.\n" + when(strings.Contains(code, "createHmac("), "import { createHmac } from \"node:crypto\";\n") +
		"import " + object(append(names, "test")...) + " from \"@playwright/test\";\n"
}
