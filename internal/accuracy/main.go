// Command accuracy compares the roles and names that Rote computes with Chrome's accessibility tree.
// docs/accuracy.md has the method and the figures. Run it from the root of the repository:
//
//	go run ./internal/accuracy [-quiet DURATION] FOLDER...
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"
)

func main() {
	quiet := flag.Duration("quiet", time.Second, "how long a page must stay the same before it is read")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./internal/accuracy [-quiet DURATION] FOLDER...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, flag.Args(), *quiet)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, folders []string, quiet time.Duration) error {
	m, err := newMeter(ctx, ".", quiet)
	if err != nil {
		return err
	}
	defer m.close()
	var results []result
	for _, folder := range folders {
		found, err := m.measureFolder(ctx, folder)
		if err != nil {
			return err
		}
		results = append(results, found)
	}
	return report(out, results)
}
