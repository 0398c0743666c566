package check

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestNotesAreGroupedAndTheImportantOnesComeFirst(t *testing.T) {
	result := Result{AnsibleVersion: "2.22.1", Files: 2, Findings: []Finding{
		{Position: Position{"a.yml", 1}, Level: Note, Message: "Same."},
		{Position: Position{"a.yml", 2}, Level: Error, Message: "bad \x1b[2J"},
		{Position: Position{"b.yml", 3}, Level: Note, Message: "Same."},
		{Position: Position{"b.yml", 4}, Level: Note, Message: "Mind.", Important: true},
	}}
	want := `important: Mind.
  b.yml:4

note: Same.
  a.yml:1 b.yml:3

a.yml:2: error: bad \x1b[2J

Checked 2 files against Ansible 2.22.1: 1 error, 0 warnings.
No AWS tasks.
`
	if got := result.Text(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestADifferenceIsNotedOnlyWhereItApplies(t *testing.T) {
	verify(t, files{"t.yml": "- ec2_asg: name=a replace_instances=i-1  # note: replaces only the named"}, "t.yml")
	if text := verify(t, files{"t.yml": "- ec2_asg: name=a"}, "t.yml").Text(); strings.Contains(text, "replaces only the named") {
		t.Error(text)
	}
}

func TestJSONCountsATaskOnceAndHoldsNoSecret(t *testing.T) {
	result := verify(t, files{
		"site.yml": `
- {hosts: a, roles: [web], module_defaults: {group/aws: {region: one}}}
- {hosts: b, roles: [web], module_defaults: {group/aws: {region: two}}}`,
		"roles/web/tasks/main.yml": `
- autoscaling_group: name=a secret_key=hunter2hunter2 min_size=hunter2hunter2  # error: min_size
- aws_s3:`,
	}, "site.yml")
	report, err := result.JSON()
	must(t, err)
	got := gjson.GetBytes(report, `[ansible,files,errors,runs_on,tasks.0,findings.#(level=="error").line]|@ugly`).Raw
	want := `["2.22.1",2,1,{"go":1,"nothing":0,"python":1},` +
		`{"file":"roles/web/tasks/main.yml","line":2,"name":"autoscaling_group","runs_on":"go","module":"ec2_asg"},2]`
	if got != want || strings.Contains(string(report)+result.Text(), "hunter2hunter2") {
		t.Errorf("got %s\n%s", got, report)
	}
}

func TestOnlyATaskWhoseMessageIsReadIsToldOfTheWording(t *testing.T) {
	result := verify(t, files{"t.yml": `
- {ec2_ami_info: owners=self, register: a, failed_when: not a.images}
- {ec2_ami_info: owners=self, register: b, ignore_errors: true}  # note: worded differently
- {debug: msg=gone, when: "'NotFound' in b['msg']"}
- {ansiblego.aws.ec2_ami_info: owners=self, register: b, ignore_errors: true}
`}, "t.yml")
	if len(result.Findings) != 1 {
		t.Error(result.Findings)
	}
}
