package cli

import (
	"cmp"
	"context"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"rote/internal/artifacts"
	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/oauth"
	"rote/internal/server"
	"rote/internal/store"
	"rote/internal/web/macropages"
	"rote/internal/web/settings"
	"rote/internal/web/signin"
	"rote/internal/web/testpages"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// team is the server of `rote serve`, put together.
type team struct {
	publicURL *url.URL
	log       *slog.Logger
	db        *store.Store
	accounts  *auth.Service
	workspace *workspace.Service
	dispatch  *dispatch.Service
	server    *server.Server
	site      *ui.Site

	// loops work until the server has stopped. The error of one stops it.
	loops []func(context.Context) error
}

func (o *options) team(ctx context.Context, e *engine, f *serveFlags, publicURL *url.URL) (_ *team, err error) {
	t := &team{publicURL: publicURL, log: f.log}
	if t.db, err = o.teamStore(ctx, e); err != nil {
		return nil, err
	}
	secrets, err := o.teamVault(ctx, t.db)
	if err != nil {
		return nil, err
	}
	open := func(context.Context) (*store.Store, error) { return t.db, nil }
	t.accounts, t.workspace = auth.New(open), workspace.New(open, secrets)
	if t.workspace.Files, err = o.teamArtifacts(ctx); err != nil {
		return nil, err
	}
	if f.keepDays > 0 {
		t.loops = append(t.loops, func(ctx context.Context) error { return t.expireArtifacts(ctx, f.keepDays) })
	}
	t.dispatch = dispatch.New(dispatch.Options{Open: open, Workspace: t.workspace, Log: t.log})
	disconnect, err := t.dispatch.Connect(ctx, dispatch.NATS{URL: cmp.Or(f.nats, os.Getenv("ROTE_NATS")), Folder: filepath.Join(o.home, "queue")})
	if err != nil {
		return nil, err
	}
	t.loops = append(t.loops, func(ctx context.Context) error { defer disconnect(); t.dispatch.Serve(ctx); return nil })
	t.server = server.New(server.Options{
		Version: version(), PublicURL: publicURL, Log: t.log, Proxies: f.proxies, Health: t.health,
		Services: server.Services{Accounts: t.accounts, Workspace: t.workspace, Dispatch: t.dispatch},
	})
	t.site = ui.New(t.server.Mux, ui.Options{Identify: signin.Identify(t.accounts, publicURL.String()), NameOf: t.emailOf, PublicURL: publicURL.String(), Log: t.log})
	signin.Mount(t.site, signin.Options{Accounts: t.accounts, PublicURL: publicURL.String(), Proxies: f.proxies})
	testpages.Mount(t.site, testpages.Services{Accounts: t.accounts, Workspace: t.workspace, Dispatch: t.dispatch})
	settings.Mount(t.site, settings.Options{
		Accounts: t.accounts, Workspace: t.workspace, Dispatch: t.dispatch, PublicURL: publicURL.String(), IsLoopback: server.IsLoopback(publicURL.Hostname()),
	})
	macropages.Mount(t.site, macropages.Options{Jobs: e.jobs, Workspace: t.workspace})
	t.loops = append(t.loops, e.jobs.SweepUploads)
	oauth.Mount(t.server.Mux, t.site, oauth.Options{Accounts: t.accounts, PublicURL: publicURL.String(), Proxies: f.proxies})
	return t, nil
}

func (t *team) emailOf(ctx context.Context, caller auth.Caller) string {
	// A page can do without the name in its top bar.
	user, _ := t.accounts.Me(ctx, caller, auth.None{})
	return user.Email
}

func (t *team) health(ctx context.Context) error {
	return t.db.Ping(ctx)
}

func (t *team) expireArtifacts(ctx context.Context, days int) error {
	for {
		deleted, err := artifacts.Expire(ctx, t.workspace.Files, time.Now().AddDate(0, 0, -days))
		if deleted > 0 {
			t.log.Info("deleted old artifacts", "files", deleted, "days", days)
		}
		if err != nil && ctx.Err() == nil {
			t.log.Error("cannot delete old artifacts", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(6 * time.Hour):
		}
	}
}

// run serves until ctx ends. The loops outlast the requests under way, which may need them.
func (t *team) run(ctx context.Context, serve func(context.Context) error) error {
	ctx, fail := context.WithCancel(ctx)
	defer fail()
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	var once sync.Once
	var first error
	for _, loop := range t.loops {
		loops.Go(func() {
			if err := loop(background); err != nil && background.Err() == nil {
				once.Do(func() { first = err })
				fail()
			}
		})
	}
	err := serve(ctx)
	stop()
	if loops.Wait(); first != nil {
		return first
	}
	return err
}
