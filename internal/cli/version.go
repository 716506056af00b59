package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is the tag that was built, or else a number that ends in the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// build is what Go has noted about the program. It has no commit if it was built outside a git checkout.
type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Time     string `json:"time,omitempty"`
	Modified bool   `json:"modified,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	noted := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			noted[setting.Key] = setting.Value
		}
	}
	return build{version(), noted["vcs.revision"], noted["vcs.time"], noted["vcs.modified"] == "true", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
}

func (b build) String() string {
	commit := b.Commit + ", of " + b.Time
	switch {
	case b.Commit == "":
		commit = "unknown: it was built outside a git clone, or with -buildvcs=false"
	case b.Modified:
		commit += ", with uncommitted changes"
	}
	return fmt.Sprintf("rote %s\ncommit %s\nbuilt with %s for %s", b.Version, commit, b.Go, b.Platform)
}

func versionCommand(*options) *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print the version and its commit", Args: needs("no arguments", 0, 0)}
	asJSON := command.Flags().Bool("json", false, "print them as JSON")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *asJSON {
			return printJSON(command.OutOrStdout(), thisBuild())
		}
		_, err := fmt.Fprintln(command.OutOrStdout(), thisBuild())
		return err
	}
	return command
}
