package ec2asg

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func TestTagsInAWSsFormAreFoundBesideTemplates(t *testing.T) {
	inspect := func(state string) []ansiblemod.Problem {
		options := fmt.Sprintf(`{"name": %q, "state": %q, "tags": [%[1]q, {"key": "role", "value": %[1]q}]}`, ansiblemod.Unknown, state)
		return Module.Inspect(ansiblemod.Task{Options: options}).Problems
	}
	// A task that has tags is meant to run with the state present at some time.
	for _, state := range []string{"present", ansiblemod.Unknown} {
		problems := inspect(state)
		if len(problems) != 1 || fmt.Sprint(problems[0].Path) != "[tags 1]" || !strings.Contains(problems[0].Message, `write {"role": "{{ ... }}"}`) {
			t.Errorf("state %s: got %v", state, problems)
		}
	}
	if problems := inspect("absent"); problems != nil {
		t.Errorf("state absent: got %v", problems)
	}
}
