package vault

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	gokeyring "github.com/zalando/go-keyring"

	"rote/internal/fault"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	_ = os.Unsetenv("ROTE_KEY")
	// Should a test forget its own keyring, it still does not reach the system's.
	gokeyring.MockInitWithError(errors.New("no keyring in tests"))
	os.Exit(m.Run())
}

const (
	site     = "https://crm.example"
	password = `c0rrect "horse" & <battery>`
)

// fakeKeyring refuses everything without keys, and holds back its answers while locked is open.
type fakeKeyring struct {
	keys   map[string]string
	locked chan struct{}
}

func (k fakeKeyring) get(account string) (string, error) {
	if k.locked != nil {
		<-k.locked
	}
	if key, ok := k.keys[account]; ok {
		return key, nil
	}
	return "", gokeyring.ErrNotFound
}

func (k fakeKeyring) set(account, key string) error {
	if k.keys == nil {
		return errNoDesktop
	}
	k.keys[account] = key
	return nil
}

// open stands for a new process on the home.
func open(home string, k fakeKeyring) *Vault {
	v := New(home)
	v.keyring = k
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func set(t *testing.T, v *Vault, name, value string) {
	t.Helper()
	_, err := v.Set(name, value, []string{site})
	check(t, err)
}

func wantFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func wantValue(t *testing.T, v *Vault, name, want string) {
	t.Helper()
	s, err := v.Get(name)
	check(t, err)
	if got, err := s.For(site); got != want || strings.Contains(fmt.Sprintf("%v %+v %#v", s, s, s), want) {
		t.Errorf("%v is %q, %v", s, got, err)
	}
}

func TestKeyPlacesAndLostKeys(t *testing.T) {
	for place, says := range map[keyPlace]string{inEnvironment: "ROTE_KEY, but it is not set", inKeyring: "keyring, but it is not there", inFile: "that file is missing"} {
		t.Run(string(place), func(t *testing.T) {
			home, ring := filepath.Join(t.TempDir(), "new"), fakeKeyring{}
			if place != inFile {
				ring.keys = map[string]string{}
			}
			if place == inEnvironment {
				t.Setenv("ROTE_KEY", "a phrase")
			}
			set(t, open(home, ring), "crm", password)
			wantValue(t, open(home, ring), "crm", password)
			keyFile := filepath.Join(home, KeyFileName)
			info, err := os.Stat(keyFile)
			if (err == nil) != (place == inFile) || (len(ring.keys) == 1) != (place == inKeyring) || err == nil && runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Fatalf("the key file is %v, and the keyring has %d keys", info, len(ring.keys))
			}
			before, _ := os.ReadFile(filepath.Join(home, fileName))
			if len(before) == 0 || NewMasker(password).Mask(string(before)) != string(before) {
				t.Errorf("the vault is %s", before)
			}

			t.Setenv("ROTE_KEY", "")
			clear(ring.keys)
			_ = os.Remove(keyFile)
			v := open(home, ring)
			_, err = v.Get("crm")
			wantFault(t, err, fault.Forbidden, says)
			_, err = v.Set("other", "value", []string{site})
			wantFault(t, err, fault.Forbidden, "Nothing has been changed")
			if after, _ := os.ReadFile(filepath.Join(home, fileName)); !bytes.Equal(before, after) {
				t.Error("the vault has changed")
			}
			check(t, v.Delete("crm"))
			set(t, v, "crm", "another one")
			wantValue(t, open(home, ring), "crm", "another one")
		})
	}
}

func TestAKeyMovesFromItsFileToTheEnvironment(t *testing.T) {
	home := t.TempDir()
	set(t, open(home, fakeKeyring{}), "crm", password)
	key, _ := os.ReadFile(filepath.Join(home, KeyFileName))
	check(t, os.WriteFile(filepath.Join(home, KeyFileName), []byte("another"), 0o600))
	_, err := open(home, fakeKeyring{}).Get("crm")
	wantFault(t, err, fault.Forbidden, "is another key")
	t.Setenv("ROTE_KEY", string(key))
	wantValue(t, open(home, fakeKeyring{}), "crm", password)
}

func TestALockedKeyringHoldsNothingUp(t *testing.T) {
	home, ring := t.TempDir(), fakeKeyring{keys: map[string]string{}}
	set(t, open(home, ring), "crm", password)
	ring.locked = make(chan struct{})
	v := open(home, ring)
	v.Refresh()
	if v.Masker() != nil {
		t.Error("a value is known without the key")
	}
	close(ring.locked)
	<-v.asked.done
	if v.Refresh(); v.Masker().Mask(password) != Masked {
		t.Error("the late answer is not used")
	}
}

