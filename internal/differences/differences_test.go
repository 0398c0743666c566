package differences

import (
	"slices"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func load(t *testing.T) List {
	t.Helper()
	list, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	return list
}

// program returns the module that answers to a name, with or without a collection.
func program(t *testing.T, name string) ansiblemod.Program {
	t.Helper()
	short := name[strings.LastIndex(name, ".")+1:]
	for _, module := range modules.All {
		if module.Names().Name == short || slices.Contains(module.Names().Aliases, short) {
			return module
		}
	}
	t.Fatalf("there is no module %s", name)
	return nil
}

// A condition with a misspelt name would never hold, and nobody would notice.
func TestConditionsUseDeclaredNames(t *testing.T) {
	for _, area := range load(t) {
		for _, difference := range area.Differences {
			if difference.Hurts && len(difference.Applies) == 0 {
				t.Errorf("check would never show %q", difference.What)
			}
			if strings.Contains(difference.Text(), "](") {
				t.Errorf("a link is left in %q", difference.Text())
			}
			for module, conditions := range difference.Applies {
				checkNames(t, strings.Replace(module, "*", "ec2_tag", 1), slices.Concat(conditions...))
			}
		}
	}
}

func checkNames(t *testing.T, module string, terms []term) {
	t.Helper()
	description, err := program(t, module).Describe()
	if err != nil {
		t.Fatal(err)
	}
	if program(t, module).Names().Name != module {
		t.Errorf("%s is an alias", module)
	}
	for _, term := range terms {
		if term.kind == named && program(t, term.text).Names().Name != module {
			t.Errorf("%s is no name of %s", term.text, module)
		}
		if term.option == "" {
			continue
		}
		options := description.Options
		for name := range strings.SplitSeq(term.option, ".") {
			option, declared := options[name]
			if !declared && len(options) > 0 { // a free-form dictionary declares no keys
				t.Errorf("%s has no option %s", module, term.option)
			}
			options = option.Suboptions
		}
	}
}

func TestWhichTasksADifferenceAppliesTo(t *testing.T) {
	const template = `"` + ansiblemod.Unknown + `"`
	list := load(t)
	for _, c := range []struct {
		says, name, options string
		more                bool
		keywords            []string
		want                bool
	}{
		{says: "did nothing", name: "ec2_asg", options: `{"replace_all_instances": "yes"}`, want: true},
		{says: "did nothing", name: "ec2_asg", options: `{"replace_all_instances": ` + template + `}`, want: true},
		{says: "did nothing", name: "ec2_asg", options: `{"replace_all_instances": "no"}`},
		{says: "did nothing", name: "ec2_asg", options: `{"replace_instances": []}`},
		{says: "did nothing", name: "ec2_asg", options: `{"replace_all_instances": true, "launch_config_name": ` + template + `}`},
		{says: "did nothing", name: "ec2_asg", options: `{"replace_all_instances": true}`, more: true},
		{says: "resumes suspended", name: "ec2_asg", options: `{}`, want: true},
		{says: "resumes suspended", name: "ec2_asg", options: `{"state": "absent"}`},
		{says: "pins the latest", name: "ec2_asg", options: `{"launch_template": {"launch_template_name": "web"}}`, want: true},
		{says: "pins the latest", name: "ec2_asg", options: `{"launch_template": {"launch_template_name": "web", "version": 2}}`},
		{says: "pins the latest", name: "ec2_asg", options: `{"launch_template": ` + template + `}`},
		{says: "keeps the tags", name: "ec2_asg", options: `{"tags": [{"a": "b"}]}`, want: true},
		{says: "keeps the tags", name: "amazon.aws.autoscaling_group", options: `{"tags": [{"a": "b"}]}`},
		{says: "handlers", name: "ec2_asg", options: `{}`, keywords: []string{"notify"}, want: true},
		{says: "handlers", name: "ec2_asg", options: `{}`},
		{says: "number or a boolean", name: "ec2_asg_facts", options: `{"tags": {"serial": 1}}`, want: true},
		{says: "number or a boolean", name: "ec2_asg_facts", options: `{"tags": {"serial": "1"}}`},
		{says: "lists everything", name: "ec2_asg_facts", options: `{"group_name": ""}`, want: true},
		{says: "lists everything", name: "ec2_asg_facts", options: `{"name": ` + template + `}`},
		{says: "lists everything", name: "ec2_asg_facts", options: `{}`},
		{says: "stranger", name: "ec2_ami_info", options: `{"filters": {"name": "ubuntu*"}}`, want: true},
		{says: "stranger", name: "ec2_ami_info", options: `{"filters": {"tag:role": "web"}}`},
		{says: "stranger", name: "ec2_ami_info", options: `{"filters": ` + template + `}`},
		{says: "every kind", name: "ec2_ami_info", options: `{"owners": ["self", "123456789012"]}`, want: true},
		{says: "every kind", name: "ec2_ami_info", options: `{"owners": "self"}`},
		{says: "every kind", name: "ec2_ami_info", options: `{"owners": ["123456789012", "210987654321"]}`},
		{says: "opens every port", name: "ec2_group", options: `{"rules": [{"proto": "tcp"}, {"proto": 6}]}`, want: true},
		{says: "opens every port", name: "ec2_group", options: `{"rules": [{"proto": "tcp"}, {"proto": ` + template + `}]}`},
		{says: "cost of your data", name: "ec2_lc", options: `{"volumes": [{"kms_key_id": ` + template + `}]}`, want: true},
		{says: "cost of your data", name: "ec2_lc", options: `{"volumes": ` + template + `}`},
		{says: "one VPC", name: "ec2_lc", options: `{"security_groups": ["sg-01", "web"]}`, want: true},
		{says: "one VPC", name: "ec2_lc", options: `{"security_groups": ["sg-01", ` + template + `]}`},
		{says: "ClientSecret", name: "elb_application_lb", options: `{"listeners": [{"Port": 80}]}`},
		{says: "ClientSecret", name: "elb_application_lb", options: `{"listeners": [{"DefaultActions": [{"AuthenticateOidcConfig": {"ClientSecret": ` + template + `}}]}]}`, want: true},
		{says: "under the quota", name: "elb_application_lb", options: `{"listeners": [{"Port": 80}]}`},
		{says: "another source, such", name: "ec2_key", options: `{"aws_access_key": ` + template + `}`, want: true},
		{says: "another source, such", name: "ec2_key", options: `{"aws_access_key": "a", "ec2_secret_key": "b"}`},
	} {
		module := program(t, c.name)
		inspection := module.Inspect(ansiblemod.Task{Name: c.name, Options: c.options, MoreOptions: c.more})
		found := list.For(Task{Module: module.Names().Name, Name: c.name, Keywords: c.keywords, Options: inspection.Options})
		got := slices.ContainsFunc(found, func(d Difference) bool { return strings.Contains(d.Text(), c.says) })
		if got != c.want {
			t.Errorf("%s %s: the difference that says %q applies: %v, want %v", c.name, c.options, c.says, got, c.want)
		}
	}
}
