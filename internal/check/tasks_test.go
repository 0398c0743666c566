package check

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryFormOfATaskGivesTheSameOptions(t *testing.T) {
	result := verify(t, files{"t.yml": `
- ec2_asg: &options {name: web, region: eu}
- ec2_asg: name=web region="eu"
- ec2_asg: >
    name=web
    region=eu
- ec2_asg: region=eu
  args: {name: web, region: overridden}
- ec2_asg:
  args: *options
- ec2_asg:
    <<: [*options, {name: overridden}]
- action: ec2_asg name=web region=eu
- local_action: ec2_asg name=web region=eu
- local_action: {module: ec2_asg, name: web, region: eu}
- action: {module: ec2_asg name=web, args: {region: eu}}
- block: [ec2_asg: *options]
  rescue: [ec2_asg: *options]
  always:
    - block: [ec2_asg: *options]
`}, "t.yml")
	wantTasks(t, result, slices.Repeat([]string{`ec2_asg go {"name":"web","region":"eu"}`}, 13)...)
}

func TestMistakesInOptionsAreReportedOnTheirLines(t *testing.T) {
	verify(t, files{"t.yml": `
- ec2_asg:                      # warning: missing required arguments: name
    min_sise: 1                 # error: min_size
    max_size: many              # error: whole number
    state: gone                 # error: one of
- ec2_ami:
    device_mapping:
      - device_name: /dev/sda
        volume_size: big        # error: volume_size
- iam_role_facts: name=a path_prefix=b   # error: mutually exclusive
- ec2_asg: name=my group        # error: Put quotes around
- ec2_asg: name="web            # error: not closed
- ec2_asg: [name]               # error: must be a mapping
- ec2_asg:
    name: a
    name: b                     # warning: given twice
- ec2_asg: {name: a, state: gone}   # warning: one of
  ignore_errors: yes
`}, "t.yml")
}

func TestWhatOnlyARunKnowsIsNoError(t *testing.T) {
	result := verify(t, files{"t.yml": `
- ec2_asg: name={{ a | default('b c') }} min_size={{ n + 1 }}
- ec2_asg: "{{ options }}"
- ec2_asg: min_size=1
  args: "{{ options }}"
- ec2_asg:
    name: !unsafe "{{ text }}"
    min_size: !vault |
      $ANSIBLE_VAULT;1.1;AES256
      6162
- action: "{{ module }} name=a"   # note: template
`}, "t.yml")
	wantTasks(t, result,
		`ec2_asg go {"name":"{{ ... }}","min_size":"{{ ... }}"}`,
		`ec2_asg go {}...`,
		`ec2_asg go {"min_size":"1"}...`,
		`ec2_asg go {"name":"{{ text }}","min_size":"{{ ... }}"}`,
	)
}

func TestMisplacedKeys(t *testing.T) {
	verify(t, files{"site.yml": `
- hosts: all
  task: []            # error: Did you mean tasks?
  tasks:
    - wen: a          # error: Did you mean when?
      debug:
    - debug:
      msg: a          # error: indent it under debug
    - name: alone     # error: names no module
    - debug           # error: not a mapping
    -
    - block: []
      loop: [1]       # error: not a keyword of a block
    - import_playbook: other.yml   # error: cannot be a task
  handlers: {debug: a}             # error: a list of tasks
- debug:              # error: has no hosts
`}, "site.yml")
}

func TestModuleDefaults(t *testing.T) {
	result := verify(t, files{
		"site.yml": `
- hosts: all
  module_defaults:
    amazon.aws.autoscaling_group: {name: by-name, min_size: 1}
    group/aws: {region: eu, name: by-group}
    group/azure: {tenant: a}
  roles: [web]
  tasks:
    - block:
        - ec2_asg: {}
      module_defaults:
        - amazon.aws.autoscaling_group: {max_size: 2}
    - include_tasks:
        file: more.yml
        apply:
          module_defaults:
            group/aws: "{{ connection }}"
- hosts: all
  module_defaults:
    ec2_lc_facts:
      colour: red    # error: no option colour
    no_such: {}      # error: no installed module
  roles: [other]
`,
		"more.yml":                   "- ec2_asg:",
		"roles/web/meta/main.yml":    "dependencies: [base]",
		"roles/base/tasks/main.yml":  "- ec2_asg: min_size=3",
		"roles/other/tasks/main.yml": "- ec2_lc_info:",
	}, ".")
	wantTasks(t, result,
		`ec2_asg go {"name":"by-name","min_size":1}...`,
		`ec2_asg go {"region":"eu","name":"by-name","min_size":"3"}`,
		`ec2_lc_info go {"colour":"red"}`,
		`ec2_asg go {"region":"eu","name":"by-group","max_size":2}`,
	)
}

func TestAGroupsDefaultsSpareAModuleThatDoesNotConnect(t *testing.T) {
	enter(t, files{"t.yml": "- scale_groups_serial: '{{ a }}'\n  module_defaults: {group/aws: {region: eu}}"})
	wantTasks(t, Run([]string{"t.yml"}, ansible(t, "2.22.1")), "scale_groups_serial go {}...")
}

