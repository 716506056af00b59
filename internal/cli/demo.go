package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"rote/examples"
	"rote/internal/browser"
	"rote/internal/demo"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/sheet"
)

// demoPauseMs follows each step in a window, where the demo would otherwise be over before it was seen.
const demoPauseMs = "120"

func demoCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Watch a macro key a CSV file into a small CRM",
		Long:  "Watch a macro key a CSV file into a small CRM that runs on this machine, and repair itself when\nthe CRM is redesigned. It leaves nothing behind.",
		Args:  needs("no arguments", 0, 0),
	}
	serve := command.Flags().Bool("serve", false, "only serve the CRM, for the examples or macros of your own")
	port := command.Flags().Uint16("port", demo.DefaultPort, "with --serve, the `port` on 127.0.0.1; 0 takes a free one")
	o.addBrowserFlags(command)
	hideProfileFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *serve {
			return serveCRM(command.Context(), *port)
		}
		if command.Flags().Changed("port") {
			return fault.New(fault.InvalidArgument, "--port goes only with --serve")
		}
		home, err := os.MkdirTemp("", "rote-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(home)
		o.home = home
		return o.using(func(command *cobra.Command, _ []string, e *engine) error {
			if err := o.needBrowser(); err != nil {
				return err
			}
			return runDemo(command.Context(), e, home, !o.browser.Headless && browser.HasDisplay())
		})(command, nil)
	}
	return command
}

func serveCRM(ctx context.Context, port uint16) error {
	crm, err := demo.StartAt(port)
	if err != nil {
		return machineFault{fmt.Errorf("%w, or choose another --port", err)}
	}
	defer crm.Close()
	fmt.Printf("The demo CRM is at %s. Press Ctrl+C to stop it.\n", crm.URL())
	<-ctx.Done()
	fmt.Println()
	return showLeads(crm)
}

func runDemo(ctx context.Context, e *engine, home string, inWindow bool) error {
	dir := filepath.Join(home, "examples")
	if err := os.CopyFS(dir, examples.Files); err != nil {
		return err
	}
	m, err := readMacro(filepath.Join(dir, "add-leads.json"))
	if err != nil {
		return err
	}
	crm, err := demo.Start()
	if err != nil {
		return err
	}
	defer crm.Close()
	how := "with no window"
	if inWindow {
		how = "slowed down to be watched"
		for at := len(m.Steps); at > 0; at-- {
			m.Steps = slices.Insert(m.Steps, at, macro.Step{Type: macro.Wait, Label: "Wait", Value: demoPauseMs})
		}
	}
	info, err := e.jobs.Create(ctx, m)
	if err != nil {
		return err
	}
	play := func() error {
		request := jobs.Request{Vars: macro.Vars{"crm": crm.URL()}, Unattended: !isTerminal(os.Stdin)}
		if request.Macro, err = e.jobs.Macro(ctx, info.ID, 0); err != nil {
			return err
		}
		if request.Rows, err = sheet.Open(filepath.Join(dir, "leads.csv")); err != nil {
			return err
		}
		defer fmt.Println()
		return attendRun(ctx, e, request, false, "")
	}
	fmt.Printf("Keying the rows of examples/leads.csv into a CRM at %s,\nwith the macro examples/add-leads.json, %s.\n\n", crm.URL(), how)
	if err := play(); err != nil {
		return err
	}
	if err := showLeads(crm); err != nil {
		return err
	}
	return replayRedesigned(crm, play)
}

// replayRedesigned is the demo's second act.
func replayRedesigned(crm *demo.CRM, play func() error) error {
	before := crm.Leads()
	crm.Redesign()
	fmt.Print("\nNow the CRM is emptied and redesigned. Fields have moved, and have other ids and labels;\n" +
		"#name is now the company's field. The same macro runs again, with no model.\n\n")
	if err := play(); err != nil {
		return err
	}
	if !slices.Equal(crm.Leads(), before) {
		fmt.Println("The leads differ from those of the first run.")
		return cmp.Or(showLeads(crm), errReported)
	}
	fmt.Printf("The new CRM received the same %s, field for field.\n", plural(len(before), "lead"))
	return nil
}

func showLeads(crm *demo.CRM) error {
	leads := crm.Leads()
	fmt.Printf("The CRM received %s.\n", plural(len(leads), "lead"))
	if len(leads) == 0 {
		return nil
	}
	fmt.Println()
	return demo.WriteTable(os.Stdout, leads)
}
