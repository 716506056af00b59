package vault

import (
	"sync"
	"testing"

	"rote/internal/fault"
)

func TestWhatIsSealedOpensInItsPlaceWhileTheKeyIsKept(t *testing.T) {
	home, ring := t.TempDir(), fakeKeyring{}
	sealed := make([]string, 4)
	var rivals sync.WaitGroup
	for i := range sealed {
		rivals.Go(func() { sealed[i], _ = open(home, ring).Seal("hunter2", "here") })
	}
	rivals.Wait()
	v := open(home, ring)
	set(t, v, "other", "value")
	check(t, v.Delete("other"))
	for _, one := range sealed {
		if value, err := v.Open(one, "here"); value != "hunter2" {
			t.Errorf("%q opens as %q, %v", one, value, err)
		}
	}
	_, err := v.Open(sealed[0], "there")
	wantFault(t, err, fault.Forbidden, "set the value again")
	check(t, v.DeletePrivate(sealingEntry))
	_, err = v.Open(sealed[0], "here")
	wantFault(t, err, fault.Forbidden, "is gone")
}
