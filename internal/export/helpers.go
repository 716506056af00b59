package export

import (
	_ "embed"
	"regexp"
	"strings"

	"rote/internal/lazy"
)

// Each paragraph of these files declares one helper. An export ends with those that it needs.
var (
	//go:embed helpers/values.ts
	valueHelpers string
	//go:embed helpers/page.ts
	pageHelpers string
	//go:embed helpers/http.ts
	httpHelpers string
	//go:embed helpers/imported.ts
	importedHelpers string
)

func helperSource() string {
	return strings.Join([]string{pageHelpers, httpHelpers, importedHelpers, valueHelpers}, "\n")
}

var (
	declaration = lazy.Regexp(`(?m)^export ((?:async function|function|const|type) (\w+))`)
	comments    = lazy.Regexp(`(?s)/\*\*.*?\*/`)
	anyWord     = lazy.Regexp(`\w+`)
)

func helpersFor(used map[string]bool) string {
	var names []string
	code := map[string]string{}
	for paragraph := range strings.SplitSeq(helperSource(), "\n\n") {
		if found := declaration().FindStringSubmatch(paragraph); found != nil {
			names, code[found[2]] = append(names, found[2]), declaration().ReplaceAllString(strings.TrimSpace(paragraph), "$1")
		}
	}
	needed := map[string]bool{}
	var need func(string)
	need = func(name string) {
		if code[name] != "" && !needed[name] {
			needed[name] = true
			for _, word := range anyWord().FindAllString(comments().ReplaceAllString(code[name], ""), -1) {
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
	lines := "// Exported from Rote.\n"
	for _, module := range [][]string{{"crypto", "createHmac"}, {"fs", "appendFileSync", "mkdirSync", "readFileSync"}} {
		used := object(each(module[1:], func(name string) string { return when(strings.Contains(code, name+"("), name) })...)
		lines += when(used != "", "import "+used+` from "node:`+module[0]+"\";\n")
	}
	return lines + "import " + object(append(names, "test")...) + " from \"@playwright/test\";\n"
}
