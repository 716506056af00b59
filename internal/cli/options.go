package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"rote/internal/bridge"
	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/origin"
	"rote/internal/settings"
)

// options are the flags that several commands share.
type options struct {
	home    string
	browser browser.Options
	folders []string
	origins []string
	// extension is set to drive the user's own Chrome, by the flag or by the settings.
	extension bool
	// link is there once the options are resolved, and opens nothing until it is started.
	link *bridge.Link
	// database is the URL of PostgreSQL.
	database string
	// artifacts is a folder or the URL of a bucket.
	artifacts string
}

func (o *options) addBrowserFlags(command *cobra.Command) {
	flags := command.Flags()
	// Help lists the command's own flags first.
	flags.SortFlags = false
	flags.StringVar(&o.browser.Path, "browser", "", "`path` of Chrome, Chromium, Edge or Brave; by default the first that is found (ROTE_BROWSER)")
	flags.BoolVar(&o.browser.Headless, "headless", false, "show no window; the default where there is no display (ROTE_HEADLESS)")
	flags.StringArrayVar(&o.browser.Args, "browser-arg", nil, "pass one `argument` to the browser; repeatable")
	flags.StringVar(&o.browser.Profile, "profile", "", "`name` of the profile that keeps sign-ins (default \"default\")")
	flags.BoolVar(&o.browser.Isolated, "isolated", false, "use a throwaway profile")
	flags.StringVar(&o.browser.CDP, "cdp", "", "attach to the running browser at this `URL` (ROTE_CDP)")
	flags.BoolVar(&o.extension, "extension", false, "drive your own Chrome, through the extension that 'rote extension' sets up")
	flags.StringArrayVar(&o.origins, "allow-origin", nil, "reach only the origins that fit this `pattern`, such as https://*.shop.example; repeatable")
	flags.StringArrayVar(&o.folders, "files", nil, "a `folder` that uploads and data sources may read; repeatable (default: the working folder)")
}

func hideFlags(command *cobra.Command, names ...string) {
	for _, name := range names {
		command.Flags().Lookup(name).Hidden = true
	}
}

// hideProfileFlags is for a command that uses a profile of its own, and reads none of the user's files.
func hideProfileFlags(command *cobra.Command) {
	hideFlags(command, "profile", "isolated", "files", "allow-origin")
}

// forTests comes before resolve. Each test begins with empty cookies and storage, so a profile is of no use to it.
func (o *options) forTests(command *cobra.Command) {
	if o.browser.Profile == "" && o.browser.CDP+os.Getenv("ROTE_CDP") == "" && !o.extension {
		// As a flag, it also overrides the setting for the extension.
		_ = command.Flags().Set("isolated", "true")
	}
	o.browser.ForContexts = true
}

// needBrowser refuses a machine that has no browser, before anything else is done.
func (o *options) needBrowser() error {
	if o.browser.Launches() && o.browser.Path == "" {
		if _, err := browser.Find(""); err != nil {
			return err
		}
	}
	return nil
}

// resolve fills in what the flags leave to the environment and the system.
func (o *options) resolve(command *cobra.Command) (err error) {
	if o.home = cmp.Or(o.home, os.Getenv("ROTE_HOME")); o.home == "" {
		if o.home, err = defaultHome(); err != nil {
			return fault.New(fault.InvalidArgument, "cannot tell where to keep Rote's data: %v. Give a folder with --home", err)
		}
	}
	if o.home, err = filepath.Abs(o.home); err != nil {
		return err
	}
	b := &o.browser
	b.Home, b.Path, b.CDP = o.home, cmp.Or(b.Path, os.Getenv("ROTE_BROWSER")), cmp.Or(b.CDP, os.Getenv("ROTE_CDP"))
	if b.Allow, err = origin.Parse(o.origins); err != nil {
		return err
	}
	if value := os.Getenv("ROTE_HEADLESS"); value != "" && !command.Flags().Changed("headless") {
		if b.Headless, err = macro.ParseYesNo(value); err != nil {
			return fault.New(fault.InvalidArgument, "ROTE_HEADLESS: %v", err)
		}
	}
	if err := o.chooseExtension(command); err != nil {
		return err
	}
	switch {
	case b.Profile == "":
		return nil
	case b.Isolated:
		return fault.New(fault.InvalidArgument, "--profile keeps a profile and --isolated throws it away; give only one")
	case b.CDP != "":
		return fault.New(fault.InvalidArgument, "--profile has no effect with --cdp, since that browser has its profile already; give only one")
	}
	return browser.CheckProfileName(b.Profile)
}

// chooseExtension decides whether the browser is reached through the extension. The setting gives way to any flag
// that speaks of another browser.
func (o *options) chooseExtension(command *cobra.Command) error {
	flags := command.Flags()
	o.link = bridge.New(o.home, command.CommandPath())
	asksForOther := o.browser.CDP != "" || slices.ContainsFunc([]string{"browser", "headless", "profile", "isolated"}, flags.Changed)
	if flags.Lookup("extension") != nil && !flags.Changed("extension") && !asksForOther {
		chosen, err := settings.Load(o.home)
		if err != nil {
			return err
		}
		o.extension = chosen.UseExtension
	}
	if !o.extension {
		return nil
	}
	for _, other := range []string{"cdp", "profile"} {
		if flags.Changed(other) {
			return fault.New(fault.InvalidArgument, "--extension drives your own Chrome, and --%s names another browser; give only one", other)
		}
	}
	o.browser.Extension, o.browser.CDP = o.link, ""
	return nil
}

// defaultHome is in the system's folder for a user's data.
func defaultHome() (string, error) {
	var dir string
	var err error
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case runtime.GOOS == "windows":
		dir, err = os.UserCacheDir() // LocalAppData: a browser's profile must not roam.
	case runtime.GOOS == "darwin":
		dir, err = os.UserConfigDir()
	case filepath.IsAbs(xdg):
		dir = xdg
	default:
		dir, err = os.UserHomeDir()
		dir = filepath.Join(dir, ".local", "share")
	}
	return filepath.Join(dir, "rote"), err
}
