package check

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// reached is a task file that gets one finding, which shows that it was read.
const reached = "- ec2_asg:  # error: missing required"

func TestIncludesAndRolesAreFollowed(t *testing.T) {
	result := verify(t, files{
		"ansible.cfg": "[defaults]\nroles_path = shared:other",
		"site.yml":    "- import_playbook: plays/web.yml\n- import_playbook: none.yml  # error: not found",
		"plays/web.yml": `
- hosts: all
  pre_tasks: [import_tasks: tasks/a.yml]
  roles:
    - role: web
    - absent                         # warning: the role absent is not found
  post_tasks:
    - include_tasks: "{{ playbook_dir }}/{{ item }}.yml"
      loop: [c]
    - include_role: {name: far, tasks_from: other}
    - import_role: {name: far, tasks_from: none}   # error: has no tasks/none
    - import_tasks: none.yml         # error: not found
    - include_tasks: later.yml       # warning: not found
    - include_tasks: "{{ any }}"     # note: template
  handlers: [include_tasks: {file: d.yml}]
`,
		"plays/tasks/a.yml":                  "- include_tasks: b.yml",
		"plays/tasks/b.yml":                  reached,
		"plays/c.yml":                        reached,
		"plays/d.yml":                        reached,
		"plays/unused.yml":                   "- ec2_asg:",
		"plays/roles/web/meta/main.yaml":     "dependencies: [{role: base}]",
		"plays/roles/web/handlers/main.yml":  reached,
		"plays/roles/web/tasks/main":         `- include_tasks: "os-{{ os }}.yml"  # note: template`,
		"plays/roles/web/tasks/os-linux.yml": "- ec2_asg:  # warning: missing required", // a template may not name it
		"plays/roles/base/tasks/main.yml":    reached,
		"other/far/tasks/other.yml":          reached,
		"other/far/tasks/main.yml":           "- ec2_asg:",
	}, "site.yml")
	if len(result.Unread) != 7 {
		t.Errorf("unread: %v", result.Unread)
	}
}

func TestAnIncludedFileIsNotAlsoJudgedAlone(t *testing.T) {
	verify(t, files{
		"tasks/a.yml":    "- ec2_asg:",
		"tasks/b.yml":    "- import_tasks: a.yml",
		"tasks/main.yml": "- import_tasks: b.yml\n  module_defaults: {ec2_asg: {name: web}}",
	}, ".")
}

func TestAFileThatATemplateMayNameIsNoErrorThere(t *testing.T) {
	verify(t, files{
		"a.yml":    `- {hosts: a, tasks: [include_tasks: "{{ any }}.yml"]}`,
		"b.yml":    "- {hosts: b, collections: [acme.tools], tasks: [include_tasks: disk.yml]}",
		"disk.yml": "- disk_info:  # warning: only if the play lists its collection\n- ec2_asg: name=a",
	}, ".")
}

func TestLoops(t *testing.T) {
	verify(t, files{
		"site.yml":               "- hosts: all\n  roles: [a, c]\n  tasks: [import_tasks: x.yml, include_tasks: retry.yml]",
		"x.yml":                  "- import_tasks: y.yml",
		"y.yml":                  "- import_tasks: x.yml  # error: leads back to x.yml",
		"retry.yml":              "- include_tasks: retry.yml\n  when: failed",
		"roles/a/meta/main.yml":  "dependencies: [b]",
		"roles/b/meta/main.yml":  "dependencies: [a]  # error: leads back",
		"roles/c/meta/main.yml":  "dependencies: []",
		"roles/c/tasks/main.yml": "- import_role: {name: c, tasks_from: more}",
		"roles/c/tasks/more.yml": reached,
	}, "site.yml")
}

func TestIncludesThatMultiplyEnd(t *testing.T) {
	project := files{"40.yml": "- ec2_asg: name=a"}
	for i := range 40 {
		project[fmt.Sprint(i, ".yml")] = fmt.Sprintf(`
- {import_tasks: %[1]d.yml, module_defaults: {group/a%[1]d: {}}}
- {import_tasks: %[1]d.yml, module_defaults: {group/b%[1]d: {}}}`, i+1)
	}
	wantTasks(t, verify(t, project, "0.yml"), `ec2_asg go {"name":"a"}`)
}

