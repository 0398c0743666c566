package check

import (
	"errors"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
)

func TestNamesThatNothingResolves(t *testing.T) {
	verify(t, files{"site.yml": `
- hosts: all
  tasks:
    - sns:                    # error: ansible-galaxy collection install community.aws
    - redshift_facts:         # error: now redshift_info
    - ec2_vpc:                # error: Use amazon.aws.ec2_vpc_net
    - amazon.aws.gone:        # error: has been removed. Use another.
    - acme.tools.disk_facts:  # error: Use acme.tools.disk_info
    - ec2_asgg:               # error: Did you mean ec2_asg?
    - amazon.aws.s3_objet:    # error: Did you mean amazon.aws.s3_object?
    - s3_object:              # error: Write amazon.aws.s3_object
    - ping_pong:              # error: no installed module
    - amazon.aws.ec2_cluster: # error: no installed module
`}, "site.yml")
}

func TestWhatEachNameRunsOn(t *testing.T) {
	result := verify(t, files{
		"library/ec2_tag.py":             "",
		"library/ec2_lc_facts":           "our own binary",
		"ansible.cfg":                    "[defaults]\nlibrary = elsewhere\ncollections_path = vendor\n",
		"elsewhere/deep/mine.sh":         "",
		"roles/lib/action_plugins/to.py": "",
		"vendor/ansible_collections/a/b/plugins/modules/c.ps1": "",
		"site.yml": `
- hosts: all
  roles: [lib]
  tasks:
    - aws_s3:
    - ec2_vol_facts:
    - old_asg: name=a
    - ansible.builtin.ec2_lc_facts:
    - ec2_lc_facts:
    - ec2_tag:         # warning: runs library/ec2_tag.py, not the Go module
    - mine:
    - to:
    - a.b.c:
    - ansible.legacy.debug:
    - collections: [acme.tools, amazon.aws]
      block:
        - notify_us:
        - ec2_key: colour=red
        - s3_object:
        - autoscaling_group: name=a
`,
	}, "site.yml")
	wantTasks(t, result, "aws_s3 python", "ec2_vol_facts python", `old_asg go {"name":"a"}`, "ansible.builtin.ec2_lc_facts go {}",
		"ec2_lc_facts go {}", "ec2_tag python", "ec2_key python", "s3_object python", `autoscaling_group go {"name":"a"}`)
}

func TestARoleHasItsOwnCollections(t *testing.T) {
	verify(t, files{
		"site.yml":               "- hosts: all\n  collections: [acme.tools]\n  roles: [a, b, base]\n- import_playbook: acme.tools.all",
		"roles/a/meta/main.yml":  "collections: [amazon.aws]",
		"roles/a/tasks/main.yml": "- s3_object:",
		"roles/b/tasks/main.yml": "- disk_info:  # error: Write acme.tools.disk_info",
		"tasks/alone.yml":        "- disk_info:  # warning: only if the play lists its collection",
	}, ".")
}

func TestACheckoutOfACollectionResolvesItsOwnNames(t *testing.T) {
	verify(t, files{
		"galaxy.yml":              "{namespace: my, name: own}",
		"plugins/modules/mine.py": "",
		"roles/a/tasks/main.yml":  "- mine:\n- my.own.mine:\n- include_role: name=my.own.b",
		"roles/b/tasks/main.yml":  "- mine:",
	}, "roles/a")
}

func TestWithoutAnsibleOnlyOurModulesAreJudged(t *testing.T) {
	project := files{"t.yml": `
- copy: src=a
- s3_bucket:
- other.collection.module:
- ec2_asg:                  # warning: missing required
- ansiblego.aws.ec2_asgg:   # error: Did you mean
`}
	enter(t, project)
	result := Run([]string{"."}, func() (installed.Ansible, error) { return installed.Ansible{}, errors.New("it is away") })
	compare(t, project, result)
	wantTasks(t, result, "s3_bucket python", "ec2_asg go {}", "ansiblego.aws.ec2_asgg nothing")
	if strings.Count(result.Text(), "because it is away") != 1 {
		t.Error(result.Text())
	}
}
