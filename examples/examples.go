// Package examples embeds the example macros and their data, so that `rote demo` runs the files that people read.
package examples

import "embed"

// Files holds the macros and the CSV file of this folder, by their bare names, such as "add-leads.json".
//
//go:embed *.json *.csv
var Files embed.FS