func TestOtherYAMLHoldsNoTasks(t *testing.T) {
	result := verify(t, files{
		"vars.yml":                      "ec2_asg: {colour: red}\ntasks: [ec2_asg: {}]",
		"users.yml":                     "- {name: bob, group: admin}\n- {name: eve, user: eve, shell: /bin/sh}",
		"rules.yml":                     "- {name: ssh, action: allow}\n- {block: 10.0.0.0/8}",
		"ingress.yml":                   "- {hosts: [a.example], secretName: tls}",
		"requirements.yml":              "- src: acme.web\n- include: more.yml",
		"inventory.yml":                 "all: {hosts: {web: }}",
		"molecule/default/molecule.yml": "driver: {name: ec2}\nplatforms: [name: a]",
		"compose.yaml":                  "services: {web: {command: a}}",
		"pods.yaml":                     "kind: Pod\n---\nkind: Service",
		"stack.yml":                     "Resources: {A: !Ref B, C: !If [a, b, c]}",
		"chart.yaml":                    "{{- if .Values.a }}\nkind: Pod\n{{- end }}",
		"pipeline.yml":                  "- script: make\n  displayName: Build\n- task: Docker@2\n  inputs: {a: b}",
		"policy.json":                   `[{"Effect": "Allow"}]`,
		"empty.yml":                     "---\n",
		".github/workflows/ci.yml":      "- ec2_asg: {}",
		"group_vars/all.yml":            "- ec2_asg: {}",
		"roles/a/files/site.yml":        "- ec2_asg: {}",
	}, ".")
	if result.Files != 0 || len(result.Findings) != 0 {
		t.Error(result.Text())
	}
	// Naming them, as a pre-commit hook does, changes nothing.
	named := []string{"vars.yml", "users.yml", "rules.yml", "ingress.yml", "requirements.yml", "pods.yaml", "pipeline.yml", "policy.json"}
	if result := Run(named, ansible(t, "2.22.1")); result.Files != 0 || result.Count(Note) != len(named) {
		t.Error(result.Text())
	}
}

func TestRecordsWithAModulesNameForAKeyAreNoTasks(t *testing.T) {
	project := files{
		"users.yml":       "- {name: bob, shell: /bin/bash}\n- {name: eve, shell: /usr/sbin/nologin, groups: [adm]}",
		"admins.yml":      "- {name: bob, shell: /bin/zsh, sudo: true}",
		"tiers.yml":       "- {name: web, ec2_asg: web-prod}\n- {name: db, ec2_asg: db-prod, size: 2}",
		"containers.yml":  "- {name: web, image: nginx, command: serve --port=80}",
		"apps.yml":        "- {name: a, user: {uid: 1}}\n- {name: b, user: {uid: 2}, image: b}\n- {name: c}",
		"vars/groups.yml": "- {name: web, ec2_asg: {min: 1}}",
	}
	enter(t, project)
	for _, paths := range [][]string{{"."}, slices.Collect(maps.Keys(project))} {
		if result := Run(paths, ansible(t, "2.22.1")); result.Files != 0 || result.Count(Error) != 0 {
			t.Error(result.Text())
		}
	}
}

func TestTasksWithAMistakeAreNoRecords(t *testing.T) {
	verify(t, files{
		"a.yml": "- shell: make\n- debug: msg=a\n  wen: b  # error: Did you mean when?",
		"b.yml": "- ec2_asg:\n  name: a\n  min_size: 1  # error: indent it under ec2_asg",
		"c.yml": "- debug: msg=a\n- ec2_asg: web  # error: only key=value # warning: missing required",
	}, "a.yml", "b.yml", "c.yml")
}

func TestAPlayWithoutItsDash(t *testing.T) {
	verify(t, files{"site.yml": "hosts: all  # error: Start each with a dash\ntasks: [debug: ]"}, "site.yml")
}

