package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestMotd(t *testing.T) {
	dir := t.TempDir()
	files := func() int { found, _ := os.ReadDir(dir); return len(found) }
	args := ansiblemodtest.Args{"path": filepath.Join(dir, "motd"), "text": "Hello"}
	if size := ansiblemodtest.Converges(t, module, args, files).Get("size").Int(); size != 6 {
		t.Errorf("size is %d", size)
	}
}

func TestGuideShowsThisCode(t *testing.T) {
	guide, _ := os.ReadFile("../../../../docs/writing-a-module.md")
	code, err := os.ReadFile("main.go")
	if err != nil || !strings.Contains(string(guide), string(code)) {
		t.Errorf("docs/writing-a-module.md does not hold main.go: %v", err)
	}
}
