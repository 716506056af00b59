package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"

	"rote/internal/bridge"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/player"
	"rote/internal/store"
)

func TestProgressFitsEveryWidth(t *testing.T) {
	p := jobs.Progress{Row: 2501, EndedRows: 2500, TotalRows: 10000}
	words := progressWords(p, 3, 30*time.Minute)
	for room := 1; room < 120; room++ {
		if line := progressLine(p, words, room); line == "" || uniseg.StringWidth(line) > room {
			t.Errorf("%d columns show %q", room, line)
		}
	}
	for room, want := range map[int]string{
		51: "██░░░░░░ Row 2501 of 10000, 1h 31m left, 3 not done",
		50: "Row 2501 of 10000, 1h 31m left, 3 not done",
		41: "Row 2501 of 10000, 1h 31m left",
		20: "Row 2501 of 10000",
	} {
		if got := progressLine(p, words, room); got != want {
			t.Errorf("%d columns show %q, want %q", room, got, want)
		}
	}
}

func TestTimeLeft(t *testing.T) {
	for left, want := range map[time.Duration]string{0: "1s", 59 * time.Second: "1m 00s", 124 * time.Second: "2m 05s", 1400 * time.Second: "24m", 3590 * time.Second: "1h 00m"} {
		if got := roughly(left); got != want {
			t.Errorf("%v is %q, want %q", left, got, want)
		}
	}
}

func TestRowList(t *testing.T) {
	if got := rowList([]int{9, 4, 7, 8, 12}); got != "rows 4, 7-9, 12" {
		t.Error(got)
	}
	var odd []int
	for row := 1; row < 100; row += 2 {
		odd = append(odd, row)
	}
	if got := rowList(odd); !strings.HasSuffix(got, " 77, 79 and 10 more") {
		t.Error(got)
	}
}

func TestAFaultOfTheMachineIsNotBadInput(t *testing.T) {
	missing := fault.New(fault.NotFound, "missing")
	for err, want := range map[error]int{
		missing: exitBadInput, machineFault{missing}: exitFailed,
		fmt.Errorf("%w: rote.db", store.ErrNewerFormat): exitFailed, errors.New("disk full"): exitFailed,
	} {
		if got := statusOf(err); got != want {
			t.Errorf("%#v gives %d, want %d", err, got, want)
		}
	}
}

func TestAServerMissesTheExtensionOnlyOnceItIsSetUp(t *testing.T) {
	home, unlinked := t.TempDir(), errors.New("no link")
	if line := linkLine(home, nil, unlinked); line != "" {
		t.Errorf("without the extension, it says %q", line)
	}
	if _, err := bridge.Install(home, false); err != nil {
		t.Fatal(err)
	}
	if line := linkLine(home, nil, unlinked); line != "No link." {
		t.Errorf("with the extension, it says %q", line)
	}
}

// A page raises a dialog only by script, so these questions are put to the asker directly.
func TestAnswersToADialog(t *testing.T) {
	choices := map[player.Choice]string{player.Continue: "accept it", player.Skip: "dismiss it", player.Stop: "end the run"}
	for _, c := range []struct {
		takesValue  bool
		typed, want string
	}{
		{false, "c\n", "continue"}, {false, " SKIP \r\n", "skip"}, {false, "", "stop"}, {false, "\nc\n", "stop"},
		{true, "c\n/q\n", "continue /q"}, {true, "s\n", "skip"}, {true, "c\n", "stop"},
	} {
		in, typing, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = typing.WriteString(c.typed)
		_ = typing.Close()
		out, err := os.CreateTemp(t.TempDir(), "")
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := newAsker(in, out).ask(t.Context(), player.Question{Code: fault.DialogOpen, Choices: choices, TakesValue: c.takesValue}, 1)
		_, _ = in.Close(), out.Close()
		got := string(answer.Choice)
		if answer.Value != nil {
			got += " " + *answer.Value
		}
		if got != c.want {
			t.Errorf("%q answers %q, want %q", c.typed, got, c.want)
		}
	}
}
