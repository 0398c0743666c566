//go:build unix

package runstate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const mark = "0123456789abcdef0123456789abcdef"

// TestMain lets the test binary play a task.
func TestMain(m *testing.M) {
	ctx := context.Background()
	switch os.Getenv("PLAY_TASK") {
	case "":
		os.Exit(m.Run())
	case "append":
		appendOften(ctx)
	case "hold":
		_, err := Lock(ctx, "slow")
		fmt.Println(err)
		_, _ = io.ReadAll(os.Stdin)
	case "parent":
		output, _ := exec.Command("sh", "-c", `echo "$`+variable+`"; true <&3 || echo closed`).Output()
		fmt.Print(Available(ctx), string(output))
	}
}

// appendOften makes an entry 50 bytes longer, in as many updates at once.
func appendOften(ctx context.Context) {
	var group sync.WaitGroup
	for range 50 {
		group.Go(func() {
			_ = Update(ctx, "entry", func(old []byte) ([]byte, error) { return append(old, 'x'), nil })
		})
	}
	group.Wait()
}

// newRun makes the file as the plugin does, and returns it with a context that uses it.
func newRun(t *testing.T) (*os.File, context.Context) {
	t.Helper()
	content, err := os.Create(filepath.Join(t.TempDir(), "state"))
	must(t, err)
	t.Cleanup(func() { content.Close() })
	_, err = content.WriteString(mark)
	must(t, err)
	return content, context.WithValue(t.Context(), storeKey{}, &file{content: content, descriptor: content.Fd()})
}

func task(role string, content *os.File, mark string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "PLAY_TASK="+role, variable+"=3:"+mark)
	cmd.ExtraFiles = []*os.File{content}
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func set(ctx context.Context, value string) error {
	return Update(ctx, "entry", func([]byte) ([]byte, error) { return []byte(value), nil })
}

func get(ctx context.Context, t *testing.T) string {
	t.Helper()
	value, err := Get(ctx, "entry")
	must(t, err)
	return string(value)
}

func TestWithoutAFileNothingIsKept(t *testing.T) {
	must(t, set(t.Context(), "value"))
	if got := get(t.Context(), t); got != "" || Available(t.Context()) {
		t.Errorf("got %q", got)
	}
}

func TestRunsInMemoryAreApart(t *testing.T) {
	one, other := InMemory(t.Context()), InMemory(t.Context())
	appendOften(one)
	if len(get(one, t)) != 50 || get(other, t) != "" {
		t.Errorf("got %q and %q", get(one, t), get(other, t))
	}
}

func TestNoUpdateIsLostAndTheFileStaysSmall(t *testing.T) {
	content, ctx := newRun(t)
	var tasks []*exec.Cmd
	for range 4 {
		cmd := task("append", content, mark)
		must(t, cmd.Start())
		tasks = append(tasks, cmd)
	}
	for _, cmd := range tasks {
		must(t, cmd.Wait())
	}
	info, err := content.Stat()
	must(t, err)
	if got := len(get(ctx, t)); got != 200 || info.Size() > 1000 {
		t.Errorf("%d updates of 200 were kept, in %d bytes", got, info.Size())
	}
}

// dying writes half of what it is first asked to, and no more.
type dying struct{ *os.File }

func (d dying) WriteAt(text []byte, offset int64) (int, error) {
	n, _ := d.File.WriteAt(text[:len(text)/2], offset)
	return n, errors.New("killed")
}

func TestAWriterThatDiesHalfwayChangesNothing(t *testing.T) {
	content, ctx := newRun(t)
	doomed := context.WithValue(ctx, storeKey{}, &file{content: dying{content}, descriptor: content.Fd()})
	want := ""
	for _, size := range []int{10, 500, 20, 20, 3000, 1, 1} {
		if set(doomed, strings.Repeat("lost", size)) == nil {
			t.Fatal("the write did not fail")
		}
		if got := get(ctx, t); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		want = strings.Repeat("k", size)
		must(t, set(ctx, want))
	}
}

func TestALockHoldsUpOnlyItsNameAndEndsWithItsProcess(t *testing.T) {
	content, ctx := newRun(t)
	holder := task("hold", content, mark)
	_, _ = holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	must(t, holder.Start())
	bufio.NewScanner(output).Scan()

	must(t, set(ctx, "value"))
	_, err := Lock(ctx, "other")
	must(t, err)
	impatient, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	if _, err := Lock(impatient, "slow"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a lock that another task holds gave %v", err)
	}

	must(t, holder.Process.Kill())
	_ = holder.Wait()
	_, err = Lock(ctx, "slow")
	must(t, err)
}

func TestAChildGetsNeitherDescriptorNorVariable(t *testing.T) {
	content, _ := newRun(t)
	output, err := task("parent", content, mark).Output()
	must(t, err)
	if string(output) != "true\nclosed\n" {
		t.Errorf("got %q", output)
	}
}

func TestAStaleVariableLeavesAnotherFileAlone(t *testing.T) {
	content, _ := newRun(t)
	for _, stale := range []string{"", strings.Repeat("f", markSize)} {
		must(t, task("append", content, stale).Run())
	}
	text, err := os.ReadFile(content.Name())
	must(t, err)
	if string(text) != mark {
		t.Errorf("the file now holds %q", text)
	}
}
