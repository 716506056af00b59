package executor

import (
	"context"
	"slices"
	"sync"
)

// maxLogins bounds the logins that an executor keeps. The oldest goes first.
const maxLogins = 100

// logins holds the saved logins, in memory only.
type logins struct {
	mu  sync.Mutex
	all []*login
}

// login is one that has been made, or that a test is making.
type login struct {
	key string
	// ready is closed when its maker is done. It then has saved or whyUnfit, or it has been dropped.
	ready    chan struct{}
	saved    *savedLogin
	whyUnfit string
}

// claim waits for the login of that key. With isMine there is none, and the caller must make it and close ready.
func (l *logins) claim(ctx context.Context, key string) (found *login, isMine bool, err error) {
	for {
		if found, isMine = l.find(key); isMine {
			return found, true, nil
		}
		select {
		case <-found.ready:
		case <-ctx.Done():
			return nil, false, context.Cause(ctx)
		}
		if found.whyUnfit != "" || (found.saved != nil && !found.saved.stored.HasExpired()) {
			return found, false, nil
		}
		l.drop(found)
	}
}

func (l *logins) find(key string) (found *login, isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if at := slices.IndexFunc(l.all, func(each *login) bool { return each.key == key }); at >= 0 {
		return l.all[at], false
	}
	found = &login{key: key, ready: make(chan struct{})}
	l.all = append(slices.Delete(l.all, 0, max(0, len(l.all)+1-maxLogins)), found)
	return found, true
}

// drop forgets a login, and leaves alone one that has already taken its place.
func (l *logins) drop(old *login) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slices.DeleteFunc(l.all, func(each *login) bool { return each == old })
}
