package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/runner"
	"rote/internal/tester"
)

func runnerCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "runner",
		Short: "Execute a team's tests and live sessions on this machine",
		Long: "Take work from the server in ROTE_SERVER, with the key in ROTE_API_KEY. The runner only connects outward,\n" +
			"and takes only work of projects in which the key's user is an editor or an admin.",
		Example: "  ROTE_SERVER=https://rote.example.com ROTE_API_KEY=... rote runner --labels linux,staging --slots 4",
		Args:    needs("no arguments", 0, 0),
	}
	var r runner.Options
	flags := command.Flags()
	flags.StringSliceVar(&r.Labels, "labels", nil, "also take work that asks for some of these `labels`, with commas between")
	flags.IntVar(&r.Slots, "slots", 0, "execute this `number` of tests side by side (default: one a core, at most 4)")
	flags.StringVar(&r.Name, "name", "", "the `name` under which the team sees it (default: the computer's)")
	flags.StringArrayVar(&r.Projects, "project", nil, "serve only the project with this `id`; repeatable (default: all that the key may execute)")
	flags.DurationVar(&r.Drain, "drain", 20*time.Second, "when told to stop, let the tests under way go on for this `time`, and then hand them back")
	o.addBrowserFlags(command)
	flags.Lookup("files").Usage = "a `folder` from which tests may upload; repeatable (default: none)"
	hideFlags(command, "profile", "isolated", "extension")
	run := o.using(func(command *cobra.Command, _ []string, e *engine) error { return o.work(command.Context(), e, r) })
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		host, _ := os.Hostname()
		r.Name, r.Version = cmp.Or(r.Name, host, "runner"), version()
		if !flags.Changed("slots") {
			r.Slots = tester.DefaultParallel()
		}
		if r.Labels, err = dispatch.TidyLabels(r.Labels); err != nil {
			return fmt.Errorf("--labels: %w", err)
		}
		switch {
		case r.Slots < 1 || r.Slots > dispatch.MaxSlots:
			return fault.New(fault.InvalidArgument, "--slots must be from 1 to %d, not %d", dispatch.MaxSlots, r.Slots)
		case o.extension:
			return fault.New(fault.InvalidArgument, "a runner executes other people's tests, and so does not drive your own Chrome; leave --extension out")
		case r.Drain < 0:
			return fault.New(fault.InvalidArgument, "--drain cannot be negative")
		}
		o.forTests(command)
		return run(command, args)
	}
	return command
}

func (o *options) work(ctx context.Context, e *engine, r runner.Options) error {
	server, err := client.FromEnv()
	if server == nil && err == nil {
		_, err = client.New("", "")
	}
	if err != nil {
		return err
	}
	defer server.Close()
	// Whoever may edit a project is not thereby let into the folder in which the runner happens to be started.
	var policy *files.Policy
	if len(o.folders) > 0 {
		if policy, err = files.Strict(o.folders, o.home); err != nil {
			return err
		}
	}
	var discard func()
	if r.Artifacts, discard, err = runner.ScratchIn(filepath.Join(o.home, "runner")); err != nil {
		return machineFault{err}
	}
	defer discard()
	if r.Executor, err = e.executor(r.Artifacts, policy); err != nil {
		return err
	}
	defer r.Executor.Close()
	// A runner that cannot start its browser is to say so before it takes anything.
	if _, err := e.driver.Browser(ctx); err != nil {
		return err
	}
	var saying sync.Mutex
	r.Server, r.Driver, r.Say = runner.Remote(server), e.driver, func(line string) {
		saying.Lock()
		defer saying.Unlock()
		fmt.Println(time.Now().Format(time.DateTime), oneLine(line))
	}
	connected, err := runner.Connect(ctx, r)
	if err != nil {
		return err
	}
	greet(connected, server.Address())
	if err := connected.Run(ctx); err != nil {
		return machineFault{err}
	}
	r.Say("The runner has stopped.")
	return nil
}

func greet(r *runner.Runner, address string) {
	labels := "no labels"
	if len(r.Labels) > 0 {
		labels = "the labels " + strings.Join(r.Labels, ", ")
	}
	r.Say(fmt.Sprintf("The runner %s is connected to %s, with %s and %s. Press Ctrl+C to stop it.", r.Name, address, plural(r.Slots, "slot"), labels))
	switch names, count := strings.Join(r.Greeting.Serves, ", "), r.Greeting.Projects; {
	case count == 0:
		r.Say("It has no project to serve yet: the user of its key must be an editor or an admin of one.")
	case count > len(r.Greeting.Serves):
		r.Say(fmt.Sprintf("It serves %s and %d more.", names, count-len(r.Greeting.Serves)))
	default:
		r.Say("It serves " + names + ".")
	}
}
