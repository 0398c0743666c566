package ec2inventorygroups

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

var fleet = []args{
	{"instance_id": "i-1", "state": args{"name": "running"}, "public_dns_name": "one.example", "private_ip_address": "10.0.0.1",
		"tags": args{groupTag: "compute 1", "Name": "node", "spot": "True"}},
	{"id": "i-2", "state": "running", "public_dns_name": "", "public_ip_address": nil, "private_ip_address": "10.0.0.2",
		"tags": args{groupTag: "compute 2", "Name": "node", "spot": "true", "serial": "2"}},
	{"instance_id": "i-3", "private_ip_address": "10.0.0.3", "tags": args{"Name": "master"}},
	{"instance_id": "i-3", "private_ip_address": "10.0.0.3"},
	{"instance_id": "i-4", "state": args{"name": "terminated"}, "private_ip_address": "10.0.0.4"},
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		rule args
		want string
	}{
		{args{}, `["10.0.0.2","10.0.0.3","one.example"]`},
		{args{"scaling_groups": "compute 1, compute"}, `["one.example"]`},
		{args{"scaling_groups": []string{"compute 2"}, "tags": args{}}, `["10.0.0.2"]`},
		{args{"scaling_groups": []string{"compute 1"}, "tags": args{"Name": "master"}}, `[]`},
		{args{"tags": args{"Name": []string{"node", "master"}, "serial": 2}}, `["10.0.0.2"]`},
		{args{"tags": args{"spot": true}}, `["10.0.0.2","one.example"]`},
		{args{"scaling_groups": []string{}}, `[]`},
		{args{"scaling_groups": ""}, `[]`},
		{args{"tags": args{}}, `[]`},
		{args{"tags": args{"spot": ""}}, `[]`},
		{args{"tags": args{"spot": []string{}}}, `[]`},
	} {
		rule := c.rule.With(args{"name": "g"})
		result := ansiblemodtest.OK(t, module, args{"instances": fleet, "groups": []args{rule, rule}})
		if group, hosts := result.Get("groups.g").Raw, result.Get("hosts.#.name").Raw; group != c.want || hosts != c.want {
			t.Errorf("%v: got the group %s and the hosts %s, want %s", c.rule, group, hosts, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	tagged := func(name string) []args {
		return []args{{"instance_id": "i-1", "private_ip_address": "10.0.0.1", "tags": args{"Name": name}}}
	}
	for _, c := range []struct {
		args args
		want string
	}{
		{args{"hostnames": "tag:Name"}, `[["master","10.0.0.3"],["node_i-1","one.example"],["node_i-2","10.0.0.2"]]`},
		{args{"hostnames": "tag:serial,private-ip-address"}, `[["10.0.0.1","10.0.0.1"],["10.0.0.3","10.0.0.3"],["2","10.0.0.2"]]`},
		{args{"hostnames": "dns-name", "addresses": "instance_id"}, `[["i-2","i-2"],["i-3","i-3"],["one.example","i-1"]]`},
		{args{"addresses": "public_dns_name"}, `[["10.0.0.2","i-2"],["10.0.0.3","i-3"],["one.example","one.example"]]`},
		{args{"hostnames": "tag:Name,instance_id", "instances": tagged("{{ 1 }}")}, `[["i-1","10.0.0.1"]]`},
		{args{"hostnames": "tag:Name,instance_id", "instances": tagged("localhost")}, `[["i-1","10.0.0.1"]]`},
		{args{"hostnames": "tag:Name,instance_id", "instances": tagged("#jinja2:x")}, `[["i-1","10.0.0.1"]]`},
		{args{"instances": []args{}}, `[]`},
	} {
		if got := ansiblemodtest.OK(t, module, args{"instances": fleet}.With(c.args)).Get("hosts.#.[name,ansible_host]").Raw; got != c.want {
			t.Errorf("%v: got %s, want %s", c.args, got, c.want)
		}
	}
}

func TestNoNameTakesOverAPattern(t *testing.T) {
	for tag, want := range map[string]string{
		"web": "web_i-1", "all": "all_i-1", "ungrouped": "ungrouped_i-1", "empty_group": "empty_group_i-1", "elsewhere": "elsewhere_i-1",
		"localhost": "i-1", "::1": "i-1", "web*": "i-1", "we?": "i-1", "web[0]": "i-1", "!web": "i-1", "&web": "i-1", "~web": "i-1",
		"@web": "i-1", "web,db": "i-1", "web:22": "i-1", "fe80::1%*": "i-1",
		"Web": "Web", "web 1 (R&D)": "web 1 (R&D)", "2001:db8::1": "2001:db8::1",
	} {
		result := ansiblemodtest.OK(t, module, args{
			"instances":      []args{{"instance_id": "i-1", "private_ip_address": "10.0.0.1", "tags": args{"Name": tag}}},
			"hostnames":      "tag:Name",
			"groups":         []args{{"name": "db"}, {"name": "web", "tags": args{}}, {"name": "empty-group", "tags": args{}}},
			"reserved_names": "elsewhere",
		})
		if got := result.Get("hosts.0.name").Str; got != want || result.Get("groups.db.0").Str != want {
			t.Errorf("the tag %q gave the name %q and the groups %s, want %q", tag, got, result.Get("groups"), want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for message, bad := range map[string]args{
		"give either instances":      {"instances": nil},
		"either instances or filter": {"filters": args{}},
		"needs an instance_id":       {"instances": []args{{"instances": fleet}}},
		`"name" is not one of`:       {"hostnames": "name"},
		"at least one field":         {"hostnames": []string{}},
		`"_meta" cannot be`:          {"groups": []args{{"name": "_meta"}}},
		"must have one value":        {"groups": []args{{"name": "g", "tags": args{"a": nil}}}},
	} {
		ansiblemodtest.Fails(t, module, args{"instances": fleet}.With(bad), message)
	}
}

func TestInventory(t *testing.T) {
	const instances = "instances: [{instance_id: i-1, private_ip_address: 10.0.0.1, tags: &t {v: 1.10, 7: 010, d: 2020-01-01}}]\n"
	for _, c := range []struct{ config, argv, want string }{
		{"---\n" + instances + "groups: [{name: g, tags: {<<: *t}}]\n---\n", "--list", `"g":{"hosts":["10.0.0.1"]}`},
		{instances, "--host 10.0.0.1", `"ec2_tags":{"7":"010","d":"2020-01-01","v":"1.10"}`},
		{instances, "--list", `"ungrouped":{"hosts":["10.0.0.1"]}`},
		{instances, "--host other", `{}`},
		{instances, "--host", "takes --list or --host NAME"},
		{instances + "plugin: aws_ec2", "--list", "Unsupported parameters"},
		{instances + instances, "--list", "already defined"},
		{instances + "---\ngroups: []", "--list", "one dictionary"},
		{"", "--list", "give either instances or filters"},
	} {
		path := filepath.Join(t.TempDir(), "inventory.yml")
		if err := os.WriteFile(path, []byte(c.config), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := inventory(t.Context(), strings.Fields(c.argv), path, t.Output())
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%s on %q: got %s, want %s", c.argv, c.config, got, c.want)
		}
	}
}