func TestABadFileGetsOneLineAndTheRestAreChecked(t *testing.T) {
	bomb := "- &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for want, text := range map[string]string{
		"bad.yml:6: error: not checked: its aliases expand":         bomb,
		"bad.yml:1: error: not checked: the alias *a is inside":     "- &a [*a]",
		"bad.yml: error: not checked: it is larger than 4 MB":       strings.Repeat("- debug:\n", 500_000),
		"bad.yml: error: not valid YAML: exceeded max depth":        strings.Repeat("- ", 20_000),
		"bad.yml:2: error: not valid YAML: the line is indented":    "- debug:\n\tmsg: a",
		"bad.yml:2: error: not valid YAML: a value that starts":     "- debug:\n    msg: {{ a }}",
		"bad.yml:2: error: not valid YAML: the line has a no-break": "- debug:\n    msg:\u00a0a\n    var: b",
		"bad.yml:2: error: not UTF-8":                               "- debug:\n# caf\xe9",
		"bad.yml:2: error: a second YAML document":                  "- debug:\n---\n- debug:",
		"bad.yml: warning: not checked: the file is encrypted":      "$ANSIBLE_VAULT;1.1;AES256\n6162",
		"bad.yml:1: error: a list of tasks is needed here":          "ec2_asg: {name: a}",
	} {
		enter(t, files{"tasks/bad.yml": text, "tasks/good.yml": "- import_tasks: bad.yml\n- aws_s3:"})
		result := Run([]string{"."}, ansible(t, "2.22.1"))
		if len(result.Findings) != 1 || !strings.Contains(result.Text(), want) || len(result.Tasks) != 1 || len(result.Unread) != 1 {
			t.Errorf("want %s, got\n%s", want, result.Text())
		}
	}
}

func TestLinksPipesAndMissingPaths(t *testing.T) {
	enter(t, files{"a/t.yml": "- aws_s3: {}", "outside.yml": "- aws_s3: {}"})
	must(t, os.Symlink(".", "a/again"))
	must(t, os.Symlink("..", "a/up"))
	must(t, os.Symlink("t.yml", "a/link.yml"))
	must(t, os.Symlink("self.yml", "a/self.yml"))
	must(t, syscall.Mkfifo("a/pipe.yml", 0o600))
	got := Run([]string{"a", "a/t.yml", "none.yml"}, ansible(t, "2.22.1")).Text()
	want := `a/pipe.yml: warning: cannot be read: it is not a regular file
a/self.yml: warning: cannot be read: too many levels of symbolic links
none.yml: error: cannot be read: no such file or directory

Checked 1 file against Ansible 2.22.1: 1 error, 2 warnings.
1 AWS task: 0 on Go, 1 on Python.
On Python:
  aws_s3  a/t.yml:1
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestANamedPlayMayLackItsHostsOrItsTasks(t *testing.T) {
	verify(t, files{"site.yml": "- name: web  # error: has no hosts\n  tasks: [debug: msg=a]"}, "site.yml")
	verify(t, files{"site.yml": "- hosts: all\n  task: [debug: msg=a]  # error: Did you mean tasks?"}, "site.yml")
}

func TestOtherToolsFilesAreNoErrors(t *testing.T) {
	verify(t, files{
		"ecs/tasks/web.json":              `[{"name": "web", "image": "nginx", "command": ["run"]}]`,
		"ecs/tasks/template.json":         `[{"memory": {{ memory }} }]`,
		"lambda/handlers/a/tsconfig.json": "{\n // see: this: page\n \"a\": 1,\n}",
		"chart/env.yaml":                  "- name: a\n  {{- if .Values.b }}\n  value: b\n  {{- end }}\n",
		"clusters.yml":                    "- {name: web, hosts: [a]}\n- {name: db, hosts: [b], owner: me}\n",
		"patch.yml":                       "- path: /a\n  value: {{ b }}  # warning: needs quotes\n",
		"site.yml":                        "- hosts: {{ b }}  # error: needs quotes\n  roles: [a]\n",
	}, ".")
}

func TestALinkedPlaybookFindsItsFilesBesideTheLink(t *testing.T) {
	project := files{
		"common/site.yml": "- hosts: all\n  tasks:\n    - import_tasks: own.yml\n",
		"prod/own.yml":    "- ec2_asg:  # error: missing required",
		"all.yml":         "- import_playbook: prod/site.yml",
	}
	enter(t, project)
	must(t, os.Symlink("../common/site.yml", "prod/site.yml"))
	for _, path := range []string{".", "prod/site.yml", "all.yml"} {
		compare(t, project, Run([]string{path}, ansible(t, "2.22.1")))
	}
}

func TestAnAbsurdTaskGetsAShortReport(t *testing.T) {
	text := "- ec2_asg:\n    name: a\n    ? " + strings.Repeat("k", 50_000) + "\n    : 1\n"
	for i := range 1000 {
		text += fmt.Sprintf("    key%d: 1\n", i)
	}
	enter(t, files{"t.yml": text})
	report := Run([]string{"t.yml"}, ansible(t, "2.22.1")).Text()
	if len(report) > 5000 || !strings.Contains(report, "has 981 more problems") {
		t.Errorf("%d bytes: %.5000s", len(report), report)
	}
}
