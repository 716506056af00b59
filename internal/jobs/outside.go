package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/llm"
	"rote/internal/macro"
	"rote/internal/mail"
)

// This file holds what a run needs beside the browser: a model and mailboxes.

// outside is made before the first row, so that a missing setting stops no row halfway. It makes no connection.
type outside struct {
	// model is nil unless the user has set one up.
	model     *llm.Client
	mailboxes map[string]*mail.Box
}

func (s *Service) outsideFor(m *macro.Macro, callees map[string]*macro.Macro) (o outside, err error) {
	if o.model, err = llm.FromEnv(); err != nil {
		return o, err
	}
	o.mailboxes = map[string]*mail.Box{}
	for _, each := range append(slices.Collect(maps.Values(callees)), m) {
		for _, step := range slices.Concat(each.Steps, each.Confirm, each.SignIn) {
			name := cmp.Or(strings.TrimSpace(step.Options.Account), macro.DefaultAccount)
			switch {
			case step.Type == macro.AIDecide && o.model == nil:
				return o, fault.New(fault.InvalidArgument, "the step %q needs a model, and none is set up: set ROTE_MODEL, and ROTE_MODEL_KEY or ROTE_MODEL_URL, where Rote is started", step.Label)
			case step.ReadsMailbox() && o.mailboxes[name] == nil:
				account, err := s.MailAccount(name)
				if err != nil {
					return o, err
				}
				if o.mailboxes[name], err = mail.Open(account); err != nil {
					return outside{}, err
				}
			}
		}
	}
	return o, nil
}

func (o outside) close() {
	for _, box := range o.mailboxes {
		box.Close()
	}
}

const mailPrefix = "mail/"

// storedAccount lies in the vault whole, so that no one can point a saved password at another server.
type storedAccount struct {
	mail.Account
	Password string `json:"password"`
}

// MailAccount gives a saved account.
func (s *Service) MailAccount(name string) (mail.Account, error) {
	text, err := s.driver.Vault().Private(mailPrefix + name)
	if fault.Is(err, fault.NotFound) {
		return mail.Account{}, fault.New(fault.NotFound, "there is no mail account named %q; the user sets one up with `rote mail set %s --host HOST --user USER`", name, name)
	} else if err != nil {
		return mail.Account{}, err
	}
	var stored storedAccount
	err = json.Unmarshal([]byte(text), &stored)
	stored.Account.Password = stored.Password
	return stored.Account, err
}

// SetMailAccount signs in to an account, and saves it if that works.
func (s *Service) SetMailAccount(ctx context.Context, name string, account mail.Account) error {
	box, err := mail.Open(account)
	if err != nil {
		return err
	}
	defer box.Close()
	if _, err := box.Begin(ctx); err != nil {
		return err
	}
	text, err := json.Marshal(storedAccount{account, account.Password})
	if err != nil {
		return err
	}
	return s.driver.Vault().SetPrivate(mailPrefix+name, string(text))
}

// MailAccounts lists the names of the saved accounts.
func (s *Service) MailAccounts() (names []string, err error) {
	all, err := s.driver.Vault().List()
	for _, info := range all {
		if name, isMail := strings.CutPrefix(info.Name, mailPrefix); isMail && info.Private {
			names = append(names, name)
		}
	}
	return names, err
}

// DeleteMailAccount forgets an account.
func (s *Service) DeleteMailAccount(name string) error {
	return s.driver.Vault().DeletePrivate(mailPrefix + name)
}
