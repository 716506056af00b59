package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

func printJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printList prints a table under a head with tabs in it, or says that it is empty. With --json it prints whole.
func printList(command *cobra.Command, whole any, head, empty string, rows [][]string) error {
	if asJSON, _ := command.Flags().GetBool("json"); asJSON {
		return printJSON(command.OutOrStdout(), whole)
	}
	if len(rows) == 0 {
		command.PrintErrln(empty)
		return nil
	}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, head)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cmp.Or(cell, "-"))
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func say(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, wrapFor(os.Stdout, printable(fmt.Sprintf(format, args...)), 0))
}

func oneLine(text string) string { return strings.ReplaceAll(printable(text), "\n", " ") }

// sentence begins an error's message with a capital.
func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:]
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

func minuteOf(at time.Time) string {
	if at.IsZero() {
		return "never"
	}
	return at.Local().Format("2006-01-02 15:04")
}