func TestOldForms(t *testing.T) {
	verify(t, files{
		"site.yml": `
- include: web.yml    # error: 2.13 and later refuse include among plays. Use import_playbook
`,
		"web.yml": `
- hosts: all
  sudo: yes           # error: 2.9 and later refuse sudo. Use become
  vars: [a: 1]        # error: 2.18 and later
  tasks:
    - include: t.yml a=b     # error: 2.16 and later refuse include
      static: no
    - include_tasks: t.yml a=b   # error: Move a under vars
      static: no      # error: static
      become: yes     # error: apply
    - import_tasks: t.yml
      with_items: [1] # error: Use include_tasks
    - shell: echo a=b warn=no    # error: 2.14 and later
      always_run: yes # error: check_mode
      with_items: servers        # warning: "{{ servers }}"
      when:
        - result | failed        # error: is failed
        - result is failed and name == "a|changed" and result | failed_count and a | acme.tools.search
        - result | success
    - debug: msg="{{ v | version_compare('1') }} ps | search"   # error: is version_compare
    - shell: !unsafe echo {{ a | failed }}
    - shell: grep "warn=no" file | search
`,
		"t.yml":                 "- ec2_asg: {}   # error: missing required",
		"filter_plugins/own.py": "filters = {'success': bool}",
	}, "site.yml")
}

func TestAnOldFormIsAWarningWhereItStillWorks(t *testing.T) {
	enter(t, files{"t.yml": "- include: u.yml\n  sudo: yes", "u.yml": ""})
	text := Run([]string{"t.yml"}, ansible(t, "2.9.27")).Text()
	for _, want := range []string{"t.yml:1: warning: include works in your Ansible 2.9.27, but 2.16 and later refuse it", "t.yml:2: error: "} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestWithoutItsPlayAMissingOptionIsOnlyAWarning(t *testing.T) {
	verify(t, files{"roles/web/tasks/main.yml": `
- ec2_asg: {min_size: 1}                       # warning: unless the play's module_defaults
- ec2_tag: {resource: i-0123456789abcdef0}     # warning: unless the play's module_defaults
- ec2_asg: {name: a, min_size: few}            # error: whole number
- ec2_tag: {resource: web, tags: {a: b}}       # error: must be the id
- elb_application_lb: {name: a, listeners: [Port: 80]}    # error: missing required
`}, "roles/web")
}

func TestAMistakeThatNeedNotStopThePlayIsAWarning(t *testing.T) {
	verify(t, files{"site.yml": `
- hosts: all
  tasks:
    - ec2_asg: {name: a, colour: "{{ c | default(omit) }}"}  # warning: unless the value comes out as omit
    - ec2_asg: {name: a, colour: "{{ c }}"}                  # error: no option colour
    - {ec2_asg: name=a colour=red, failed_when: false}       # warning: no option colour
    - ignore_errors: yes
      block:
        - ec2_asg: name=a colour=red                         # warning: no option colour
        - {ec2_asg: name=a colour=red, ignore_errors: no}    # error: no option colour
`}, "site.yml")
}

func TestWrongIndentationGetsItsFix(t *testing.T) {
	verify(t, files{"site.yml": `
- hosts: all
  tasks:
    - ec2_asg:
        name: a
        register: group  # error: Line it up with ec2_asg
        tags: {a: b}     # error: Start each item with a dash
    - ec2_asg:
      name: a
      min_size: 1        # error: indent it under ec2_asg
`}, "site.yml")
}

func TestNoLogKeepsValuesOutOfMessages(t *testing.T) {
	result := verify(t, files{"site.yml": `
- hosts: all
  no_log: true
  tasks:
    - ec2_asg: {name: a, max_size: hunter1}                            # error: whole number
    - ec2_asg: {name: a, tags: [{key: password, value: 'hunter"2'}]}   # error: would make tags
    - {ec2_asg: name=a, secret_key=hunter3 region: here}               # error: not a keyword
`}, "site.yml")
	if strings.Contains(result.Text(), "hunter") {
		t.Error(result.Text())
	}
}

func TestInvalidKeywordsThatAnsibleIsToldToIgnore(t *testing.T) {
	verify(t, files{
		"ansible.cfg": "[defaults]\ninvalid_task_attribute_failed = False",
		"more.yml":    "- debug:",
		"site.yml": `
- hosts: all
  tasks:
    - {include_tasks: more.yml, become: true}  # warning: Ansible ignores become
    - {debug: msg=a, static: false}            # warning: Ansible ignores static
    - {debug: msg=a, colour: red}              # error: not a keyword
`}, "site.yml")
}

func TestTheOldestAnsibleTakesStaticOnAnImport(t *testing.T) {
	project := files{"more.yml": "- debug:", "t.yml": "- {import_tasks: more.yml, static: true}  # warning: works here"}
	enter(t, project)
	compare(t, project, Run([]string{"t.yml"}, ansible(t, "2.9.27")))
}
