package ec2asg

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// progressOf runs a task, and returns its progress lines without their times and instance ids.
func (w *world) progressOf(ctx context.Context, a args) string {
	var lines strings.Builder
	ctx = ansiblemod.WithProgress(ctx, func(line string) {
		w.t.Log(line)
		line = regexp.MustCompile(` \([0-9 min]+ s\)$`).ReplaceAllString(line, "")
		lines.WriteString(regexp.MustCompile(`i-[0-9a-f]+`).ReplaceAllString(line, "ID") + "\n")
	})
	ansiblemodtest.Run(ctx, w.t, w.Module, web(a))
	return lines.String()
}

func (w *world) saysOnce(lines string, wanted ...string) {
	w.t.Helper()
	for _, want := range wanted {
		w.equal("lines with "+want, strings.Count(lines, want), 1)
	}
}

func TestARolloutReportsItsProgress(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Boot = 20 * time.Second
		w.Warm = 20 * time.Second
		w.Drain = 20 * time.Second
		w.create(2, args{"load_balancers": []string{"front"}})
		lines := w.progressOf(w.t.Context(), args{"launch_config_name": "new", "replace_all_instances": true})
		w.saysOnce(lines,
			"web: 0 of 2 replaced; waiting for ID to start\n",
			"web: 1 of 2 replaced; waiting for ID to pass load balancer front\n",
		)
		lines = w.progressOf(w.t.Context(), args{"state": "absent"})
		w.saysOnce(lines, `web: waiting for the deletion of group "web": `)
	})
}

func TestAnInterruptedRolloutReportsItsCleanUp(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("stuck", "ami-stuck")
		w.create(2, nil)
		ctx, cancel := context.WithCancel(w.t.Context())
		time.AfterFunc(30*time.Second, cancel)
		lines := w.progressOf(ctx, args{"launch_config_name": "stuck", "replace_all_instances": true})
		w.saysOnce(lines, "web: stopped with 0 of 2 replaced, cleaning up; context canceled")
	})
}