func TestAnEditedFileOpensNothing(t *testing.T) {
	for _, edit := range []struct {
		old, new, name, says string
		code                 fault.Code
	}{
		{site, "https://evil.example", "crm", "changed outside Rote", fault.Forbidden},
		{`"crm"`, `"bank"`, "bank", "changed outside Rote", fault.Forbidden},
		{`"private": true`, `"origins": ["` + site + `"]`, "mail", "changed outside Rote", fault.Forbidden},
		{`"version": 1`, `"version": 2`, "crm", "newer Rote", fault.Conflict},
		{`"entries"`, `entries`, "crm", "is damaged", fault.Conflict},
	} {
		v := open(t.TempDir(), fakeKeyring{})
		set(t, v, "crm", password)
		check(t, v.SetPrivate("mail", password))
		text, _ := os.ReadFile(v.path(fileName))
		check(t, os.WriteFile(v.path(fileName), bytes.Replace(text, []byte(edit.old), []byte(edit.new), 1), 0o600))
		_, err := v.Get(edit.name)
		wantFault(t, err, edit.code, edit.says)
		if edit.code == fault.Conflict {
			wantFault(t, v.SetPrivate("more", password), edit.code, edit.says)
		}
	}
}

func TestPrivateEntriesAreNoSecrets(t *testing.T) {
	v := open(t.TempDir(), fakeKeyring{})
	check(t, v.SetPrivate("mail", password))
	_, err := v.Get("mail")
	wantFault(t, err, fault.NotFound, "rote secret set mail")
	if value, err := v.Private("mail"); value != password || v.Masker().Mask(password) != Masked {
		t.Errorf("got %q, %v", value, err)
	}
	check(t, v.DeletePrivate("mail"))
	_, err = v.Private("mail")
	wantFault(t, err, fault.NotFound, "holds nothing")
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	home := t.TempDir()
	// A crash has left a draft.
	check(t, os.WriteFile(filepath.Join(home, fileName+".new"), []byte("{"), 0o600))
	watcher := open(home, fakeKeyring{})
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if _, err := open(home, fakeKeyring{}).Set(fmt.Sprint("s", i), fmt.Sprint("value-", i), []string{site}); err != nil {
				t.Error(err)
			}
			if watcher.Refresh(); watcher.Masker().Mask(fmt.Sprint("value-", i)) != Masked {
				t.Errorf("value %d is not masked", i)
			}
		})
	}
	writers.Wait()
	for i := range 8 {
		wantValue(t, watcher, fmt.Sprint("s", i), fmt.Sprint("value-", i))
	}
}

func TestOrigins(t *testing.T) {
	v := open(t.TempDir(), fakeKeyring{})
	_, err := v.Set("crm", password, []string{"HTTPS://CRM.example/login?next=/", "*.sso.example", "http://localhost:8080"})
	check(t, err)
	s, err := v.Get("crm")
	check(t, err)
	for page, allowed := range map[string]bool{
		site: true, "https://eu.sso.example": true, "http://localhost:8080": true,
		"http://crm.example": false, "https://crm.example:8443": false, "https://a.crm.example": false, "https://crm.example.evil.example": false,
		"http://eu.sso.example": false, "http://localhost:8081": false, "null": false, "": false,
	} {
		if value, err := s.For(page); (value != "") != allowed || fault.Is(err, fault.Forbidden) == allowed {
			t.Errorf("%s gets %q, %v", page, value, err)
		}
	}
	for text, says := range map[string]string{"*": "not an origin", "ftp://a.example": "not an origin", "https://*.co.uk": "anyone can", "*.github.io": "anyone can", "https://a@b.example": "not an origin"} {
		_, err := ParseOrigins([]string{text})
		wantFault(t, err, fault.InvalidArgument, says)
	}
}

func TestCodes(t *testing.T) {
	// The seeds and codes are those of RFC 6238, appendix B.
	const seed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	v := open(t.TempDir(), fakeKeyring{})
	for value, want := range map[string]string{
		seed: "287082", "gezd gnbv gy3t qojq gezd gnbv gy3t qojq": "287082",
		"otpauth://totp/CRM:ada?digits=8&secret=" + seed:                                              "94287082",
		"otpauth://totp/a?algorithm=SHA256&digits=8&secret=" + seed + "GEZDGNBVGY3TQOJQGEZA%3D%3D%3D": "46119246",
		password: "", "letters": "", "otpauth://hotp/a?secret=" + seed: "", "otpauth://totp/a?period=0&secret=" + seed: "",
	} {
		set(t, v, "otp", value)
		s, err := v.Get("otp")
		check(t, err)
		code, err := v.Code(s, site, time.Unix(59, 0))
		if want == "" {
			wantFault(t, err, fault.InvalidArgument, "gives no one-time codes")
			continue
		}
		early, _ := s.CodeDelay(time.Unix(57, 0))
		late, _ := s.CodeDelay(time.Unix(58, 0))
		own := seed
		if strings.Contains(value, "SHA256") {
			own += "GEZDGNBVGY3TQOJQGEZA"
		}
		if code != want || early != 0 || late != 2*time.Second || v.Masker().Mask(code+" "+own) != "*** ***" {
			t.Errorf("%s gives %s after %v or %v, %v", value, code, early, late, err)
		}
		_, err = v.Code(s, "https://evil.example", time.Now())
		wantFault(t, err, fault.Forbidden, "only for")
	}
}
